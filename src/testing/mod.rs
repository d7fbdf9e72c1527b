//! What the unit tests share.

pub mod machine;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::commands::config_tables;
use crate::config::Config;
use crate::frontends::registry::FEATURES;
use crate::time::{Clock, Zone, Zones};

/// The current time in most tests. It is a Friday.
pub const NOW: &str = "2026-12-25T12:00:00Z";

pub fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

/// Looks up a zone in the built-in rules.
pub fn zone(name: &str) -> Zone {
    Zones::default().get(name).unwrap()
}

/// Creates a clock that stands still at `now`, in the zone `local`.
pub fn clock(now: &str, local: &str) -> Clock {
    Clock {
        away: None,
        now: at(now),
        local: zone(local),
        zones: Zones::default().with_local(&zone(local)),
        day_parts: Default::default(),
        quiet_hours: Default::default(),
        language: Default::default(),
    }
}

/// Returns the config of a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Picks a zone. Among them are both hemispheres, odd offsets, a change of half an hour, and
/// changes at midnight.
pub fn any_zone() -> impl Strategy<Value = Zone> {
    let names = [
        "UTC",
        "America/New_York",
        "Europe/Berlin",
        "Australia/Sydney",
        "Australia/Lord_Howe",
        "Pacific/Chatham",
        "America/Santiago",
        "America/Havana",
        "America/Nuuk",
        "Asia/Kathmandu",
    ];
    prop::sample::select(names.to_vec()).prop_map(zone)
}

/// Parses a config with every feature registered.
pub fn config(text: &str) -> Config {
    Config::from_text(text, &config_tables(FEATURES))
}
