//! Commits, pull requests and check runs.

use serde_json::{Value, json};

use super::http::Reply;
use super::origin::Logged;
use super::world::{World, actor};

const OUTPUT_BYTES: usize = 65_535;

#[derive(Debug, Clone)]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub author: String,
    pub head: String,
    pub draft: bool,
    /// `SUCCESS`, `PENDING` or `FAILURE`; `None` without checks.
    pub checks: Option<&'static str>,
    /// Branch protection refuses the merge.
    pub blocked: bool,
    pub merged_as: Option<String>,
    base: String,
}

#[derive(Debug, Clone)]
pub struct CheckRun {
    pub id: u64,
    pub name: String,
    pub sha: String,
    pub conclusion: String,
    pub output: Value,
}

impl CheckRun {
    pub(super) fn rest(&self) -> Value {
        json!({"id": self.id, "name": self.name, "head_sha": self.sha, "conclusion": self.conclusion})
    }
}

impl PullRequest {
    pub(super) fn rest(&self) -> Value {
        let merged = self.merged_as.is_some();
        // Before the merge, GitHub names a trial merge here.
        let merge_commit = self.merged_as.clone().unwrap_or_else(|| "f".repeat(40));
        json!({"merged": merged, "merge_commit_sha": merge_commit, "head": {"sha": self.head}})
    }

    pub(super) fn graphql(&self, world: &World) -> Value {
        let file = |file: Value| {
            let status = file["status"].as_str().unwrap().replace("removed", "deleted");
            json!({"path": file["filename"], "changeType": status.to_uppercase()})
        };
        let files = world.origin.files(&[&self.base, &self.head]);
        let conflicts = self.merged_as.is_none() && world.merged_tree(&self.head).is_none();
        json!({
            "__typename": "PullRequest",
            "number": self.number,
            "title": self.title,
            "author": actor(&self.author),
            "isDraft": self.draft,
            "merged": self.merged_as.is_some(),
            "baseRefName": "main",
            "headRefOid": self.head,
            "mergeable": if conflicts { "CONFLICTING" } else { "MERGEABLE" },
            "statusCheckRollup": self.checks.map(|state| json!({"state": state})),
            "files": files.into_iter().map(file).collect::<Value>(),
        })
    }
}

impl World {
    /// Opens a pull request with green checks for a commit that was pushed.
    pub fn open_pull_request(&mut self, author: &str, title: &str, head: &str) -> &mut PullRequest {
        let (number, base) = (self.next_number(), self.origin.git(&["merge-base", "main", head]));
        self.pull_requests.push_mut(PullRequest {
            number,
            title: title.into(),
            author: author.into(),
            head: head.into(),
            draft: false,
            checks: Some("SUCCESS"),
            blocked: false,
            merged_as: None,
            base: base.unwrap(),
        })
    }

    #[track_caller]
    pub fn pull_request(&mut self, number: u64) -> &mut PullRequest {
        self.pull_requests.iter_mut().find(|pull| pull.number == number).unwrap()
    }

    /// Squashes a pull request onto `main`, and gives the new commit if that is allowed.
    pub fn merge(&mut self, number: u64) -> Option<String> {
        let pull = self.pull_request(number).clone();
        let tree =
            self.merged_tree(&pull.head).filter(|_| !pull.blocked && pull.merged_as.is_none())?;
        let message = format!("{} (#{number})", pull.title);
        let squash = ["commit-tree", &tree, "-p", "main", "-m", &message];
        let commit = self.origin.git_as(&pull.author, &squash).unwrap();
        self.origin.git(&["update-ref", "refs/heads/main", &commit]).unwrap();
        self.pull_request(number).merged_as = Some(commit.clone());
        Some(commit)
    }

    fn merged_tree(&self, head: &str) -> Option<String> {
        self.origin.git(&["merge-tree", "--write-tree", "main", head])
    }

    pub(super) fn merge_at_head(&mut self, number: u64, request: &Value) -> Reply {
        if request.get("sha").is_some_and(|sha| *sha != self.pull_request(number).head) {
            return Reply::error(409, "Head branch was modified. Review and try the merge again.");
        }
        match self.merge(number) {
            Some(sha) => Reply::new(200, json!({"sha": sha, "merged": true})),
            None => Reply::error(405, "Pull Request is not mergeable"),
        }
    }

    pub(super) fn compare(&self, range: &str) -> Option<Reply> {
        let (base, head) = range.split_once("...")?;
        let (base, head) = (self.origin.commit(base)?, self.origin.commit(head)?);
        let common = self.origin.git(&["merge-base", &base, &head])?;
        let status = match (common == base, common == head) {
            (true, true) => "identical",
            (true, false) => "ahead",
            (false, true) => "behind",
            (false, false) => "diverged",
        };
        Some(Reply::new(
            200,
            json!({"status": status, "files": self.origin.files(&[&common, &head])}),
        ))
    }

    pub(super) fn commit_graphql(&self, head: &str) -> Option<Value> {
        let commit = |commit: Logged| {
            let pulls =
                self.pull_requests.iter().filter(|p| p.merged_as.as_ref() == Some(&commit.id));
            let user = self.roles.contains_key(&commit.author).then(|| actor(&commit.author));
            json!({
                "oid": commit.id,
                "messageHeadline": commit.subject,
                "committedDate": commit.at,
                "author": {"user": user},
                "parents": commit.parents.iter().map(|id| json!({"oid": id})).collect::<Value>(),
                "associatedPullRequests": pulls.map(|pull| pull.graphql(self)).collect::<Value>(),
            })
        };
        let history: Value = self.origin.log(head)?.into_iter().map(commit).collect();
        Some(json!({"__typename": "Commit", "history": history}))
    }

    /// Without `at` it makes a new run, even of a name that exists.
    pub(super) fn write_check_run(&mut self, at: Option<usize>, request: &Value) -> Reply {
        let mut output = request["output"].clone();
        if output["summary"].as_str().unwrap().len() > OUTPUT_BYTES {
            return Reply::error(422, "Only 65535 characters are allowed");
        }
        if let Some(Value::String(text)) = output.get_mut("text") {
            text.truncate(text.floor_char_boundary(OUTPUT_BYTES));
        }
        if let Some(at) = at {
            self.check_runs[at].output = output;
            return Reply::new(200, self.check_runs[at].rest());
        }
        let text = |key: &str| request[key].as_str().unwrap().to_owned();
        let (id, name, sha) = (self.next_id(), text("name"), text("head_sha"));
        let run = CheckRun { id, name, sha, conclusion: text("conclusion"), output };
        Reply::new(201, self.check_runs.push_mut(run).rest())
    }
}
