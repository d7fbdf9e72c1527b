//! What is left of a sentence once its time and its tags are taken out.

use std::ops::Range;

use crate::language::lexicon::Meaning;
use crate::language::tokens::{Cursor, tokenize};
use crate::time::Language;

/// Each opening quotation mark, and the marks that may close it.
const QUOTES: [(char, &str); 8] = [
    ('"', "\""),
    ('“', "”"),
    ('„', "“”"),
    ('«', "»"),
    ('»', "«"),
    ('`', "`"),
    ('\'', "'"),
    ('‘', "’"),
];
const SEPARATORS: [char; 7] = [' ', ',', ';', ':', '-', '–', '—'];

/// Returns the bytes of each quotation, with its marks. An apostrophe within a word is no mark.
pub fn quotations(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, mark) in text.char_indices() {
        let is_free = spans.last().is_none_or(|last| last.end <= start)
            && !text[..start].ends_with(char::is_alphanumeric);
        // Dutch `'s avonds` starts with an apostrophe.
        let is_elision = text[start..].starts_with("'s ");
        let Some((_, closers)) = QUOTES
            .iter()
            .find(|(opener, _)| *opener == mark && is_free && !is_elision)
        else {
            continue;
        };
        let inside = start + mark.len_utf8();
        let mut ends = text[inside..]
            .match_indices(|closer| closers.contains(closer))
            .map(|(offset, closer)| inside + offset + closer.len());
        spans.extend(
            ends.find(|&end| !text[end..].starts_with(char::is_alphanumeric))
                .map(|end| start..end),
        );
    }
    spans
}

/// Takes each `#tag` out of a sentence, and leaves single spaces. `#1042` is no tag.
pub fn take_tags(sentence: &str) -> (String, Vec<String>) {
    let text = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
    let quoted = quotations(&text);
    let mut words = Vec::new();
    let mut tags = Vec::new();
    let mut start = 0;
    for word in text.split(' ') {
        let is_quoted = quoted.iter().any(|span| span.contains(&start));
        match word.strip_prefix('#') {
            Some(tag) if tag.starts_with(char::is_alphabetic) && !is_quoted => {
                tags.push(tag.trim_end_matches(['.', ',', ';', '!', '?']).to_owned())
            }
            _ => words.push(word),
        }
        start += word.len() + 1;
    }
    (words.join(" "), tags)
}

/// Returns `text` without `spans`, which are in order, and without the punctuation that only they
/// needed.
pub fn without(text: &str, spans: &[Range<usize>]) -> String {
    let mut title = String::new();
    let mut position = 0;
    for span in spans {
        append(&mut title, &text[position..span.start.max(position)]);
        position = span.end.max(position);
    }
    match &text[position..] {
        "." | "..." | "…" | "?" if !spans.is_empty() => {}
        rest => append(&mut title, rest),
    }
    let mut rest = title.as_str();
    if let Some(first) = spans.first() {
        // A minus sign may open a title, as in `-5 degrees`.
        rest = rest.trim_end_matches(SEPARATORS);
        while let Some(shorter) = rest
            .strip_prefix(SEPARATORS)
            .filter(|shorter| first.start == 0 && shorter.starts_with(' '))
        {
            rest = shorter.trim_start();
        }
    }
    rest.trim_end_matches([',', ' ']).to_owned()
}

/// Takes from a title the `to` that opens it, and an `is` that ends it.
pub fn without_loose_words(title: &str) -> &str {
    let tokens = tokenize(title, Language::English);
    let is =
        |index: usize, meaning: Meaning| Cursor::new(&tokens[index..=index]).is_before(&[meaning]);
    let [first, second, ..] = &tokens[..] else {
        return title;
    };
    let start = if is(0, Meaning::Infinitive) && !second.is_joined {
        second.span.start
    } else {
        first.span.start
    };
    let last = tokens.len() - 1;
    let end = if last > 1 && is(last, Meaning::Copula) && !tokens[last].is_joined {
        tokens[last - 1].span.end
    } else {
        title.len()
    };
    &title[start..end]
}

/// Joins the words on either side of a time.
fn append(title: &mut String, words: &str) {
    let mut words = words.trim();
    for (open, close) in [('(', ')'), ('[', ']')] {
        if title.ends_with(open) && words.starts_with(close) {
            title.pop();
            words = words[1..].trim_start();
        }
    }
    title.truncate(title.trim_end().len());
    if title.is_empty() || title.ends_with([',', ';']) {
        words = words.trim_start_matches([',', ';', ' ']);
    }
    let is_joined = title.is_empty()
        || title.ends_with(['(', '['])
        || words.starts_with([',', '.', ';', ':', '!', '?', ')', ']']);
    if !is_joined && !words.is_empty() {
        title.push(' ');
    }
    title.push_str(words);
}
