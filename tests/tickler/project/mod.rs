//! The docs, the plugin, the release script and the source layout.

#[cfg(target_os = "linux")]
mod docs;
mod layers;
mod plugin;
#[cfg(target_os = "linux")]
mod recipes;
mod release;
