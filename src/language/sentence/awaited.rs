//! Reads what a sentence waits for on GitHub, or from an agent.

use crate::language::lexicon::Meaning;
use crate::language::tokens::Cursor;

/// Something that a sentence waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum Awaited {
    PullRequest(String),
    Approval(String),
    Review(String),
    WorkflowRun(String),
    /// The checks of a pull request, or else of the present branch.
    Checks {
        number: Option<String>,
        must_pass: bool,
    },
    Issue(String),
    Release(String),
    /// An agent is about to run this command of git.
    Git(String),
    Branch(String),
    /// Another tickler, by words of its title.
    Tickler(String),
}

/// The words that may follow a number, and what is then waited for.
type Ending = (Meaning, fn(String) -> Awaited);

/// `PR 12 is merged`, `CI run 57 ends`, `the checks on PR 12 finish`, `acme/api has a new release`.
pub fn on_github(cursor: &mut Cursor, text: &str) -> Option<Awaited> {
    let ending = |cursor: &mut Cursor, subject, ends: &[Ending]| {
        cursor.attempt(|cursor| {
            let number = numbered(cursor, subject)?;
            ends.iter()
                .find(|(end, _)| cursor.take(*end))
                .map(|(_, awaited)| awaited(number))
        })
    };
    ending(
        cursor,
        Meaning::PullRequest,
        &[
            (Meaning::Merged, Awaited::PullRequest),
            (Meaning::Approved, Awaited::Approval),
            (Meaning::Reviewed, Awaited::Review),
        ],
    )
    .or_else(|| {
        ending(
            cursor,
            Meaning::WorkflowRun,
            &[(Meaning::Finished, Awaited::WorkflowRun)],
        )
    })
    .or_else(|| ending(cursor, Meaning::Issue, &[(Meaning::Closed, Awaited::Issue)]))
    .or_else(|| cursor.attempt(checks))
    .or_else(|| {
        let repository = name(cursor, text).filter(|name| name.contains('/'))?;
        cursor
            .require(Meaning::HasRelease)
            .map(|()| Awaited::Release(repository))
    })
}

/// `before I push`, `next time I'm on main`.
pub fn cue(cursor: &mut Cursor, text: &str) -> Option<Awaited> {
    if !cursor.is_before(&[Meaning::NextTimeOn]) && cursor.take(Meaning::BeforeI) {
        let command = ["push", "commit", "merge", "rebase"]
            .into_iter()
            .find(|command| cursor.literal(command).is_some())?;
        // In `before I push the car`, nobody speaks of git.
        return ends_clause(*cursor).then(|| Awaited::Git(command.to_owned()));
    }
    cursor.require(Meaning::NextTimeOn)?;
    let is_called_branch = cursor.literal("branch").is_some();
    // `next time I'm on holiday` names no branch.
    name(cursor, text)
        .filter(|name| {
            is_called_branch
                || name.contains('/')
                || ["main", "master", "develop", "trunk"].contains(&name.as_str())
        })
        .map(Awaited::Branch)
}

fn ends_clause(cursor: Cursor) -> bool {
    cursor.rest().first().is_none_or(|token| token.is_symbol())
        || cursor.is_before(&[Meaning::Opening])
}

fn checks(cursor: &mut Cursor) -> Option<Awaited> {
    cursor.require(Meaning::Checks)?;
    let number = cursor.attempt(|cursor| {
        cursor.take_any(&[Meaning::On, Meaning::Of, Meaning::Purpose]);
        numbered(cursor, Meaning::PullRequest)
    });
    let must_pass = cursor.take(Meaning::Passed);
    (must_pass || cursor.take_any(&[Meaning::Finished, Meaning::AllFinished]))
        .then_some(Awaited::Checks { number, must_pass })
}

fn numbered(cursor: &mut Cursor, subject: Meaning) -> Option<String> {
    cursor.require(subject)?;
    cursor.skip_symbols("#");
    cursor.digits(1..=20).map(str::to_owned)
}

/// Takes a name such as `acme/api` as it was typed, up to the next space or closing mark.
fn name(cursor: &mut Cursor, text: &str) -> Option<String> {
    let tokens = cursor.rest();
    let word = tokens.chunk_by(|_, next| next.is_joined).next()?;
    let last = word.iter().rposition(|token| !token.is_symbol())?;
    *cursor = Cursor::new(&tokens[last + 1..]);
    Some(text[word[0].span.start..word[last].span.end].to_owned())
}
