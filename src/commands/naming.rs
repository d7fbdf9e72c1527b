//! Which ticklers some words of a conversation name. People say `the vet` for `call the vet about
//! Rex`.

use crate::language::Title;
use crate::model::Tickler;
use crate::store::is_id_or_prefix;

/// Returns the ticklers that have `text` as their id or their key.
pub fn by_id<'a>(text: &str, ticklers: &'a [Tickler]) -> Vec<&'a Tickler> {
    let has_digit = text.contains(|character: char| character.is_ascii_digit());
    let is_meant = |tickler: &&Tickler| {
        (has_digit && is_id_or_prefix(text, &tickler.id))
            || *tickler.id == *text
            || tickler.content.key_name() == Some(text)
    };
    ticklers.iter().filter(is_meant).collect()
}

/// Returns the ticklers whose titles have every word of `name`.
pub fn by_title<'a>(name: &Title, ticklers: &'a [Tickler]) -> Vec<&'a Tickler> {
    ticklers
        .iter()
        .filter(|tickler| name.is_in(&tickler.content.title))
        .collect()
}
