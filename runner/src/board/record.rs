use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sluiceway_wire::{StackId, payload::Payload};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId(pub u64);

impl std::fmt::Display for RecordId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// One attempt to deploy one stack. While it is open, it is the stack's lock.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub id: RecordId,
    pub stack: StackId,
    pub environment: String,
    pub commit: String,
    pub created_at: Timestamp,
    /// `None` when it cannot be read, or when Sluiceway did not write it.
    pub payload: Option<Payload>,
    /// The latest status.
    pub status: Option<Status>,
}

#[derive(Debug, Clone, Copy)]
pub struct NewRecord<'a> {
    pub stack: &'a StackId,
    pub environment: &'a str,
    pub commit: &'a str,
    pub payload: &'a Payload,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub state: State,
    pub description: String,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Also any state that Sluiceway does not know.
    Queued,
    InProgress,
    Success,
    Inactive,
    Failure,
    Error,
}

/// Descriptions of `inactive` records that tell of no deploy. They are compared exactly.
pub mod no_deploy {
    pub const REHEARSED: &str = "rehearsed, nothing was deployed";
    pub const HANDED_OFF: &str = "started in a later run";
    pub const MERGED: &str = "merged, the deploy follows in a record of its own";
    pub const DUPLICATE: &str = "another record of the stack came first";
}

impl Record {
    pub fn is_open(&self) -> bool {
        self.status.as_ref().is_none_or(|s| matches!(s.state, State::Queued | State::InProgress))
    }

    /// Whether it says how the stack stands: all but rehearsals and records that were replaced.
    pub fn tells_of_a_deploy(&self) -> bool {
        use no_deploy::{DUPLICATE, HANDED_OFF, MERGED, REHEARSED};
        !self.status.as_ref().is_some_and(|status| {
            status.state == State::Inactive
                && [REHEARSED, HANDED_OFF, MERGED, DUPLICATE].contains(&status.description.as_str())
        })
    }
}
