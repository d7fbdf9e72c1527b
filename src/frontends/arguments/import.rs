//! The arguments of `import`.

use std::path::PathBuf;

use clap::Args;

use super::values::{parse_phrase, parse_zone};
use crate::features::formats::Import;
use crate::time::Clock;
use crate::util::error::{Field, Result};

// The arguments of `import`.
#[derive(Args)]
pub struct ImportArgs {
    /// The file, or - for stdin; it is not changed
    file: PathBuf,
    /// Take the later version of each tickler, and follow the file's deletions
    #[arg(long)]
    merge: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The due for items that have no date [default: they are left out]
    #[arg(long, value_name = "TIME")]
    undated: Option<String>,
    /// The zone of series and times that name none [default: the local one]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
}

impl ImportArgs {
    /// Parses the arguments.
    pub fn parse(&self, clock: &Clock) -> Result<Import> {
        Ok(Import {
            path: self.file.clone(),
            merge: self.merge,
            dry_run: self.dry_run,
            zone: parse_zone(self.tz.as_deref(), Field::Zone, clock)?,
            undated: parse_phrase(self.undated.as_deref(), Field::Undated, clock)?,
        })
    }
}
