use serde::{Deserialize, Serialize};

use super::{Access, RecordSeen, TickRule, Ticker};
use crate::{
    Approval, Call, StackId,
    payload::{Deploy, Merge, Run},
};

/// Decides which stacks get a record. The answer has one ruling for each ask, in order.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Grant {
    /// A stack comes after those that it depends on.
    pub asks: Vec<Ask>,
    pub run: Run,
    pub deploys: bool,
    /// The most records that one run can deploy.
    pub limit: Option<usize>,
}

impl Call for Grant {
    const NAME: &'static str = "grant";
    type Answer = Vec<Ruling>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ask {
    pub stack: StackId,
    pub approval: Approval,
    /// The approval covers drift.
    pub drift: bool,
    pub leave: Leave,
    pub own: Vec<RecordSeen>,
    pub dependencies: Vec<Dependency>,
}

/// Why a stack might deploy.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Leave {
    Tick {
        by: Ticked,
        rule: TickRule,
    },
    /// The stack deploys on merge. `push` is absent when no merge started the scan.
    OnMerge {
        push: Option<Push>,
        destroys: bool,
    },
    /// A tick merged a pull request, and left this merge record.
    AfterMerge {
        record: u64,
        merge: Merge,
        commit: String,
        /// The stack's source is still that of the merge commit.
        same_source: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ticked {
    pub ticker: Ticker,
    pub access: Access,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Push {
    pub sender: String,
    pub commit: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Dependency {
    pub stack: StackId,
    /// Its row is pending, or it has no row and so might be.
    pub pending: bool,
    /// It has an open record.
    pub open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ruling {
    Open(Deploy),
    /// The stack has an open record.
    Locked,
    /// A record already carries this very tick or merge.
    Spent,
    Hold(Hold),
}

/// Why a tick or a merge deploys nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hold {
    DeploysOff,
    UnknownTicker,
    Edited,
    Outdated,
    Unverified,
    NotAllowed(TickRule),
    OverLimit,
    Dependencies(Vec<StackId>),
    Destroys,
    Drift,
    NoMerge,
    OtherChanges,
    /// A stack of the pull request has an open record.
    Deploying(Vec<StackId>),
}

/// Judges a tick on a box that deploys nothing itself: the rescan box or a bulk box.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MayAsk {
    pub by: Ticked,
}

impl Call for MayAsk {
    const NAME: &'static str = "mayAsk";
    /// The ticker's login.
    type Answer = Result<String, Hold>;
}

/// Judges a tick on a pull request.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MayMerge {
    pub by: Ticked,
    pub deploys: bool,
    /// The pull request still qualifies, with the head and the stacks that were ticked.
    pub as_ticked: bool,
    /// The rule of each stack that it touches.
    pub rules: Vec<TickRule>,
    /// Those of them that have an open record.
    pub locked: Vec<StackId>,
    pub dependencies: Vec<Dependency>,
}

impl Call for MayMerge {
    const NAME: &'static str = "mayMerge";
    /// The ticker's login.
    type Answer = Result<String, Hold>;
}
