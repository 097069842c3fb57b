use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use sluiceway_wire::status::State;
use sluiceway_wire::{
    StackId,
    payload::{Deploy, Merge, Payload},
    status::RecordStatus,
};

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
    /// An earlier status of the record was a success. Only looked for behind an `inactive` one.
    pub after_success: bool,
}

impl Status {
    pub fn new(state: State, description: &str, at: Timestamp) -> Self {
        Self { state, description: description.to_owned(), at, after_success: false }
    }

    pub fn read(&self) -> RecordStatus {
        RecordStatus::read(self.state, &self.description, self.after_success)
    }

    /// Whether it stands although another was written after it. A run that a rate limit has held
    /// up must not reopen a record with its `queued`, or hide a take-back with its hand-off.
    pub fn outlasts(&self, later: State) -> bool {
        match later {
            State::Queued => !self.read().is_open(),
            State::Inactive => self.read() == RecordStatus::TakenBack,
            _ => false,
        }
    }
}

impl Record {
    /// A record with no status is as good as queued.
    pub fn read_status(&self) -> RecordStatus {
        self.status.as_ref().map_or(RecordStatus::Waiting, Status::read)
    }

    pub fn is_open(&self) -> bool {
        self.read_status().is_open()
    }

    pub fn tells_of_a_deploy(&self) -> bool {
        self.read_status().tells_of_a_deploy()
    }

    pub fn deploy(&self) -> Option<&Deploy> {
        match &self.payload {
            Some(Payload::Deploy(deploy)) => Some(deploy),
            Some(Payload::Merge(_)) | None => None,
        }
    }

    /// The payload of a record that waits behind other stacks, or for its time.
    pub fn queued(&self) -> Option<&Deploy> {
        self.deploy().filter(|deploy| deploy.is_queued())
    }

    /// The payload of a record that its run should deploy.
    pub fn started(&self) -> Option<&Deploy> {
        self.deploy().filter(|deploy| !deploy.is_queued())
    }

    pub fn merge(&self) -> Option<&Merge> {
        match &self.payload {
            Some(Payload::Merge(merge)) => Some(merge),
            Some(Payload::Deploy(_)) | None => None,
        }
    }
}
