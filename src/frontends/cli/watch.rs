//! `watch`: prints one line on stdout as each tickler comes due, and nothing else.

use std::io::Write;
use std::ops::ControlFlow;

use super::output::Output;
use crate::commands::{Context, ContextFactory, Listed};
use crate::features::agents::arrivals::{Briefing, Told};
use crate::features::agents::messages::wake_lines;
use crate::features::agents::wake::Waker;
use crate::features::agents::watch;
use crate::frontends::arguments::ScopeArgs;
use crate::render::entry::title_with_tags;
use crate::render::tickler::due;
use crate::render::{Reply, json};
use crate::store::presence::{Presence, Role};
use crate::util::error::Result;
use crate::util::stdio::{self, Pipe};
use crate::util::text::one_line;
use crate::util::warning::{Reported, Warning};

/// Watches until nobody reads stdout any more.
pub fn run(
    new_context: ContextFactory,
    scope: &ScopeArgs,
    wakes: bool,
    output: Output,
) -> Result<()> {
    // An error here ends the command, since the environment will not fix itself as a damaged store
    // may.
    let context = new_context()?;
    let filter = scope.parse(&context)?;
    let mut waker = wakes
        .then(|| Waker::new(&context, filter.clone()))
        .transpose()?;
    let mut told = Told::default();
    let mut reported = Reported::default();
    let presence = wakes.then(|| Presence::announce(&context.store, Role::Conversation));
    watch::poll(new_context, presence, |tick| {
        for warning in reported.keep_new(tick.errors.into_iter().map(Warning::from).collect()) {
            stdio::warn(&warning.text);
        }
        let pipe = match (tick.state, &mut waker) {
            (None, _) => Pipe::Open,
            (Some((context, snapshot)), Some(waker)) => {
                wake(context, &waker.take_news(context, snapshot))?
            }
            (Some((context, snapshot)), None) => announce(
                &told.take_news(context, snapshot, &filter, Briefing::default(), None),
                output,
            )?,
        };
        Ok(if pipe == Pipe::Closed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })
    .map(drop)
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
    for warning in &news.warnings {
        stdio::warn(&warning.text);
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
