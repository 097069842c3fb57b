//! What went wrong with a request, and what to tell the user about it.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use serde_json::Value;

use super::once::Missed;
use crate::board::BoardError;

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Purpose {
    /// Such as `read the dashboard`.
    pub doing: &'static str,
    /// The workflow permission that it takes, such as `issues: write`.
    pub needs: &'static str,
}

pub const SET_STATUS: Purpose =
    Purpose { doing: "set a record's status", needs: "deployments: write" };

#[derive(Debug)]
pub struct Fault {
    pub purpose: Purpose,
    pub kind: Kind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// No reply, or a server error: a write may have landed.
    Unknown,
    /// Not carried out. GitHub may say how long to wait.
    Limited(Option<Duration>),
    Refused(StatusCode),
}

impl Purpose {
    pub fn fault(self, kind: Kind, message: impl Into<String>) -> Fault {
        Fault { purpose: self, kind, message: message.into() }
    }

    pub fn error(self, cause: impl ToString) -> BoardError {
        BoardError::new(self.doing, cause)
    }

    /// How long a rate limit may hold it up. A status outlasts an hourly limit, since a deploy
    /// whose result is not written would go down as a failure.
    pub fn longest_wait(self) -> Duration {
        Duration::from_mins(if self == SET_STATUS { 65 } else { 15 })
    }

    /// Reads a reply whose status is no success.
    pub(super) fn rest_fault(self, status: StatusCode, headers: &HeaderMap, body: &Value) -> Fault {
        let said = body.get("message").and_then(Value::as_str).unwrap_or_default();
        let wait = wait_in(headers);
        let kind = match status.as_u16() {
            429 => Kind::Limited(wait),
            403 if wait.is_some() || is_about_limits(said) => Kind::Limited(wait),
            408 | 500.. => Kind::Unknown,
            _ => Kind::Refused(status),
        };
        let details = body.get("errors").and_then(Value::as_array).into_iter().flatten();
        let details = details.filter_map(|error| error.get("message").unwrap_or(error).as_str());
        let words: Vec<&str> = [said].into_iter().chain(details).collect();
        let message = format!("GitHub answered {} {}", status.as_u16(), words.join(": "));
        self.fault(kind, message.trim_end())
    }

    /// Reads the first of the errors that came with a GraphQL reply of status 200.
    pub(super) fn graphql_fault(self, headers: &HeaderMap, error: &Value) -> Fault {
        let text = |key: &str| error.get(key).and_then(Value::as_str).unwrap_or_default();
        let kind = match text("type") {
            kind if kind.starts_with("RATE_LIMIT") || is_about_limits(text("message")) => {
                Kind::Limited(wait_in(headers))
            }
            "FORBIDDEN" | "INSUFFICIENT_SCOPES" => Kind::Refused(StatusCode::FORBIDDEN),
            "NOT_FOUND" => Kind::Refused(StatusCode::NOT_FOUND),
            // A query that GitHub gave up on has no type.
            "" | "INTERNAL" | "SERVICE_UNAVAILABLE" => Kind::Unknown,
            _ => Kind::Refused(StatusCode::UNPROCESSABLE_ENTITY),
        };
        self.fault(kind, format!("GitHub answered: {}", text("message")))
    }
}

impl Fault {
    pub fn is(&self, status: u16) -> bool {
        matches!(self.kind, Kind::Refused(refused) if refused == status)
    }
}

impl From<Fault> for BoardError {
    fn from(fault: Fault) -> Self {
        let needs = fault.purpose.needs;
        let hint = match fault.kind {
            Kind::Unknown => "run it again once GitHub answers".to_owned(),
            Kind::Limited(wait) => {
                let minutes = wait.map_or(1, |wait| wait.as_secs().div_ceil(60));
                format!("the rate limit is used up: run it again in {minutes} min")
            }
            Kind::Refused(status) => match status.as_u16() {
                401 => "the token is wrong or has expired".to_owned(),
                403 => format!("the token needs `{needs}`: add that to the job's `permissions`"),
                404 => format!("check that it exists, and that the token has `{needs}`"),
                410 => "switch on Issues in the repository's settings".to_owned(),
                _ => return fault.purpose.error(fault.message),
            },
        };
        fault.purpose.error(fault.message).hint(hint)
    }
}

impl From<Fault> for Missed {
    fn from(fault: Fault) -> Self {
        match fault.kind {
            Kind::Unknown => Self::Unknown(fault.into()),
            Kind::Limited(_) | Kind::Refused(_) => Self::Refused(fault.into()),
        }
    }
}

/// Turns a 404 into `None`.
pub fn found<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(fault) if fault.is(404) => Ok(None),
        other => other.map(Some),
    }
}

fn is_about_limits(message: &str) -> bool {
    let message = message.to_ascii_lowercase();
    message.contains("rate limit") || message.contains("submitted too quickly")
}

fn wait_in(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let until_reset = || {
        let reset =
            number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        Some(reset?.saturating_sub(Timestamp::now().as_second().unsigned_abs()))
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}
