use serde::{Deserialize, Serialize};

/// Who may tick a stack. Write access is always needed as well.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TickRule {
    #[default]
    Write,
    Maintain,
    Admin,
    /// In lower case.
    Logins(Vec<String>),
}

/// Who made an edit of the dashboard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Editor {
    Sluiceway,
    Person(String),
    /// Another bot or an organisation.
    NotAPerson,
    /// A deleted account, or none on record.
    Nobody,
}

/// What a board says that a person may do, now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    /// The board has no tick rules: whoever can edit its dashboard can run the tool.
    Unrestricted,
    Admin,
    Maintain,
    Write,
    /// No write access, or the account is gone.
    None,
    /// The board could not say.
    Unverified,
}
