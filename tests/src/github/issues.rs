//! Issues, their edits and their comments.

use serde_json::{Value, json};

use super::http::Reply;
use super::world::{BOT, World, actor, now, rest_user};

const KEPT_EDITS: usize = 100;
const BODY_BYTES: usize = 262_144;
const TOO_LONG: &str = "Body is too long (maximum is 65536 characters)";

#[derive(Debug, Clone)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    pub labels: Vec<String>,
    pub closed_at: Option<String>,
    pub pinned: bool,
    /// Newest first, and empty until the first edit.
    pub revisions: Vec<Revision>,
    pub comments: Vec<String>,
    edits: u64,
}

#[derive(Debug, Clone)]
pub struct Revision {
    id: u64,
    pub editor: String,
    /// `None` once someone deleted it.
    pub body: Option<String>,
}

impl Issue {
    /// Replaces the whole body: there is no compare-and-swap.
    pub fn edit(&mut self, editor: &str, body: String) {
        if body == self.body {
            return;
        }
        let old = std::mem::replace(&mut self.body, body.clone());
        if self.revisions.is_empty() {
            self.revisions.push(Revision { id: 0, editor: self.author.clone(), body: Some(old) });
        }
        self.edits += 1;
        self.revisions
            .insert(0, Revision { id: self.edits, editor: editor.into(), body: Some(body) });
        if self.revisions.len() > KEPT_EDITS {
            self.revisions.remove(KEPT_EDITS - 1);
        }
    }

    pub fn close(&mut self) {
        self.closed_at = Some(now());
    }

    pub(super) fn rest(&self, world: &World) -> Value {
        json!({
            "number": self.number,
            "node_id": format!("I_{}", self.number),
            "html_url": world.page_url(format!("issues/{}", self.number)),
            "title": self.title,
            "body": Some(&self.body).filter(|body| !body.is_empty()),
            "state": if self.closed_at.is_some() { "closed" } else { "open" },
            "user": rest_user(&self.author),
            "labels": self.labels.iter().map(|name| json!({"name": name})).collect::<Value>(),
        })
    }

    pub(super) fn graphql(&self, world: &World) -> Value {
        let revision = |revision: &Revision| {
            json!({
                "id": format!("UCE_{}_{}", self.number, revision.id),
                "deletedAt": revision.body.is_none().then(now),
                "diff": revision.body,
                "editor": actor(&revision.editor),
            })
        };
        json!({
            "__typename": "Issue",
            "id": format!("I_{}", self.number),
            "number": self.number,
            "url": world.page_url(format!("issues/{}", self.number)),
            "title": self.title,
            "body": self.body,
            "closed": self.closed_at.is_some(),
            "closedAt": self.closed_at,
            "isPinned": self.pinned,
            "author": actor(&self.author),
            "userContentEdits": self.revisions.iter().map(revision).collect::<Value>(),
        })
    }
}

impl World {
    pub fn open_issue(&mut self, author: &str, title: &str, label: &str, body: &str) -> &mut Issue {
        let number = self.next_number();
        self.issues.push_mut(Issue {
            number,
            title: title.into(),
            body: body.into(),
            author: author.into(),
            labels: vec![label.into()],
            closed_at: None,
            pinned: false,
            revisions: Vec::new(),
            comments: Vec::new(),
            edits: 0,
        })
    }

    /// The workflow's first open issue.
    #[track_caller]
    pub fn dashboard(&mut self) -> &mut Issue {
        let is_it = |issue: &&mut Issue| issue.author == BOT && issue.closed_at.is_none();
        self.issues.iter_mut().find(is_it).expect("there is no dashboard")
    }

    /// Ticks a box of the dashboard, as [`tick`] finds it.
    #[track_caller]
    pub fn tick(&mut self, login: &str, which: &str) {
        let dashboard = self.dashboard();
        dashboard.edit(login, tick(&dashboard.body, which));
    }

    pub(super) fn issue(&self, number: &str) -> Option<usize> {
        self.issues.iter().position(|issue| issue.number.to_string() == number)
    }

    pub(super) fn create_issue(&mut self, login: &str, request: &Value) -> Reply {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (body, label) = (text(&request["body"]), text(&request["labels"][0]));
        if body.chars().count() > 65_536 {
            return Reply::error(422, TOO_LONG);
        }
        let issue = self.open_issue(login, &text(&request["title"]), &label, &body).clone();
        Reply::new(201, issue.rest(self))
    }

    pub(super) fn update_issue(&mut self, at: usize, login: &str, request: &Value) -> Reply {
        let issue = &mut self.issues[at];
        let may_edit = login == BOT || self.roles.get(login).is_some_and(|role| *role != "read");
        if !may_edit {
            return Reply::error(403, "Must have admin rights to Repository.");
        }
        if let Some(title) = request["title"].as_str() {
            title.clone_into(&mut issue.title);
        }
        match request["state"].as_str() {
            Some("closed") => issue.close(),
            Some(_) => issue.closed_at = None,
            None => {}
        }
        // An oversized body is echoed as if it had been stored.
        let body = request["body"].as_str();
        if let Some(body) = body.filter(|body| body.len() <= BODY_BYTES) {
            issue.edit(login, body.into());
        }
        let echo = Issue { body: body.unwrap_or(&issue.body).into(), ..issue.clone() };
        Reply::new(200, echo.rest(self))
    }

    pub(super) fn create_comment(&mut self, at: usize, request: &Value) -> Reply {
        let body = request["body"].as_str().unwrap();
        if body.len() > BODY_BYTES {
            return Reply::error(422, TOO_LONG);
        }
        self.issues[at].comments.push(body.into());
        Reply::new(201, json!({"id": self.next_id(), "body": body}))
    }
}

/// Ticks the box of a stack's row, or else the first box whose line holds `which`.
#[track_caller]
pub fn tick(body: &str, which: &str) -> String {
    let with = |text: &str| body.lines().find(|l| l.starts_with("- [ ] ") && l.contains(text));
    let row = format!("sluiceway:row stack=\"{which}\"");
    let Some(line) = with(if body.contains(&row) { &row } else { which }) else {
        panic!("there is no empty box for {which} in:\n{body}");
    };
    body.replacen(line, &line.replacen("[ ]", "[x]", 1), 1)
}
