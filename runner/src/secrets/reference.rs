use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The name of a secret, such as `app/db-password@3`. It names no provider.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Reference {
    path: String,
    version: Option<String>,
}

/// It never quotes the text: someone may have pasted the secret itself.
#[derive(Debug, thiserror::Error)]
#[error(
    "a secret reference is segments of letters, digits, `.`, `_` and `-` joined by `/`, with an \
     optional `@version`, such as `app/db-password@3`"
)]
pub struct BadReference;

impl Reference {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }
}

impl FromStr for Reference {
    type Err = BadReference;

    fn from_str(text: &str) -> Result<Self, BadReference> {
        let (path, version) = text.split_once('@').map_or((text, None), |(p, v)| (p, Some(v)));
        let segment = |s: &str| {
            s.starts_with(|c: char| c.is_ascii_alphanumeric())
                && s.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if !path.split('/').chain(version).all(segment) {
            return Err(BadReference);
        }
        Ok(Self { path: path.to_owned(), version: version.map(str::to_owned) })
    }
}

impl TryFrom<String> for Reference {
    type Error = BadReference;

    fn try_from(text: String) -> Result<Self, BadReference> {
        text.parse()
    }
}

impl From<Reference> for String {
    fn from(reference: Reference) -> Self {
        reference.to_string()
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))
    }
}
