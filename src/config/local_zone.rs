//! Finds the local zone by its name, so that it gets the newest rules and not merely the host's.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::tz::{Offset, TimeZone};

use crate::time::{UnknownZone, Zone, Zones};
use crate::util::platform;

const MAX_LINKS: usize = 10;

/// Reads `TZ`, which holds a name, a path or a POSIX rule. Anything else is an error: the C library
/// would take it for UTC, and put every time hours out silently.
pub fn from_variable(value: &str, zones: &Zones, rules_dir: &Path) -> Result<Zone, UnknownZone> {
    let value = value.strip_prefix(':').unwrap_or(value);
    let zone = if value.starts_with('/') {
        from_file(Path::new(value), zones, rules_dir)
    } else {
        by_name(value, zones).or_else(|| Some(Zone::new(value, TimeZone::posix(value).ok()?)))
    };
    zone.map_or_else(|| zones.get(value), Ok)
}

/// Returns the system's zone, or UTC if it has none.
pub fn of_system(zones: &Zones, rules_dir: &Path) -> Zone {
    platform::zone_name()
        .and_then(|name| zones.find(&name))
        .or_else(|| from_file(Path::new("/etc/localtime"), zones, rules_dir))
        .unwrap_or_else(|| Zone::fixed(Offset::UTC))
}

fn by_name(name: &str, zones: &Zones) -> Option<Zone> {
    zones.find(name.strip_prefix("posix/").unwrap_or(name))
}

fn from_file(path: &Path, zones: &Zones, rules_dir: &Path) -> Option<Zone> {
    let follow = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    let named_by_link = std::iter::successors(Some(path.to_owned()), follow)
        .take(MAX_LINKS)
        .find_map(|link| {
            let (_, name) = link.to_str()?.rsplit_once("zoneinfo/")?;
            by_name(name, zones)
        });
    if named_by_link.is_some() {
        return named_by_link;
    }
    // In many containers the file is a copy. Debian's /etc/timezone names it, unless that is stale.
    let data = fs::read(path).ok()?;
    let name = fs::read_to_string("/etc/timezone").unwrap_or_default();
    let is_that_zone = fs::read(rules_dir.join(name.trim())).is_ok_and(|known| known == data);
    if is_that_zone && let Some(zone) = by_name(name.trim(), zones) {
        return Some(zone);
    }
    Some(Zone::new(
        "local time",
        TimeZone::tzif("local", &data).ok()?,
    ))
}
