//! iCalendar: tasks and events as other apps write them, and ticklers as those apps can read them.

mod alarms;
mod component;
mod export;
mod extras;
mod item;
mod item_reader;
mod recurrence_reader;
mod recurrence_writer;
mod split;
mod task;
mod task_reader;
mod task_writer;
mod times;
mod zones;

use component::Component;
pub use export::{ItemKind, write};
use item::Item;
use item_reader::ItemReader;
pub use task::{Task, file_name, task_uid};
pub use task_writer::TaskHistory;

use super::imported::{Collector, ImportedFile, ReadOptions};
use crate::features::formats::ImportError;

/// Whether `text` starts like a calendar.
pub(super) fn recognises(text: &str) -> bool {
    component::starts_with(text, "BEGIN:VCALENDAR")
}

/// Reads the tasks and events of one or more calendars.
pub(super) fn read(text: &str, options: &ReadOptions) -> Result<ImportedFile, ImportError> {
    let mut collector = Collector::default();
    let mut calendars = Component::parse(text)?;
    item::drop_outdated_versions(&mut calendars);
    for calendar in calendars {
        let reader = ItemReader::new(&calendar, *options);
        for item in Item::all_in(&calendar) {
            let parts = split::parts(&item, &reader.times, &mut collector);
            let items = parts.as_ref().map_or_else(
                || vec![item],
                |parts| parts.iter().map(split::Part::as_item).collect(),
            );
            for item in items {
                let tickler = reader.tickler(&item, &mut collector);
                collector.add(tickler);
            }
        }
    }
    Ok(collector.finish())
}
