//! Executes the rounds of one sync.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::fmt::Formatter;

use super::caldav::CaldavError;
use super::deletions;
use super::error::SyncError;
use super::list::{List, WriteOutcome};
use super::plan::{Plan, Sides};
use super::rewound::Rewound;
use super::server_view::ServerView;
use super::state::{ByUid, SeenFile, SyncState, by_uid};
use super::uploads::{Upload, is_expired, plan_uploads};
use crate::commands::{Context, Tally, successors};
use crate::features::formats::ical::{Task, TaskHistory, task_uid};
use crate::features::formats::{SkipReason, left_out};
use crate::features::sync::deletions::deleted_by_sync_notice;
use crate::model::{Label, Tickler, TicklerId, Via};
use crate::render::{CommandResult, ExitStatus, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{Rewind, Transaction};
use crate::util::digest::new_id;
use crate::util::error::Result;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

/// After an upload loses a race, the whole round is done again, up to this many in all.
const MAX_ROUNDS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct SyncRequest<'a> {
    pub dry_run: bool,
    /// Whether to go on although many ticklers would be deleted.
    pub force: bool,
    /// Is told how many of how many uploads are done.
    pub progress: Option<&'a dyn Fn(usize, usize)>,
}

/// Syncs the store with `list`, whose address is `url`. The caller must hold the sync lock.
pub fn sync_with(
    context: &Context,
    list: &dyn List,
    url: &str,
    request: SyncRequest,
) -> Result<Reply<Synced>> {
    // A store that cannot be read must not be mistaken for an empty one.
    context.store.read(&context.clock)?;
    let mut sync = Sync {
        context,
        list,
        request,
        state: SyncState::load(&context.store, url, &context.clock),
        here: Tally::default(),
        on_server: Tally::default(),
        notices: Vec::new(),
        skipped: BTreeMap::new(),
        store_warnings: Vec::new(),
        refusals: Vec::new(),
        guard_error: None,
        was_restored: false,
        has_seen_rollback: false,
    };
    for _ in 0..MAX_ROUNDS {
        let uploads = sync.download()?;
        if sync.upload(uploads)? == RoundEnd::Settled {
            return Ok(sync.into_reply());
        }
    }
    Err(SyncError::KeepsLosingRaces.into())
}

#[derive(PartialEq)]
enum RoundEnd {
    Settled,
    LostRace,
}

/// One sync, and what it has done so far.
struct Sync<'a> {
    context: &'a Context,
    list: &'a dyn List,
    request: SyncRequest<'a>,
    state: SyncState,
    here: Tally,
    on_server: Tally,
    notices: Vec<Notice>,
    store_warnings: Vec<Warning>,
    /// Whether any round found the server to have been restored from a backup.
    was_restored: bool,
    /// Whether this machine saw that for itself. Only then does it mark its uploads, or machines would
    /// keep each other's marks alive.
    has_seen_rollback: bool,
    // The rest are of the last round alone.
    guard_error: Option<SyncError>,
    skipped: BTreeMap<SkipReason, usize>,

    refusals: Vec<Warning>,
}

impl Sync<'_> {
    /// Reads the list and applies what it says to the store. Returns what the list then lacks.
    fn download(&mut self) -> Result<Vec<Upload>> {
        let Context { store, clock, .. } = self.context;
        let earlier_texts = self.state.refresh(self.list, !self.request.dry_run)?;
        let mut transaction = if self.request.dry_run {
            store.begin_dry_run(clock)?
        } else {
            store.begin(clock)?
        };
        transaction.prefer_oldest_key_holder();

        let ours = our_ticklers(&transaction);
        let mut theirs = ServerView::read(&mut self.state, &earlier_texts, &ours, clock);
        theirs.unreadable.extend(
            transaction
                .document()
                .unusable_ids()
                .iter()
                .map(TicklerId::to_string),
        );
        self.was_restored |= theirs.was_restored;
        self.has_seen_rollback |= theirs.was_restored && !theirs.rolled_back.is_empty();
        theirs.was_restored = self.was_restored;
        let is_shared =
            |uid: &str| theirs.ticklers.contains_key(uid) || self.state.agreed.contains_key(uid);
        let mut uids = theirs.ticklers.keys().chain(self.state.agreed.keys());
        if uids.any(|uid| !ours.contains_key(uid)) {
            transaction.load_archived(|tickler| is_shared(task_uid(tickler)))?;
        }
        let rewound = Rewound::new(self.context, &mut transaction, &theirs, &self.state);
        let ours = our_ticklers(&transaction);
        let on_server = std::mem::replace(&mut theirs.ticklers, rewound.theirs);
        let sides = Sides {
            ours: &ours,
            theirs: &theirs,
            agreed: &rewound.agreed,
            sent: &self.state.sent,
            deleted_here: &deleted_here(&theirs, &transaction),
            clock,
        };
        let mut plan = Plan::new(&sides);
        theirs.ticklers = on_server;
        self.guard_error = if self.request.force {
            None
        } else {
            plan.guard_deletions(&ours, &self.state.list.held_back)
        };

        let lost: Vec<Label> = plan
            .delete_here
            .iter()
            .filter(|tickler| tickler.is_pending())
            .map(Tickler::label)
            .collect();
        if !self.request.dry_run {
            deletions::add(store, &lost)?;
            self.notices
                .extend(lost.into_iter().map(deleted_by_sync_notice));
        }
        self.notices.append(&mut theirs.simplified);
        self.notices
            .extend(apply(&plan, &rewound.rewinds, &mut transaction));
        self.here += Tally::of(transaction.changes());
        let ours = our_ticklers(&transaction);
        let withdrawn = rewound
            .withdrawn
            .into_iter()
            .filter(|tickler| !ours.contains_key(task_uid(tickler)));
        plan.delete_on_server.extend(withdrawn);
        let committed = transaction.commit(Via::Sync, Operation::Sync)?;
        for warning in committed.snapshot.warnings() {
            if !self.store_warnings.contains(&warning) {
                self.store_warnings.push(warning);
            }
        }
        self.notices.extend(committed.notices);
        Ok(self.agree_on(theirs, &ours, plan))
    }

    /// Records that the store has taken in `theirs`, and returns the uploads.
    fn agree_on(&mut self, mut theirs: ServerView, ours: &ByUid, plan: Plan) -> Vec<Upload> {
        let clock = &self.context.clock;
        let deleted: BTreeSet<String> = plan
            .delete_on_server
            .iter()
            .map(|tickler| task_uid(tickler).to_owned())
            .collect();
        // What the guard holds back is left alone on both sides, so the next sync finds it as this
        // one did.
        let held_series: HashSet<&TicklerId> = plan
            .held_back
            .iter()
            .filter_map(|uid| ours.get(uid)?.series_id())
            .collect();
        let successors = ours.iter().filter(|(_, tickler)| {
            tickler
                .series_id()
                .is_some_and(|id| held_series.contains(id))
        });
        theirs.unreadable.extend(
            successors
                .map(|(uid, _)| uid)
                .chain(&plan.held_back)
                .cloned(),
        );
        self.state.list.held_back = plan.held_back;
        let retired = &mut self.state.list.retired;
        retired.extend(
            plan.delete_here
                .iter()
                .map(|tickler| task_uid(tickler).to_owned()),
        );
        retired.extend(plan.retire);
        retired.extend(deleted.iter().cloned());
        retired.retain(|uid| {
            ours.get(uid)
                .is_some_and(|tickler| !tickler.is_pending() && !is_expired(tickler, clock))
        });
        let uploads = plan_uploads(ours, &theirs, &deleted, retired, clock);
        self.state
            .agreed
            .retain(|uid, _| theirs.unreadable.contains(uid));
        self.state.agreed.extend(theirs.ticklers);
        self.skipped = theirs.skipped;
        uploads
    }

    fn upload(&mut self, uploads: Vec<Upload>) -> Result<RoundEnd> {
        if self.request.dry_run {
            for upload in &uploads {
                self.on_server
                    .count(!upload.is_new, upload.tickler.is_some());
            }
            return Ok(RoundEnd::Settled);
        }
        // The uploads are saved first, so that one whose response is lost is later known for ours.
        self.state.sent = by_uid(uploads.iter().filter_map(|upload| upload.tickler.clone()));
        self.state.save()?;
        let end = self.upload_each(uploads);
        self.state.save()?;
        end
    }

    fn upload_each(&mut self, uploads: Vec<Upload>) -> Result<RoundEnd> {
        let total = uploads.len();
        let mut end = RoundEnd::Settled;
        self.refusals.clear();
        for (index, upload) in uploads.into_iter().enumerate() {
            if self.upload_one(upload)? == RoundEnd::LostRace {
                end = RoundEnd::LostRace;
            }
            if let Some(progress) = self.request.progress {
                progress(index + 1, total);
            }
        }
        Ok(end)
    }

    fn upload_one(&mut self, upload: Upload) -> Result<RoundEnd> {
        let Upload {
            mut file_name,
            tickler,
            is_new,
        } = upload;
        let file = self.state.list.files.get(&file_name);
        let text = tickler
            .as_ref()
            .map(|tickler| self.task_text(tickler, file));
        let mut outcome = self.list.write(
            &file_name,
            text.as_deref(),
            file.map(|file| file.etag.as_str()),
        )?;
        if is_new && matches!(outcome, WriteOutcome::Refused(CaldavError::Status(403))) {
            // The name may be in the server's trash bin, from a time that this machine does not
            // know of.
            file_name = format!("{}.ics", new_id());
            outcome = self.list.write(&file_name, text.as_deref(), None)?;
        }
        match outcome {
            WriteOutcome::LostRace => return Ok(RoundEnd::LostRace),
            WriteOutcome::Done(etag) => {
                self.on_server.count(!is_new, tickler.is_some());
                match tickler.zip(text) {
                    Some((tickler, text)) => {
                        self.state.record_upload(file_name, tickler, text, etag)
                    }
                    None => self.state.record_deletion(&file_name),
                }
            }
            WriteOutcome::Refused(cause) => self.refusals.push(match tickler {
                Some(tickler) => Warning::new(format!(
                    "{tickler} is not synced: {cause}.",
                    tickler = tickler.label()
                )),
                None => Warning::new(format!("{file_name} is not synced: {cause}.")),
            }),
        }
        Ok(RoundEnd::Settled)
    }

    fn task_text(&self, tickler: &Tickler, file: Option<&SeenFile>) -> String {
        let clock = &self.context.clock;
        let parse = |file: &SeenFile| Task::parse(&file.text, clock).ok();
        let current = file.and_then(parse);
        let predecessor = if file.is_none() {
            self.state.file_before(tickler).and_then(parse)
        } else {
            None
        };
        let history = TaskHistory {
            current: current.as_ref(),
            predecessor: predecessor.as_ref(),
            fixes_restore: self.has_seen_rollback,
        };
        Task::write(tickler, history, clock)
    }

    fn into_reply(self) -> Reply<Synced> {
        let result = Synced {
            held_back: self.guard_error.clone(),
            here: self.here,
            on_server: self.on_server,
            dry_run: self.request.dry_run,
            is_complete: self.refusals.is_empty() && self.guard_error.is_none(),
        };
        let has_fixed = self.was_restored && self.on_server != Tally::default();
        let left_on_server = (!self.skipped.is_empty()).then(|| {
            Notice::new(format!(
                "{} They stay on the server.",
                left_out(&self.skipped, "")
            ))
        });
        Reply::new(&self.context.clock, result, Vec::new())
            .with_notices(has_fixed.then(|| {
                Notice::new(
                    "The server has gone back to an earlier state, as if it was restored from a \
                     backup. Nothing here was deleted or taken back, and the server gets what it \
                     lacks.",
                )
            }))
            .with_notices(self.notices)
            .with_notices(left_on_server)
            .with_warnings(self.store_warnings)
            .with_warnings(self.refusals)
            .with_warnings(
                self.guard_error
                    .map(|error| Warning::new(format!("{error}."))),
            )
    }
}

fn our_ticklers(transaction: &Transaction) -> ByUid {
    by_uid(transaction.all().into_iter().cloned())
}

fn deleted_here(theirs: &ServerView, transaction: &Transaction) -> HashMap<TicklerId, bool> {
    let deleted = &transaction.document().deleted;
    theirs
        .ticklers
        .values()
        .filter(|tickler| transaction.get(&tickler.id).is_none() && deleted.contains(&tickler.id))
        .map(|tickler| (tickler.id.clone(), deleted.covers(tickler)))
        .collect()
}

/// Applies the plan to the store, and returns what had to be repaired.
fn apply(plan: &Plan, rewinds: &[Rewind], transaction: &mut Transaction) -> Vec<Notice> {
    for tickler in &plan.passed {
        transaction.put(tickler.clone());
    }
    let mut removed = plan.replaced.clone();
    removed.extend(plan.delete_here.iter().map(|tickler| tickler.id.clone()));
    transaction.adopt_removal(&removed);
    for tickler in &plan.adopt {
        transaction.adopt(tickler.clone());
    }
    // A series needs a successor only if the repairs leave it with nothing pending.
    let mut notices = transaction.repair_invariants();
    transaction.finish_lapses(rewinds);
    for occurrence in &plan.finished_meanwhile {
        occurrence.pass_on_edit(transaction);
    }
    transaction.pass_on_dropped_edits(rewinds);
    for id in &plan.continue_after {
        successors::continue_after(transaction, id);
    }
    notices.extend(transaction.repair_invariants());
    notices
}

pub struct Synced {
    pub here: Tally,
    pub on_server: Tally,
    dry_run: bool,
    pub is_complete: bool,
    /// Why deletions were held back, if they were.
    pub held_back: Option<SyncError>,
}

impl CommandResult for Synced {
    fn write(&self, out: &mut Formatter, _text: &Text) -> fmt::Result {
        let verb = if self.dry_run { "Would sync" } else { "Synced" };
        writeln!(
            out,
            "{verb}. Here: {}. On the server: {}.",
            self.here, self.on_server
        )
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        ExitStatus::attention_if(!self.is_complete)
    }
}
