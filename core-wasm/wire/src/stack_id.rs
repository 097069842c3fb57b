use std::{cmp::Ordering, fmt};

use serde::{Deserialize, Serialize};

/// The order of every sorted list in Sluiceway's formats. It differs from `str`'s own order
/// outside the Basic Multilingual Plane.
pub fn utf16_order(a: &str, b: &str) -> Ordering {
    // UTF-8 sorts alike, but that U+E000 to U+FFFF, which start with these bytes, must come last.
    let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte + 0x10 } else { byte };
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        Some((a, b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}

/// A stack's name on rows and records. It is never split into its path and name again.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StackId(String);

impl StackId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for StackId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl From<&str> for StackId {
    fn from(id: &str) -> Self {
        Self(id.to_owned())
    }
}

impl Ord for StackId {
    fn cmp(&self, other: &Self) -> Ordering {
        utf16_order(&self.0, &other.0)
    }
}

impl PartialOrd for StackId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for StackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
