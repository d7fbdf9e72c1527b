//! Steps through the top level of a store's JSON. serde_json reads every value, and this reads only
//! the punctuation between them.
//!
//! With serde alone, surviving a bad record means splitting the list into raw values first, and so
//! parsing every record twice. The benchmark's check is more than 5% slower that way.

use serde::Deserialize;

/// A position in JSON text. A method returns `None` if the text is not what it expects.
#[derive(Clone, Copy)]
pub struct JsonCursor<'a> {
    rest: &'a str,
}

impl<'a> JsonCursor<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// Returns the text that has not been read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Whether only white space is left.
    pub fn is_at_end(&self) -> bool {
        self.rest.trim_ascii().is_empty()
    }

    /// Reads the next value. The position stays as it is unless the value is a `T`.
    pub fn value<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = values.next()?.ok()?;
        self.rest = &self.rest[values.byte_offset()..];
        Some(value)
    }

    /// Reads the next value with `read`, which returns it and the text after it.
    pub fn value_by<T>(&mut self, read: impl FnOnce(&'a str) -> Option<(T, &'a str)>) -> Option<T> {
        let (value, rest) = read(self.rest)?;
        self.rest = rest;
        Some(value)
    }

    /// Reads a list. `read_item` is called at each item, and must read it.
    pub fn for_each_item(&mut self, read_item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence('[', ']', read_item)
    }

    /// Reads an object. `read_value` is called with each field's name, and must read its value.
    pub fn for_each_field(
        &mut self,
        mut read_value: impl FnMut(String, &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.sequence('{', '}', |cursor| {
            let name = cursor.value()?;
            cursor.punctuation(':')?;
            read_value(name, cursor)
        })
    }

    fn sequence(
        &mut self,
        open: char,
        close: char,
        mut read_item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.punctuation(open)?;
        if self.punctuation(close).is_some() {
            return Some(());
        }
        read_item(self)?;
        while self.punctuation(',').is_some() {
            read_item(self)?;
        }
        self.punctuation(close)
    }

    fn punctuation(&mut self, mark: char) -> Option<()> {
        self.rest = self
            .rest
            .trim_start_matches([' ', '\n', '\r', '\t'])
            .strip_prefix(mark)?;
        Some(())
    }
}
