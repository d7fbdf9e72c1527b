//! `add`: a create from one sentence.

use super::create::create_as;
use super::request::Details;
use super::{Context, Reply};
use crate::support::digest::new_id;
use crate::support::error::{Error, Result};
use crate::support::text::quote;
use crate::time::{Clock, When};

/// No time has more words than this.
const LONGEST_TIME: usize = 16;

pub fn add(context: &Context, sentence: &str, details: Details) -> Result<Reply> {
    add_as(context, sentence, details, new_id())
}

pub(super) fn add_as(context: &Context, sentence: &str, details: Details, id: String) -> Result<Reply> {
    let words: Vec<&str> = sentence.split_whitespace().collect();
    let words = without(&words, &["remind", "me"]);
    let (title, due) = match &details.due {
        Some(due) => (words, due.clone()),
        None => split(words, &context.clock).ok_or_else(|| {
            let (sentence, example) = (quote(sentence), "\"call the dentist tomorrow morning\"");
            Error::input(
                "title",
                format!("{sentence} needs words, and a time at their start or end: {example}"),
            )
        })?,
    };
    let title = without(title, &["to"]).join(" ").trim_end_matches([',', ' ']).to_owned();
    create_as(context, &Details { title: Some(title), due: Some(due), ..details }, id)
}

fn without<'a>(words: &'a [&'a str], opening: &[&str]) -> &'a [&'a str] {
    let opens = words.len() > opening.len()
        && opening.iter().zip(words).all(|(ours, its)| ours.eq_ignore_ascii_case(its));
    &words[if opens { opening.len() } else { 0 }..]
}

/// At the longest time that ends or starts the sentence.
fn split<'a>(words: &'a [&'a str], clock: &Clock) -> Option<(&'a [&'a str], String)> {
    let is_time = |words: &[&str]| When::parse(&words.join(" "), &clock.local, clock).is_ok();
    if is_time(words) {
        return None;
    }
    (1..words.len().min(LONGEST_TIME)).rev().find_map(|length| {
        let ((head, ending), (opening, tail)) =
            (words.split_at(words.len() - length), words.split_at(length));
        let (title, time) = [(head, ending), (tail, opening)].into_iter().find(|(_, time)| is_time(time))?;
        Some((title, time.join(" ")))
    })
}
