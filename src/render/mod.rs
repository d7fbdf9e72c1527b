//! A [`Reply`](crate::ops::Reply) in each of its forms. No rule lives here.

mod history;
pub mod json;
pub mod page;
mod relative;
mod table;
pub mod terminal;
pub mod text;
pub mod unasked;
