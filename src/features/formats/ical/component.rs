//! A calendar as a tree of components. Whatever it holds is written back, understood or not.

use std::collections::BTreeSet;

use ical::tree::cst::{IcalCst, IcalItem};
use ical::tree::line::IcalLine;
use jiff::Timestamp;

use crate::features::formats::ImportError;

const MAX_DEPTH: usize = 16;

/// The content between a `BEGIN` line and its `END`.
#[derive(Clone, Debug, Default)]
pub struct Component {
    pub name: String,
    pub properties: Vec<Property>,
    pub children: Vec<Component>,
}

/// One line of a component. Its name, and those of its parameters, are in upper case.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    parameters: Vec<(String, String)>,
    /// The value with its escapes.
    pub value: String,
}

impl Property {
    /// Creates a property with no parameters. The value must be escaped already.
    pub fn new(name: &str, value: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            parameters: Vec::new(),
            value: value.into(),
        }
    }

    pub fn with(mut self, parameter: &str, value: &str) -> Self {
        self.parameters
            .push((parameter.to_owned(), value.to_owned()));
        self
    }

    /// Returns a parameter's value, without its quotes.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters
            .iter()
            .find(|(other, _)| other == name)
            .map(|(_, value)| value.trim_matches('"'))
    }

    /// Whether a parameter has this value, in any letter case.
    pub fn has_parameter(&self, name: &str, value: &str) -> bool {
        self.parameter(name)
            .is_some_and(|given| given.eq_ignore_ascii_case(value))
    }

    /// Whether the value is a date with no time.
    pub fn is_date(&self) -> bool {
        self.value.len() == "20270105".len()
    }

    /// Returns the value without its escapes, split at the commas that have none. The library would
    /// drop a backslash that escapes nothing, as in a path that an app wrote as it is.
    pub fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        let mut text = String::new();
        let mut characters = self.value.chars();
        while let Some(character) = characters.next() {
            match character {
                ',' => texts.push(std::mem::take(&mut text)),
                '\\' => match characters.next() {
                    Some('n' | 'N') => text.push('\n'),
                    Some(escaped @ ('\\' | ',' | ';' | ':' | '"')) => text.push(escaped),
                    other => {
                        text.push('\\');
                        text.extend(other);
                    }
                },
                _ => text.push(character),
            }
        }
        texts.push(text);
        texts
    }

    fn to_line(&self) -> IcalLine<'static> {
        let mut head = self.name.clone();
        for (name, value) in &self.parameters {
            head += &format!(";{name}={value}");
        }
        IcalLine::text(without_controls(&head), without_controls(&self.value))
    }
}

/// Removes the characters that XML forbids. One of them makes some servers' replies invalid.
pub fn without_controls(text: &str) -> String {
    let is_allowed = |c: &char| {
        matches!(c, '\n' | '\t') || !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'))
    };
    text.chars().filter(is_allowed).collect()
}

pub fn escape(text: &str) -> String {
    let mut line = IcalLine::text("", "");
    line.value.set(&[without_controls(text)]);
    line.raw_value_str().into_owned()
}

/// Whether `text` starts with `keyword`, in any letter case.
pub fn starts_with(text: &str, keyword: &str) -> bool {
    text.get(..keyword.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(keyword))
}

impl Component {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Parses one or more calendars.
    pub fn parse(text: &str) -> Result<Vec<Self>, ImportError> {
        let text = unfold(text);
        check_nesting(&text)?;
        IcalCst::parse_many(&text)
            .map(|tree| match tree {
                Ok(tree) => Ok(Self::from_tree(&tree)),
                Err(error) => Err(ImportError::NotCalendar(error.to_string())),
            })
            .collect()
    }

    /// Creates a calendar of `items`, with the definitions of the zones that they name.
    pub fn calendar(items: Vec<Self>, now: Timestamp) -> Self {
        let zones: BTreeSet<&str> = items
            .iter()
            .flat_map(|item| &item.properties)
            .filter_map(|property| property.parameter("TZID"))
            .collect();
        let mut calendar = Self::new("VCALENDAR");
        calendar.set("VERSION", "2.0");
        calendar.set("PRODID", "-//tickler-mcp//tickler//EN");
        calendar.children = zones
            .into_iter()
            .filter_map(|zone| ical::tzdb::vtimezone(zone, now.as_second()))
            .map(|tree| Self::from_tree(&tree))
            .collect();
        calendar.children.extend(items);
        calendar
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Property> {
        self.properties
            .iter()
            .filter(move |property| property.name == name)
    }

    /// Returns the first property called `name` that is not blank.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.all(name)
            .find(|property| !property.value.trim().is_empty())
    }

    /// Returns a property's value as text, without its escapes.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|property| property.texts().join(","))
    }

    /// Whether a property has this value, in any letter case.
    pub fn has_value(&self, name: &str, value: &str) -> bool {
        self.get(name)
            .is_some_and(|property| property.value.trim().eq_ignore_ascii_case(value))
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.properties
            .retain(|property| !names.contains(&property.name.as_str()));
    }

    /// Replaces the properties of this one's name. An empty value only removes them.
    pub fn put(&mut self, property: Property) {
        self.remove(&[&property.name]);
        if !property.value.is_empty() {
            self.properties.push(property);
        }
    }

    /// Like [`Self::put`], for a property with no parameters.
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.put(Property::new(name, value));
    }

    pub fn to_text(&self) -> String {
        self.to_tree().to_string()
    }

    fn to_tree(&self) -> IcalCst<'static> {
        let mut tree = IcalCst::empty(self.name.clone());
        tree.items.extend(
            self.properties
                .iter()
                .map(|property| IcalItem::Prop(property.to_line())),
        );
        for child in &self.children {
            tree.push_component(child.to_tree());
        }
        tree
    }

    fn from_tree(tree: &IcalCst) -> Self {
        let name = tree
            .begin
            .as_ref()
            .map(|line| line.raw_value_str().trim().to_ascii_uppercase());
        let mut component = Self::new(&name.unwrap_or_default());
        for item in &tree.items {
            match item {
                IcalItem::Component(child) => component.children.push(Self::from_tree(child)),
                IcalItem::Prop(line) => {
                    let mut property =
                        Property::new(&line.name.get().to_ascii_uppercase(), line.raw_value_str());
                    for parameter in &line.params {
                        let values: Vec<&str> =
                            parameter.values.iter().map(|value| value.get()).collect();
                        property = property.with(
                            &parameter.name.get().to_ascii_uppercase(),
                            &values.join(","),
                        );
                    }
                    component.properties.push(property);
                }
                IcalItem::Opaque(_) => {}
            }
        }
        component
    }
}

/// Joins continued lines, whatever their line breaks. Byte order marks are dropped, since calendars
/// that were concatenated may each have one.
fn unfold(text: &str) -> String {
    let text = text
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{feff}', "");
    text.trim().replace("\n ", "").replace("\n\t", "") + "\n"
}

/// Rejects text that nests too deeply or is truncated. The library's parser has no depth limit, and
/// accepts a truncated file.
fn check_nesting(text: &str) -> Result<(), ImportError> {
    let mut depth: usize = 0;
    for line in text.lines() {
        if starts_with(line, "BEGIN:") || starts_with(line, "BEGIN;") {
            depth += 1;
        } else if starts_with(line, "END:") {
            depth = depth.saturating_sub(1);
        }
        if depth > MAX_DEPTH {
            return Err(ImportError::CalendarTooDeep { limit: MAX_DEPTH });
        }
    }
    if depth > 0 {
        return Err(ImportError::CalendarCutShort);
    }
    Ok(())
}
