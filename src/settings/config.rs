//! `config.toml`. A mistake in it stops only what needs the part that has the mistake. The tables of
//! channels, conditions and sync are read by the code that owns them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::civil::Time;
use toml_edit::{Document, Item, Key, TableLike};

use super::delivery::{Delivery, time_of_day};
use super::section::{Entry, Section};
use crate::support::error::{Error, Parsed, Result};
use crate::support::files;
use crate::support::text::quote;
use crate::time::DayParts;

const TABLES: &str = "[channels.\"ntfy:phone\"], [conditions.NAME], [times], [delivery], [agents] or [sync]";

#[derive(Debug, Default)]
pub struct Config {
    pub path: PathBuf,
    /// Why none of it could be read.
    problem: Option<String>,
    /// The parts that are passed over, and why.
    mistakes: Vec<String>,
    pub channels: Vec<Section>,
    pub conditions: Vec<Section>,
    pub sync: Option<Section>,
    pub day_parts: DayParts,
    pub delivery: Delivery,
    pub never_wakes: bool,
}

impl Config {
    /// A config that the user named must exist.
    pub fn load(path: PathBuf, is_named: bool) -> Self {
        let text = match files::read_text(&path) {
            Ok(Some(text)) => Ok(text),
            Ok(None) if !is_named => return Self { path, ..Self::default() },
            Ok(None) => Err("TICKLER_CONFIG names it, but there is no such file".to_owned()),
            Err(Error::File { problem, .. }) => Err(problem),
            Err(other) => Err(other.to_string()),
        };
        let tokens = files::read_text(&tokens_path(&path)).ok().flatten().unwrap_or_default();
        match text.and_then(|text| Self::parse(&text, &tokens)) {
            Ok(config) => Self { path, ..config },
            Err(problem) => Self { path, problem: Some(problem), ..Self::default() },
        }
    }

    /// For whatever cannot go on with the defaults.
    pub fn readable(&self) -> Result<&Self> {
        self.problem.as_ref().map_or(Ok(self), |problem| Err(self.blame(problem)))
    }

    pub fn blame(&self, problem: &str) -> Error {
        Error::file(&self.path, problem)
    }

    pub fn faults(&self) -> impl Iterator<Item = String> {
        self.problem.iter().chain(&self.mistakes).map(|problem| self.blame(problem).to_string())
    }

    pub fn parse(text: &str, tokens: &str) -> Parsed<Self> {
        let document = parse_toml(text)?;
        let reader = Reader { text, tokens: Arc::new(parse_tokens(tokens)) };
        let mut config = Self::default();
        for (key, item) in members(document.as_table()) {
            let name = key.get().to_ascii_lowercase();
            let section = || reader.section(key, item, format!("[{name}]"));
            let each = |kind: &str| -> Vec<Section> {
                let tables = item.as_table_like().into_iter().flat_map(members);
                tables
                    .map(|(key, item)| {
                        reader.section(key, item, format!("{kind} {}", quote(&key.get().to_lowercase())))
                    })
                    .collect()
            };
            let read = match name.as_str() {
                _ if !item.is_table_like() => Err(format!(
                    "line {}, key {}: every setting belongs under a heading: {TABLES}",
                    reader.line(key),
                    quote(key.get())
                )),
                "channels" => {
                    config.channels.extend(each("channel"));
                    Ok(())
                }
                "conditions" => {
                    config.conditions.extend(each("condition"));
                    Ok(())
                }
                "sync" => {
                    config.sync = Some(section());
                    Ok(())
                }
                "times" => day_parts(&section()).map(|parts| config.day_parts = parts),
                "delivery" => Delivery::read(&section()).map(|delivery| config.delivery = delivery),
                "agents" => {
                    let section = section();
                    config.never_wakes = section.flag("wake") == Ok(Some(false));
                    section.allow_only(&["wake"]).and(section.flag("wake").map(drop))
                }
                _ => Err(format!(
                    "line {}: there is no table {}; use {TABLES}",
                    reader.line(key),
                    quote(key.get())
                )),
            };
            config.mistakes.extend(read.err().map(|problem| format!("{problem}. That part is passed over.")));
        }
        Ok(config)
    }
}

pub fn tokens_path(config: &std::path::Path) -> PathBuf {
    config.with_file_name("tokens.env")
}

/// The parser's own report quotes the line, token and all.
pub fn parse_toml(text: &str) -> Parsed<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line = files::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        let content = text.lines().nth(line - 1).unwrap_or_default();
        let key = content.split_once('=').map(|(key, _)| key.trim());
        let key = key.filter(|key| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
        let key = key.map(|key| format!(", key {key}")).unwrap_or_default();
        // Both come with text that was pasted from a web page, and look like the real thing.
        let pasted = match content.contains(['\u{a0}', '“', '”']) {
            true => "; it has a no-break space or curly quotes, so type it again",
            false => "",
        };
        format!("line {line}{key}: not valid TOML: {}{pasted}", error.message())
    })
}

/// `NAME=value` lines, as systemd and shells take them.
fn parse_tokens(text: &str) -> BTreeMap<String, String> {
    let pair = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let bare = ['"', '\''].iter().find_map(|&mark| value.strip_prefix(mark)?.strip_suffix(mark));
        Some((name.trim().to_owned(), bare.unwrap_or(value).to_owned()))
    };
    text.lines().filter_map(pair).collect()
}

fn members(table: &dyn TableLike) -> impl Iterator<Item = (&Key, &Item)> {
    table.iter().filter_map(|(name, _)| table.get_key_value(name))
}

struct Reader<'a> {
    text: &'a str,
    tokens: Arc<BTreeMap<String, String>>,
}

impl Reader<'_> {
    fn line(&self, key: &Key) -> usize {
        files::line_at(self.text.as_bytes(), key.span().map_or(0, |span| span.start))
    }

    fn section(&self, key: &Key, table: &Item, heading: String) -> Section {
        let entry = |(key, item): (&Key, &Item)| Entry {
            key: key.get().to_owned(),
            line: self.line(key),
            value: item.as_value().cloned(),
        };
        let entries = table.as_table_like().into_iter().flat_map(members).map(entry).collect();
        Section {
            name: key.get().to_lowercase(),
            heading,
            line: self.line(key),
            entries,
            tokens: self.tokens.clone(),
        }
    }
}

fn day_parts(section: &Section) -> Parsed<DayParts> {
    section.allow_only(&["morning", "afternoon", "evening", "night", "end_of_day"])?;
    let usual = DayParts::default();
    let time = |key: &str, usual: Time| {
        let read =
            |value: &toml_edit::Value| {
                time_of_day(&value.as_str().map_or_else(
                    || value.as_datetime().map(ToString::to_string),
                    |text| Some(text.to_owned()),
                )?)
            };
        section.optional(key, "a time of day, such as \"07:30\"", read).map(|time| time.unwrap_or(usual))
    };
    Ok(DayParts {
        morning: time("morning", usual.morning)?,
        afternoon: time("afternoon", usual.afternoon)?,
        evening: time("evening", usual.evening)?,
        night: time("night", usual.night)?,
        end_of_day: time("end_of_day", usual.end_of_day)?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_text_makes_it_panic_or_repeat_a_value(
            lines in prop::collection::vec(r#"\[(times|delivery|agents|sync|channels\.a|é)\]|(quiet|morning|wake|default) = ("hush[0-9:é-]{0,9}"|[0-9:]{1,8}|true)|.{0,9}"#, 0..6),
            tokens in ".{0,30}",
        ) {
            let said = Config::parse(&lines.join("\n"), &tokens).map_or_else(|problem| problem, |config| config.faults().collect());
            prop_assert!(!said.contains("hush"));
        }
    }
}
