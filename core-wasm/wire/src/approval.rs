use serde::{Deserialize, Serialize};

use crate::Digest;

/// What a tick approves. It travels whole: from a preview to a row, to a record, to the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Approval {
    /// What the row shows.
    pub hash: Digest,
    /// The values that the row hides.
    pub fingerprint: Option<Digest>,
    /// What the tool's output says and those two cannot see.
    pub seal: Option<Digest>,
    /// The stack's settings and files, which no preview can show.
    pub source: Option<Digest>,
}
