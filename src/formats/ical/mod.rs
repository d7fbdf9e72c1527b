//! iCalendar: tasks and events as other apps write them, and ticklers as those apps can read them.

pub mod component;
mod moment;
pub mod reading;
pub mod synced;
mod writing;

use std::io::{self, Write};

use super::{Export, Format, Incoming, Source, Tallies};
use crate::support::error::Parsed;
use crate::support::stdio::Sink;
use component::Component;
use reading::{Item, Reader};

pub(super) const FORMAT: Format = Format {
    name: "ics",
    recognises: |text| {
        text.trim_start().get(..15).is_some_and(|it| it.eq_ignore_ascii_case("BEGIN:VCALENDAR"))
    },
    read,
    write: Some(write),
};

fn read(text: &str, source: &Source) -> Parsed<Incoming> {
    let (mut ticklers, mut tallies) = (Vec::new(), Tallies::default());
    for calendar in Component::parse(text)? {
        let reader = Reader::new(&calendar, source.clock, &source.zone, source.undated.as_ref());
        for item in Item::all_in(&calendar) {
            match reader.tickler(&item, &mut tallies) {
                Ok(tickler) => ticklers.push(tickler),
                Err(cause) => tallies.leave_out(cause),
            }
        }
    }
    Ok(tallies.into_incoming(ticklers))
}

fn write(export: &Export, out: &mut Sink) -> io::Result<()> {
    let pending = export.document.ticklers.iter().filter(|tickler| tickler.is_pending());
    let items = pending.map(|tickler| writing::exported(tickler, export.as_events, &export.clock));
    out.write_all(Component::calendar(items.collect(), export.clock.now).to_text().as_bytes())
}

#[cfg(test)]
mod tests;
