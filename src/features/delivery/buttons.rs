//! The buttons under a reminder. Each is about one arrival of one tickler. Each is signed, since
//! anyone who finds the topic, or has a Telegram client, can send what a button would.

use ring::hmac;

use super::channels::Button;
use crate::commands;
use crate::commands::{Context, Delay, SnoozeOptions};
use crate::model::{Reference, Tickler};
use crate::store::Store;
use crate::util::digest::{hash, hex, random_hex};
use crate::util::error::Result;

const KEY_FILE: &str = ".buttons.key";

/// This makes a button's data 63 bytes long at most, within Telegram's 64.
const SIGNATURE_BYTES: usize = 16;

/// The words that always have one code, whatever the config says, with their labels. Any other
/// words are known by a hash.
const FIXED: [(&str, &str, &str); 15] = [
    ("o", "each ignored", "Show each"),
    ("r", "try tomorrow", "Tomorrow"),
    ("x", "delete ignored", "Delete"),
    ("c", "choose", "Choose"),
    ("e", "each", "Show each"),
    ("a", "allow", "Allow"),
    ("w", "always", "Always"),
    ("n", "deny", "Deny"),
    ("u", "undo", "Undo"),
    ("d", "done", "Done"),
    ("k", "ok", "OK"),
    ("y", "already done", "Already done"),
    ("s", "skip", "Skip"),
    ("h", "1h", "1 hour"),
    ("t", "tomorrow", "Tomorrow"),
];

/// The words of the buttons for a reminder that has been ignored.
pub const FOR_IGNORED: [&str; 2] = ["try tomorrow", "delete ignored"];
const HASHED_CODE_CHARS: usize = 5;

fn code_and_label(words: &str) -> (String, String) {
    match FIXED.iter().find(|(_, fixed, _)| *fixed == words) {
        Some(&(code, _, label)) => (code.to_owned(), label.to_owned()),
        None => {
            let mut letters = words.chars();
            let first = letters.next().into_iter().flat_map(char::to_uppercase);
            (
                hash(words)[..HASHED_CODE_CHARS].to_owned(),
                first.chain(letters).collect(),
            )
        }
    }
}

/// Returns the words of the tickler's buttons. A snooze that would reach a later slot of the series
/// is replaced by a skip.
pub fn words_for<'a>(tickler: &Tickler, context: &'a Context) -> Vec<&'a str> {
    let passes_a_slot = |words: &str| {
        let delay = Delay::parse(words, &context.clock)
            .ok()
            .filter(|delay| matches!(delay, Delay::Until { .. }))?;
        let moved = commands::preview_snooze(
            context,
            tickler.clone(),
            &SnoozeOptions {
                delay,
                zone: None,
                said_at: None,
                note: None,
            },
        )
        .ok()?;
        let due = moved.ticklers.first()?.due().instant()?;
        tickler
            .timing
            .slots_passed_by(due)
            .find(|&at| at > context.clock.now)
    };
    let mut all = Vec::new();
    for words in &context.config.delivery.buttons {
        let words = if passes_a_slot(words).is_some() {
            "skip"
        } else {
            words
        };
        if !all.contains(&words) {
            all.push(words);
        }
    }
    all
}

/// A press whose signature is good.
#[derive(Debug, PartialEq)]
pub struct Press {
    /// The typed reply that the press stands for.
    pub words: String,
    pub reference: Reference,
}

/// Makes buttons, and tells their data from a forgery.
pub struct Signer(hmac::Key);

impl Signer {
    /// Loads the store's key. It is made when the first button is, and never leaves this machine.
    pub fn for_store(store: &Store) -> Result<Self> {
        let file = store.side_file(KEY_FILE);
        if let Some(secret) = file.load::<String>() {
            return Ok(Self::new(&secret));
        }
        let secret = random_hex();
        file.save(&secret)?;
        Ok(Self::new(&secret))
    }

    fn new(secret: &str) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()))
    }

    /// Returns the buttons that do what `words` say, for the arrival that `reference` names.
    pub fn buttons(&self, words: &[&str], reference: &str) -> Vec<Button> {
        words
            .iter()
            .map(|words| code_and_label(words))
            .map(|(code, label)| Button {
                label,
                data: self.sign(&code, reference),
            })
            .collect()
    }

    /// Returns what `data` asks for, if this signer made it and its words are fixed or among
    /// those `configured`.
    pub fn verify(&self, data: &str, configured: &[String]) -> Option<Press> {
        let data = data.trim();
        let (signed, _signature) = data.rsplit_once('.')?;
        let (code, reference) = signed.split_once('.')?;
        let mut known = FIXED
            .iter()
            .map(|&(_, words, _)| words)
            .chain(configured.iter().map(String::as_str));
        let words = known.find(|words| code_and_label(words).0 == code)?;
        // Hashes are compared, so that the time taken tells nothing about the signature.
        let is_genuine = hash(&self.sign(code, reference)) == hash(data);
        is_genuine.then(|| Press {
            words: words.to_owned(),
            reference: reference.to_owned().into(),
        })
    }

    fn sign(&self, code: &str, reference: &str) -> String {
        let signed = format!("{code}.{reference}");
        let signature = hmac::sign(&self.0, signed.as_bytes());
        format!("{signed}.{}", hex(&signature.as_ref()[..SIGNATURE_BYTES]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Tickler;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn only_unchanged_data_of_the_same_signer_passes(
            index in 0..59_usize,
            replacement in ".{0,3}",
        ) {
            let signer = Signer::new("key");
            let reference = Tickler::default().reference();
            let data = signer.buttons(&["1h"], &reference).remove(0).data;
            prop_assert_eq!(
                signer.verify(&data, &[]), Some(Press { words: "1h".to_owned(),
                    reference
                })
            );
            prop_assert_eq!(Signer::new("other").verify(&data, &[]), None);
            let changed = format!("{}{replacement}{}", &data[..index], &data[index + 1..]);
            prop_assert!(changed.trim() == data || signer.verify(&changed, &[]).is_none());
        }
    }
}
