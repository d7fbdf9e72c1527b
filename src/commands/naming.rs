//! Which ticklers some words of a conversation name. People say `the vet` for `call the vet about
//! Rex`.

use crate::model::Tickler;
use crate::store::is_id_or_prefix;
use crate::util::text::fold_case;

/// Describes that do not tell one title from another.
const SMALL_WORDS: [&str; 36] = [
    "the",
    "a",
    "an",
    "my",
    "our",
    "your",
    "that",
    "this",
    "these",
    "those",
    "all",
    "any",
    "to",
    "for",
    "about",
    "of",
    "on",
    "at",
    "in",
    "with",
    "from",
    "up",
    "me",
    "i",
    "it",
    "s",
    "one",
    "is",
    "and",
    "reminder",
    "reminders",
    "tickler",
    "ticklers",
    "thing",
    "called",
    "named",
];
/// What is left of a word must be this long, or `bus` would be `bu`.
const MIN_STEM_CHARS: usize = 3;

/// Returns those of `ticklers` that have `words` as their id or their key, or else in their title.
pub fn named_by<'a>(
    words: &str,
    ticklers: impl Iterator<Item = &'a Tickler> + Clone,
) -> Vec<&'a Tickler> {
    let text = words.trim();
    let has_digit = text.contains(|character: char| character.is_ascii_digit());
    let by_id: Vec<&Tickler> = ticklers
        .clone()
        .filter(|tickler| {
            (has_digit && is_id_or_prefix(text, &tickler.id))
                || *tickler.id == *text
                || tickler.content.key_name() == Some(text)
        })
        .collect();
    let wanted = stems(text);
    if !by_id.is_empty() || wanted.is_empty() {
        return by_id;
    }
    let has_all = |tickler: &&Tickler| {
        let title = stems(&tickler.content.title);
        wanted.iter().all(|word| title.contains(word))
    };
    ticklers.filter(has_all).collect()
}

/// Returns the words of `text` that tell titles apart, each without its ending.
pub fn stems(text: &str) -> Vec<String> {
    let words = text
        .split(|character: char| !character.is_alphanumeric())
        .map(fold_case);
    words
        .filter(|word| !word.is_empty() && !SMALL_WORDS.contains(&word.as_str()))
        .map(|word| stem(&word))
        .collect()
}

/// Cuts `pills`, `watering` and `baked` down to what they share with `pill`, `water` and `bake`.
fn stem(word: &str) -> String {
    let cut = |word: &str, endings: &[&str]| -> String {
        let shorter = endings
            .iter()
            .filter_map(|ending| word.strip_suffix(ending));
        shorter
            .into_iter()
            .find(|stem| stem.chars().count() >= MIN_STEM_CHARS)
            .unwrap_or(word)
            .to_owned()
    };
    let mut stem = cut(&cut(word, &["ing", "ed", "ies", "s"]), &["e", "y"]);
    let mut last_two = stem.chars().rev();
    if last_two
        .next()
        .is_some_and(|last| last.is_alphabetic() && last_two.next() == Some(last))
    {
        stem.pop();
    }
    stem
}
