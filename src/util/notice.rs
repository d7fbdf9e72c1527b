//! Remarks that a reply makes besides its result.

use crate::util::error::inline_hints;
use crate::util::text::inflect;

/// Something that the user should know about a result, in whole sentences. No code looks inside.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    /// The words for a person, if `text` has ids or stamps that only a program would read.
    for_person: Option<String>,
    /// Whether the notice is about how delivery is set up, which whoever reads it on a phone can
    /// see to work.
    pub is_about_setup: bool,
    /// Whether the notice reports an argument, which a conversation has none of.
    pub is_about_arguments: bool,
}

impl Notice {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: inline_hints(&text.into()),
            for_person: None,
            is_about_setup: false,
            is_about_arguments: false,
        }
    }

    /// Creates a notice about how delivery is set up.
    pub fn about_setup(text: impl Into<String>) -> Self {
        Self {
            is_about_setup: true,
            ..Self::new(text)
        }
    }

    pub fn about_arguments(text: impl Into<String>) -> Self {
        Self {
            is_about_arguments: true,
            ..Self::new(text)
        }
    }

    /// Returns a notice that starts with `count` and goes on with `words`, unless there are none. The
    /// words are [inflected](inflect), so they must not hold a user's text.
    pub fn counted(count: usize, words: &str) -> Option<Self> {
        (count > 0).then(|| Self::inflected(count, words, |words| format!("{count} {words}")))
    }

    /// Creates a notice about `count` things. `sentence` is given the [inflected](inflect) `words`.
    pub fn inflected(count: usize, words: &str, sentence: impl Fn(String) -> String) -> Self {
        Self::new(sentence(inflect(words, None)))
            .or_for_person(sentence(inflect(words, Some(count))))
    }

    /// Gives the notice other words for a person.
    pub fn or_for_person(self, text: String) -> Self {
        Self {
            for_person: Some(text),
            ..self
        }
    }

    /// Adds a sentence that a person is not shown, such as the tool call for a command.
    pub fn with_aside_for_agents(self, aside: &str) -> Self {
        Self {
            text: format!("{} {aside}", self.text),
            for_person: Some(self.for_person().to_owned()),
            ..self
        }
    }

    pub fn for_person(&self) -> &str {
        self.for_person.as_ref().unwrap_or(&self.text)
    }
}
