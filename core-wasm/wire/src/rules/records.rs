use serde::{Deserialize, Serialize};

use crate::{
    Call,
    payload::{Deploy, Payload, Run},
};

/// A deployment record, as far as the rules need it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecordSeen {
    /// A later record has a higher id.
    pub id: u64,
    pub payload: Option<Payload>,
    pub stand: Stand,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stand {
    /// Open, and no apply has taken it.
    Waiting,
    InProgress,
    Succeeded,
    /// Refused, too.
    Failed,
    Rehearsed,
    /// A queued record that another record has started.
    HandedOff,
    /// A merge record that the scan after the merge has dealt with.
    MergeEnded,
    /// It gave way to an earlier record of its stack.
    Duplicate,
}

impl Stand {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::InProgress)
    }
}

/// Asks whether a queued record may start.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Start {
    pub queued: Deploy,
    /// The records of its own stack.
    pub own: Vec<RecordSeen>,
    /// The records of each stack that it is behind.
    pub ahead: Vec<Vec<RecordSeen>>,
    /// The run that would deploy it.
    pub run: Run,
    /// A dependency that was only rehearsed is good enough, as in a dry run.
    pub after_rehearsal: bool,
}

impl Call for Start {
    const NAME: &'static str = "start";
    type Answer = Readiness;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Readiness {
    /// Open a record with this payload, then end the queued one.
    Ready(Deploy),
    Waiting,
    /// A stack that it is behind did not deploy.
    Dead,
    /// A run started it, and died before it ended the queued record.
    AlreadyStarted,
}

/// Asks whether this run may take a record. A board has no lock to offer, so two runs can each
/// open a record for one stack: both then see both, and the lower id wins.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Admit {
    pub record: RecordSeen,
    /// The stack's records, read after `record` was opened.
    pub own: Vec<RecordSeen>,
    pub run: Run,
    pub deploys: bool,
}

impl Call for Admit {
    const NAME: &'static str = "admit";
    type Answer = Admission;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Admission {
    Take(Deploy),
    /// Not this run's to touch.
    Leave(NotOurs),
    /// End it: an earlier record holds the stack, or has spent the tick.
    Duplicate,
    /// End it: deploys are turned off.
    DeploysOff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NotOurs {
    Ended,
    /// An earlier apply took it, and may have deployed.
    Taken,
    Unreadable,
    OtherRun,
    /// A queued record or a merge record.
    Waits,
}
