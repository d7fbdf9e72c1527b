//! The buttons under a message. Each speaks of one coming-due of one occurrence, and is signed, since
//! anyone who finds the topic, or has a Telegram client, can send what a button would.

use ring::hmac;

use crate::model::tickler::Tickler;
use crate::support::digest::{hash, hex};

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Done,
    Hour,
    Tomorrow,
}

const ALL: [(Button, &str, &str); 3] =
    [(Button::Done, "d", "Done"), (Button::Hour, "h", "1 hour"), (Button::Tomorrow, "t", "Tomorrow")];

/// Stands for a tickler at its present due.
pub fn reference(tickler: &Tickler) -> String {
    hash(&tickler.arrival())[..24].to_owned()
}

pub struct Signer(hmac::Key);

impl Signer {
    pub fn new(secret: &str) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()))
    }

    /// 59 bytes, within Telegram's 64.
    fn data(&self, code: &str, reference: &str) -> String {
        let claim = format!("{code}.{reference}");
        format!("{claim}.{}", hex(&hmac::sign(&self.0, claim.as_bytes()).as_ref()[..16]))
    }

    /// Each label, and the data that a press sends.
    pub fn buttons(&self, tickler: &Tickler) -> Vec<(&'static str, String)> {
        ALL.iter().map(|&(_, code, label)| (label, self.data(code, &reference(tickler)))).collect()
    }

    /// The button and the reference, unless `data` is not of our making.
    pub fn verify(&self, data: &str) -> Option<(Button, String)> {
        let (code, reference) = data.trim().rsplit_once('.')?.0.split_once('.')?;
        let &(button, ..) = ALL.iter().find(|(_, its, _)| *its == code)?;
        // By their hashes, so that the time taken tells nothing of the signature.
        (hash(&self.data(code, reference)) == hash(data.trim())).then(|| (button, reference.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn only_our_own_data_passes(place in 0..59_usize, insert in ".{0,3}") {
            let (signer, tickler) = (Signer::new("key"), Tickler::default());
            let (_, data) = signer.buttons(&tickler).remove(1);
            prop_assert!(signer.verify(&data) == Some((Button::Hour, reference(&tickler))));
            prop_assert!(Signer::new("other").verify(&data).is_none());
            let changed = format!("{}{insert}{}", &data[..place], &data[place + 1..]);
            prop_assert!(changed.trim() == data || signer.verify(&changed).is_none());
        }
    }
}
