//! How a host talks to the module's one export.
//!
//! A frame is a row of parts, each a little-endian `u32` length and that many bytes. The first
//! part is an [`Envelope`] as JSON. The others are attachments, which a call takes by position, so
//! that large tool output is copied once and never escaped. The module returns a [`Reply`] as JSON.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The length of an attachment that is not there. No bytes follow it.
pub const ABSENT: u32 = u32::MAX;

/// The most tool output that the module reads, in bytes.
pub const OUTPUT_LIMIT: usize = 256 << 20;

/// A question that the module answers.
pub trait Call: Serialize + DeserializeOwned {
    /// The name that a host sends. Released names never change.
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned;
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope<'a, R> {
    pub call: &'a str,
    pub request: R,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply<A> {
    /// A refusal and unreadable output are answers too.
    Answer(A),
    /// The host sent something that is no call of this module.
    Error(String),
}
