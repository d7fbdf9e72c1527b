//! Hashes and ids that are the same on every machine and in every release. They are stored: never
//! change how one is made.

use ring::digest::{SHA256, digest};

/// Returns `bytes` as lower-case hex digits.
pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|half| char::from_digit(half.into(), 16))
        .collect()
}

fn first_half(text: &str) -> [u8; 16] {
    let mut half = [0; 16];
    half.copy_from_slice(&digest(&SHA256, text.as_bytes()).as_ref()[..16]);
    half
}

/// Returns 32 hex digits that stand for `text` without showing it.
pub fn hash(text: &str) -> String {
    hex(&first_half(text))
}

/// Returns 32 hex digits that nobody can guess.
pub fn random_hex() -> String {
    hash(&new_id())
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Returns the UUID that `seed` stands for on every machine.
pub fn derived_id(seed: &str) -> String {
    uuid::Builder::from_sha1_bytes(first_half(seed))
        .into_uuid()
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_and_derived_ids_are_sha_256() {
        assert_eq!(hash("abc"), "ba7816bf8f01cfea414140de5dae2223");
        assert_eq!(derived_id("abc"), "ba7816bf-8f01-5fea-8141-40de5dae2223");
    }
}
