//! The arguments of `check`, `list` and `agenda`.

use std::num::NonZeroUsize;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{non_blank, one_as_list, parse_project};
use crate::commands;
use crate::commands::{
    Agenda, Check, ClaimRequest, Context, DEFAULT_AGENDA_DAYS, Days, Filter, List, OverviewRequest,
    RecapRequest,
};
use crate::features::runs::confinement::is_confined;
use crate::language::{Duration, Phrase, Span, look_back};
use crate::model::Status;
use crate::render::Reply;
use crate::render::paging::{Page, Window};
use crate::time::Clock;
use crate::util::error::{Error, Field, InputError, Result, WithField};
use crate::util::text::fold_case;

const DEFAULT_LEASE: &str = "30m";
const DELETED: &str = "deleted";

// The filters that every command which reads ticklers takes.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScopeArgs {
    #[schemars(with = "Option<String>")]
    #[serde(deserialize_with = "one_as_list")]
    #[arg(
        long,
        help = "Only ticklers with this tag; give it again to ask for both"
    )]
    pub tag: Vec<String>,
    #[arg(long, value_name = "NAME", help = "Only ticklers from this creator")]
    pub creator: Option<String>,
    /// Only this project's and those with none; "." is the current one
    #[schemars(description = "Also shows those with none; \".\" is the current one")]
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

// The arguments of `check`.
#[derive(Args, Debug, Default, Deserialize, JsonSchema)]
#[group(skip)]
#[serde(default)]
pub struct CheckArgs {
    /// false only looks, and uses up no nag
    #[arg(long = "no-mark-fired", num_args = 0, default_missing_value = "false")]
    #[arg(help = "Only look: use up no nag's fire")]
    pub mark_fired: Option<bool>,
    /// Your name: take what is due, so that other agents leave it alone
    #[schemars(description = "Your name: other agents then leave what is due to you")]
    #[arg(long, value_name = "NAME")]
    pub claim: Option<String>,
    /// How long the claim lasts; 30m by default
    #[arg(long, value_name = "DURATION")]
    pub lease: Option<String>,
    #[schemars(range(min = 1))]
    #[arg(long, value_name = "N", help = "Take or show this many at most")]
    pub limit: Option<NonZeroUsize>,
    #[serde(flatten)]
    #[command(flatten)]
    pub scope: ScopeArgs,
}

// The arguments of `list`.
#[derive(Args, Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListArgs {
    #[schemars(extend("enum" = ["any", "pending", "done", "deleted"]))]
    #[arg(long, help = "pending, done or deleted")]
    pub status: Option<String>,
    /// Get this one whole, with all its notes
    #[arg(long)]
    pub id: Option<String>,
    /// Words that are all in the title, body, notes or tags
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub query: Option<String>,
    /// Due before this time; with after, every occurrence between
    #[arg(long, value_name = "TIME")]
    pub before: Option<String>,
    /// Due from this time on
    #[arg(long, value_name = "TIME")]
    pub after: Option<String>,
    /// The agenda: the overdue, and this many days ahead
    #[schemars(range(min = 0))]
    #[arg(skip)]
    pub days: Option<i64>,
    /// Give the recap: what was finished since "monday" or "last month", and what is stuck
    #[schemars(description = "Recap what was finished since this time, and what is stuck")]
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[schemars(range(min = 1))]
    #[arg(skip)]
    pub limit: Option<usize>,
    #[arg(skip)]
    pub offset: usize,
}

// The arguments of `agenda`.
#[derive(Args)]
pub struct AgendaArgs {
    /// A day, a week or a month: friday, "next week", january
    span: Vec<String>,
    /// Start at this time, and not with what is overdue
    #[arg(long, value_name = "TIME", conflicts_with = "span")]
    after: Option<String>,
    /// How many days after today, or from --after [default: 7]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    days: Option<i64>,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl AgendaArgs {
    /// Runs `agenda`.
    pub fn run(&self, context: &Context) -> Result<Reply<Days>> {
        let clock = &context.clock;
        let mut filter = with_range(
            self.scope.parse(context)?,
            self.after.as_deref(),
            None,
            clock,
        )?;
        let mut days = DEFAULT_AGENDA_DAYS;
        if !self.span.is_empty() {
            let span = Span::parse(&self.span.join(" "), clock).with_field(Field::Span)?;
            filter.due_from = Some(span.start);
            days = span.days;
        }
        commands::agenda(
            context,
            &Agenda {
                days: self.days.unwrap_or(days),
                list: List {
                    filter,
                    ..List::default()
                },
            },
            None,
        )
    }
}

impl ScopeArgs {
    /// Parses the arguments. A blank value selects everything, since that hides nothing.
    pub fn parse(&self, context: &Context) -> Result<Filter> {
        let project = self.project.as_deref().and_then(non_blank);
        Ok(Filter {
            tags: self.tag.iter().filter_map(|tag| non_blank(tag)).collect(),
            creator: self.creator.as_deref().and_then(non_blank),
            project: project
                .map(|name| parse_project(name, context))
                .transpose()?,
            ..Filter::default()
        })
    }
}

impl CheckArgs {
    /// Parses the arguments.
    pub fn parse(&self, context: &Context) -> Result<Check> {
        let claim = match self.claim.as_deref().map(non_blank) {
            Some(Some(holder)) => {
                let text = self.lease.as_deref().unwrap_or(DEFAULT_LEASE);
                let length = Duration::parse(text).with_field(Field::Lease)?;
                Some(ClaimRequest { holder, length })
            }
            Some(None) => return Err(Error::input(Field::Claim, InputError::BLANK)),
            None if self.lease.is_some() => {
                return Err(Error::input(Field::Lease, InputError::Needs(Field::Claim)));
            }
            None => None,
        };
        Ok(Check {
            filter: self.scope.parse(context)?,
            marks_fired: self.mark_fired.unwrap_or(true) && !is_confined(context),
            claim,
            limit: self.limit.map(NonZeroUsize::get),
        })
    }
}

impl ListArgs {
    /// Runs the command that the arguments choose: `show` with an id, `agenda` with days, `recap`
    /// with since, and else `list`.
    pub fn run(&self, context: &Context, page: Option<&dyn Page>) -> Result<Box<Reply>> {
        let list = self.parse(context)?;
        if self.has_status(DELETED) {
            return commands::list_deleted(context, list, page).map(Reply::boxed);
        }
        match (&self.id, self.days, &self.since) {
            (Some(id), ..) => commands::show(context, id, &list).map(Reply::boxed),
            (None, Some(days), None) => {
                commands::agenda(context, &Agenda { days, list }, page).map(Reply::boxed)
            }
            (None, Some(1..), Some(_)) => {
                Err(Error::input(Field::Since, InputError::NotWith(Field::Days)))
            }
            (None, _, Some(text)) => {
                let since = look_back(text, &context.clock).with_field(Field::Since)?;
                let filter = Filter {
                    status: None,
                    ..list.filter
                };
                commands::recap(
                    context,
                    &RecapRequest {
                        since,
                        list: List { filter, ..list },
                    },
                    page,
                )
                .map(Reply::boxed)
            }
            (None, None, None) => commands::list(context, &list, page).map(Reply::boxed),
        }
    }

    /// Like [`Self::run`], for a person. A plain list leaves out what is finished.
    pub fn run_for_person(&self, context: &Context) -> Result<Box<Reply>> {
        if [&self.status, &self.id, &self.query, &self.since]
            .iter()
            .any(|given| given.is_some())
        {
            return self.run(context, None);
        }
        commands::list_pending(context, &self.parse(context)?).map(Reply::boxed)
    }

    /// Returns the overview for `days`, unless the arguments ask for something else.
    pub fn overview(&self, rows: usize, context: &Context) -> Result<Option<OverviewRequest>> {
        let filter = self.parse(context)?.filter;
        let days = self
            .days
            .filter(|_| self.id.is_none() && self.since.is_none() && self.after.is_none());
        Ok(days.map(|days| OverviewRequest { filter, days, rows }))
    }

    fn has_status(&self, name: &str) -> bool {
        self.status
            .as_deref()
            .is_some_and(|status| status.trim().eq_ignore_ascii_case(name))
    }

    fn parse(&self, context: &Context) -> Result<List> {
        let query = self.query.as_deref().unwrap_or_default();
        let filter = Filter {
            status: self
                .status
                .as_deref()
                .filter(|_| !self.has_status(DELETED))
                .map(parse_status)
                .transpose()?,
            words: query.split_whitespace().map(fold_case).collect(),
            ..with_range(
                self.scope.parse(context)?,
                self.after.as_deref(),
                self.before.as_deref(),
                &context.clock,
            )?
        };
        Ok(List {
            filter,
            window: Window {
                offset: self.offset,
                limit: self.limit,
            },
        })
    }
}

fn parse_status(text: &str) -> Result<Status> {
    Status::parse(text)
        .ok_or_else(|| InputError::NotOneOf {
            given: text.to_owned(),
            what: "a status",
            choices: &["pending", "done", DELETED],
        })
        .with_field(Field::Status)
}

/// Narrows `filter` to a range of dues, read in the local zone. `someday` comes after every date.
pub(super) fn with_range(
    filter: Filter,
    after: Option<&str>,
    before: Option<&str>,
    clock: &Clock,
) -> Result<Filter> {
    let parse = |text: Option<&str>, field: Field| {
        text.map(|text| Phrase::parse(text, clock)?.resolve_due(&clock.local, clock))
            .transpose()
            .with_field(field)
    };
    let (from, before) = (parse(after, Field::After)?, parse(before, Field::Before)?);
    let is_undated = match (&from, &before) {
        (Some(None), _) => Some(true),
        (_, Some(None)) => Some(false),
        _ => None,
    };
    Ok(Filter {
        due_from: from.flatten(),
        due_before: before.flatten(),
        is_undated,
        ..filter
    })
}
