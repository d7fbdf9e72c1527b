//! Random sequences of commands on real stores.

mod against_a_model;
mod copies;
mod features_together;
