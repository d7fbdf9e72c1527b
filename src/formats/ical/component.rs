//! A calendar as a tree. Whatever it holds is written back, understood or not.

use std::collections::BTreeSet;

use ical::tree::cst::{IcalCst, IcalItem};
use jiff::Timestamp;

use crate::support::error::Parsed;
use crate::support::text::prefix;

const DEEPEST: usize = 16;
const LONGEST_LINE: usize = 74;

#[derive(Clone, Debug, Default)]
pub struct Component {
    pub name: String,
    pub properties: Vec<Property>,
    pub children: Vec<Component>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    parameters: Vec<(String, String)>,
    /// Still escaped.
    pub value: String,
}

impl Property {
    pub fn new(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.to_owned(), parameters: Vec::new(), value: value.into() }
    }

    pub fn with(mut self, parameter: &str, value: &str) -> Self {
        self.parameters.push((parameter.to_owned(), value.to_owned()));
        self
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(its, _)| its == name).map(|(_, value)| value.trim_matches('"'))
    }

    /// The value without its escapes, split at the commas that have none.
    pub fn texts(&self) -> Vec<String> {
        let (mut texts, mut text, mut chars) = (Vec::new(), String::new(), self.value.chars());
        while let Some(c) = chars.next() {
            match (c, (c == '\\').then(|| chars.next()).flatten()) {
                (',', _) => texts.push(std::mem::take(&mut text)),
                (_, Some('n' | 'N')) => text.push('\n'),
                (_, Some(escaped @ ('\\' | ',' | ';' | ':' | '"'))) => text.push(escaped),
                (_, other) => text.extend([c].into_iter().chain(other)),
            }
        }
        texts.push(text);
        texts
    }
}

/// One control character makes some servers' replies invalid XML.
pub fn plain(text: &str) -> String {
    let is_allowed =
        |c: &char| matches!(c, '\n' | '\t') || !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
    text.chars().filter(is_allowed).collect()
}

pub fn escaped(text: &str) -> String {
    plain(text).replace('\\', r"\\").replace(';', r"\;").replace(',', r"\,").replace('\n', r"\n")
}

/// The parser recurses, and takes a file that was cut short as if it were whole.
fn check_nesting(text: &str) -> Parsed<()> {
    let starts =
        |line: &str, word: &str| line.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    let mut depth: usize = 0;
    for line in text.lines() {
        depth += usize::from(starts(line, "BEGIN:") || starts(line, "BEGIN;"));
        depth = depth.saturating_sub(usize::from(starts(line, "END:")));
        if depth > DEEPEST {
            return Err(format!("it nests deeper than {DEEPEST} levels"));
        }
    }
    if depth == 0 {
        Ok(())
    } else {
        Err("it ends before its END:VCALENDAR, so it may be cut short".to_owned())
    }
}

impl Component {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn parse(text: &str) -> Parsed<Vec<Self>> {
        let text =
            text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
        let text = text.trim().replace("\n ", "").replace("\n\t", "") + "\n";
        check_nesting(&text)?;
        let calendars = IcalCst::parse_many(&text);
        calendars
            .map(|tree| {
                tree.map(|tree| Self::of(&tree)).map_err(|error| format!("it is not iCalendar: {error}"))
            })
            .collect()
    }

    fn of(tree: &IcalCst) -> Self {
        let name = tree.begin.as_ref().map(|line| line.raw_value_str().trim().to_ascii_uppercase());
        let mut component = Self::new(&name.unwrap_or_default());
        for item in &tree.items {
            match item {
                IcalItem::Component(child) => component.children.push(Self::of(child)),
                IcalItem::Prop(line) => {
                    let parameters = line.params.iter().map(|parameter| {
                        let values: Vec<&str> = parameter.values.iter().map(|value| value.get()).collect();
                        (parameter.name.get().to_ascii_uppercase(), values.join(","))
                    });
                    let (name, value) =
                        (line.name.get().to_ascii_uppercase(), line.raw_value_str().into_owned());
                    component.properties.push(Property { name, parameters: parameters.collect(), value });
                }
                IcalItem::Opaque(_) => {}
            }
        }
        component
    }

    /// `items`, after the zones that they name.
    pub fn calendar(items: Vec<Self>, now: Timestamp) -> Self {
        let properties = items.iter().flat_map(|item| &item.properties);
        let zones: BTreeSet<&str> = properties.filter_map(|property| property.parameter("TZID")).collect();
        let definitions = zones.into_iter().filter_map(|zone| ical::tzdb::vtimezone(zone, now.as_second()));
        let mut calendar = Self::new("VCALENDAR");
        calendar.set("VERSION", "2.0");
        calendar.set("PRODID", "-//tickler-mcp//tickler//EN");
        calendar.children = definitions.map(|tree| Self::of(&tree)).collect();
        calendar.children.extend(items);
        calendar
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Property> {
        self.properties.iter().filter(move |property| property.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.all(name).find(|property| !property.value.trim().is_empty())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|property| property.texts().join(","))
    }

    pub fn says(&self, name: &str, word: &str) -> bool {
        self.get(name).is_some_and(|property| property.value.trim().eq_ignore_ascii_case(word))
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.properties.retain(|property| !names.contains(&property.name.as_str()));
    }

    pub fn put(&mut self, property: Property) {
        self.remove(&[&property.name]);
        self.properties.extend(Some(property).filter(|property| !property.value.is_empty()));
    }

    /// An empty `value` takes the property away.
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.put(Property::new(name, value));
    }

    pub fn to_text(&self) -> String {
        let mut text = format!("BEGIN:{}\r\n", self.name);
        for Property { name, parameters, value } in &self.properties {
            let parameters: String =
                parameters.iter().map(|(name, value)| format!(";{name}={value}")).collect();
            let line = plain(&format!("{name}{parameters}:{value}"));
            let mut rest = line.as_str();
            while !rest.is_empty() {
                let part = prefix(rest, LONGEST_LINE, char::len_utf8);
                rest = &rest[part.len()..];
                text.extend([part, if rest.is_empty() { "\r\n" } else { "\r\n " }]);
            }
        }
        text.extend(self.children.iter().map(Self::to_text));
        text + &format!("END:{}\r\n", self.name)
    }
}
