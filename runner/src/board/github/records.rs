//! Reading and writing one record.

use std::sync::atomic::{AtomicU32, Ordering};

use http::Method;
use serde::Serialize;
use serde_json::json;
use sluiceway_wire::{StackId, status::description::DUPLICATE};

use super::{
    api::{Api, encode},
    deployment::{Deployment, DeploymentStatus, TASK_PREFIX, status},
    fault::{Purpose, SET_STATUS, found},
    once::send_once,
};
use crate::board::{NewRecord, Record, RecordId, Result, State, Status};

pub const READ: Purpose = Purpose { doing: "read the records", needs: "deployments: write" };
pub const OPEN: Purpose = Purpose { doing: "open a record", needs: "deployments: write" };

const DESCRIPTION_CHARS: usize = 140;

pub async fn by_id(api: &Api, id: RecordId) -> Result<Option<Record>> {
    let path = format!("/deployments/{id}");
    let (deployment, status) = tokio::join!(api.get(READ, &path), latest_status(api, id));
    let Some(record) = found(deployment)?.and_then(Deployment::into_record) else {
        return Ok(None);
    };
    Ok(Some(Record { status: status?, ..record }))
}

/// A stack's records, newest first, back to the newest one that tells of a deploy.
pub async fn of_stack(api: &Api, stack: &StackId) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for record in listed(api, stack, "").await? {
        let record = Record { status: latest_status(api, record.id).await?, ..record };
        let enough = record.tells_of_a_deploy();
        records.push(record);
        if enough {
            break;
        }
    }
    Ok(records)
}

/// Opens a record. `newest_known` is an id from before this call, which tells the new record from
/// an earlier one with the same payload.
pub async fn open(api: &Api, new: NewRecord<'_>, newest_known: RecordId) -> Result<Record> {
    #[derive(Serialize)]
    struct Request<'a, P> {
        r#ref: &'a str,
        task: String,
        environment: &'a str,
        auto_merge: bool,
        required_contexts: [&'a str; 0],
        payload: P,
    }
    let request = Request {
        r#ref: new.commit,
        task: format!("{TASK_PREFIX}{}", new.stack),
        environment: new.environment,
        auto_merge: false,
        required_contexts: [],
        payload: new.payload.stored(),
    };
    let sent = AtomicU32::new(0);
    let send = || async {
        sent.fetch_add(1, Ordering::Relaxed);
        let created: Deployment = api.write(OPEN, Method::POST, "/deployments", &request).await?;
        Ok(created.into_record())
    };
    let twins = || async {
        let mut records = listed(api, new.stack, &format!("&sha={}", encode(new.commit))).await?;
        records.retain(|r| r.id > newest_known && r.payload.as_ref() == Some(new.payload));
        Result::Ok(records)
    };
    let look = || async { Ok(twins().await?.pop().map(Some)) };
    let record = send_once(api.connection.pause, send, look).await?;
    let record = record.ok_or_else(|| OPEN.error("GitHub answered with another deployment"))?;

    // A try that landed too late to be seen must not lock the stack.
    if sent.into_inner() > 1 {
        for twin in twins().await?.iter().filter(|twin| twin.id != record.id) {
            set_status(api, twin, State::Inactive, DUPLICATE).await?;
        }
    }
    // GitHub shows a deployment with no status as pending, which is true until its job takes it.
    if record.started().is_some() {
        return Ok(record);
    }
    let status = set_status(api, &record, State::Queued, "").await?;
    Ok(Record { status: Some(status), ..record })
}

pub async fn set_status(api: &Api, record: &Record, state: State, text: &str) -> Result<Status> {
    let description: String = text.chars().take(DESCRIPTION_CHARS).collect();
    let request = json!({
        "state": state,
        "description": description,
        "log_url": log_url(api, record, state),
        // Otherwise one success would end every earlier one in the environment.
        "auto_inactive": false,
    });
    let path = format!("/deployments/{}/statuses", record.id);
    let send = || async {
        Ok(api.write::<DeploymentStatus>(SET_STATUS, Method::POST, &path, &request).await?.into())
    };
    let look = || async {
        let latest = latest_status(api, record.id).await?;
        let landed = |status: &Status| status.state == state && status.description == description;
        Ok(latest.filter(|status| landed(status) || status.outlasts(state)))
    };
    send_once(api.connection.pause, send, look).await
}

/// The run that writes the status, or the record's own run where that one left it open.
fn log_url(api: &Api, record: &Record, state: State) -> Option<String> {
    let runs = format!("{}/actions/runs", api.connection.repository_url());
    let this = api.connection.workflow.as_ref()?.run;
    let own = record.payload.as_ref().map_or(this.id, |payload| payload.run().id);
    Some(match this.attempt {
        _ if state == State::Error && own != this.id => format!("{runs}/{own}"),
        Some(attempt) => format!("{runs}/{}/attempts/{attempt}", this.id),
        None => format!("{runs}/{}", this.id),
    })
}

/// Newest first, and without their statuses.
async fn listed(api: &Api, stack: &StackId, filter: &str) -> Result<Vec<Record>> {
    let task = encode(&format!("{TASK_PREFIX}{stack}"));
    let path = format!("/deployments?task={task}{filter}&per_page=100");
    let deployments: Vec<Deployment> = api.get(READ, &path).await?;
    let records = deployments.into_iter().filter_map(Deployment::into_record);
    Ok(records.filter(|record| record.stack == *stack).collect())
}

async fn latest_status(api: &Api, id: RecordId) -> Result<Option<Status>> {
    let path = format!("/deployments/{id}/statuses?per_page=10");
    Ok(found(api.get::<Vec<DeploymentStatus>>(READ, &path).await)?.and_then(status))
}
