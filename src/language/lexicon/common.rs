//! The words that are the same in every language.

use super::Lexicon;
use super::Meaning::*;

/// The words that every lexicon is read together with.
///
/// An abbreviation names a zone only if people use it for one.
#[rustfmt::skip]
pub const COMMON: Lexicon = Lexicon {
    names: &[],
    phrases: &[
        (Am, &["am", "a.m.", "a.m", "a m", "a . m ."]),
        (Pm, &["pm", "p.m.", "p.m", "p m", "p . m .", "p"]),
        (At, &["@"]),
        (And, &["&"]),
        (Through, &["-", "–"]),
        (Utc, &["utc", "gmt", "ut"]),
        (SharedZoneName, &["cst", "cdt", "ist", "bst", "mst", "aest"]),
        (ZoneName("America/New_York"), &["et", "est", "edt", "eastern", "eastern time"]),
        (ZoneName("America/Denver"), &["mt", "mdt", "mountain time"]),
        (ZoneName("America/Los_Angeles"), &["pt", "pst", "pdt", "pacific", "pacific time"]),
        (ZoneName("America/Anchorage"), &["akst", "akdt"]),
        (ZoneName("Pacific/Honolulu"), &["hst"]),
        (ZoneName("America/Sao_Paulo"), &["brt"]),
        (ZoneName("Europe/Berlin"), &["cet", "cest"]),
        (ZoneName("Europe/Athens"), &["eet", "eest"]),
        (ZoneName("Europe/Moscow"), &["msk"]),
        (ZoneName("Africa/Johannesburg"), &["sast"]),
        (ZoneName("Asia/Singapore"), &["sgt"]),
        (ZoneName("Asia/Hong_Kong"), &["hkt"]),
        (ZoneName("Asia/Seoul"), &["kst"]),
        (ZoneName("Asia/Tokyo"), &["jst"]),
        (ZoneName("Australia/Perth"), &["awst"]),
        (ZoneName("Australia/Sydney"), &["aet", "aedt"]),
        (ZoneName("Pacific/Auckland"), &["nzt", "nzst", "nzdt"]),
    ],
};
