//! Pull requests that one tick merges and deploys.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{FileChanges, Gates, RecordFacts, RowFacts};
use crate::{
    Call, StackId,
    payload::{Merge, Run},
};

/// Asks whether an open pull request is listed on the dashboard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ListPullRequest {
    pub pull_request: PullRequestFacts,
}

impl Call for ListPullRequest {
    const NAME: &'static str = "listPullRequest";
    type Answer = Listing;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Listing {
    WithBox,
    /// Its checks still run.
    WithoutBox,
    NotListed,
}

/// What a tick on a pull request approves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MergeOffer {
    pub head: String,
    pub stacks: Vec<StackId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PullRequestFacts {
    /// In lower case.
    pub author: Option<String>,
    /// `mergeAndDeploy.authors`, in lower case.
    pub allowed_authors: Vec<String>,
    pub head: String,
    pub draft: bool,
    pub conflicts: bool,
    pub targets_default_branch: bool,
    pub checks: Checks,
    /// Absent if its files could not be listed.
    pub files: Option<PullRequestFiles>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PullRequestFiles {
    /// The stacks that claim one of them.
    pub stacks: Vec<StackId>,
    /// How many of those stacks depend on another of them.
    pub chained: usize,
    /// How many no stack claims.
    pub unclaimed: usize,
    /// The config is among them.
    pub config: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Checks {
    Green,
    Running,
    /// Failed, or there are none.
    NotGreen,
}

/// Gives the payload of a stack's merge record, once the pull request is merged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecordMerge {
    pub ticker: String,
    pub run: Run,
    pub pull_request: NonZeroU64,
    /// The stack's row at the tick.
    pub row: RowFacts,
    /// From the last scan to the commit that the merge went on top of. Absent if that is unknown.
    pub unscanned: Option<FileChanges>,
    #[serde(default)]
    pub gates: Gates,
}

impl Call for RecordMerge {
    const NAME: &'static str = "recordMerge";
    type Answer = Merge;
}

/// Asks which of a stack's open merge records can lead to no deploy any more.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindSupersededMerges {
    pub records: Vec<RecordFacts>,
}

impl Call for FindSupersededMerges {
    const NAME: &'static str = "findSupersededMerges";
    /// Their ids.
    type Answer = Vec<u64>;
}
