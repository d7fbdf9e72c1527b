//! Shorthand for the unit tests.

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::time::{Clock, Zone, Zones};

/// A Friday.
pub const NOW: &str = "2026-12-25T12:00:00Z";

pub fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub fn zone(name: &str) -> Zone {
    Zones::default().get(name).unwrap()
}

pub fn clock(now: &str, local: &str) -> Clock {
    Clock { now: at(now), local: zone(local), zones: Zones::default(), day_parts: Default::default() }
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Both hemispheres, odd offsets, a half-hour change, and changes at midnight.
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
