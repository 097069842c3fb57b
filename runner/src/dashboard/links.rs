use sluiceway_wire::StackId;

/// Where the dashboard's links lead. The default has none, as on the local board.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Links {
    /// Such as `https://github.com/owner/name`.
    pub repository: Option<String>,
    /// The job that is running, for links to its log.
    pub job: Option<u64>,
}

/// A stack's whole diff, on a page of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PreviewPage {
    pub stack: StackId,
    pub title: String,
    pub summary: String,
    pub text: String,
}
