//! Handling of text that someone else wrote: showing it safely, cutting it and comparing it.

use std::borrow::Cow;

const ELLIPSIS: &str = "…";

/// Whether a terminal or a reader could take `c` for anything but a letter on this line.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Returns the flag of England, Scotland or Wales if `text` starts with one. These are the only
/// emoji that hold Unicode's tag characters. Anywhere else those are invisible text, which a model
/// reads.
fn leading_flag(text: &str) -> Option<&str> {
    let flag = text.get(..7 * 4)?;
    let tags = flag.strip_prefix('🏴')?.strip_suffix('\u{e007f}')?;
    let region: Option<String> = tags
        .chars()
        .map(|tag| char::from_u32(u32::from(tag).checked_sub(0xe0000)?))
        .collect();
    ["gbeng", "gbsct", "gbwls"]
        .contains(&region?.as_str())
        .then_some(flag)
}

/// Escapes the invisible tag characters in `text`, for JSON that a model reads.
pub fn reveal_hidden(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| matches!(c, '\u{e0000}'..='\u{e007f}'))
}

/// Escapes the line breaks, terminal escapes, direction overrides and invisible tags in `text`.
pub fn one_line(text: &str) -> Cow<'_, str> {
    spell_out(text, is_unsafe)
}

fn spell_out(text: &str, is_hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    let mut flag_end = 0;
    for (index, c) in text.char_indices() {
        if let Some(flag) = leading_flag(&text[index..]) {
            flag_end = index + flag.len();
        }
        match c {
            c if index < flag_end || !is_hidden(c) => shown.push(c),
            '\t' => shown.push(' '),
            c => shown.extend(c.escape_default()),
        }
    }
    Cow::Owned(shown)
}

/// Returns a value as a message shows it: quoted, harmless and short.
pub fn quote(value: &str) -> String {
    format!("\"{}\"", one_line(&shorten_chars(value, 80)))
}

/// Cuts `text` to `limit` characters, ending in an ellipsis if it had more.
pub fn shorten_chars(text: &str, limit: usize) -> Cow<'_, str> {
    shorten(text, limit, |_| 1)
}

/// Returns the longest start of `text` whose characters together cost no more than `budget`.
pub fn prefix(text: &str, budget: usize, cost: impl Fn(char) -> usize) -> &str {
    let mut spent = 0;
    let over = text.char_indices().find(|&(_, c)| {
        spent += cost(c);
        spent > budget
    });
    over.map_or(text, |(end, _)| &text[..end])
}

/// Cuts `text` to `budget`, ending in an ellipsis if it cost more.
pub fn shorten(text: &str, budget: usize, cost: impl Fn(char) -> usize) -> Cow<'_, str> {
    if prefix(text, budget, &cost).len() == text.len() {
        return Cow::Borrowed(text);
    }
    let room = budget.saturating_sub(ELLIPSIS.chars().map(&cost).sum());
    Cow::Owned(format!("{}{ELLIPSIS}", prefix(text, room, cost)))
}

/// Returns `words` for a person who is told of `count` things. In `words`, `(s)` stands for a plural
/// ending, and `[is|are]` for a choice between singular and plural. With no count, `(s)` stays and
/// the plural is chosen, which is the form that programs read.
pub fn inflect(words: &str, count: Option<usize>) -> String {
    let is_one = count == Some(1);
    let choose = |part: &'_ str| match part.split_once('|') {
        Some((one, many)) => if is_one { one } else { many }.to_owned(),
        None => part.to_owned(),
    };
    let text: String = words.split(['[', ']']).map(choose).collect();
    count.map_or(text.clone(), |_| {
        text.replace("(s)", if is_one { "" } else { "s" })
    })
}

/// Returns `count`, followed by `words` as [`inflect`] gives them for it: `2 checks`.
pub fn count_of(count: usize, words: &str) -> String {
    format!("{count} {}", inflect(words, Some(count)))
}

/// Returns `text` without letter case. Going through upper case makes `ß` meet `SS`, and `ς` meet
/// `Σ`.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether two names differ at most in letter case.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        fold_case(a) == fold_case(b)
    }
}

/// Returns `word` as one argument of a shell command that the user can paste.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-:".contains(c))
    {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(crate::util::platform::quoted_for_shell(word))
    }
}

pub fn shell_path(path: &std::path::Path) -> String {
    shell_word(&path.to_string_lossy()).into_owned()
}

/// Escapes `text` for the content of an XML element.
pub fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_are_spelled_out() {
        assert_eq!(
            one_line("a\x1b[2J\r\n\u{9b}\u{202e}é\t😀"),
            r"a\u{1b}[2J\r\n\u{9b}\u{202e}é 😀"
        );
    }

    #[test]
    fn tag_characters_show_unless_they_make_a_flag() {
        let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
        assert_eq!(
            one_line(&format!("{wales}a\u{e0041}")),
            format!(r"{wales}a\u{{e0041}}")
        );
        assert_eq!(
            reveal_hidden("🏴\u{e0067}\u{e007f}\n"),
            "🏴\\u{e0067}\\u{e007f}\n"
        );
    }

    #[test]
    fn a_cut_falls_between_characters_and_counts_its_mark() {
        assert_eq!(shorten("ééé", 6, char::len_utf8), "ééé");
        assert_eq!(shorten("éééé", 6, char::len_utf8), "é…");
    }

    #[test]
    fn names_match_in_any_case() {
        assert!(same_name("Straße", "STRASSE"));
        assert!(!same_name("api", "apis"));
    }

    #[test]
    fn a_path_is_quoted_for_the_shell_when_it_must_be() {
        assert_eq!(shell_word("/a/b.db"), "/a/b.db");
        assert_eq!(shell_word("/Zoë's files/b"), r"'/Zoë'\''s files/b'");
    }
}
