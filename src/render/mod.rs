//! A [`Reply`](crate::ops::Reply) in each of its forms. No rule lives here.

pub mod json;
mod relative;
mod table;
pub mod terminal;
pub mod text;
