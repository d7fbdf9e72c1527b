//! `sync`: read the list, settle each record in one transaction, then write what the list lacks. The
//! store's lock is never held while the network is waited for.

pub mod background;
mod settle;
mod state;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::reply::Tally;
use super::request::Sync;
use super::{Context, Outcome, Reply};
use crate::caldav::{Account, List, Remote, Written};
use crate::model::change::Via;
use crate::store::Lock;
use crate::support::error::{Error, Result};
use settle::Push;
use state::State;

/// A write that loses a race is settled anew, this often.
const ROUNDS: usize = 4;

/// Hears how many of how many writes are done.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

fn account(context: &Context) -> Result<Account> {
    let config = context.config.readable()?;
    let missing = || config.blame("it has no [sync] table; `tickler setup sync URL` writes one");
    let account =
        Account::read(config.sync.as_ref().ok_or_else(missing)?).map_err(|problem| config.blame(&problem))?;
    account
        .login
        .iter()
        .try_for_each(|(_, password)| password.reveal().map(drop))
        .map_err(|problem| config.blame(&problem))?;
    Ok(account)
}

fn take_turn(context: &Context) -> Result<Lock> {
    let busy = || Error::Stopped("another sync is still running; try again later".to_owned());
    context.store.side_file(".sync.flock").lock(Duration::from_secs(120))?.ok_or_else(busy)
}

pub fn sync(context: &Context, request: &Sync, progress: Progress) -> Result<Reply> {
    let account = account(context)?;
    let _turn = take_turn(context)?;
    in_turn(context, &account, request, progress)
}

fn in_turn(context: &Context, account: &Account, request: &Sync, progress: Progress) -> Result<Reply> {
    let list = Remote::of(account).map_err(stopped);
    let result = list.and_then(|list| sync_with(context, &list, &account.url, request, progress));
    if !request.dry_run {
        background::remember(context, &result);
    }
    result
}

fn stopped(problem: String) -> Error {
    Error::Stopped(format!("sync stopped: {problem}. Nothing is lost"))
}

fn sync_with(
    context: &Context,
    list: &dyn List,
    url: &str,
    request: &Sync,
    progress: Progress,
) -> Result<Reply> {
    let (context, dry_run) = (&context.through(Via::Sync), request.dry_run);
    // A store that cannot be read must not be taken for an empty one.
    context.store.read(&context.clock)?;
    let mut state = State::load(context, url);
    let (mut here, mut there, mut notes, mut faults) =
        (Tally::default(), Tally::default(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let before = state.refresh(context, list, dry_run).map_err(stopped)?;
        let mut transaction =
            if dry_run { context.store.rehearse(&context.clock)? } else { context.begin()? };
        let settled = settle::settle(&mut transaction, &mut state, &before, &context.clock, request.force)?;
        here += Tally::of(transaction.changes());
        notes.extend(settled.notes);
        let done = if dry_run {
            Pushed { tally: Tally::of(settled.pushes.iter().map(Push::change)), ..Pushed::default() }
        } else {
            let reply = context.commit(transaction, "sync", Outcome::Edited, Vec::new())?;
            notes.extend(reply.notes);
            faults = reply.faults;
            push(context, list, &mut state, settled.pushes, progress)?
        };
        there += done.tally;
        if done.raced == 0 {
            let outcome = Outcome::Synced { here, there, dry_run, agrees: done.refusals.is_empty() };
            let reply = Reply::new(&context.clock, outcome, Vec::new())
                .with_notes(notes)
                .with_notes(state.left_alone());
            return Ok(reply.with_faults(faults).with_faults(done.refusals));
        }
    }
    Err(stopped("the server turned down the same writes again and again".to_owned()))
}

#[derive(Default)]
struct Pushed {
    tally: Tally,
    raced: usize,
    refusals: Vec<String>,
}

fn push(
    context: &Context,
    list: &dyn List,
    state: &mut State,
    pushes: Vec<Push>,
    progress: Progress,
) -> Result<Pushed> {
    // Saved first, so that a write whose reply is lost is later known for ours.
    state.sent = pushes
        .iter()
        .filter_map(|push| push.record.clone())
        .map(|it| (it.task_uid().to_owned(), it))
        .collect();
    state.save(context)?;
    let (mut done, total, mut failure) = (Pushed::default(), pushes.len(), None);
    for (index, push) in pushes.into_iter().enumerate() {
        let text = push.record.as_ref().map(|record| state.text_for(&push.name, record, &context.clock));
        let etag = state.files.get(&push.name).map(|file| file.etag.as_str());
        match list.write(&push.name, text.as_deref(), etag) {
            Ok(Written::Done(etag)) => {
                done.tally += Tally::of([push.change()].into_iter());
                state.wrote(push.name, push.record.zip(text), etag);
            }
            Ok(Written::Raced) => done.raced += 1,
            Ok(Written::Refused(cause)) => {
                let name = push.record.map_or(push.name, |record| record.name());
                done.refusals.push(format!("{name} is not synced: {cause}."));
            }
            Err(problem) => {
                failure = Some(stopped(problem));
                break;
            }
        }
        progress(index + 1, total);
    }
    state.save(context)?;
    failure.map_or(Ok(done), Err)
}
