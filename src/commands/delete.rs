//! `delete`: moves ticklers to the bin, or removes them permanently.

use std::fmt;
use std::fmt::Formatter;

use super::{Context, Targets};
use crate::model::{Label, Tickler, TicklerId};
use crate::render::page::{MAX_NAME, PageLimits, cut, cut_id};
use crate::render::text::{full_name, write_lines};
use crate::render::{CommandResult, Form, Reply, Text};
use crate::store::change_log::Operation;
use crate::store::{Found, Transaction};
use crate::util::error::Result;
use crate::util::notice::Notice;

const NAMED_ON_A_PAGE: usize = 20;

/// A request to delete ticklers or unusable records.
pub struct Delete {
    pub targets: Targets,
    /// Whether their text is to stay in no file.
    pub is_forever: bool,
}

pub fn delete(context: &Context, request: &Delete) -> Result<Reply<Deleted>> {
    let mut transaction = context.begin()?;
    let records = match request.targets.find_records(&mut transaction) {
        Err(error) if error.is_not_found() && request.is_forever => vec![
            transaction
                .find_in_bin(&request.targets.as_one_name())?
                .ok_or(error)?
                .into(),
        ],
        found => found?,
    };
    let result = Deleted {
        labels: records.iter().map(Found::label).collect(),
        is_forever: request.is_forever,
    };
    let mut ticklers = Vec::new();
    for record in records {
        match record {
            Found::Tickler(tickler) => ticklers.push(*tickler),
            Found::Unusable(record) => transaction.remove_unusable(&record),
        }
    }
    let mut ids: Vec<TicklerId> = ticklers.iter().map(|tickler| tickler.id.clone()).collect();
    let mut notices = Vec::new();
    if request.is_forever {
        let others = other_occurrences(&ticklers, &mut transaction, context)?;
        notices.extend(Notice::counted(
            others.len(),
            "other occurrence(s) had the same text, and [is|are] gone too.",
        ));
        ids.extend(others);
        transaction.purge(&ids);
    } else {
        transaction.remove(&ids);
    }
    let ended = ticklers.iter().filter(|tickler| {
        tickler.is_pending()
            && tickler.series().is_some()
            && transaction.document().continuation_of(tickler).is_none()
    });
    notices.extend(ended.map(|tickler| {
        Notice::new(format!(
            "{tickler} was the pending occurrence, so its series has ended.",
            tickler = tickler.label()
        ))
    }));
    let running = ticklers.iter().filter(|tickler| {
        !request.is_forever && tickler.open_wait().is_some_and(|wait| wait.job().is_some())
    });
    notices.extend(running.map(|tickler| {
        let text =
            |id: &str| format!("Its job is still running; `tickler after --stop {id}` ends it.");
        Notice::new(text(&tickler.id)).or_for_person(text(&tickler.id.as_argument()))
    }));
    let reply = context.commit(transaction, Operation::Delete, result, ticklers)?;
    if request.is_forever {
        context.store.old_file().remove_if_it_names(&ids);
        notices.extend(
            context
                .features
                .iter()
                .filter_map(|feature| feature.forget(context, &reply.ticklers, &ids)),
        );
    }
    Ok(reply.with_notices(notices))
}

/// Returns the ids of the other occurrences of the ticklers' series, wherever they are kept.
fn other_occurrences(
    ticklers: &[Tickler],
    transaction: &mut Transaction,
    context: &Context,
) -> Result<Vec<TicklerId>> {
    let is_other = |other: &Tickler| {
        ticklers
            .iter()
            .any(|tickler| tickler.shares_series_with(other))
            && ticklers.iter().all(|tickler| tickler.id != other.id)
    };
    if ticklers.iter().all(|tickler| tickler.series().is_none()) {
        return Ok(Vec::new());
    }
    let mut ids = transaction.load_archived(is_other)?;
    let live = transaction.snapshot().ticklers();
    // The commit sets a damaged bin aside, and says so.
    let binned = context
        .store
        .bin()
        .ticklers(live, &context.clock)
        .unwrap_or_default();
    ids.extend(
        live.iter()
            .chain(&binned)
            .filter(|other| is_other(other))
            .map(|other| other.id.clone()),
    );
    Ok(ids)
}

/// The result of `delete`. An unusable record can be deleted too, and is not among the reply's
/// ticklers.
pub struct Deleted {
    pub labels: Vec<Label>,
    is_forever: bool,
}

impl CommandResult for Deleted {
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        write_lines(out, &self.labels, |label| {
            match (text.is_for_person(), self.is_forever) {
                (true, true) => format!("Deleted {label} for good."),
                (true, false) => format!(
                    "Deleted {label}. For 30 days, `tickler restore {}` brings it back.",
                    label.id.as_argument()
                ),
                (false, _) => format!("Deleted: {}", full_name(&label.title, &label.id)),
            }
        })
    }

    fn form(&self) -> Form {
        Form::Deleted
    }

    fn cut_to(&mut self, _limits: &PageLimits) -> Option<Notice> {
        self.labels.truncate(NAMED_ON_A_PAGE);
        for label in &mut self.labels {
            cut_id(&mut label.id);
            cut(&mut label.title, MAX_NAME);
        }
        None
    }
}
