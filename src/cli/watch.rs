//! `watch`: prints one line on stdout as each tickler comes due, and nothing else.

use std::io::Write;

use super::output::Output;
use crate::agents::arrivals::Told;
use crate::agents::wake::Waker;
use crate::agents::words::wake_lines;
use crate::arguments::ScopeArgs;
use crate::commands::{Checked, Context, ContextFactory, Filter, Listed};
use crate::conditions::ConditionTester;
use crate::error::{Error, Result};
use crate::fault::{Fault, Reported};
use crate::render::entry::title_with_tags;
use crate::render::tickler::due;
use crate::render::{Reply, json};
use crate::store::{StoreWatcher, TICK};
use crate::support::stdio::{self, Pipe};
use crate::support::text::one_line;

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
        for fault in reported.keep_new(errors.into_iter().map(Fault::from).collect()) {
            stdio::warn(&fault.text);
        }
        std::thread::sleep(TICK);
    }
}

impl Watcher {
    /// Returns what has come due since the last call. An error in testing conditions stops nothing,
    /// and is added to `errors`.
    fn take_news(&mut self, context: &Context, errors: &mut Vec<Error>) -> Result<Reply<Checked>> {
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
    let printed = stdio::print(|out| writeln!(out, "{}", wake_lines(news).join("\n")));
    if !matches!(printed, Ok(Pipe::Open)) {
        Waker::give_back(&context.store, news);
    }
    Ok(printed?)
}

fn announce(news: &Reply, output: Output) -> Result<Pipe> {
    let clock = &news.clock;
    for fault in &news.faults {
        stdio::warn(&fault.text);
    }
    if news.ticklers.is_empty() {
        return Ok(Pipe::Open);
    }
    Ok(stdio::print(|out| {
        for tickler in &news.ticklers {
            if output == Output::Json {
                let reply = Reply::new(clock, Listed::default(), vec![tickler.clone()]);
                stdio::json_line(out, &json::reply(&reply))?;
            } else {
                writeln!(
                    out,
                    "Due: {} ({}), {}",
                    title_with_tags(tickler),
                    one_line(&tickler.id),
                    due(tickler, clock)
                )?;
            }
        }
        Ok(())
    })?)
}
