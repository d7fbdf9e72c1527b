//! Keys in, screens out, on a real store.

use proptest::prelude::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode;

use super::screen;
use super::state::Review;
use crate::commands::{self, Changes, Create, Filter};
use crate::frontends::arguments::sentence::add_sentence;
use crate::model::TicklerId;
use crate::testing::machine::Machine;
use crate::testing::seeded;

struct Session {
    machine: Machine,
    review: Review,
}

impl Session {
    fn with(sentences: &[&str]) -> Self {
        let machine = Machine::new();
        let context = &machine.context;
        for sentence in sentences {
            let changes = add_sentence(Changes::default(), sentence, context).unwrap();
            commands::create(
                context,
                &Create {
                    attachment: None,
                    is_own_work: false,
                    id: TicklerId::derived(sentence),
                    changes,
                },
            )
            .unwrap();
        }
        Self {
            review: Review::new(Filter::default(), context),
            machine,
        }
    }

    fn busy() -> Self {
        Self::with(&[
            "chase invoice 1042 3 days ago #work",
            "パスポートを更新する、写真を撮ってから申請書を書く 2 hours ago",
            "take the bins out every monday at 7pm",
            "call mum tomorrow",
            "learn Welsh someday",
            "file the tax return March 31",
        ])
    }

    /// Presses a key for each character. A line break is Enter, and `⎋` is Esc.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '⎋' => KeyCode::Esc,
                '⌫' => KeyCode::Backspace,
                _ => KeyCode::Char(key),
            };
            self.review.press(code.into(), &self.machine.context);
            self.review.refresh(&self.machine.context);
        }
        self
    }

    fn screen(&self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal
            .draw(|frame| screen::draw(frame, &self.review, &self.machine.context.clock))
            .unwrap();
        let text = terminal.backend().to_string();
        let rows = text
            .lines()
            .map(|row| row.split(" Hidden by").next().unwrap());
        rows.collect::<Vec<_>>().join("\n")
    }

    fn chosen(&self) -> &str {
        &self.review.chosen().unwrap().content.title
    }
}

#[test]
fn screens() {
    let mut session = Session::busy();
    let screens = [
        session.press("nleft a message\n").screen(80, 24),
        session.screen(40, 12),
        session.screen(120, 12),
        session.press("smonday 9am").screen(40, 12),
        session.press("x").screen(40, 12),
        session.press("⌫\n").screen(40, 12),
        session.press("/tax\n").screen(40, 12),
        session.press("?").screen(40, 12),
        Session::with(&[]).screen(40, 12),
    ];
    insta::assert_snapshot!(screens.join("\n\n"));
}

#[test]
fn each_key_is_a_write_and_moves_on_to_the_next() {
    let mut session = Session::busy();
    assert_eq!(session.press("dt").chosen(), "call mum");
    assert!(
        session
            .press("xsnever\n⎋")
            .chosen()
            .starts_with("パスポート")
    );
    let outcomes: Vec<_> = session
        .machine
        .all()
        .iter()
        .filter_map(|tickler| Some(tickler.progress.state.outcome()?.name()))
        .collect();
    assert_eq!(outcomes, ["done", "skipped"]);
    assert_eq!(session.press("uuu").chosen(), "chase invoice 1042");
    assert_eq!(session.press("abuy milk today 6pm\n").chosen(), "buy milk");
}

#[test]
fn it_follows_others_changes_and_undoes_none_of_them() {
    let mut session = Session::busy();
    session.press("jj");
    let first = session.review.rows[0].tickler.id.clone();
    session.machine.complete(&first).unwrap();
    assert_eq!(session.press("u").chosen(), "call mum");
    assert_eq!(session.review.rows.len(), 4);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_keys_and_no_size_cause_a_panic(
        keys in "[dstxnau/?jkG \n⎋⌫2h界\u{1b}]{0,25}",
        width in 0..130_u16,
        height in 0..30_u16,
    ) {
        let mut session = Session::busy();
        let has_escape = session
            .press(&keys)
            .screen(width, height)
            .contains('\u{1b}');
        prop_assert!(!has_escape);
    }
}
