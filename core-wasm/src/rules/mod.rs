//! The rules that let a deploy go or refuse it.

/// Answers the call of this name with JSON, or gives `None` if it is not a rule.
pub fn answer(_name: &str, _request: &str) -> Option<serde_json::Result<String>> {
    None
}
