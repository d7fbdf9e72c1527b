//! Reading JSON objects a field at a time, so that what is not understood can be kept to the letter.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde::ser::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::support::error::Parsed;
use crate::support::text::quote;

/// Our own records nest four levels deep.
pub const DEEPEST: usize = 100;

/// Fields that someone else added. They are written back as they were read.
#[derive(Clone, Debug, Default)]
pub struct Unknown(Vec<(String, Box<RawValue>)>);

impl Unknown {
    pub fn push(&mut self, name: &str, value: &RawValue) {
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| key != name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), &**value))
    }
}

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(|(key, raw)| (key, raw.get())).eq(other.iter().map(|(key, raw)| (key, raw.get())))
    }
}

impl Serialize for Unknown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// The fields of an object that have not been taken yet. Names match in any letter case, and `null`
/// counts as absent.
pub struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Fields<'a> {
    pub fn of(object: &'a RawValue) -> Parsed<Self> {
        serde_json::from_str(object.get())
            .map_err(|_| format!("{} is not a JSON object", quote(object.get())))
    }

    /// Takes the field only if `read` can use it; otherwise it stays, to be kept as unknown.
    pub fn take_if<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&'a RawValue) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        // As in JavaScript, the last of two equal names counts.
        let exact = self.0.iter().rposition(|(key, _)| key == name);
        let Some(index) = exact.or_else(|| self.0.iter().position(|(key, _)| key.eq_ignore_ascii_case(name)))
        else {
            return Ok(None);
        };
        let raw = self.0[index].1;
        let value = (raw.get() != "null")
            .then(|| read(raw))
            .transpose()
            .map_err(|cause| format!("{name}: {cause}"))?;
        self.0.remove(index);
        if self.0[..index].iter().any(|(key, _)| key == name) {
            self.0.retain(|(key, _)| key != name);
        }
        Ok(value)
    }

    pub fn text(&mut self, name: &str) -> Parsed<Option<String>> {
        self.take_if(name, |raw| text(raw).map(Cow::into_owned))
    }

    pub fn texts(&mut self, name: &str) -> Parsed<Option<Vec<String>>> {
        self.take_if(name, |raw| {
            let items: Vec<&RawValue> = serde_json::from_str(raw.get()).map_err(|_| is_not(raw, "a list"))?;
            items.into_iter().map(|item| text(item).map(Cow::into_owned)).collect()
        })
    }

    /// A field that holds text for `parse`.
    pub fn parsed<T>(&mut self, name: &str, parse: impl FnOnce(&str) -> Parsed<T>) -> Parsed<Option<T>> {
        self.take_if(name, |raw| parse(&text(raw)?))
    }

    pub fn integer(&mut self, name: &str) -> Parsed<Option<i64>> {
        self.take_if(name, integer)
    }

    pub fn flag(&mut self, name: &str) -> Parsed<Option<bool>> {
        self.take_if(name, |raw| {
            unquoted(raw).to_ascii_lowercase().parse().map_err(|_| is_not(raw, "true or false"))
        })
    }

    pub fn into_unknown(self) -> Unknown {
        Unknown(self.0.into_iter().map(|(key, value)| (key.into_owned(), value.to_owned())).collect())
    }
}

fn is_not(raw: &RawValue, what: &str) -> String {
    format!("{} is not {what}", quote(unquoted(raw)))
}

fn unquoted(raw: &RawValue) -> &str {
    raw.get().trim_matches('"').trim()
}

/// Also `5.0` and `"5"`.
pub fn integer(raw: &RawValue) -> Parsed<i64> {
    let digits = unquoted(raw);
    digits.strip_suffix(".0").unwrap_or(digits).parse().map_err(|_| is_not(raw, "a whole number"))
}

fn text(raw: &RawValue) -> Parsed<Cow<'_, str>> {
    match raw.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Ok(Cow::Borrowed(plain)),
        // JavaScript writes half of a surrogate pair where a string was cut inside an emoji.
        _ => serde_json::Deserializer::from_str(raw.get())
            .deserialize_bytes(TextVisitor)
            .map_err(|_| is_not(raw, "text")),
    }
}

/// No less than its depth, and quick to count.
pub fn openings(json: &[u8]) -> usize {
    json.iter().filter(|&&byte| byte == b'[' || byte == b'{').count()
}

/// Refuses `json` if it nests deeper than [`DEEPEST`].
pub fn check_depth(json: &[u8]) -> Parsed<()> {
    if openings(json) <= DEEPEST {
        return Ok(());
    }
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for &byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST {
            return Err(format!("it nests deeper than the limit of {DEEPEST} levels"));
        }
    }
    Ok(())
}

/// An object's key, borrowed from the input where it can be.
pub struct Key<'a>(pub Cow<'a, str>);

impl<'de> Deserialize<'de> for Key<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(TextVisitor).map(Key)
    }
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

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(20);
        while let Some((Key(key), value)) = map.next_entry()? {
            fields.push((key, value));
        }
        Ok(Fields(fields))
    }
}
