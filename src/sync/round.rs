//! Carries out the rounds of one sync.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::list::{List, WriteOutcome};
use super::plan::{Plan, Sides};
use super::server_view::ServerView;
use super::state::{ByUid, SyncState, by_uid};
use super::uploads::{Upload, is_expired, plan_uploads};
use crate::commands::{Context, Reply, ReplyKind, Tally, series};
use crate::error::{Result, SkipReason, SyncError};
use crate::fault::Fault;
use crate::formats::ical::{Task, task_uid};
use crate::model::Via;
use crate::notice::Notice;
use crate::store::Transaction;
use crate::store::change_log::Operation;

/// After an upload loses a race, the whole round is done again, up to this many in all.
const MAX_ROUNDS: usize = 4;

/// A request to sync.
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
) -> Result<Reply> {
    // A store that cannot be read must not be taken for an empty one.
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
        store_faults: Vec::new(),
        refusals: Vec::new(),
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
    // The rest are of the last round alone.
    skipped: BTreeMap<SkipReason, usize>,
    store_faults: Vec<Fault>,
    refusals: Vec<Fault>,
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

        let mut ours = our_ticklers(&transaction, &[]);
        let mut theirs = ServerView::read(&mut self.state, &earlier_texts, &ours, clock);
        theirs
            .unreadable
            .extend(transaction.document().unusable_ids());
        let mut archived_ids = Vec::new();
        if theirs.ticklers.keys().any(|uid| !ours.contains_key(uid)) {
            archived_ids = transaction
                .load_archived(|tickler| theirs.ticklers.contains_key(task_uid(tickler)))?;
            ours = our_ticklers(&transaction, &archived_ids);
        }
        let sides = Sides {
            ours: &ours,
            theirs: &theirs,
            agreed: &self.state.agreed,
            sent: &self.state.sent,
            deleted_here: &deleted_here(&theirs, &transaction),
            clock,
        };
        let plan = Plan::new(&sides);
        if !self.request.force {
            plan.check_deletions(&sides)?;
        }

        self.notices.extend(apply(&plan, &mut transaction));
        self.here += Tally::of(transaction.changes());
        let ours = our_ticklers(&transaction, &archived_ids);
        let committed = transaction.commit(Via::Sync, Operation::Sync)?;
        self.store_faults = committed.snapshot.faults();
        self.notices.extend(committed.notices);
        Ok(self.agree_on(theirs, &ours, plan))
    }

    /// Records that the store has taken in `theirs`, and returns the uploads.
    fn agree_on(&mut self, theirs: ServerView, ours: &ByUid, plan: Plan) -> Vec<Upload> {
        let clock = &self.context.clock;
        let deleted: BTreeSet<String> = plan
            .delete_on_server
            .iter()
            .map(|tickler| task_uid(tickler).to_owned())
            .collect();
        let retired = &mut self.state.list.retired;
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
        let clock = &self.context.clock;
        let total = uploads.len();
        let mut end = RoundEnd::Settled;
        self.refusals.clear();
        for (
            index,
            Upload {
                file_name,
                tickler,
                is_new,
            },
        ) in uploads.into_iter().enumerate()
        {
            let file = self.state.list.files.get(&file_name);
            let text = tickler.as_ref().map(|tickler| {
                let present = file.and_then(|file| Task::parse(&file.text, clock).ok());
                Task::write(tickler, present.as_ref(), clock)
            });
            match self.list.write(
                &file_name,
                text.as_deref(),
                file.map(|file| file.etag.as_str()),
            )? {
                WriteOutcome::Done(etag) => {
                    self.on_server.count(!is_new, tickler.is_some());
                    match tickler.zip(text) {
                        Some((tickler, text)) => {
                            self.state.record_upload(file_name, tickler, text, etag)
                        }
                        None => self.state.record_deletion(&file_name),
                    }
                }
                WriteOutcome::LostRace => end = RoundEnd::LostRace,
                WriteOutcome::Refused(cause) => self.refusals.push(match tickler {
                    Some(tickler) => Fault::UploadRefused(tickler.label(), cause),
                    None => Fault::DeletionRefused(file_name, cause),
                }),
            }
            if let Some(progress) = self.request.progress {
                progress(index + 1, total);
            }
        }
        Ok(end)
    }

    fn into_reply(self) -> Reply {
        let kind = ReplyKind::Synced {
            here: self.here,
            on_server: self.on_server,
            dry_run: self.request.dry_run,
            is_complete: self.refusals.is_empty(),
        };
        let left_on_server =
            (!self.skipped.is_empty()).then_some(Notice::LeftOnServer(self.skipped));
        Reply::new(&self.context.clock, kind, Vec::new())
            .with_notices(self.notices)
            .with_notices(left_on_server)
            .with_faults(self.store_faults)
            .with_faults(self.refusals)
    }
}

/// Returns our live ticklers, and the archived ones with these ids.
fn our_ticklers(transaction: &Transaction, archived_ids: &[String]) -> ByUid {
    let archived = archived_ids.iter().filter_map(|id| transaction.get(id));
    by_uid(
        transaction
            .document()
            .ticklers
            .iter()
            .chain(archived)
            .cloned(),
    )
}

fn deleted_here(theirs: &ServerView, transaction: &Transaction) -> HashSet<String> {
    theirs
        .ticklers
        .values()
        .map(|tickler| &tickler.id)
        .filter(|id| transaction.get(id).is_none() && transaction.document().deleted.contains(id))
        .cloned()
        .collect()
}

/// Applies the plan to the store, and returns what had to be repaired.
fn apply(plan: &Plan, transaction: &mut Transaction) -> Vec<Notice> {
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
    for id in &plan.continue_after {
        series::continue_after(transaction, id);
    }
    notices.extend(transaction.repair_invariants());
    notices
}
