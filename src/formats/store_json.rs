//! A store of ours, or the Node program's JSON file.

use super::{Format, Incoming, Source};
use crate::store::Document;
use crate::support::error::Parsed;

pub const FORMAT: Format = Format {
    name: "json",
    recognises: |text| text.trim_start().starts_with(['{', '[']),
    read,
    write: Some(|export, out| export.document.write(out)),
};

fn read(text: &str, source: &Source) -> Parsed<Incoming> {
    let document = Document::parse(text, source.clock).map_err(|refusal| refusal.to_string())?;
    Ok(Incoming { document, ..Incoming::default() })
}
