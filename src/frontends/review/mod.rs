//! `review`: goes through what is overdue, the week and someday in the terminal.
//!
//! [`state`] holds the list and takes keys, [`actions`] makes each change through the usual
//! commands, and [`screen`] draws. Only this file touches the terminal.

mod actions;
mod labels;
mod screen;
mod state;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::path::Path;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::{cursor, execute};

use self::state::{Flow, Review};
use crate::commands::{Context, ContextFactory};
use crate::frontends::arguments::ScopeArgs;
use crate::store::TICK;
use crate::util::error::{Error, Result};
use crate::util::files::{FileError, FileOperation};
use crate::util::platform;

/// Runs a review until the user quits it.
pub fn run(new_context: ContextFactory, scope: &ScopeArgs) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::refused(ReviewError::NoTerminal));
    }
    let context = new_context()?;
    // A store that cannot be read is an ordinary error here, and a line on the screen later.
    context.store.read(&context.clock)?;
    let review = Review::new(scope.parse(&context)?, &context);
    let result = platform::on_termination(restore, true)
        .and_then(|()| ratatui::try_init())
        .and_then(|terminal| interact(terminal, review, new_context, context));
    restore();
    Ok(result.map_err(FileError::io(
        FileOperation::Write,
        Path::new("the terminal"),
    ))?)
}

fn interact(
    mut terminal: DefaultTerminal,
    mut review: Review,
    new_context: ContextFactory,
    mut context: Context,
) -> io::Result<()> {
    // Without this, each letter of pasted text would be mistaken for a key. Not every terminal has
    // it.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    loop {
        review.refresh(&context);
        terminal.draw(|frame| screen::draw(frame, &review, &context.clock))?;
        let event = event::poll(TICK)?.then(event::read).transpose()?;
        context = new_context().unwrap_or(context);
        match event {
            Some(Event::Key(key))
                if key.is_press() && review.press(key, &context) == Flow::Quit =>
            {
                return Ok(());
            }
            Some(Event::Paste(text)) => review.paste(&text),
            _ => {}
        }
    }
}

/// Restores the terminal. Errors are ignored, because they mean that it is gone.
fn restore() {
    let _ = execute!(io::stdout(), DisableBracketedPaste, cursor::Show);
    let _ = ratatui::try_restore();
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ReviewError {
    #[error("a review needs a terminal\nhint: in a pipe or a script, use `tickler agenda`")]
    NoTerminal,
}
