//! What `create` and `edit` are told about a tickler, and the limits on its text.

use serde::Deserialize;

use super::Context;
use crate::model::channel::Channel;
use crate::model::tickler::Tickler;
use crate::recur::PatternSpec;
use crate::settings::project;
use crate::settings::{self, Config};
use crate::support::error::{Error, Result};
use crate::support::text::{quote, same_name};

const LONGEST_TITLE: usize = 500;
const LONGEST_BODY: usize = 100_000;
const LONGEST_TAG: usize = 100;
const MOST_TAGS: usize = 50;
/// For a creator, a project or a key.
const LONGEST_NAME: usize = 500;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Details {
    pub title: Option<String>,
    pub due: Option<String>,
    pub body: Option<String>,
    pub tags: Option<Vec<String>>,
    pub creator: Option<String>,
    pub tz: Option<String>,
    pub notify: Option<String>,
    pub project: Option<String>,
    pub key: Option<String>,
    pub recur: RecurDetails,
    pub nag: NagDetails,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct RecurDetails {
    #[serde(flatten)]
    pub pattern: Option<PatternSpec>,
    pub interval: Option<i64>,
    pub tz: Option<String>,
    pub ends: Option<String>,
    pub auto_advance: Option<bool>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct NagDetails {
    pub every: Option<String>,
    pub max: Option<i64>,
}

impl Details {
    /// Sets the text and the labels that were given. A blank project or key is taken away.
    pub(super) fn label(&self, tickler: &mut Tickler) -> Result<()> {
        if let Some(title) = &self.title {
            tickler.title = within("title", title, LONGEST_TITLE)?.to_owned();
            if title.trim().is_empty() {
                return Err(Error::input("title", "it is blank; say in a few words what to do"));
            }
        }
        if let Some(body) = &self.body {
            tickler.body = within("body", body, LONGEST_BODY)?.to_owned();
        }
        if let Some(tags) = &self.tags {
            tickler.tags = clean_tags(tags)?;
        }
        if let Some(creator) = &self.creator {
            tickler.creator = name("creator", creator)?.unwrap_or_else(|| tickler.creator.clone());
        }
        if let Some(project) = &self.project {
            tickler.project = project_named(project)?;
        }
        if let Some(key) = &self.key {
            tickler.key = name("key", key)?;
        }
        Ok(())
    }

    pub(super) fn channel(&self, context: &Context) -> Result<Option<Channel>> {
        self.notify.as_deref().map(|name| known_channel(context, "notify", name)).transpose()
    }
}

fn within<'a>(field: &str, text: &'a str, limit: usize) -> Result<&'a str> {
    match text.chars().count() {
        length if length > limit => Err(Error::input(
            field,
            format!("{} has {length} characters, and the limit is {limit}; shorten it", quote(text)),
        )),
        _ => Ok(text),
    }
}

fn name(field: &str, text: &str) -> Result<Option<String>> {
    Ok(Some(within(field, text.trim(), LONGEST_NAME)?.to_owned()).filter(|name| !name.is_empty()))
}

/// `.` stands for the project of the working folder.
pub(super) fn project_named(text: &str) -> Result<Option<String>> {
    match text.trim() {
        "." => name("project", &project::name_at(&settings::working_folder()?)),
        other => name("project", other),
    }
}

fn clean_tags(given: &[String]) -> Result<Vec<String>> {
    let mut tags: Vec<String> = Vec::new();
    for tag in given.iter().map(|tag| tag.trim()).filter(|tag| !tag.is_empty()) {
        if !tags.iter().any(|earlier| same_name(earlier, tag)) {
            tags.push(within("tags", tag, LONGEST_TAG)?.to_owned());
        }
        if tags.len() > MOST_TAGS {
            let problem = format!("there are {}, and the limit is {MOST_TAGS}; give fewer", given.len());
            return Err(Error::input("tags", problem));
        }
    }
    Ok(tags)
}

/// A misspelt channel would take a reminder to nobody. The config is read only if it must be.
pub(super) fn known_channel(context: &Context, field: &str, name: &str) -> Result<Channel> {
    let channel = Channel::named(name);
    if channel.is_built_in() {
        return Ok(channel);
    }
    let config = Config::load(context.store.path())?;
    if config.get(&channel).transpose()?.is_some() {
        return Ok(channel);
    }
    let built_in = [Channel::Agent, Channel::poller()];
    let configured = config.channels.keys().filter(|channel| !channel.is_built_in());
    let known: Vec<&str> = built_in.iter().chain(configured).map(Channel::name).collect();
    let (name, known, path) = (quote(name), known.join(", "), config.path.display());
    Err(Error::input(field, format!("{name} is not a channel; use one of {known}, or add it to {path}")))
}
