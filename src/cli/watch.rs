//! `watch`: one line on stdout as each tickler comes due, and nothing else.

use std::io::Write;

use super::output::Output;
use crate::ops::request::Scope;
use crate::ops::{self, Context, Heard, Outcome, Reply, Tester, Waker, World};
use crate::render::{json, text, unasked};
use crate::store::{Follower, TICK};
use crate::support::error::Result;
use crate::support::novelty::Novelty;
use crate::support::stdio::{self, Reader};

/// Ends only when the reader goes away.
pub fn run(world: World, scope: &Scope, wakes: bool, output: Output) -> Result<()> {
    // The environment will not mend itself, as a damaged store may.
    let context = world()?;
    let mut waker = wakes.then(|| Waker::new(&context, scope.clone())).transpose()?;
    let (mut follower, mut heard, mut tester, mut known) =
        (Follower::default(), Heard::default(), Tester::default(), Novelty::default());
    loop {
        let mut errors = Vec::new();
        let mut look = |context: Context| {
            errors.extend(tester.collect(&context).err());
            let snapshot = follower.glance(&context.store, &context.clock)?;
            errors.extend(tester.start(&context, snapshot).err());
            match &mut waker {
                Some(waker) => waker.news(&context, snapshot).map(|news| wake(&context, &news)),
                None => ops::arrivals(&context, snapshot, scope, None, Vec::new(), &mut heard)
                    .map(|news| announce(&news, output)),
            }
        };
        match world().and_then(&mut look) {
            Ok(printed) => {
                if printed? == Reader::Gone {
                    return Ok(());
                }
            }
            Err(error) => errors.push(error),
        }
        known
            .news(errors.iter().map(ToString::to_string).collect())
            .iter()
            .for_each(|error| stdio::warn(error));
        std::thread::sleep(TICK);
    }
}

fn wake(context: &Context, news: &Reply) -> Result<Reader> {
    if news.ticklers.is_empty() {
        return Ok(Reader::Present);
    }
    let printed =
        stdio::print(|out| unasked::wake_lines(news).iter().try_for_each(|line| writeln!(out, "{line}")));
    if !matches!(printed, Ok(Reader::Present)) {
        Waker::give_back(context, news);
    }
    printed
}

fn announce(news: &Reply, output: Output) -> Result<Reader> {
    news.faults.iter().for_each(|fault| stdio::warn(fault));
    if news.ticklers.is_empty() {
        return Ok(Reader::Present);
    }
    stdio::print(|out| {
        news.ticklers.iter().try_for_each(|tickler| match output {
            Output::Json => {
                let alone = Reply::new(&news.clock, Outcome::Listed, vec![tickler.clone()]);
                stdio::json_line(out, &json::reply(&alone))
            }
            _ => writeln!(out, "{}", text::arrival_line(tickler, &news.clock)),
        })
    })
}
