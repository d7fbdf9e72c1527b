//! A tickler's text, labels, channel and condition as they are asked for, and the limits on them.

use arcstr::ArcStr;

use super::Context;
use super::request::Details;
use crate::channels::Routes;
use crate::conditions::Condition;
use crate::model::channel::Channel;
use crate::model::tickler::{LONGEST_NOTE, MOST_NOTES, Tickler};
use crate::support::error::{Blame, Error, Result};
use crate::support::text::{quote, same_name};

const LONGEST_TITLE: usize = 500;
const LONGEST_BODY: usize = 100_000;
const LONGEST_TAG: usize = 100;
const MOST_TAGS: usize = 50;
/// For a creator, a project or a key.
const LONGEST_NAME: usize = 500;

/// Sets the text and the labels that were given. A blank project or key is taken away.
pub fn relabel(tickler: &mut Tickler, details: &Details, context: &Context) -> Result<()> {
    if let Some(title) = &details.title {
        tickler.title = within("title", title, LONGEST_TITLE)?.to_owned();
        if title.trim().is_empty() {
            return Err(Error::input("title", "it is blank; say in a few words what to do"));
        }
    }
    if let Some(body) = &details.body {
        tickler.body = within("body", body, LONGEST_BODY)?.to_owned();
    }
    if let Some(tags) = &details.tags {
        tickler.tags = clean_tags(tags)?;
    }
    if let Some(creator) = &details.creator {
        tickler.creator =
            name("creator", creator)?.map_or_else(|| tickler.creator.clone(), |name| name.to_string());
    }
    if let Some(project) = &details.project {
        tickler.project = name("project", &context.project_named(project)?)?;
    }
    if let Some(key) = &details.key {
        tickler.key = name("key", key)?;
    }
    Ok(())
}

/// Returns a note for the reply, if the log was full.
pub fn add_note(tickler: &mut Tickler, text: Option<&str>, context: &Context) -> Result<Option<String>> {
    let Some(text) = text.map(str::trim) else { return Ok(None) };
    if text.is_empty() {
        return Err(Error::input("note", "it is blank; say what happened, or leave it out"));
    }
    let was_full = tickler.log.len() >= MOST_NOTES;
    tickler.add_note(context.clock.now, within("note", text, LONGEST_NOTE)?);
    Ok(was_full.then(|| format!("A log holds {MOST_NOTES} notes, so the oldest made way.")))
}

/// Sets the condition that was given. A blank one is taken away.
pub fn set_condition(tickler: &mut Tickler, details: &Details, context: &Context) -> Result<()> {
    if let Some(text) = &details.when {
        (tickler.when, tickler.when_folder, tickler.when_met_at) = (None, None, None);
        if !text.trim().is_empty() {
            let folder = context.working_folder()?;
            let condition = Condition::read(within("when", text, LONGEST_NOTE / 2)?, folder, &context.config)
                .blame("when")?;
            (tickler.when, tickler.when_folder) =
                (Some(condition.text.into()), Some(folder.to_string_lossy().into()));
        }
    }
    if tickler.when.is_some() && tickler.series.is_some() {
        return Err(Error::input("when", "a series cannot have a condition; give one or the other"));
    }
    Ok(())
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

fn name(field: &str, text: &str) -> Result<Option<ArcStr>> {
    Ok(Some(within(field, text.trim(), LONGEST_NAME)?).filter(|name| !name.is_empty()).map(ArcStr::from))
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

/// A misspelt channel would take a reminder to nobody.
pub fn known_channel(context: &Context, field: &str, name: &str) -> Result<Channel> {
    let mut channel = Channel::named(name);
    if channel.is_built_in() && !name.trim().is_empty() {
        return Ok(channel);
    }
    let config = context.config.readable()?;
    let (routes, path) = (Routes::of(config), config.path.display());
    let configured: Vec<&Channel> = routes.channels().collect();
    if channel.name() == "push" {
        channel = match (&config.delivery.default, &configured[..]) {
            (Some(usual), _) | (None, &[usual]) => usual.clone(),
            (None, []) => {
                return Err(Error::input(
                    field,
                    "no channel is set up to push to; `tickler setup ntfy` makes one",
                ));
            }
            (None, _) => {
                let names = configured.iter().map(|channel| channel.name()).collect::<Vec<_>>().join(" or ");
                let mend = format!("name one, or set default under [delivery] in {path}");
                return Err(Error::input(field, format!("push could be {names}; {mend}")));
            }
        };
    }
    if channel == Channel::poller() || routes.get(&channel).transpose()?.is_some() {
        return Ok(channel);
    }
    let built_in = [Channel::Agent, Channel::poller()];
    let others = configured.into_iter().filter(|channel| !channel.is_built_in());
    let known = built_in.iter().chain(others).map(Channel::name).collect::<Vec<_>>().join(", ");
    let name = quote(if channel.is_push() { channel.name() } else { name });
    Err(Error::input(field, format!("{name} is not a channel; use one of {known}, or add it to {path}")))
}
