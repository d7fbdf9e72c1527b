mod channel;
mod error;
mod files;
mod json;
mod project;
mod recur;
mod settings;
mod store;
#[cfg(test)]
mod testing;
mod text;
mod tickler;
mod time;
