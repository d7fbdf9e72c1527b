//! Runs the command that the command line names.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::grammar::{Cli, Command};
use super::output::{Output, show_upload_progress};
use super::{ringing, watch};
use crate::commands;
use crate::commands::{Context, Create, Delete, List, Undo};
use crate::features::desktop::Bell;
use crate::features::formats::{ExportFormat, Imported};
use crate::features::runs::health::channel_states;
use crate::features::runs::listing::list_runs;
use crate::features::runs::manual::run_now;
use crate::features::runs::{Decision, questions};
use crate::features::sync::{self, SyncRequest};
use crate::features::{agents, delivery, desktop, formats, jobs};
use crate::frontends::arguments::{
    CompleteArgs, DetailArgs, EditArgs, ImportArgs, ListArgs, parse_last_fire,
};
use crate::frontends::chat::talk;
use crate::frontends::chat::talk::Say;
use crate::frontends::setup::Consent;
use crate::frontends::{chat, doctor, mcp, registry, setup};
use crate::model::{Channel, Via};
use crate::render::{ExitStatus, Reply};
use crate::util::error::{Error, Result};
use crate::util::files::{self, FileError, FileOperation};
use crate::util::{platform, stdio};

fn new_context() -> Result<Context> {
    registry::context(Via::Cli)
}

/// Runs the command, prints its reply, and returns what a script is to make of that.
pub fn run(cli: Cli) -> Result<ExitStatus> {
    let output = match cli.command {
        Some(Command::Check {
            notify_due: true, ..
        }) => Output::Poller,
        _ if cli.json => Output::Json,
        _ if io::stdout().is_terminal() => Output::Terminal,
        _ => Output::Pipe,
    };
    let reply = match cli.command {
        Some(Command::Hook {
            wait: Some(client), ..
        }) => return Ok(agents::waiter::run(new_context, client)),
        Some(command) => execute(command, output)?,
        None => {
            mcp::serve()?;
            None
        }
    };
    let Some(mut reply) = reply else {
        return Ok(ExitStatus::Success);
    };
    if output == Output::Terminal && ringing::has_scheduled(&reply) {
        ringing::add_notices(&mut reply, &new_context()?);
    }
    output.show(&reply)?;
    Ok(reply.exit_status())
}

/// Runs a command that has one reply, and starts a sync if it has changed the store.
fn with_context<R: Into<Box<Reply>>>(
    run: impl FnOnce(&Context) -> Result<R>,
) -> Result<Option<Box<Reply>>> {
    let context = new_context()?;
    let reply = run(&context)?.into();
    sync::background::start_after(&context, &reply);
    Ok(Some(reply))
}

/// Returns `None` for a command that has printed all that it has to say.
fn execute(command: Command, output: Output) -> Result<Option<Box<Reply>>> {
    let list = |request: ListArgs| with_context(|context| request.run(context, None));
    if matches!(command, Command::Deliver { .. } | Command::Run { .. }) {
        // Without the handler, the next pass ends what a run has left.
        let _ = platform::on_termination(platform::kill_descendants, false);
    }
    let without_reply = |result: Result<()>| result.map(|()| None);
    match command {
        Command::Add {
            sentence,
            dry_run,
            details,
        } => with_context(|context| {
            let requests = super::sentences::requests(&sentence, &details, context)?;
            if dry_run {
                commands::preview(context, &requests).map(Reply::boxed)
            } else {
                commands::create_all(context, &requests).map(Reply::boxed)
            }
        }),
        Command::Say { sentence } => with_context(|context| {
            talk::say(
                context,
                &Say {
                    may_answer_runs: true,
                    ..Say::new(&sentence.join(" "), "cli")
                },
            )
        }),
        Command::Digest => with_context(|context| delivery::digest(context, |_| true)),
        Command::Create { title, mut details } => {
            details.title = Some(title);
            with_context(|context| {
                commands::create(
                    context,
                    &Create::new(details.parse_for_create(context)?, context)?,
                )
            })
        }
        Command::Check {
            notify_due: false,
            request,
            ..
        } => with_context(|context| commands::check(context, &request.parse(context)?, None)),
        Command::Check {
            notify_due: true,
            request,
            channel,
        } => with_context(|context| {
            let channel = channel
                .as_deref()
                .map_or_else(Channel::poller, Channel::named);
            commands::poll(context, &request.scope.parse(context)?, channel)
        }),
        Command::List(request) if output == Output::Terminal => {
            with_context(|context| request.run_for_person(context))
        }
        Command::List(request) => list(request),
        Command::Show { id } => {
            with_context(|context| commands::show(context, &id.join(" "), &List::default()))
        }
        Command::Search { words, scope } => list(ListArgs {
            query: Some(words.join(" ")),
            scope,
            ..ListArgs::default()
        }),
        Command::Agenda(request) => with_context(|context| request.run(context)),
        Command::Today(scope) => list(ListArgs {
            days: Some(0),
            scope,
            ..ListArgs::default()
        }),
        Command::Recap { since, scope } => list(ListArgs {
            since: Some(since),
            scope,
            ..ListArgs::default()
        }),
        Command::Skip { targets, on, note } => execute(
            Command::Complete(CompleteArgs {
                targets,
                skip: true,
                at: None,
                on,
                note,
            }),
            output,
        ),
        Command::Pause(request) => {
            with_context(|context| commands::pause(context, &request.parse(context)?))
        }
        Command::Resume(scope) => {
            with_context(|context| commands::resume(context, &scope.parse(context)?))
        }
        Command::Runs { id } => with_context(|context| {
            list_runs(context, (!id.is_empty()).then(|| id.join(" ")).as_deref())
        }),
        Command::Run { id } => with_context(|context| run_now(context, new_context, &id.join(" "))),
        Command::Answer { id, text } => {
            with_context(|context| questions::answer(context, &id, Decision::Text(text.join(" "))))
        }
        Command::Allow { id, always } => with_context(|context| {
            questions::answer(
                context,
                &id.join(" "),
                if always {
                    Decision::Always
                } else {
                    Decision::Allow
                },
            )
        }),
        Command::Deny { id } => {
            with_context(|context| questions::answer(context, &id.join(" "), Decision::Deny))
        }
        Command::Review(scope) => without_reply(crate::frontends::review::run(new_context, &scope)),
        Command::Redo => with_context(commands::redo),
        Command::Complete(request) => with_context(|context| request.run(context)),
        Command::Snooze(request) => with_context(|context| {
            let mut request = request.clone();
            request.split_off_delay(&context.clock);
            request.run(context)
        }),
        Command::Note { id, text } => {
            let details = DetailArgs {
                note: Some(text.join(" ")),
                ..DetailArgs::default()
            };
            let request = EditArgs {
                id: Some(id),
                details,
                ..EditArgs::default()
            };
            with_context(|context| commands::edit(context, &request.parse(context)?))
        }
        Command::Edit(flags) => {
            let request = EditArgs::from(*flags);
            with_context(|context| commands::edit(context, &request.parse(context)?))
        }
        Command::Delete { targets, forever } => with_context(|context| {
            commands::delete(
                context,
                &Delete {
                    targets: targets.parse()?,
                    is_forever: forever,
                },
            )
        }),
        Command::Restore { id } => with_context(|context| commands::restore(context, &id)),
        Command::Undo { id, change } => with_context(|context| {
            let request = match (&change, &id) {
                (Some(change), _) => Undo::Change(change),
                (None, Some(id)) => Undo::LastTo(id),
                (None, None) => Undo::Last,
            };
            commands::undo(context, request)
        }),
        Command::History { id } => {
            with_context(|context| commands::history(context, id.as_deref()))
        }
        Command::NotifyMarkFired { id, prev_fired_at } => with_context(|context| {
            commands::mark_sent(context, &id, parse_last_fire(&prev_fired_at)?)
        }),
        Command::Import(request) => with_context(|context| import(context, &request)),
        Command::Doctor { forget_archive } => with_context(|context| {
            if forget_archive {
                doctor::forget_archive(context)?;
            }
            Ok(doctor::doctor(context))
        }),
        Command::Sync {
            background: false,
            dry_run,
            force,
        } => {
            let request = SyncRequest {
                dry_run,
                force,
                progress: Some(&show_upload_progress),
            };
            Ok(Some(sync::sync(&new_context()?, request)?.boxed()))
        }
        Command::Sync {
            background: true, ..
        } => without_reply(sync::background::run(new_context)),
        Command::Deliver {
            test: Some(channel),
            ..
        } => with_context(|context| delivery::send_test(context, &channel)),
        Command::Deliver { watch: false, .. } => {
            with_context(|_| delivery::deliver_once(new_context, chat::apply))
        }
        Command::Deliver { watch: true, .. } => Ok(Some(
            delivery::watch(new_context, chat::apply, |reply| output.log(reply))?.boxed(),
        )),
        Command::Watch { wake, scope } => {
            without_reply(watch::run(new_context, &scope, wake, output))
        }
        Command::Setup {
            target: Some(target),
            ..
        } => set_up(target, output),
        Command::Setup {
            target: None,
            yes,
            mode,
        } => without_reply(set_up_everything(yes, mode, output)),
        Command::Export { format, events } => without_reply(export(&format, events)),
        Command::Completions { shell } => without_reply(print_completions(shell)),
        Command::Hook { until_stop, .. } => {
            agents::hook::run(new_context, until_stop);
            Ok(None)
        }
        Command::After {
            stop: Some(target), ..
        } => with_context(|context| jobs::stop(context, &target)),
        Command::After {
            title,
            mut details,
            command,
            stop: None,
        } => {
            details.title = title;
            with_context(|context| {
                jobs::start(context, details.parse_for_create(context)?, &command)
            })
        }
        Command::WatchJob { name, command } => {
            // The reminder must not have to wait for a service.
            match jobs::watch(new_context, &name, &command)? {
                Some(tickler) if tickler.channel().is_agent() => {
                    Bell::default().ring_for(&new_context()?, &[tickler])
                }
                Some(_) => drop(delivery::deliver_once(new_context, chat::apply)?),
                None => {}
            }
            Ok(None)
        }
        Command::Ring => without_reply(desktop::ring(new_context)),
        Command::Status(scope) => {
            // A prompt shows stdout alone, and must not look as if nothing were due.
            let status = with_context(|context| commands::status(context, &scope.parse(context)?));
            Ok(status.unwrap_or_else(|_| {
                output.show_progress(commands::STATUS_UNKNOWN);
                None
            }))
        }
    }
}

fn import(context: &Context, arguments: &ImportArgs) -> Result<Reply<Imported>> {
    let request = arguments.parse(&context.clock)?;
    formats::import(context, &request, read_input(&request.path)?)
}

fn read_input(path: &Path) -> Result<Vec<u8>, FileError> {
    if path == "-" {
        return files::read_stream(io::stdin(), path);
    }
    let file = File::open(path).map_err(FileError::io(FileOperation::Read, path))?;
    files::read_file(&file, path)
}

fn export(format: &str, as_events: bool) -> Result<()> {
    let context = new_context()?;
    let format = ExportFormat::parse(format, as_events)?;
    let export = formats::export(&context, format)?;
    for warning in &export.warnings {
        stdio::warn(&warning.text);
    }
    stdio::print(|out| format.write(&export.document, &export.ticklers, &context.clock, out))?;
    export.ticklers.ensure_complete()?;
    if export.is_partial {
        return Err(Error::broken(formats::PartialExport));
    }
    Ok(())
}

fn set_up_everything(yes: bool, mode: setup::Mode, output: Output) -> Result<()> {
    let (settings, context) = (registry::settings()?, new_context()?);
    let report = |line: &str| output.show_progress(line);
    let consent = if mode.remove {
        return setup::remove_everything(mode.dry_run, &context, &report);
    } else if mode.dry_run {
        Consent::DryRun
    } else if yes {
        Consent::Given
    } else if output == Output::Terminal && io::stdin().is_terminal() {
        Consent::Ask
    } else {
        return setup::show_status(&settings, &channel_states(&context), &report);
    };
    setup::set_up_everything(consent, &settings, &context, &report)
}

/// Returns the reply of the test message, if a channel was set up.
fn set_up(target: setup::Target, output: Output) -> Result<Option<Box<Reply>>> {
    let settings = registry::settings()?;
    let report = |line: &str| output.show_progress(line);
    let Some(channel) = setup::set_up(target, &settings, &report)? else {
        return Ok(None);
    };
    // The context is made again, since the config has changed.
    delivery::send_test(&new_context()?, channel.name()).map(Some)
}

fn print_completions(shell: Shell) -> Result<()> {
    // The script goes through memory, because clap_complete panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tickler", &mut script);
    stdio::print(|out| out.write_all(&script))?;
    Ok(())
}
