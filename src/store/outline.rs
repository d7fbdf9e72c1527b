//! Walks the top level of a store's JSON, so that each record is read where it stands, once, and one
//! that needs a closer look costs the others nothing. serde_json reads every value; this only steps over
//! the punctuation between them.

use serde::Deserialize;

pub struct Outline<'a> {
    rest: &'a str,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { rest: text }
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\n', '\r', '\t']);
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim_ascii().is_empty()
    }

    /// Stays where it is unless a `T` comes next.
    pub fn value<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = values.next()?.ok()?;
        self.rest = &self.rest[values.byte_offset()..];
        Some(value)
    }

    /// Calls `item` at each item of a list, which it must read.
    pub fn list(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.between('[', ']', item)
    }

    /// Calls `member` at each value of an object, which it must read.
    pub fn object(&mut self, mut member: impl FnMut(String, &mut Self) -> Option<()>) -> Option<()> {
        self.between('{', '}', |outline| {
            let name = outline.value().filter(|_| outline.eat(':'))?;
            member(name, outline)
        })
    }

    fn between(
        &mut self,
        open: char,
        close: char,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.eat(open).then_some(())?;
        if self.eat(close) {
            return Some(());
        }
        loop {
            item(self)?;
            if !self.eat(',') {
                return self.eat(close).then_some(());
            }
        }
    }
}
