//! `watch`: prints one line on stdout as each tickler comes due, and nothing else.

use std::io::Write;

use super::output::Output;
use crate::agents::arrivals::Told;
use crate::agents::conditions::ConditionTester;
use crate::agents::wake::Waker;
use crate::arguments::ScopeArgs;
use crate::commands::{Context, ContextFactory, Filter, Reply, ReplyKind};
use crate::error::{Error, Result};
use crate::render::{self, Audience, Worded, conversation, json, text};
use crate::store::{StoreWatcher, TICK};
use crate::support::reported::Reported;
use crate::support::stdio::{self, Pipe};

/// Who is told of arrivals.
enum Listener {
    /// A person or a script, who hears of everything that is due.
    Reader { filter: Filter, told: Told },
    /// A client's monitor, which wakes a conversation.
    Monitor(Waker),
}

struct Watcher {
    listener: Listener,
    store: StoreWatcher,
    tester: ConditionTester,
}

/// Watches until nobody reads stdout any more.
pub fn run(
    new_context: ContextFactory,
    scope: &ScopeArgs,
    wakes: bool,
    output: Output,
) -> Result<()> {
    // An error here ends the command, since the environment will not mend itself as a damaged store
    // may.
    let context = new_context()?;
    let filter = scope.parse(&context)?;
    let listener = if wakes {
        Listener::Monitor(Waker::new(&context, filter)?)
    } else {
        Listener::Reader {
            filter,
            told: Told::default(),
        }
    };
    let mut watcher = Watcher {
        listener,
        store: StoreWatcher::default(),
        tester: ConditionTester::default(),
    };
    let mut reported = Reported::default();
    loop {
        let mut errors = Vec::new();
        match new_context().and_then(|context| watcher.take_news(&context, &mut errors)) {
            Ok(news) => {
                let pipe = if wakes {
                    wake(&context, &news)?
                } else {
                    announce(&news, output)?
                };
                if pipe == Pipe::Closed {
                    return Ok(());
                }
            }
            Err(error) => errors.push(error),
        }
        let messages = errors
            .iter()
            .map(|error| render::error(error, Audience::Cli))
            .collect();
        for message in reported.keep_new(messages, String::clone) {
            stdio::warn(&message);
        }
        std::thread::sleep(TICK);
    }
}

impl Watcher {
    /// Returns what has come due since the last call. An error in testing conditions stops nothing,
    /// and is added to `errors`.
    fn take_news(&mut self, context: &Context, errors: &mut Vec<Error>) -> Result<Reply> {
        errors.extend(self.tester.collect_results(context).err());
        let snapshot = self.store.poll(&context.store, &context.clock)?;
        errors.extend(self.tester.start_due_tests(context, snapshot).err());
        Ok(match &mut self.listener {
            Listener::Reader { filter, told } => {
                told.take_news(context, snapshot, filter, Default::default(), None)
            }
            Listener::Monitor(waker) => waker.take_news(context, snapshot),
        })
    }
}

fn wake(context: &Context, news: &Reply) -> Result<Pipe> {
    if news.ticklers.is_empty() {
        return Ok(Pipe::Open);
    }
    let printed =
        stdio::print(|out| writeln!(out, "{}", conversation::wake_lines(news).join("\n")));
    if !matches!(printed, Ok(Pipe::Open)) {
        Waker::give_back(&context.store, news);
    }
    Ok(printed?)
}

fn announce(news: &Reply, output: Output) -> Result<Pipe> {
    let clock = &news.clock;
    for fault in &news.faults {
        stdio::warn(&render::fault(fault, clock));
    }
    if news.ticklers.is_empty() {
        return Ok(Pipe::Open);
    }
    Ok(stdio::print(|out| {
        for tickler in &news.ticklers {
            if output == Output::Json {
                let reply = Reply::new(clock, ReplyKind::Listed, vec![tickler.clone()]);
                stdio::json_line(out, &json::reply(&Worded::new(reply)))?;
            } else {
                writeln!(out, "{}", text::arrival_line(tickler, clock))?;
            }
        }
        Ok(())
    })?)
}
