use serde_json::Value;
use sluiceway_testkit::sandbox::{Ran, Sandbox};

pub const DASHBOARD: &str = ".sluiceway/dashboard.md";

/// A committed repository. Each stack is an id and more of its entry, and places `ID.conf`.
pub fn repo(top: &str, stacks: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::new();
    let mut config = format!("{top}\nstacks:\n");
    for (id, entry) in stacks {
        config += &format!("  - {{ path: {id}, tool: files, {entry} }}\n");
        repo.declare(id, "v1");
    }
    repo.write("sluiceway.yaml", config).commit("Start");
    repo
}

pub fn placed(stack: &str) -> String {
    format!(".sluiceway/files/{stack}.conf")
}

pub trait Local {
    fn declare(&self, stack: &str, content: &str) -> &Self;
    fn sluiceway(&self, words: &str) -> Ran;
    /// What the stack's file holds on the host.
    fn deployed(&self, stack: &str) -> Option<String>;

    /// Each row as `stack state`.
    #[track_caller]
    fn rows(&self) -> Vec<String> {
        lines(&self.sluiceway("status --json").ok().json()["rows"], &["stack", "state"])
    }

    /// Each line of the trail as `stack word`, newest first.
    #[track_caller]
    fn trail(&self) -> Vec<String> {
        lines(&self.sluiceway("status --json").ok().json()["trail"], &["stack", "word"])
    }

    /// Each deploy as `stack outcome reason`.
    #[track_caller]
    fn apply(&self, code: i32) -> Vec<String> {
        deploys(&self.sluiceway("apply --json").exits(code))
    }

    #[track_caller]
    fn scan_and_tick(&self) -> &Self {
        self.sluiceway("scan").ok();
        self.sluiceway("tick --all-pending").ok();
        self
    }
}

impl Local for Sandbox {
    fn declare(&self, stack: &str, content: &str) -> &Self {
        let files = format!("files: [{{ path: {stack}.conf, content: {content} }}]\n");
        self.write(format!("{stack}/files.yaml"), files)
    }

    fn sluiceway(&self, words: &str) -> Ran {
        self.command().env("SLUICEWAY_SECOND_TRY_SECONDS", "0").args(words.split(' ')).into()
    }

    fn deployed(&self, stack: &str) -> Option<String> {
        std::fs::read_to_string(self.path(placed(stack))).ok()
    }
}

pub fn deploys(ran: &Ran) -> Vec<String> {
    lines(&ran.json()["deploys"], &["stack", "outcome", "reason"])
}

fn lines(list: &Value, keys: &[&str]) -> Vec<String> {
    let line = |item: &Value| {
        keys.iter().filter_map(|key| item[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap().iter().map(line).collect()
}
