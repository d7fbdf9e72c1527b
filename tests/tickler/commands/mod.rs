//! The everyday commands.

mod basics;
mod bin;
mod edit;
mod for_people;
mod heads_ups;
mod moves;
mod pauses;
mod ranges;
mod recap;
mod recipients;
mod transcripts;
mod undated;
mod undo;
