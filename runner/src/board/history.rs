use sluiceway_wire::rules::Editor;

#[derive(Debug, Clone)]
pub struct Dashboard {
    /// The URL, or the file's path.
    pub location: String,
    /// As it is stored, line endings included. Empty when someone emptied or deleted it.
    pub body: String,
    /// Newest first. The first is the edit that made `body`, and creating the dashboard counts as
    /// an edit. Where the board dropped edits, the list ends before the gap.
    pub history: Vec<Edit>,
    /// The board's own bookmark for older edits, if there are any.
    pub older: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// The same on every read, and never that of another edit on this board.
    pub id: String,
    pub editor: Editor,
    /// The whole body after the edit, or `None` where that was deleted from the history.
    pub body: Option<String>,
}

/// Whose edit a write is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Sluiceway,
    /// Whoever runs `sluiceway tick`.
    User,
}
