//! Series and nags.

mod basics;
mod keeping_time;
mod nags;
mod three_months;
