//! Deployments and their statuses.

use serde_json::{Value, json};

use super::http::Reply;
use super::world::{World, actor, now, rest_user};

#[derive(Debug, Clone)]
pub struct Deployment {
    pub id: u64,
    pub task: String,
    pub environment: String,
    pub sha: String,
    pub payload: Value,
    pub creator: String,
    /// Newest first.
    pub statuses: Vec<Status>,
    created_at: String,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub state: String,
    pub description: String,
    pub log_url: String,
    pub created_at: String,
}

impl Deployment {
    /// The stack, the latest state and its description, such as `web: error, the change moved`.
    pub fn brief(&self) -> String {
        let stack = self.task.trim_start_matches("sluiceway:");
        match self.statuses.first() {
            None => format!("{stack}: no status"),
            Some(status) if status.description.is_empty() => format!("{stack}: {}", status.state),
            Some(status) => format!("{stack}: {}, {}", status.state, status.description),
        }
    }

    pub fn set_status(&mut self, state: &str, description: &str) -> &mut Status {
        let (state, description) = (state.to_owned(), description.to_owned());
        let status = Status { state, description, log_url: String::new(), created_at: now() };
        self.statuses.insert_mut(0, status)
    }

    pub(super) fn rest(&self) -> Value {
        json!({
            "id": self.id,
            "sha": self.sha,
            "task": self.task,
            "environment": self.environment,
            "payload": self.payload,
            "creator": rest_user(&self.creator),
            "created_at": self.created_at,
        })
    }

    pub(super) fn graphql(&self) -> Value {
        let twice = Value::from(self.payload.to_string()).to_string();
        let status = |status: &Status| {
            json!({
                "state": status.state.to_uppercase(),
                "description": Some(&status.description).filter(|text| !text.is_empty()),
                "createdAt": status.created_at,
            })
        };
        json!({
            "__typename": "Deployment",
            "databaseId": self.id,
            "task": self.task,
            "environment": self.environment,
            "commitOid": self.sha,
            "payload": Some(twice).filter(|_| self.payload != json!({})),
            "createdAt": self.created_at,
            "creator": actor(&self.creator),
            "latestStatus": self.statuses.first().map(status),
            "statuses": self.statuses.iter().map(status).collect::<Value>(),
        })
    }
}

impl Status {
    pub(super) fn rest(&self) -> Value {
        let Self { state, description, log_url, created_at } = self;
        json!({"state": state, "description": description, "log_url": log_url, "created_at": created_at})
    }
}

impl World {
    /// Adds a deployment with no status, in the environment `sluiceway`.
    pub fn deploy(&mut self, creator: &str, task: &str, payload: Value) -> &mut Deployment {
        let id = self.next_id();
        self.deployments.push_mut(Deployment {
            id,
            task: task.into(),
            environment: "sluiceway".into(),
            sha: "0".repeat(40),
            payload,
            creator: creator.into(),
            statuses: Vec::new(),
            created_at: now(),
        })
    }

    pub(super) fn deployment(&self, id: &str) -> Option<usize> {
        self.deployments.iter().position(|deployment| deployment.id.to_string() == id)
    }

    pub(super) fn create_deployment(&mut self, login: &str, request: &Value) -> Reply {
        let text = |key: &str, default: &str| request[key].as_str().unwrap_or(default).to_owned();
        // The worst that each default can do, every time.
        if request["auto_merge"] != false {
            return Reply::error(202, "Auto-merged main into topic on deployment.");
        }
        if request["required_contexts"] != json!([]) {
            return Reply::error(409, "Conflict: Commit status checks failed for main.");
        }
        let payload = request.get("payload").cloned().unwrap_or(json!({}));
        let deployment = self.deploy(login, &text("task", "deploy"), payload);
        deployment.environment = text("environment", "production");
        deployment.sha = text("ref", "");
        Reply::new(201, deployment.rest())
    }

    pub(super) fn create_status(&mut self, at: usize, request: &Value) -> Reply {
        let text = |key: &str| request[key].as_str().unwrap_or_default();
        if text("description").chars().count() > 140 {
            return Reply::error(422, "Validation Failed");
        }
        if text("state") == "success" && request["auto_inactive"] != false {
            let environment = self.deployments[at].environment.clone();
            for other in self.deployments.iter_mut().filter(|d| d.environment == environment) {
                if other.statuses.first().is_some_and(|status| status.state == "success") {
                    other.set_status("inactive", "");
                }
            }
        }
        let status = self.deployments[at].set_status(text("state"), text("description"));
        status.log_url = text("log_url").into();
        Reply::new(201, status.rest())
    }
}
