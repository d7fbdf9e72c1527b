//! What the readers of other programs' files have in common.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::SkipReason;
use crate::model::{Schedule, Tickler, TicklerId};
use crate::store::{Document, Fingerprint, StoredInstant};
use crate::time::{Clock, Zone};
use crate::util::notice::Notice;
use crate::util::text::one_line;

const UUID_CHARS: usize = 36;
const MAX_SKIP_REASONS: usize = 20;

/// What a file may leave unsaid.
#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub clock: &'a Clock,
    /// The zone of times and series that name none.
    pub zone: &'a Zone,
    /// The due of items that have no date. Without it, they are left out.
    pub undated: Option<&'a Schedule>,
    /// Whether the old finished ticklers of a large store are to be [packed](crate::store::Packed).
    pub packs: bool,
}

#[derive(Default)]
pub struct ImportedFile {
    pub document: Document,
    /// The state of a file that is watched for later changes.
    pub fingerprint: Option<Fingerprint>,
    pub notices: Vec<Notice>,
}

/// Collects the items of another program's file, and counts those that are left out or simplified.
#[derive(Default)]
pub struct Collector {
    ticklers: Vec<Tickler>,
    /// The id, title and due of each tickler so far, by its id.
    seen: HashMap<TicklerId, String>,
    skipped: BTreeMap<SkipReason, usize>,
    simplified: BTreeMap<&'static str, usize>,
}

impl Collector {
    /// Takes one item, or the reason for which it is left out.
    pub fn add(&mut self, item: Result<Tickler, SkipReason>) {
        match item.and_then(|tickler| self.with_unique_id(tickler)) {
            Ok(tickler) => self.ticklers.push(tickler),
            Err(reason) => *self.skipped.entry(reason).or_default() += 1,
        }
    }

    /// Counts something that could be kept only in part. In the notice, `words` follow the count.
    pub fn add_simplification(&mut self, words: &'static str) {
        *self.simplified.entry(words).or_default() += 1;
    }

    pub fn finish(self) -> ImportedFile {
        let mut file = ImportedFile::default();
        file.document.ticklers = self.ticklers;
        if !self.skipped.is_empty() {
            file.notices.push(Notice::new(left_out(
                &self.skipped,
                " (--undated TIME gives them one)",
            )));
        }
        for (words, count) in self.simplified {
            file.notices.extend(Notice::counted(count, words));
        }
        file
    }

    /// Gives the tickler a unique id. Some programs reuse one id, so an item is a duplicate only if
    /// its title and due also match.
    fn with_unique_id(&mut self, mut tickler: Tickler) -> Result<Tickler, SkipReason> {
        let identity = format!(
            "{} {} {}",
            tickler.id,
            tickler.content.title,
            Timestamp::from(StoredInstant::from(tickler.due()))
        );
        if let Some(first) = self.seen.get(&tickler.id) {
            let new_id = TicklerId::derived(&identity);
            if *first == identity || self.seen.contains_key(&new_id) {
                return Err(SkipReason::Repeated);
            }
            if let Some(occurrence) = tickler.timing.occurrence_mut() {
                occurrence.series_id = new_id.clone();
            }
            tickler.id = new_id;
        }
        self.seen.insert(tickler.id.clone(), identity);
        Ok(tickler)
    }
}

/// Returns the id for another program's item. It is always the same, so importing the file again
/// adds nothing.
pub fn id_for(their_id: &str) -> TicklerId {
    let is_uuid = their_id.len() == UUID_CHARS
        && their_id
            .chars()
            .all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'));
    if is_uuid {
        their_id.to_owned().into()
    } else {
        TicklerId::derived(their_id)
    }
}

/// Returns the title for another program's item: one line, and never blank.
pub fn title_for(their_title: &str) -> String {
    match their_title.replace('\n', " ").trim() {
        "" => "(no title)".to_owned(),
        title => one_line(title).into_owned(),
    }
}

/// Counts the skipped items by reason. `undated_advice` follows the count of items that have no
/// date.
pub fn left_out(counts: &BTreeMap<SkipReason, usize>, undated_advice: &str) -> String {
    let parts = counts.iter().take(MAX_SKIP_REASONS).map(|(reason, count)| {
        let advice = if *reason == SkipReason::Undated {
            undated_advice
        } else {
            ""
        };
        format!("{count} {reason}{advice}")
    });
    format!("Left out: {}.", parts.collect::<Vec<_>>().join("; "))
}
