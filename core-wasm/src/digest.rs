//! SHA-256, whole and cut to the 16 digits that a row carries.

use sha2::{Digest as _, Sha256};
use sluiceway_wire::Digest;

pub fn digest(text: &[u8]) -> Digest {
    Digest::from_sha256(Sha256::digest(text).into())
}

/// Lower-case hex digits.
pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
