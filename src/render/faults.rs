//! Faults in words.

use super::errors::{Audience, caldav_error, config_error, error, record_error, record_name};
use super::tickler::{id_argument, name, name_with_whole_id};
use crate::error::Error;
use crate::fault::{Fault, UnsentReason};
use crate::model::Channel;
use crate::support::text::{quote, shell_path, shell_word};
use crate::time::Clock;

/// Says what is wrong, and where there is one, the mend.
pub fn fault(fault: &Fault, clock: &Clock) -> String {
    let local = &clock.local;
    let cause_of = |cause: &Error| error(cause, Audience::Mcp);
    match fault {
        Fault::Error(cause @ Error::Sync(_)) => format!("{}.", cause_of(cause)),
        Fault::Error(cause) => cause_of(cause),
        Fault::ConfigTableIgnored(mistake) => {
            format!("{}. That part is passed over.", config_error(mistake))
        }

        Fault::UnusableRecord {
            path,
            record,
            problem,
            is_import,
        } => {
            let result = if *is_import {
                "It is not imported."
            } else {
                "It is kept as it is; mend it there, or delete it."
            };
            format!(
                "In {}, {} cannot be used: {}. {result}",
                path.display(),
                record_name(record),
                record_error(problem)
            )
        }
        Fault::MoreUnusableRecords { path, count } => format!(
            "In {}, {count} more records cannot be used.",
            path.display()
        ),
        Fault::UnusableArchiveLine {
            path,
            line,
            problem,
        } => format!(
            "Line {line} of {} cannot be used, and is kept as it is: {}.",
            path.display(),
            record_error(problem)
        ),
        Fault::PendingInArchive { path, line, id } => format!(
            "Line {line} of {} is pending, but no check looks there. Snooze {} to bring it back.",
            path.display(),
            id_argument(id)
        ),
        Fault::ConflictCopy(copy) => format!(
            "A conflict copy of the store may hold reminders that are not here. Run `tickler \
             import {} --merge`.",
            shell_path(copy)
        ),
        Fault::NodeDatabaseNotImported(path) => format!(
            "The Node program's database may hold reminders that are not here. Run `tickler \
             import {}`.",
            shell_path(path)
        ),
        Fault::WrongClock { tickler, due } => format!(
            "{} was scheduled while the clock was ahead of today's, so it is taken to be due {}.",
            name(tickler),
            local.show(*due)
        ),
        Fault::ChangeNotLogged(cause) => format!(
            "The change is saved, but cannot be undone: {}.",
            cause_of(cause)
        ),
        Fault::ArchiveNotUpdated(cause) => format!(
            "The change is saved, but the archive is not up to date: {}.",
            cause_of(cause)
        ),
        Fault::BackupNotUpdated(cause) => format!(
            "The change is saved, but the backup is not up to date: {}.",
            cause_of(cause)
        ),
        Fault::FiresNotRecorded(cause) => format!(
            "The nags' fires were not recorded, so they will come again: {}.",
            cause_of(cause)
        ),

        Fault::ConditionFails { tickler, cause } => format!(
            "The condition of {} cannot be tested, so only its deadline holds: {}.",
            name(tickler),
            cause.trim_end_matches(['.', ' '])
        ),

        Fault::SyncMisconfigured(mistake) => {
            format!("{}. Nothing is synced.", config_error(mistake))
        }
        Fault::SyncFailing { since, cause } => format!(
            "Sync has failed since {}, so reminders made elsewhere may be missing ({cause}).",
            local.show(*since)
        ),
        Fault::UploadRefused(tickler, cause) => {
            format!("{} is not synced: {}.", name(tickler), caldav_error(cause))
        }
        Fault::DeletionRefused(file, cause) => {
            format!("{file} is not synced: {}.", caldav_error(cause))
        }

        Fault::SendFailed {
            tickler,
            channel,
            cause,
        } => format!(
            "{} is unsent on {channel}, and will be tried again: {cause}",
            name(tickler)
        ),
        Fault::TestFailed { cause } | Fault::InboxUnreadable(cause) => cause.clone(),
        Fault::ChannelPaused { channel, until } => {
            format!("{channel} asked for a pause until {}.", local.show(*until))
        }
        Fault::MayHaveArrived(channel) => format!(
            "A message on {channel} may have arrived already, so it waits some minutes for its \
             next try."
        ),
        Fault::ServerOutOfDate { channel, cause } => {
            format!("What the server of {channel} holds is not up to date: {cause}")
        }
        Fault::ServerCannotCancel(channel) => format!(
            "{channel} cannot take a message back, so no more are handed ahead: that needs ntfy \
             2.16."
        ),
        Fault::GroupHearsNobody(channel) => format!(
            "{channel} hears nobody: a group's answers are heard only from the users in allow = \
             [ID]."
        ),
        Fault::EscalationChannelUnknown(channel) if channel.is_default_alias() => format!(
            "Nothing is escalated, since {channel} stands for no single channel. Name one as \
             default under [delivery]."
        ),
        Fault::EscalationChannelUnknown(channel) => {
            format!("Nothing is escalated, since {channel} is not a configured channel.")
        }
        Fault::UntrustedText {
            tickler,
            channel,
            is_imported,
        } => {
            let source = if *is_imported { "an import" } else { "sync" };
            let command = format!(
                "tickler edit --notify {} {}",
                shell_word(channel.name()),
                id_argument(&tickler.id)
            );
            format!(
                "{} is unsent: its text came by {source}, and {channel} runs a program. Set \
                 shared = true for the channel, or vouch for it with `{command}`.",
                name(tickler)
            )
        }
        Fault::KeepsFailing {
            tickler,
            channel,
            until,
        } => format!(
            "{} keeps failing on {channel}, so its next try is at {}. To have it tried sooner, \
             run `tickler snooze {} 1s`.",
            name(tickler),
            local.show(*until),
            id_argument(&tickler.id)
        ),
        Fault::LeftToPoller { count, config } => format!(
            "{count} due tickler(s) are left to their own poller: their channel is not in {}.",
            config.display()
        ),
        Fault::NoChannels { config } => {
            format!("No channel is configured in {}.", config.display())
        }

        Fault::Unsent {
            tickler,
            channel,
            due,
            reason,
        } => format!(
            "{} for {channel} is unsent, and was due {}. {}.",
            name_with_whole_id(tickler),
            local.show(*due),
            unsent_reason(reason, clock)
        ),
        Fault::RunFailed(run) => super::runs::report_line(run, clock),
        Fault::RunIsLate { tickler, due } => format!(
            "The run of {} is late: it was due {}. See that `tickler deliver` runs; `tickler \
             doctor` says more.",
            name(tickler),
            local.show(*due)
        ),
        Fault::RunNotApproved { tickler, channel } => {
            format!("{}.", super::runs::not_approved(tickler, channel))
        }
        Fault::RunProgramMissing { channel, program } => format!(
            "Every run on {channel} will fail: there is no program {}. Give its full path in argv.",
            quote(program)
        ),
        Fault::ReportChannelUnknown { channel, report } => format!(
            "The reports of {channel} wait for a check, since this machine does not send to \
             {report}."
        ),
        Fault::SeriesStalled { tickler, channel } => format!(
            "{} for {channel} was sent, and its series goes no further until it is completed.",
            name_with_whole_id(tickler)
        ),
        Fault::ChannelUnknown { tickler, channel } => format!(
            "{} for {channel} will reach nobody unless it has a poller: the config has no such \
             channel.",
            name_with_whole_id(tickler)
        ),
    }
}

/// Returns the text of [`Fault::InboxUnreadable`], which is kept in a side file.
pub fn inbox_unreadable(channel: &Channel, cause: &str) -> String {
    format!("Answers on {channel} cannot be read: {cause}")
}

fn unsent_reason(reason: &UnsentReason, clock: &Clock) -> String {
    match reason {
        UnsentReason::Failed { at, cause } => {
            format!("Its last error, on {}: {cause}", clock.local.show(*at))
        }
        UnsentReason::PausedUntil(until) => format!(
            "The service asked for a pause until {}",
            clock.local.show(*until)
        ),
        UnsentReason::Elsewhere => "Another machine sends to that channel; see that `tickler \
                                    deliver` runs there, and that both sync"
            .into(),
        UnsentReason::NeverTried => {
            "No send of it was tried; see that `tickler deliver` runs".into()
        }
        UnsentReason::NotConfigured => {
            "The channel is not configured; configure it, or see that its poller runs".into()
        }
    }
}
