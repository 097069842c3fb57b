/// A board could not do what it was asked, after whatever retries it makes.
#[derive(Debug, Clone, thiserror::Error)]
#[error("could not {doing}: {cause}")]
pub struct BoardError {
    /// Such as `read the dashboard`.
    pub doing: String,
    pub cause: String,
    /// What to do about it, such as the permission to grant.
    pub hint: Option<String>,
}

impl BoardError {
    pub fn new(doing: impl Into<String>, cause: impl ToString) -> Self {
        Self { doing: doing.into(), cause: cause.to_string(), hint: None }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
