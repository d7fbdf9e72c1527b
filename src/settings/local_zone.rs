//! Finds the local zone's name, so that it gets the newest rules and not merely the host's.

use std::fs;
use std::path::Path;

use jiff::tz::{Offset, TimeZone};

use crate::support::error::Parsed;
use crate::time::{Zone, Zones};

/// `TZ` holds a name, a path or a POSIX rule. The C library takes anything else for UTC, which would
/// put every time hours out without a word.
pub fn from_variable(value: &str, zones: &Zones, rules: &Path) -> Parsed<Zone> {
    let value = value.strip_prefix(':').unwrap_or(value);
    let found = match value.starts_with('/') {
        true => from_file(Path::new(value), zones, rules),
        false => {
            named(value, zones).or_else(|| TimeZone::posix(value).ok().map(|posix| Zone::new(value, posix)))
        }
    };
    found.map_or_else(|| zones.get(value), Ok)
}

pub fn of_system(zones: &Zones, rules: &Path) -> Zone {
    from_file(Path::new("/etc/localtime"), zones, rules).unwrap_or_else(|| Zone::fixed(Offset::UTC))
}

fn named(name: &str, zones: &Zones) -> Option<Zone> {
    zones.find(name.strip_prefix("posix/").unwrap_or(name))
}

fn from_file(path: &Path, zones: &Zones, rules: &Path) -> Option<Zone> {
    let follow = |link: &std::path::PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    let mut links = std::iter::successors(Some(path.to_owned()), follow).take(10);
    if let Some(zone) = links.find_map(|link| named(link.to_str()?.rsplit_once("zoneinfo/")?.1, zones)) {
        return Some(zone);
    }
    // A copy, as in many containers. Debian's /etc/timezone names it, unless that file is stale.
    let data = fs::read(path).ok()?;
    let name = fs::read_to_string("/etc/timezone").unwrap_or_default();
    let is_that_zone = fs::read(rules.join(name.trim())).is_ok_and(|known| known == data);
    let by_name = is_that_zone.then(|| named(name.trim(), zones)).flatten();
    by_name.or_else(|| Some(Zone::new("local time", TimeZone::tzif("local", &data).ok()?)))
}
