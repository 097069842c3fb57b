//! This workflow's runs.

use std::num::NonZeroU64;

use http::Method;
use serde::Deserialize;
use serde_json::json;
use sluiceway_wire::payload::RunId;

use super::{
    api::{Api, encode},
    fault::{Purpose, found},
};
use crate::board::Result;

/// The `workflow_dispatch` input that names the pull requests that a run merged.
pub const MERGED_INPUT: &str = "sluiceway-merged";

const READ: Purpose = Purpose { doing: "read the workflow's runs", needs: "actions: write" };
const START: Purpose = Purpose { doing: "start another run", needs: "actions: write" };

#[derive(Deserialize)]
struct WorkflowRun {
    id: RunId,
    status: Option<String>,
}

impl WorkflowRun {
    fn is_over(&self) -> bool {
        self.status.as_deref() == Some("completed")
    }
}

pub async fn is_over(api: &Api, run: RunId) -> Result<bool> {
    if api.connection.workflow.as_ref().is_some_and(|workflow| workflow.run.id == run) {
        return Ok(false);
    }
    let run = found(api.get::<WorkflowRun>(READ, &format!("/actions/runs/{run}")).await)?;
    Ok(run.is_none_or(|run| run.is_over()))
}

/// Whether an issue's edit started another run that has yet to end.
pub async fn another_follows_an_edit(api: &Api) -> Result<bool> {
    #[derive(Deserialize)]
    struct Runs {
        workflow_runs: Vec<WorkflowRun>,
    }
    let workflow = api.connection.workflow(READ)?;
    let path =
        format!("/actions/workflows/{}/runs?event=issues&per_page=100", encode(&workflow.file));
    let Runs { workflow_runs } = api.get(READ, &path).await?;
    Ok(workflow_runs.iter().any(|run| run.id != workflow.run.id && !run.is_over()))
}

pub async fn dispatch(api: &Api, merged: &[NonZeroU64]) -> Result<()> {
    let workflow = api.connection.workflow(START)?;
    let path = format!("/actions/workflows/{}/dispatches", encode(&workflow.file));
    if !merged.is_empty() {
        let numbers: Vec<String> = merged.iter().map(NonZeroU64::to_string).collect();
        let request = json!({"ref": workflow.branch, "inputs": {MERGED_INPUT: numbers.join(",")}});
        match api.write_harmless(START, Method::POST, &path, &request).await {
            // The workflow does not declare the input, so its scan will be a full one.
            Err(fault) if fault.is(422) => {}
            done => return Ok(done?),
        }
    }
    match api.write_harmless(START, Method::POST, &path, &json!({"ref": workflow.branch})).await {
        Err(fault) if fault.is(422) => {
            Err(START.error(fault.message).hint("add `workflow_dispatch:` to the workflow's `on:`"))
        }
        done => Ok(done?),
    }
}
