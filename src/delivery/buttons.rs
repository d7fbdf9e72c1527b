//! The buttons under a reminder. Each is about one arrival of one tickler. Each is signed, since
//! anyone who finds the topic, or has a Telegram client, can send what a button would.

use ring::hmac;

use super::channels::Button;
use crate::error::Result;
use crate::model::Reference;
use crate::store::Store;
use crate::support::digest::{hash, hex, random_hex};

const KEY_FILE: &str = ".buttons.key";

/// This makes a button's data 59 bytes long, within Telegram's 64.
const SIGNATURE_BYTES: usize = 16;

struct ButtonKind {
    code: &'static str,
    label: &'static str,
    /// A press does what typing this in reply would.
    words: &'static str,
}

const BUTTONS: [ButtonKind; 3] = [
    ButtonKind {
        code: "d",
        label: "Done",
        words: "done",
    },
    ButtonKind {
        code: "h",
        label: "1 hour",
        words: "1h",
    },
    ButtonKind {
        code: "t",
        label: "Tomorrow",
        words: "tomorrow",
    },
];

/// A press whose signature is good.
#[derive(Debug, PartialEq)]
pub struct Press {
    /// The typed reply that the press stands for.
    pub words: &'static str,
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

    /// Returns the buttons for the arrival that `reference` names.
    pub fn buttons(&self, reference: &str) -> Vec<Button> {
        BUTTONS
            .iter()
            .map(|kind| Button {
                label: kind.label,
                data: self.sign(kind.code, reference),
            })
            .collect()
    }

    /// Returns what `data` asks for, if this signer made it.
    pub fn verify(&self, data: &str) -> Option<Press> {
        let data = data.trim();
        let (signed, _signature) = data.rsplit_once('.')?;
        let (code, reference) = signed.split_once('.')?;
        let kind = BUTTONS.iter().find(|kind| kind.code == code)?;
        // Hashes are compared, so that the time taken tells nothing about the signature.
        let is_genuine = hash(&self.sign(code, reference)) == hash(data);
        is_genuine.then(|| Press {
            words: kind.words,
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
            let data = signer.buttons(&reference).remove(1).data;
            prop_assert_eq!(
                signer.verify(&data),
                Some(Press {
                    words: "1h",
                    reference
                })
            );
            prop_assert_eq!(Signer::new("other").verify(&data), None);
            let changed = format!("{}{replacement}{}", &data[..index], &data[index + 1..]);
            prop_assert!(changed.trim() == data || signer.verify(&changed).is_none());
        }
    }
}
