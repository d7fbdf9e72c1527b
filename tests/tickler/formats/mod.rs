//! Import and export.

mod calendars;
mod round_trips;
mod transfer;
