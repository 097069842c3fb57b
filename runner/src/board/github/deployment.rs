//! A deployment as GitHub gives it, in REST's words or GraphQL's, and the record that it is.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use sluiceway_wire::payload::Payload;

use super::shapes::{Actor, Page, is_workflow};
use crate::board::{Record, RecordId, State, Status};

pub const TASK_PREFIX: &str = "sluiceway:";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Deployment {
    #[serde(alias = "databaseId")]
    pub id: u64,
    task: Option<String>,
    environment: Option<String>,
    #[serde(alias = "commitOid")]
    sha: String,
    #[serde(default)]
    payload: Value,
    #[serde(alias = "created_at")]
    created_at: Timestamp,
    creator: Option<Actor>,
    latest_status: Option<DeploymentStatus>,
    statuses: Option<Page<DeploymentStatus>>,
}

#[derive(Debug, Deserialize)]
pub struct DeploymentStatus {
    state: String,
    description: Option<String>,
    #[serde(alias = "createdAt")]
    created_at: Timestamp,
}

impl Deployment {
    /// `None` for a deployment that is not about a stack.
    pub fn into_record(self) -> Option<Record> {
        let stack = self.task.as_deref()?.strip_prefix(TASK_PREFIX).filter(|id| !id.is_empty())?;
        // Any collaborator can create a deployment, which must not count as a tick.
        let ours = is_workflow(self.creator.as_ref());
        let earlier = self.statuses.into_iter().flat_map(Page::items);
        Some(Record {
            id: RecordId(self.id),
            stack: stack.into(),
            environment: self.environment.unwrap_or_default(),
            commit: self.sha,
            created_at: self.created_at,
            payload: Payload::read(&decoded(self.payload)).filter(|_| ours),
            status: self
                .latest_status
                .and_then(|latest| status([latest].into_iter().chain(earlier))),
        })
    }
}

/// The first of these statuses, unless an earlier one outlasts it. GitHub turns a success `inactive`
/// when another deploy to the same environment succeeds: such a status gets the time of its success.
pub fn status(statuses: impl IntoIterator<Item = DeploymentStatus>) -> Option<Status> {
    let mut statuses = statuses.into_iter().map(Status::from);
    let (mut latest, earlier) = (statuses.next()?, Vec::from_iter(statuses));
    if let Some(stands) = earlier.iter().find(|status| status.outlasts(latest.state)) {
        latest = stands.clone();
    }
    if latest.state == State::Inactive
        && let Some(success) = earlier.into_iter().find(|status| status.state == State::Success)
    {
        let own_words = Some(latest.description).filter(|text| !text.is_empty());
        let description = own_words.unwrap_or(success.description);
        latest =
            Status { state: State::Inactive, description, at: success.at, after_success: true };
    }
    Some(latest)
}

impl From<DeploymentStatus> for Status {
    fn from(status: DeploymentStatus) -> Self {
        let state = serde_json::from_value(status.state.to_ascii_lowercase().into());
        Self {
            state: state.unwrap_or(State::Queued),
            description: status.description.unwrap_or_default(),
            at: status.created_at,
            after_success: false,
        }
    }
}

/// GraphQL gives a payload as JSON text inside JSON text.
pub fn decoded(payload: Value) -> Value {
    (0..2).fold(payload, |payload, _| match payload {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        other => other,
    })
}
