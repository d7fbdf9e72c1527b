//! The list that a review shows, and what each key does to it.

use jiff::ToSpan;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

use super::actions::{self, ReviewCommand};
use super::labels::{Message, refusal};
use crate::commands::{Context, DEFAULT_AGENDA_DAYS, Filter, Section};
use crate::language::MAX_SENTENCE_CHARS;
use crate::model::{Outcome, Tickler, TicklerId};
use crate::render::AwaitedTitles;
use crate::store::StoreWatcher;
use crate::store::change_log::Connection;
use crate::time::Clock;
use crate::util::digest::random_hex;
use crate::util::error::Field;
use crate::util::text::fold_case;

const ROWS_IN_A_PAGE: isize = 10;

/// One outstanding tickler in the list.
pub struct Row {
    pub section: Section,
    pub tickler: Tickler,
}

/// What the keys are for now.
pub enum Mode {
    Browsing,
    /// The chosen tickler has the whole screen, from this line on.
    Reading {
        first_line: u16,
    },
    Help,
    Typing {
        prompt: Prompt,
        text: String,
    },
}

/// What a typed line is for. It keeps its tickler, whatever others do to the list in the meantime.
#[derive(Clone)]
pub enum Prompt {
    Snooze(Box<Tickler>),
    Note(Box<Tickler>),
    Add,
    Search,
}

#[derive(PartialEq)]
pub enum Flow {
    Continue,
    Quit,
}

pub struct Review {
    pub rows: Vec<Row>,
    pub awaited: AwaitedTitles,
    pub selected: usize,
    pub mode: Mode,
    /// The words that the list is narrowed to.
    pub search: String,
    /// What came of the last key, or how the typed line is read.
    pub message: Option<Message>,
    /// What is wrong with the store, for as long as it is.
    pub warning: Option<String>,
    pub filter: Filter,
    watcher: StoreWatcher,
    /// This tells the review's own changes from others', so that `u` undoes only those.
    connection: Connection,
    /// The tickler to keep chosen when the list changes.
    followed_id: Option<TicklerId>,
}

impl Review {
    /// Starts a review of the ticklers that match `filter`.
    pub fn new(filter: Filter, context: &Context) -> Self {
        let mut review = Self {
            rows: Vec::new(),
            awaited: AwaitedTitles::default(),
            selected: 0,
            mode: Mode::Browsing,
            search: String::new(),
            message: None,
            warning: None,
            filter,
            watcher: StoreWatcher::default(),
            connection: Connection {
                id: random_hex(),
                client: None,
            },
            followed_id: None,
        };
        review.refresh(context);
        review
    }

    /// Returns the chosen tickler, unless the list is empty.
    pub fn chosen(&self) -> Option<&Tickler> {
        self.rows.get(self.selected).map(|row| &row.tickler)
    }

    /// Reads the store again, and how the typed line would be taken.
    pub fn refresh(&mut self, context: &Context) {
        let clock = &context.clock;
        let filter = Filter {
            words: self.search.split_whitespace().map(fold_case).collect(),
            ..self.filter.clone()
        };
        match self.watcher.poll(&context.store, clock) {
            Ok(snapshot) => {
                self.rows = rows(snapshot.ticklers(), &filter, clock);
                self.awaited = AwaitedTitles::of(snapshot.ticklers(), snapshot.ticklers());
                self.warning = context
                    .warnings(snapshot)
                    .first()
                    .map(|warning| warning.text.clone());
            }
            Err(error) => self.warning = Some(error.display_with(Field::flag)),
        }
        let followed = self
            .rows
            .iter()
            .position(|row| Some(&row.tickler.id) == self.followed_id.as_ref());
        self.select(followed.unwrap_or(self.selected));
        if let Mode::Typing { prompt, text } = &self.mode {
            self.message = actions::preview(prompt, text, context);
        }
    }

    pub fn press(&mut self, key: KeyEvent, context: &Context) -> Flow {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL)
            && !key.modifiers.contains(KeyModifiers::ALT);
        match (&mut self.mode, key.code) {
            (_, KeyCode::Char('c')) if has_control => return Flow::Quit,
            (Mode::Typing { text, .. }, KeyCode::Char('u')) if has_control => text.clear(),
            (Mode::Typing { text, .. }, KeyCode::Char('w')) if has_control => {
                text.truncate(text.trim_end().rfind(' ').map_or(0, |space| space + 1))
            }
            _ if has_control => {}
            (Mode::Typing { .. }, code) => self.type_key(code, context),
            (_, KeyCode::Char('q')) => return Flow::Quit,
            (Mode::Reading { first_line }, KeyCode::Down | KeyCode::Char('j')) => {
                *first_line = first_line.saturating_add(1)
            }
            (Mode::Reading { first_line }, KeyCode::Up | KeyCode::Char('k')) => {
                *first_line = first_line.saturating_sub(1)
            }
            (Mode::Reading { .. } | Mode::Help, _) => self.mode = Mode::Browsing,
            (Mode::Browsing, code) => self.browse(code, context),
        }
        self.follow_typed_search();
        Flow::Continue
    }

    /// Adds pasted text to the typed line. Anywhere else it is ignored.
    pub fn paste(&mut self, pasted: &str) {
        if let Mode::Typing { text, .. } = &mut self.mode {
            let room = MAX_SENTENCE_CHARS.saturating_sub(text.chars().count());
            text.extend(
                pasted
                    .chars()
                    .map(|c| if c.is_control() { ' ' } else { c })
                    .take(room),
            );
        }
        self.follow_typed_search();
    }

    fn follow_typed_search(&mut self) {
        if let Mode::Typing {
            prompt: Prompt::Search,
            text,
        } = &self.mode
        {
            self.search.clone_from(text);
        }
    }

    fn browse(&mut self, code: KeyCode, context: &Context) {
        self.message = None;
        let chosen = self.chosen().cloned().map(Box::new);
        match (code, chosen) {
            (KeyCode::Down | KeyCode::Char('j'), _) => self.select(self.selected + 1),
            (KeyCode::Up | KeyCode::Char('k'), _) => self.select(self.selected.saturating_sub(1)),
            (KeyCode::PageDown, _) => {
                self.select(self.selected.saturating_add_signed(ROWS_IN_A_PAGE))
            }
            (KeyCode::PageUp, _) => {
                self.select(self.selected.saturating_add_signed(-ROWS_IN_A_PAGE))
            }
            (KeyCode::Home | KeyCode::Char('g'), _) => self.select(0),
            (KeyCode::End | KeyCode::Char('G'), _) => self.select(usize::MAX),
            (KeyCode::Enter, Some(_)) => self.mode = Mode::Reading { first_line: 0 },
            (KeyCode::Esc, _) => self.search.clear(),
            (KeyCode::Char('?'), _) => self.mode = Mode::Help,
            (KeyCode::Char('/'), _) => self.ask(Prompt::Search),
            (KeyCode::Char('a'), _) => self.ask(Prompt::Add),
            (KeyCode::Char('s'), Some(tickler)) => self.ask(Prompt::Snooze(tickler)),
            (KeyCode::Char('n'), Some(tickler)) => self.ask(Prompt::Note(tickler)),
            (KeyCode::Char('d'), Some(tickler)) => {
                self.act(ReviewCommand::Finish(&tickler, Outcome::Done), context)
            }
            (KeyCode::Char('x'), Some(tickler)) => {
                self.act(ReviewCommand::Finish(&tickler, Outcome::Skipped), context)
            }
            (KeyCode::Char('t'), Some(tickler)) => {
                self.act(ReviewCommand::Snooze(&tickler, "tomorrow"), context)
            }
            (KeyCode::Char('D') | KeyCode::Delete, Some(tickler)) => {
                self.act(ReviewCommand::Delete(&tickler), context)
            }
            (KeyCode::Char('r'), Some(tickler))
                if tickler.next_pause(context.clock.now).is_some() =>
            {
                self.act(ReviewCommand::Resume(&tickler), context)
            }

            (KeyCode::Char('u'), _) => self.act(ReviewCommand::Undo, context),
            _ => {}
        }
    }

    fn ask(&mut self, prompt: Prompt) {
        self.mode = Mode::Typing {
            prompt,
            text: String::new(),
        };
    }

    fn type_key(&mut self, code: KeyCode, context: &Context) {
        let Mode::Typing { prompt, text } = &mut self.mode else {
            return;
        };
        match code {
            KeyCode::Char(character) => self.paste(&character.to_string()),
            KeyCode::Backspace => text.truncate(
                text.grapheme_indices(true)
                    .next_back()
                    .map_or(0, |(index, _)| index),
            ),
            KeyCode::Esc => {
                if matches!(prompt, Prompt::Search) {
                    self.search.clear();
                }
                self.message = None;
                self.mode = Mode::Browsing;
            }
            KeyCode::Enter => {
                let prompt = prompt.clone();
                let text = text.clone();
                self.submit(&prompt, &text, context);
            }
            _ => {}
        }
    }

    /// Submits the typed line. If it cannot be parsed, it stays in the field.
    fn submit(&mut self, prompt: &Prompt, text: &str, context: &Context) {
        if self
            .message
            .as_ref()
            .is_some_and(|message| message.is_error)
        {
            return;
        }
        self.mode = Mode::Browsing;
        match prompt {
            _ if text.trim().is_empty() => {}
            Prompt::Snooze(tickler) => self.act(ReviewCommand::Snooze(tickler, text), context),
            Prompt::Note(tickler) => self.act(ReviewCommand::Note(tickler, text), context),
            Prompt::Add => self.act(ReviewCommand::Add(text, &self.filter.clone()), context),
            Prompt::Search => {}
        }
    }

    /// Executes a command. If it removes a tickler from its place, the next one is selected, and
    /// otherwise the changed one.
    fn act(&mut self, action: ReviewCommand, context: &Context) {
        let context = Context {
            connection: Some(self.connection.clone()),
            ..context.clone()
        };
        let moves_on = matches!(
            action,
            ReviewCommand::Finish(..) | ReviewCommand::Snooze(..) | ReviewCommand::Delete(_)
        );
        match actions::perform(action, &context) {
            Ok((reply, message)) => {
                let below = self.rows.get(self.selected + 1).map(|row| &row.tickler);
                let followed = if moves_on {
                    below
                } else {
                    reply.ticklers.first()
                };
                self.followed_id = followed.map(|tickler| tickler.id.clone());
                self.message = Some(message);
            }
            Err(error) => self.message = Some(refusal(&error)),
        }
    }

    fn select(&mut self, index: usize) {
        self.selected = index.min(self.rows.len().saturating_sub(1));
        self.followed_id = self.chosen().map(|tickler| tickler.id.clone());
    }
}

fn rows(all: &[Tickler], filter: &Filter, clock: &Clock) -> Vec<Row> {
    let outstanding = all
        .iter()
        .filter(|tickler| tickler.is_outstanding() && filter.matches(tickler));
    let is_searching = !filter.words.is_empty();
    let last_day = clock.today().saturating_add(DEFAULT_AGENDA_DAYS.days());
    let sections = outstanding.map(|tickler| (Section::of(tickler, last_day, clock), tickler));
    let mut rows: Vec<Row> = sections
        .filter(|&(section, _)| section != Section::Later || is_searching)
        .map(|(section, tickler)| Row {
            section,
            tickler: tickler.clone(),
        })
        .collect();
    rows.sort_by_key(|row| {
        let priority = (row.section != Section::Coming).then_some(row.tickler.content.priority);
        (row.section, priority, row.tickler.due())
    });
    rows
}
