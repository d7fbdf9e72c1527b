//! Clocks, zones and lengths of time. The current time is always passed in, never read here.

mod clock;
mod day_parts;
mod instant;
mod length;
mod locale;
mod places;
mod quiet_hours;
mod zone;

pub use clock::Clock;
pub use day_parts::{DayPart, DayParts};
pub use instant::{
    format_instant, just_after, just_before, parse_instant, saturating_add, system_time,
    whole_milliseconds,
};
pub use length::{Length, LengthError, Term, Unit};
pub use locale::Language;
pub use quiet_hours::QuietHours;
pub use zone::{DATE_AND_TIME_FORMAT, DATE_FORMAT, HostRules, UnknownZone, Zone, Zones};
