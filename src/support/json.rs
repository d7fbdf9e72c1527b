//! JSON objects a member at a time, so that what is not understood can be kept to the letter.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::error::Parsed;
use super::text::quote;

/// Our own records nest four levels deep.
pub const DEEPEST: usize = 100;

/// An object's members in their order, each with its value as it was written.
#[derive(Clone, Debug, Default)]
pub struct Members(Vec<(String, Box<RawValue>)>);

impl Members {
    pub fn parse(object: &str) -> Parsed<Self> {
        serde_json::from_str(object).map_err(|_| "it is not a JSON object".to_owned())
    }

    /// The members that `value` is written with. Nulls are left out.
    pub fn of(value: &impl Serialize) -> Self {
        let mut members = Self::parse(&serde_json::to_string(value).unwrap_or_default()).unwrap_or_default();
        members.0.retain(|(_, value)| value.get() != "null");
        members
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &RawValue)> {
        self.0.iter().map(|(name, value)| (name.as_str(), &**value))
    }

    pub fn raw(&self, name: &str) -> Option<&RawValue> {
        self.iter().find(|(its, _)| *its == name).map(|(_, value)| value)
    }

    /// The value as JSON text.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.raw(name).map(RawValue::get)
    }

    /// The names that are here or in `other`, each once.
    pub fn names_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let added = other.iter().filter(|(name, _)| self.get(name).is_none());
        self.iter().chain(added).map(|(name, _)| name)
    }

    /// `None` takes the member away.
    pub fn put(&mut self, name: &str, value: Option<&RawValue>) {
        match (self.0.iter().position(|(its, _)| its == name), value) {
            (Some(index), Some(value)) => self.0[index].1 = on_one_line(value),
            (Some(index), None) => drop(self.0.remove(index)),
            (None, Some(value)) => self.0.push((name.to_owned(), on_one_line(value))),
            (None, None) => {}
        }
    }

    pub fn set(&mut self, name: &str, value: &impl Serialize) {
        self.put(name, to_raw_value(value).ok().as_deref());
    }

    pub fn retain(&mut self, wanted: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| wanted(name));
    }

    /// Gives the `known` names their proper letter case, and drops those of them that are null. A name
    /// that comes twice is refused: it is what a merge of text leaves of two records.
    pub fn respell(&mut self, known: &[&str]) -> Parsed<()> {
        let mut names: Vec<&str> = self.iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("it has {} twice, as when a merge fuses two records", quote(pair[0])));
        }
        for &name in known {
            if self.get(name).is_none()
                && let Some((its, _)) = self.0.iter_mut().find(|(its, _)| its.eq_ignore_ascii_case(name))
            {
                name.clone_into(its);
            }
        }
        self.0.retain(|(name, value)| value.get() != "null" || !known.contains(&name.as_str()));
        Ok(())
    }

    /// Takes the member only if `read` can use it.
    pub fn take<T>(&mut self, name: &str, read: impl FnOnce(&RawValue) -> Parsed<T>) -> Parsed<Option<T>> {
        let value = self.raw(name).map(read).transpose().map_err(|cause| format!("{name}: {cause}"))?;
        self.put(name, None);
        Ok(value)
    }
}

/// A value may have to go on a line of the archive or the log. JSON has no line break inside a string.
pub fn on_one_line(value: &RawValue) -> Box<RawValue> {
    if !value.get().contains(['\n', '\r']) {
        return value.to_owned();
    }
    let joined = value.get().split(['\n', '\r']).map(str::trim_ascii).collect();
    RawValue::from_string(joined).unwrap_or_else(|_| value.to_owned())
}

impl PartialEq for Members {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.iter().all(|(name, value)| other.get(name) == Some(value.get()))
    }
}

impl Serialize for Members {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, Box<RawValue>>()? {
            self.0.push((name, on_one_line(&value)));
        }
        Ok(self)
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

pub fn flag(raw: &RawValue) -> Parsed<bool> {
    unquoted(raw).to_ascii_lowercase().parse().map_err(|_| is_not(raw, "true or false"))
}

/// Forgives half of a surrogate pair, which JavaScript writes where a string was cut inside an emoji.
pub fn text(raw: &RawValue) -> Parsed<String> {
    let text = serde_json::Deserializer::from_str(raw.get()).deserialize_bytes(TextVisitor);
    text.map(Cow::into_owned).map_err(|_| is_not(raw, "text"))
}

pub fn list<T>(raw: &RawValue, read: impl Fn(&RawValue) -> Parsed<T>) -> Parsed<Vec<T>> {
    let items: Vec<&RawValue> = serde_json::from_str(raw.get()).map_err(|_| is_not(raw, "a list"))?;
    items.into_iter().map(read).collect()
}

/// For a list that mostly has one item, where serde would make room for four.
pub fn short_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    struct ListVisitor;

    impl<'de> Visitor<'de> for ListVisitor {
        type Value = Vec<String>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
            let Some(first) = items.next_element()? else { return Ok(Vec::new()) };
            let mut list = vec![first];
            while let Some(item) = items.next_element()? {
                list.push(item);
            }
            Ok(list)
        }
    }

    deserializer.deserialize_seq(ListVisitor)
}

/// For a type that is stored as text.
pub fn from_text<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    parse: impl FnOnce(&str) -> Parsed<T>,
) -> Result<T, D::Error> {
    parse(&deserializer.deserialize_str(TextVisitor)?).map_err(de::Error::custom)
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

/// The member names of a struct that derives `Deserialize`.
pub fn names_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Asker<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Asker<'_> {
        type Error = de::value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom("only the names are wanted"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            names: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = names;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }
    let mut names: &[&str] = &[];
    let _ = T::deserialize(Asker(&mut names));
    names
}

/// Refuses `json` if it nests deeper than [`DEEPEST`].
pub fn check_depth(json: &[u8]) -> Parsed<()> {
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
