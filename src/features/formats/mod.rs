//! The files that `import` reads and `export` writes. A file is known by its content, whatever its
//! name.

mod error;
mod export;
pub mod ical;
mod import;
mod imported;
mod node_database;
mod taskwarrior;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io;
use std::path::Path;

pub use error::{ImportError, SkipReason};
pub use export::{PartialExport, export};
pub use import::{Import, Imported, import};
pub use imported::{ImportedFile, ReadOptions, left_out};

use crate::store::{Catalog, Document, DocumentError, Packed};
use crate::time::Clock;
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::files;
use crate::util::stdio::Sink;

pub fn read(content: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<ImportedFile> {
    if content.starts_with(node_database::MAGIC) {
        // SQLite reads the file itself, so the memory is given back first.
        drop(content);
        return node_database::read(path, options.clock);
    }
    read_text(&content, options).map_err(|error| Error::in_file(path, error))
}

fn read_text(content: &[u8], options: &ReadOptions) -> Result<ImportedFile, ImportError> {
    let text = files::decode(content).map_err(DocumentError::NotText)?;
    match text.trim_start() {
        "" => Err(ImportError::Empty),
        start if ical::recognises(start) => ical::read(&text, options),
        start if taskwarrior::recognises(start) => taskwarrior::read(&text, options),
        start if start.starts_with(['{', '[']) => Ok(ImportedFile {
            document: Document::parse_packing(&text, options.clock, &|tickler| {
                options.packs.then(|| {
                    import::mark_imported(tickler, options.clock);
                    Packed::new(tickler, options.clock)
                })?
            })?,
            ..ImportedFile::default()
        }),
        _ => Err(ImportError::UnknownFormat),
    }
}

#[derive(Clone, Copy)]
pub enum ExportFormat {
    /// A store, with every tickler.
    Json,
    /// A calendar, with the pending ticklers.
    Ics(ical::ItemKind),
}

impl ExportFormat {
    /// Reads a format's name. `as_events` asks for a calendar of events, and not of tasks.
    pub fn parse(name: &str, as_events: bool) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "json" if as_events => Err(ExportError::EventsNeedIcs).with_field(Field::Format),
            "json" => Ok(Self::Json),
            "ics" if as_events => Ok(Self::Ics(ical::ItemKind::Event)),
            "ics" => Ok(Self::Ics(ical::ItemKind::Task)),
            _ => Err(InputError::NotOneOf {
                given: name.to_owned(),
                what: "a format that can be written",
                choices: &["ics", "json"],
            })
            .with_field(Field::Format),
        }
    }

    pub fn write(
        self,
        document: &Document,
        ticklers: &Catalog,
        clock: &Clock,
        out: &mut Sink,
    ) -> io::Result<()> {
        match self {
            Self::Json => document.write_with(ticklers.iter(), out).map(drop),
            Self::Ics(kind) => {
                let pending = ticklers.iter().filter(|tickler| tickler.is_pending());
                ical::write(
                    &pending.map(Cow::into_owned).collect::<Vec<_>>(),
                    kind,
                    clock,
                    out,
                )
            }
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ExportError {
    #[error("events are available only in iCalendar\nhint: add --format ics")]
    EventsNeedIcs,
}
