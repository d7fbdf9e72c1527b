//! The names of things, each a type of its own, so that none can be mistaken for another.

const SHORT_ID_CHARS: usize = 8;

macro_rules! id_type {
    ($(#[$comment:meta])* $name:ident) => {
        $(#[$comment])*
        #[derive(Clone, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
        pub struct $name(String);

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&self.0)
            }
        }
    };
}

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::util::digest::{derived_id, new_id};
use crate::util::text::{one_line, prefix, quote, shell_word};

id_type! {
    /// The id of a tickler. Ours are UUIDs, but another program's can be any text.
    TicklerId
}

id_type! {
    /// A tickler at its current due. A snooze or a new due starts another arrival.
    Arrival
}

id_type! {
    /// The name by which buttons and servers know a message. It shows nothing of its tickler.
    Reference
}

id_type! {
    /// What a one-off's runs share, or those of a whole series.
    AssignmentKey
}

id_type! {
    /// The name of one run.
    RunKey
}

id_type! {
    /// The name of one change in the change log.
    ChangeId
}

impl TicklerId {
    /// Returns an id that nothing else has.
    pub fn random() -> Self {
        Self(new_id())
    }

    /// Returns the id that `seed` stands for on every machine.
    pub fn derived(seed: &str) -> Self {
        Self(derived_id(seed))
    }

    /// Returns the id of the occurrence after this one. It is derived, so that two copies of a
    /// store that complete one occurrence make the same successor.
    pub fn successor(&self) -> Self {
        Self::derived(&format!("after {self}"))
    }

    /// Returns as much of the id as a person needs to type.
    pub fn short(&self) -> &str {
        prefix(self, SHORT_ID_CHARS, |_| 1)
    }

    /// Returns the id as the last word of a command that we suggest. One from another program is
    /// given whole and quoted.
    pub fn as_argument(&self) -> String {
        if uuid::Uuid::try_parse(self).is_ok() && !self.starts_with(['{', 'u']) {
            return self.short().to_owned();
        }
        let end_of_flags = if self.starts_with('-') { "-- " } else { "" };
        format!("{end_of_flags}{}", shell_word(&one_line(self)))
    }
}

/// What a message needs to name a tickler. It displays as `"Pay rent" (407b66c5)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub id: TicklerId,
    pub title: String,
}

impl Label {
    pub fn in_full(&self) -> String {
        format!("{} ({})", quote(&self.title), one_line(&self.id))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} ({})",
            quote(&self.title),
            one_line(self.id.short())
        )
    }
}

impl RunKey {
    pub fn assignment(&self) -> AssignmentKey {
        self.split('_').next().unwrap_or_default().to_owned().into()
    }
}
