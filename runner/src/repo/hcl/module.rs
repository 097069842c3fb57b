//! A directory of OpenTofu or Terraform code.

use std::{path::Path, sync::LazyLock};

use hcl_edit::{parser::parse_body, structure::Body};
use regex_lite::Regex;
use serde_json::Value;

use super::{
    Mentions,
    evaluate::{Scope, UNKNOWN},
};
use crate::repo::{paths, text};

pub fn is_code(name: &str) -> bool {
    !name.starts_with('.')
        && paths::ends_with_any(name, &[".tf", ".tofu", ".tf.json", ".tofu.json"])
}

/// A var file that the tool reads without being told to.
pub fn is_loaded_by_default(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

#[derive(Debug, Clone, Default)]
pub struct Module {
    /// The names of its code files, and of the var files that are loaded by default.
    pub files: Vec<String>,
    pub has_backend: bool,
    /// The directories of the local modules that it calls.
    pub calls: Vec<String>,
    /// It calls a module whose source only the tool can work out.
    pub calls_unknown: bool,
    pub mentions: Mentions,
    selects_by_tags: bool,
}

impl Module {
    /// `names` are the files in `dir`.
    pub fn read(root: &Path, dir: &str, names: &[String]) -> Self {
        let files = names.iter().filter(|name| is_code(name) || is_loaded_by_default(name));
        let mut module = Self { files: files.cloned().collect(), ..Self::default() };
        let mut bodies = Vec::new();
        for name in names.iter().filter(|name| is_code(name)) {
            let Ok(code) = text::read_code(&root.join(dir).join(name)) else {
                module.calls_unknown = true;
                continue;
            };
            if name.ends_with(".json") {
                module.read_json(dir, &code);
            } else if let Ok(body) = parse_body(&code) {
                bodies.push(body);
            } else {
                module.read_broken(dir, &code);
            }
        }
        let scope = Scope::new(root, dir, dir, &bodies);
        for body in &bodies {
            module.read_body(dir, body, &scope);
        }
        module
    }

    pub fn uses_workspaces(&self) -> bool {
        self.selects_by_tags || self.mentions.reads_workspace
    }

    pub fn has_tofu_files(&self) -> bool {
        self.files.iter().any(|name| paths::ends_with_any(name, &[".tofu", ".tofu.json"]))
    }

    fn read_body(&mut self, dir: &str, body: &Body, scope: &Scope) {
        for block in body.get_blocks("terraform").flat_map(|block| block.body.blocks()) {
            self.has_backend |= block.has_ident("backend") || block.has_ident("cloud");
            self.selects_by_tags |=
                block.body.get_blocks("workspaces").any(|inner| inner.body.has_attribute("tags"));
        }
        for call in body.get_blocks("module") {
            if let Some(source) = scope.attribute(&call.body, "source") {
                self.call(dir, &source);
            }
        }
        self.mentions.collect(body, scope);
    }

    fn read_json(&mut self, dir: &str, code: &str) {
        self.mentions.guess(dir, code);
        let Ok(json) = serde_json::from_str::<Value>(code) else {
            self.has_backend |= code.contains("\"backend\"") || code.contains("\"cloud\"");
            return;
        };
        let at = |keys| members(&json, keys);
        self.has_backend |= !at(&["terraform", "backend"]).is_empty();
        self.has_backend |= !at(&["terraform", "cloud"]).is_empty();
        self.selects_by_tags |= !at(&["terraform", "cloud", "workspaces", "tags"]).is_empty();
        self.mentions.reads_workspace |= names_workspace(code);
        for source in at(&["module", "*", "source"]).into_iter().filter_map(Value::as_str) {
            self.call(dir, &source.replace("${", "\0"));
        }
    }

    /// A syntax error must fail the stack's preview, and not take its row off the dashboard.
    fn read_broken(&mut self, dir: &str, code: &str) {
        static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r#"(?m)(?:^|\{)\s*(?:backend\s+"|cloud\s*\{|source\s*=\s*"([^"$]*)")"#).ok()
        });
        self.mentions.guess(dir, code);
        for found in LINE.iter().flat_map(|line| line.captures_iter(code)) {
            match found.get(1) {
                Some(source) => self.call(dir, source.as_str()),
                None => self.has_backend = true,
            }
        }
        self.mentions.reads_workspace |= names_workspace(code);
    }

    fn call(&mut self, dir: &str, source: &str) {
        let source = source.replace('\\', "/");
        let is_local = paths::is_local(&source);
        if source.contains(UNKNOWN) {
            self.calls_unknown |= is_local || source.starts_with(UNKNOWN);
        } else if is_local {
            self.calls.extend(paths::join(dir, &source));
        }
    }
}

fn names_workspace(code: &str) -> bool {
    code.contains("terraform.workspace") || code.contains("tofu.workspace")
}

/// The values at a path of keys, `*` for any. In HCL's JSON, each level may be a list of objects.
pub(super) fn members<'a>(value: &'a Value, keys: &[&str]) -> Vec<&'a Value> {
    let Some((key, rest)) = keys.split_first() else { return vec![value] };
    match value {
        Value::Array(items) => items.iter().flat_map(|item| members(item, keys)).collect(),
        Value::Object(object) => {
            let chosen = object.iter().filter(|(name, _)| *key == "*" || name == key);
            chosen.flat_map(|(_, inner)| members(inner, rest)).collect()
        }
        _ => Vec::new(),
    }
}
