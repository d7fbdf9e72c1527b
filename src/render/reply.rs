//! What a command returns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::fmt::Formatter;

use serde_json::Value;

use super::page::PageLimits;
use super::{Medium, Text};
use crate::model::{ChangeId, Tickler};
use crate::render::AwaitedTitles;
use crate::store::Catalog;
use crate::time::Clock;
use crate::util::notice::Notice;
use crate::util::warning::Warning;

/// The reply to a request. `result` is the command's own, and the rest is what every reply's JSON
/// has.
pub struct Reply<T: ?Sized = dyn CommandResult> {
    pub clock: Clock,
    /// The ticklers that were created, found or changed.
    pub ticklers: Vec<Tickler>,
    /// How many matched, which may be more than a page holds.
    pub total: usize,
    pub notices: Vec<Notice>,
    pub warnings: Vec<Warning>,
    /// Whether the command changed the store in a way that is worth a sync.
    pub has_changed: bool,
    /// The id by which `undo` can undo what the command did.
    pub change: Option<ChangeId>,
    /// The ticklers that those of the reply wait for, so that a person can be told their titles.
    pub awaited: AwaitedTitles,
    pub result: T,
}

/// What only one command returns, and how that is shown.
pub trait CommandResult: Send {
    /// Writes the result as text. Scripts rely on its first lines and its labels.
    fn write(&self, out: &mut Formatter, text: &Text) -> fmt::Result;

    fn write_notes(&self, out: &mut Formatter, text: &Text) -> fmt::Result {
        text.write_notes(out)
    }

    fn form(&self) -> Form {
        Form::Other
    }

    /// Whether the command has given its ticklers their times, so that a person will expect them to ring.
    fn schedules(&self) -> bool {
        self.form() == Form::Saved
    }

    /// Returns ticklers that follow the reply's own, and are too many to hold.
    fn catalog(&self) -> Option<&Catalog> {
        None
    }

    /// Returns the ticklers that are shown as coming, beside those that are due.
    fn upcoming(&self) -> &[Tickler] {
        &[]
    }

    /// Returns an object with the fields that only this command's JSON has, or null.
    fn json(&self, _clock: &Clock) -> Value {
        Value::Null
    }

    /// Cuts what is too long for a page. Returns a notice if the reader can ask for the rest.
    fn cut_to(&mut self, _limits: &PageLimits) -> Option<Notice> {
        None
    }

    fn exit_status(&self, _reply: &Reply) -> ExitStatus {
        ExitStatus::Success
    }
}

/// What the ticklers of a reply are, which decides how they are laid out and cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// They were just made or edited, so a series' rule is written out.
    Saved,
    /// They were changed, and may be too many to show.
    Changed,
    Deleted,
    Due,
    Listed,
    /// A series' future occurrences follow the pending one, under the same id.
    Agenda,
    /// One tickler, with nothing cut.
    Whole,
    Other,
}

/// A result as a script sees it. The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitStatus {
    Success = 0,
    /// The command worked, and its answer calls for action: something is due, unsent or missing.
    Attention = 1,
    Error = 2,
}

impl ExitStatus {
    /// Returns [`Self::Attention`] if the result calls for action.
    pub fn attention_if(calls_for_action: bool) -> Self {
        if calls_for_action {
            Self::Attention
        } else {
            Self::Success
        }
    }
}

impl<T> Reply<T> {
    /// Creates a reply with no notices and no warnings.
    pub fn new(clock: &Clock, result: T, ticklers: Vec<Tickler>) -> Self {
        Self {
            clock: clock.clone(),
            total: ticklers.len(),
            ticklers,
            notices: Vec::new(),
            warnings: Vec::new(),
            has_changed: false,
            change: None,
            awaited: AwaitedTitles::default(),
            result,
        }
    }

    pub fn with_notices(mut self, notices: impl IntoIterator<Item = Notice>) -> Self {
        self.notices.extend(notices);
        self
    }

    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Looks up what the reply's ticklers wait for, among `all`.
    pub fn with_awaited(mut self, all: &[Tickler]) -> Self {
        self.awaited = AwaitedTitles::of(&self.ticklers, all);
        self
    }

    /// Returns the same reply with another result.
    pub fn with_result<R>(self, result: R) -> Reply<R> {
        Reply {
            clock: self.clock,
            ticklers: self.ticklers,
            total: self.total,
            notices: self.notices,
            warnings: self.warnings,
            has_changed: self.has_changed,
            change: self.change,
            awaited: self.awaited,
            result,
        }
    }

    /// Returns the reply as a front end takes that of any command.
    pub fn boxed(self) -> Box<Reply>
    where
        T: CommandResult + 'static,
    {
        Box::new(self)
    }
}

impl<T: CommandResult + 'static> From<Reply<T>> for Box<Reply> {
    fn from(reply: Reply<T>) -> Self {
        reply.boxed()
    }
}

impl Reply {
    pub fn shown(&self) -> impl Iterator<Item = Cow<'_, Tickler>> {
        let listed = self.result.catalog().into_iter().flat_map(Catalog::iter);
        self.ticklers.iter().map(Cow::Borrowed).chain(listed)
    }
    /// Returns the text of the notices, without duplicates.
    pub fn notes(&self, medium: Medium) -> Vec<&str> {
        let mut seen = HashSet::new();
        let notes = self.notices.iter().map(|notice| match medium {
            Medium::Terminal => notice.for_person(),
            Medium::Pipe | Medium::Tool => &notice.text,
        });
        notes.filter(|note| seen.insert(*note)).collect()
    }

    /// Returns the words of the notices, and then those of the warnings.
    pub fn notes_and_warnings(&self, medium: Medium) -> Vec<&str> {
        let mut notes = self.notes(medium);
        notes.extend(self.warnings.iter().map(|warning| warning.text.as_str()));
        notes
    }

    /// Returns the reply as a script sees it.
    pub fn exit_status(&self) -> ExitStatus {
        self.result.exit_status(self)
    }
}
