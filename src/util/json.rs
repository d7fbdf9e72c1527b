//! JSON objects a field at a time, so that what is not understood can be kept to the letter.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Unexpected, Visitor};
use serde::ser::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// The limit on how deep JSON may nest. Our own records nest four levels deep.
pub const MAX_DEPTH: usize = 100;

/// An object's fields in their order, each with its value as it was written.
#[derive(Clone, Debug, Default)]
pub struct JsonObject(Vec<(String, Box<RawValue>)>);

/// Fields that another program or a later release added. They are written back as they were read.
pub type UnknownFields = JsonObject;

impl JsonObject {
    /// Returns `None` unless `text` is a JSON object.
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// Returns the fields that `value` is serialized with, except for those that are null.
    pub fn of(value: &impl Serialize) -> Self {
        let text = serde_json::to_string(value).unwrap_or_default();
        let mut object = Self::parse(&text).unwrap_or_default();
        object.0.retain(|(_, value)| value.get() != "null");
        object
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Whether the object has no fields.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Iterates over the names and values, in their order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(name, value)| (name.as_str(), &**value))
    }

    /// Returns the value of the first field called `name`.
    pub fn raw(&self, name: &str) -> Option<&RawValue> {
        self.position(name).map(|index| &*self.0[index].1)
    }

    /// Like [`Self::raw`], as JSON text, which can be compared.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.raw(name).map(RawValue::get)
    }

    /// Iterates over the names that are in this object or in `other`, each once.
    pub fn names_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let added = other.iter().filter(|(name, _)| self.get(name).is_none());
        self.iter().chain(added).map(|(name, _)| name)
    }

    /// Adds or replaces a field. A value of `None` removes it.
    pub fn set_raw(&mut self, name: &str, value: Option<&RawValue>) {
        match (self.position(name), value) {
            (Some(index), Some(value)) => self.0[index].1 = on_one_line(value),
            (Some(index), None) => {
                self.0.remove(index);
            }
            (None, Some(value)) => self.0.push((name.to_owned(), on_one_line(value))),
            (None, None) => {}
        }
    }

    /// Adds or replaces a field, with the JSON of `value`.
    pub fn set(&mut self, name: &str, value: &impl Serialize) {
        self.set_raw(name, to_raw_value(value).ok().as_deref());
    }

    /// Removes the field called `name`, if there is one.
    pub fn remove(&mut self, name: &str) {
        self.set_raw(name, None);
    }

    /// Keeps only the fields whose name `is_wanted`.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| is_wanted(name));
    }

    /// Gives the name `name` to a field that has it in another letter case, unless one has it
    /// exactly.
    pub fn correct_case(&mut self, name: &str) {
        if self.position(name).is_some() {
            return;
        }
        if let Some((given, _)) = self
            .0
            .iter_mut()
            .find(|(given, _)| given.eq_ignore_ascii_case(name))
        {
            name.clone_into(given);
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(other, _)| other == name)
    }
}

/// Removes the line breaks from a value, so that it fits on a line of the archive or the change
/// log. JSON has no line break inside a string.
pub fn on_one_line(value: &RawValue) -> Box<RawValue> {
    if !value.get().contains(['\n', '\r']) {
        return value.to_owned();
    }
    let joined = value
        .get()
        .split(['\n', '\r'])
        .map(str::trim_ascii)
        .collect();
    RawValue::from_string(joined).unwrap_or_else(|_| value.to_owned())
}

/// The order of the fields does not count.
impl PartialEq for JsonObject {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self
                .iter()
                .all(|(name, value)| other.get(name) == Some(value.get()))
    }
}

impl Serialize for JsonObject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for JsonObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = JsonObject;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<JsonObject, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, Box<RawValue>>()? {
            fields.push((name, on_one_line(&value)));
        }
        Ok(JsonObject(fields))
    }
}

/// Reads a JSON string. It forgives half of a surrogate pair, which JavaScript writes where a
/// string was cut inside an emoji.
pub fn lossy_string(raw: &RawValue) -> Option<String> {
    let text = serde_json::Deserializer::from_str(raw.get()).deserialize_bytes(TextVisitor);
    text.ok().map(Cow::into_owned)
}

/// Deserializes a type that is stored as text, without copying the text.
pub fn deserialize_text<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &'static str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, D::Error> {
    let text = deserializer.deserialize_str(TextVisitor)?;
    parse(&text).ok_or_else(|| de::Error::invalid_value(Unexpected::Str(&text), &expected))
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Cow<'de, str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(text))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(text.to_owned()))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Cow::Owned(String::from_utf8_lossy(bytes).into_owned()))
    }
}

/// Whether `json` nests deeper than [`MAX_DEPTH`]. serde_json has no limit inside a raw value.
pub fn is_too_deep(json: &str) -> bool {
    let mut depth: usize = 0;
    let mut in_string = false;
    let mut is_escaped = false;
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// The type that a JSON value should have had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JsonType {
    Object,
    List,
    ListOfStrings,
    Text,
    Boolean,
    Integer,
    IntegerFrom(i64),
}

/// Names the type, to follow "is not".
impl fmt::Display for JsonType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Object => "an object",
            Self::List => "a list",
            Self::ListOfStrings => "a list of strings, such as [\"a\", \"b\"]",
            Self::Text => "a string",
            Self::Boolean => "true or false",
            Self::Integer => "a whole number",
            Self::IntegerFrom(least) => return write!(out, "a whole number from {least} up"),
        })
    }
}
