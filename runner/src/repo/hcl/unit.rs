//! A Terragrunt unit, with the files that it includes.

use std::{collections::BTreeSet, path::Path};

use hcl_edit::{expr::Expression, parser::parse_body, structure::Body};
use serde_json::Value;

use super::{
    Mentions,
    evaluate::{Scope, UNKNOWN},
    module::members,
};
use crate::repo::{paths, text};

pub const UNIT_FILES: &[&str] = &["terragrunt.hcl", "terragrunt.hcl.json"];

#[derive(Debug, Clone, Default)]
pub struct Unit {
    /// Its own file, those that it includes, and those that it reads as config.
    pub files: BTreeSet<String>,
    pub includes: BTreeSet<String>,
    pub has_source: bool,
    /// The directory of its module, where that is in the repository.
    pub module: Option<String>,
    /// Its source may be local, and only Terragrunt can work it out.
    pub module_unknown: bool,
    /// The directories of the units that it depends on.
    pub dependencies: BTreeSet<String>,
    /// It has a dependency whose path only Terragrunt can work out.
    pub dependency_unknown: bool,
    pub wants_terraform: bool,
    /// One of its files does not parse.
    pub is_broken: bool,
    pub mentions: Mentions,
}

impl Unit {
    pub fn read(root: &Path, dir: &str) -> Self {
        let mut unit = Self::default();
        let mut own = UNIT_FILES.iter().map(|name| paths::child(dir, name));
        let Some(own) = own.find(|path| root.join(path).is_file()) else { return unit };
        let Some(body) = unit.parse(root, &own) else { return unit };

        let scope = Scope::new(root, dir, dir, [&body]);
        let includes = body.get_blocks("include");
        let includes = includes.filter_map(|block| scope.attribute(&block.body, "path"));
        let includes: Vec<_> = includes.map(|path| known(dir, &path)).collect();
        unit.module_unknown = includes.contains(&None);
        for path in includes.iter().flatten() {
            unit.includes.insert(path.clone());
            if let Some(included) = unit.parse(root, path) {
                let scope = Scope::new(root, dir, paths::parent(path), [&included]);
                unit.read_body(dir, &included, &scope);
            }
        }
        let included_dir = includes.iter().flatten().next().map_or(dir, |path| paths::parent(path));
        unit.read_body(dir, &body, &Scope::new(root, dir, included_dir, [&body]));
        unit.read_configs(root, dir);
        unit
    }

    fn parse(&mut self, root: &Path, path: &str) -> Option<Body> {
        self.files.insert(path.to_owned());
        let code = text::read_code(&root.join(path)).ok();
        let code = if path.ends_with(".json") { code.and_then(|json| as_hcl(&json)) } else { code };
        let body = code.and_then(|code| parse_body(&code).ok());
        self.is_broken |= body.is_none();
        body
    }

    fn read_body(&mut self, dir: &str, body: &Body, scope: &Scope) {
        for block in body.get_blocks("terraform") {
            let Some(source) = scope.attribute(&block.body, "source") else { continue };
            let is_remote = source.contains("://") || source.contains("::") || source.contains('?');
            self.has_source = true;
            self.module = known(dir, &source).filter(|_| !is_remote);
            self.module_unknown |= !is_remote && source.contains(UNKNOWN);
        }
        let single = body.get_blocks("dependency").filter(|block| {
            let enabled = block.body.get_attribute("enabled").and_then(|a| a.value.as_bool());
            enabled != Some(false)
        });
        let single = single.filter_map(|block| block.body.get_attribute("config_path"));
        let lists = body.get_blocks("dependencies").filter_map(|b| b.body.get_attribute("paths"));
        let listed = lists.flat_map(|list| match &list.value {
            Expression::Array(items) => items.iter().collect(),
            computed => vec![computed],
        });
        for path in single.map(|attribute| &attribute.value).chain(listed) {
            match known(dir, &scope.text(path)) {
                Some(file) if UNIT_FILES.contains(&paths::file_name(&file)) => {
                    self.dependencies.insert(paths::parent(&file).to_owned());
                }
                Some(unit) => drop(self.dependencies.insert(unit)),
                None => self.dependency_unknown = true,
            }
        }
        if let Some(binary) = scope.attribute(body, "terraform_binary") {
            self.wants_terraform = binary.ends_with("terraform");
        }
        self.mentions.collect(body, scope);
    }

    /// Follows `read_terragrunt_config`, whose file is evaluated in its own directory.
    fn read_configs(&mut self, root: &Path, dir: &str) {
        let configs = self.mentions.configs.iter();
        let mut waiting: Vec<_> = configs.filter_map(|path| paths::join(dir, path)).collect();
        while let Some(path) = waiting.pop() {
            if self.files.contains(&path) || !root.join(&path).is_file() {
                continue;
            }
            let Some(body) = self.parse(root, &path) else { continue };
            let (dir, mut found) = (paths::parent(&path), Mentions::default());
            found.collect(&body, &Scope::new(root, dir, dir, [&body]));
            waiting.extend(found.configs.iter().filter_map(|path| paths::join(dir, path)));
            let read = found.code.iter().filter_map(|path| paths::join(dir, path));
            self.mentions.code.extend(read.map(|path| super::evaluate::from_root(&path)));
        }
    }
}

fn known(dir: &str, path: &str) -> Option<String> {
    if path.contains(UNKNOWN) { None } else { paths::join(dir, path) }
}

/// The parts of a unit in JSON that lead to other files, in the native syntax.
fn as_hcl(json: &str) -> Option<String> {
    let json: Value = serde_json::from_str(json).ok()?;
    let wanted: [&[&str]; 5] = [
        &["include", "path"],
        &["include", "*", "path"],
        &["terraform", "source"],
        &["dependency", "*", "config_path"],
        &["dependencies", "paths"],
    ];
    let mut code = String::new();
    for keys in wanted {
        let (block, key) = (keys.first()?, keys.last()?);
        for value in members(&json, keys) {
            // Quotes inside an interpolation are not escaped in the native syntax.
            let value = value.to_string().replace("\\\"", "\"");
            code += &format!("{block} {{\n{key} = {value}\n}}\n");
        }
    }
    Some(code)
}
