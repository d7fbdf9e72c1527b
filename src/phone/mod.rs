//! The front end for a person's phone: what a press of a button or a typed message does, and what
//! is said back. `deliver` reads the answers, and is given [`apply`] to carry them out.

mod answers;
mod replies;
mod typed;
mod words;

pub use answers::apply;
