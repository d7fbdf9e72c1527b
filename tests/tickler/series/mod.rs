//! Series and nags.

mod basics;
mod keeping_time;
mod lapses;
mod nags;
mod three_months;
