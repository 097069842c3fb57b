//! Everything that the fake holds.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::origin::Origin;
use super::{CheckRun, Deployment, Issue, PullRequest};

pub const REPOSITORY: &str = "owner/infra";
pub const BOT: &str = "github-actions[bot]";
pub const WORKFLOW: &str = "deploy-dashboard.yml";
pub const WORKFLOW_TOKEN: &str = "token-of-the-workflow";

pub fn user_token(login: &str) -> String {
    format!("token-of-user-{login}")
}

pub struct World {
    pub issues: Vec<Issue>,
    pub deployments: Vec<Deployment>,
    pub check_runs: Vec<CheckRun>,
    pub pull_requests: Vec<PullRequest>,
    pub runs: BTreeMap<u64, WorkflowRun>,
    /// Runs that a request started, and that no test has taken up yet.
    pub dispatches: Vec<Dispatch>,
    /// `admin`, `maintain`, `write`, `triage` or `read`, by login. Other logins do not exist.
    pub roles: BTreeMap<String, &'static str>,
    /// The logins whose access it refuses to give.
    pub hidden_roles: BTreeSet<&'static str>,
    /// The permissions that the workflow's token lacks, such as `deployments`.
    pub withheld: BTreeSet<&'static str>,
    /// The `workflow_dispatch` inputs that the workflow declares.
    pub declared_inputs: Vec<&'static str>,
    /// How many REST listings of deployments still miss the newest one.
    pub lagging_lists: u32,
    /// Of the workflow, such as `active` or `disabled_inactivity`.
    pub workflow_state: &'static str,
    pub has_issues: bool,
    pub(super) url: String,
    pub(super) origin: Origin,
    last_id: u64,
}

pub struct WorkflowRun {
    pub event: &'static str,
    pub over: bool,
}

pub struct Dispatch {
    pub run: u64,
    pub inputs: Value,
}

impl World {
    pub(super) fn new(url: String) -> Self {
        let roles = [
            ("ticker", "write"),
            ("reviewer", "write"),
            ("maintainer", "maintain"),
            ("admin", "admin"),
            ("reader", "read"),
        ];
        Self {
            issues: Vec::new(),
            deployments: Vec::new(),
            check_runs: Vec::new(),
            pull_requests: Vec::new(),
            runs: BTreeMap::new(),
            dispatches: Vec::new(),
            roles: roles.map(|(login, role)| (login.to_owned(), role)).into(),
            hidden_roles: BTreeSet::new(),
            withheld: BTreeSet::new(),
            declared_inputs: vec!["sluiceway-merged"],
            lagging_lists: 0,
            workflow_state: "active",
            has_issues: true,
            url,
            origin: Origin::new(),
            // Real ids no longer fit in 32 bits.
            last_id: 5_000_000_000,
        }
    }

    pub fn start_run(&mut self, event: &'static str) -> u64 {
        let id = self.next_id();
        self.runs.insert(id, WorkflowRun { event, over: false });
        id
    }

    pub fn end_run(&mut self, id: u64) {
        self.runs.get_mut(&id).unwrap().over = true;
    }

    pub(super) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Issues and pull requests share their numbers.
    pub(super) fn next_number(&self) -> u64 {
        (self.issues.len() + self.pull_requests.len()) as u64 + 1
    }

    pub(super) fn login_of(&self, authorization: &str) -> Option<String> {
        let token = authorization.strip_prefix("Bearer ")?;
        let user = || self.roles.keys().find(|login| user_token(login) == token).cloned();
        (token == WORKFLOW_TOKEN).then(|| BOT.to_owned()).or_else(user)
    }

    pub(super) fn denies(&self, login: &str, permission: &str) -> bool {
        login == BOT && self.withheld.contains(permission)
    }

    pub(super) fn page_url(&self, path: impl std::fmt::Display) -> String {
        format!("{}/{REPOSITORY}/{path}", self.url)
    }
}

/// GitHub's times have whole seconds, so they tie.
pub fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

fn kind(login: &str) -> &'static str {
    if login.ends_with("[bot]") { "Bot" } else { "User" }
}

pub fn rest_user(login: &str) -> Value {
    json!({"login": login, "type": kind(login)})
}

/// GraphQL leaves `[bot]` off, and has no actor for a deleted account.
pub fn actor(login: &str) -> Value {
    if login == "ghost" {
        return Value::Null;
    }
    json!({"__typename": kind(login), "login": login.trim_end_matches("[bot]")})
}
