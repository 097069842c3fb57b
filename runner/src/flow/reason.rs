//! The ways in which a record ends.

use serde::Serialize;
use sluiceway_wire::rules::Refusal;

use crate::{
    board::{State, no_deploy},
    tools::{DeployFailure, PreviewFailure},
};

pub const IN_SYNC: &str = "nothing to deploy, already in sync";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Deployed,
    InSync,
    Rehearsed,
    Refused,
    Failed,
}

impl Outcome {
    pub fn is_good(self) -> bool {
        !matches!(self, Self::Refused | Self::Failed)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deployed => "deployed",
            Self::InSync => "in-sync",
            Self::Rehearsed => "rehearsed",
            Self::Refused => "refused",
            Self::Failed => "failed",
        }
    }
}

/// Its text is the record's description. Programs compare these texts, so they never change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    Deployed,
    InSync,
    Rehearsed,
    Refused(Refusal),
    DeploysOff,
    Duplicate,
    HandedOff,
    MergeEnded,
    StackGone,
    StoppedEarly,
    PreviewFailed(PreviewFailure),
    DeployFailed(DeployFailure),
    DependencyFailed,
    RunEnded,
}

impl Reason {
    pub fn state(&self) -> State {
        match self {
            Self::Deployed | Self::InSync => State::Success,
            Self::Rehearsed | Self::Duplicate | Self::HandedOff | Self::MergeEnded => {
                State::Inactive
            }
            Self::Refused(_) | Self::RunEnded => State::Error,
            Self::DeploysOff
            | Self::StackGone
            | Self::StoppedEarly
            | Self::PreviewFailed(_)
            | Self::DeployFailed(_)
            | Self::DependencyFailed => State::Failure,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Deployed => Outcome::Deployed,
            Self::InSync => Outcome::InSync,
            Self::Rehearsed => Outcome::Rehearsed,
            Self::Refused(_)
            | Self::DeploysOff
            | Self::Duplicate
            | Self::HandedOff
            | Self::MergeEnded => Outcome::Refused,
            Self::StackGone
            | Self::StoppedEarly
            | Self::PreviewFailed(_)
            | Self::DeployFailed(_)
            | Self::DependencyFailed
            | Self::RunEnded => Outcome::Failed,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Deployed => Ok(()),
            Self::InSync => f.write_str(IN_SYNC),
            Self::Rehearsed => f.write_str(no_deploy::REHEARSED),
            Self::Refused(refusal) => refusal.fmt(f),
            Self::DeploysOff => f.write_str("deploys are turned off in sluiceway.yaml"),
            Self::Duplicate => f.write_str(no_deploy::DUPLICATE),
            Self::HandedOff => f.write_str(no_deploy::HANDED_OFF),
            Self::MergeEnded => f.write_str(no_deploy::MERGED),
            Self::StackGone => f.write_str("the stack is not in the repo any more"),
            Self::StoppedEarly => f.write_str("the deploy stopped before the tool ran"),
            Self::PreviewFailed(missing @ PreviewFailure::ToolMissing) => missing.fmt(f),
            Self::PreviewFailed(why) => write!(f, "the preview before the deploy failed: {why}"),
            Self::DeployFailed(why) => why.fmt(f),
            Self::DependencyFailed => f.write_str("a stack it depends on did not deploy"),
            Self::RunEnded => f.write_str("the run ended without a result"),
        }
    }
}

impl From<PreviewFailure> for Reason {
    fn from(failure: PreviewFailure) -> Self {
        match failure {
            PreviewFailure::Stopped => Self::RunEnded,
            other => Self::PreviewFailed(other),
        }
    }
}

impl From<DeployFailure> for Reason {
    fn from(failure: DeployFailure) -> Self {
        match failure {
            DeployFailure::Moved => Self::Refused(Refusal::Moved),
            other => Self::DeployFailed(other),
        }
    }
}
