//! What the dashboard's edit history says: which edit to believe, and who ticked what.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{Access, Editor, MergeOffer, RowOffer, TickSearch, Why};
use crate::{
    Call, Digest, StackId,
    payload::{Merge, Payload, RunId},
};

/// What a tick on a line approves. Two lines stand for the same if these are equal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Approves {
    /// The rescan box, a bulk box, or a row whose marker is damaged.
    Nothing,
    Row(RowOffer),
    Confirm {
        asked_by: String,
        scan: RunId,
        rows: Vec<ConfirmedRow>,
    },
    Merge {
        pull_request: NonZeroU64,
        offer: MergeOffer,
    },
    /// Taking back this tick, and those that joined it.
    TakeBack(Digest),
}

/// A row that a confirm box names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfirmedRow {
    pub stack: StackId,
    /// As the box's marker has it.
    pub hash: Digest,
    /// As the row has it on the same dashboard.
    pub offer: Option<RowOffer>,
}

/// Asks which edits are Sluiceway's own. Rows are read from the newest of those, and only ticks
/// from the body that people see. The answer has their places in `edits`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindTrusted {
    /// Newest first, each with whether its body is a dashboard.
    pub edits: Vec<(Editor, bool)>,
}

impl Call for FindTrusted {
    const NAME: &'static str = "findTrusted";
    type Answer = Vec<usize>;
}

/// Finds who ticked a box. An event's sender is never asked: quick ticks would be credited to the
/// wrong person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WhoTicked<A = Approves> {
    pub approves: A,
    /// Newest first.
    pub edits: Vec<LineEdit<A>>,
    /// The board has older edits.
    pub more: bool,
}

impl Call for WhoTicked {
    const NAME: &'static str = "whoTicked";
    type Answer = TickerSearch;
}

/// One edit, and the line in question as that edit left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LineEdit<A = Approves> {
    pub id: String,
    pub editor: Editor,
    pub line: LineState<A>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LineState<A = Approves> {
    /// The edit's content was deleted, or is empty.
    Lost,
    Absent,
    Present {
        ticked: bool,
        approves: A,
        /// Equal for lines that are the same but for their box.
        wording: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TickerSearch {
    Ticker(Ticker),
    /// Ask again with older edits.
    ReadOlder,
    /// The history has not caught up with the body.
    NotYet,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ticker {
    /// `tick` names their edit.
    Person {
        login: String,
        tick: Digest,
    },
    /// The line was not as Sluiceway wrote it. `by` ticked it, where that is known.
    Edited {
        by: Option<String>,
    },
    /// Sluiceway has since written the line with another approval.
    Outdated {
        by: String,
    },
    Nobody,
}

impl Ticker {
    pub fn login(&self) -> Option<&str> {
        match self {
            Self::Person { login, .. } | Self::Outdated { by: login } => Some(login),
            Self::Edited { by } => by.as_deref(),
            Self::Nobody => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ticked {
    pub ticker: Ticker,
    pub access: Access,
}

/// Judges a tick on a box that deploys nothing itself: the rescan box or a bulk box.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MayRequest {
    pub by: Ticked,
}

impl Call for MayRequest {
    const NAME: &'static str = "mayRequest";
    /// The ticker's login.
    type Answer = Result<String, Why>;
}

/// Judges a tick on the box that takes a waiting tick back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MayTakeBack {
    pub by: Ticked,
}

impl Call for MayTakeBack {
    const NAME: &'static str = "mayTakeBack";
    /// The ticker's login.
    type Answer = Result<String, Why>;
}

/// Asks whether a tick that has had no answer stays in a dashboard that is drawn again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KeepTick {
    /// Absent while the history has not caught up with the body.
    pub ticker: Option<Ticker>,
    /// What the line approved when Sluiceway last wrote it, and what it will approve.
    pub before: Option<Approves>,
    pub after: Approves,
    /// The ticks that the stack's records carry, for a row.
    pub recorded: Vec<Digest>,
    /// Some run will still judge the ticks that are there now.
    pub will_be_resolved: bool,
}

impl Call for KeepTick {
    const NAME: &'static str = "keepTick";
    type Answer = Result<(), Why>;
}

/// Looks in the edit history for the tick that a queued record or a merge record names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindTick {
    pub stack: StackId,
    pub payload: Payload,
    /// The record itself if it is a merge record, and otherwise the stack's merge records.
    pub merges: Vec<MergeRecord>,
    /// Newest first.
    pub edits: Vec<TickedEdit>,
    /// The stack's row in the oldest of them says that it has an open record, or names this approver.
    pub open_in_oldest: bool,
    /// The board has older edits.
    pub more: bool,
}

impl Call for FindTick {
    const NAME: &'static str = "findTick";
    /// `None` asks for older edits.
    type Answer = Option<TickSearch>;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MergeRecord {
    pub merge: Merge,
    pub commit: String,
    /// The pull request that brought that commit, as the forge says.
    pub commit_came_with: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TickedEdit {
    pub id: String,
    pub editor: Editor,
    /// The ticked lines that would deploy the stack.
    pub ticked: Vec<Approves>,
}
