use serde::{Deserialize, Serialize};

use super::Editor;
use crate::{Call, Digest};

/// Finds who ticked a box, from the dashboard's edit history. An event's sender is never asked:
/// quick ticks would be credited to the wrong person.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindTicker {
    /// What the ticked line approves: for a row, all of its digests.
    pub approves: String,
    /// Newest first.
    pub edits: Vec<EditSeen>,
    /// The board has older edits.
    pub more: bool,
}

impl Call for FindTicker {
    const NAME: &'static str = "findTicker";
    type Answer = Found;
}

/// One edit, and the line in question as that edit left it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EditSeen {
    pub id: String,
    pub editor: Editor,
    pub line: LineSeen,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LineSeen {
    /// The edit's content was deleted, or is empty.
    Lost,
    Absent,
    Present {
        ticked: bool,
        approves: String,
        /// Equal for lines that are the same but for their box.
        wording: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Found {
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
