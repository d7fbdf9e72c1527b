//! `watch`: one line on stdout as each tickler comes due, and nothing else.

use super::output::Output;
use crate::ops::{self, Context, Filter, Outcome, Reply, Told};
use crate::render::{json, text};
use crate::store::{Follower, TICK};
use crate::support::error::Result;
use crate::support::stdio::{self, Reader};

/// Ends only when the reader goes away.
pub fn run(filter: &Filter, output: Output) -> Result<()> {
    // The environment will not mend itself, as a damaged store may.
    Context::from_environment()?;
    let (mut follower, mut told, mut last_error) = (Follower::default(), Told::default(), None);
    loop {
        let news = Context::from_environment().and_then(|context| {
            ops::arrivals(&context, follower.glance(&context.store, &context.clock)?, filter, None, &mut told)
        });
        match news {
            Ok(news) if announce(&news, output)? == Reader::Gone => return Ok(()),
            Ok(_) => last_error = None,
            Err(error) => {
                let error = error.to_string();
                if last_error.as_ref() != Some(&error) {
                    stdio::warn(&error);
                }
                last_error = Some(error);
            }
        }
        std::thread::sleep(TICK);
    }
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
