//! The files that HCL code names: templates, scripts and the like.

use std::collections::BTreeSet;

use hcl_edit::{
    expr::{Expression, FuncCall},
    structure::{Attribute, Block, Body},
    visit::{self, Visit},
};

use super::evaluate::{Scope, UNKNOWN, reference};
use crate::repo::paths;

const SCRIPTS: &[&str] = &[".sh", ".bash", ".py", ".ps1", ".rb", ".pl", ".js"];

/// Paths are as the tool sees them: from the stack's directory, or from [`paths::ROOT`].
#[derive(Debug, Clone, Default)]
pub struct Mentions {
    /// Templates and other files that a function reads, and scripts.
    pub code: BTreeSet<String>,
    /// Other words that may be the path of a file.
    pub words: BTreeSet<String>,
    /// What `read_terragrunt_config` reads.
    pub configs: BTreeSet<String>,
    pub reads_workspace: bool,
}

impl Mentions {
    pub(super) fn collect(&mut self, body: &Body, scope: &Scope) {
        Collector { scope, found: self }.visit_body(body);
    }
}

struct Collector<'a> {
    scope: &'a Scope<'a>,
    found: &'a mut Mentions,
}

impl Visit for Collector<'_> {
    fn visit_block(&mut self, block: &Block) {
        if !block.has_ident("provider") {
            return visit::visit_block(self, block);
        }
        // What a provider reads is its credentials, which are no code.
        let code = std::mem::take(&mut self.found.code);
        visit::visit_block(self, block);
        self.found.words.append(&mut std::mem::replace(&mut self.found.code, code));
    }

    fn visit_attr(&mut self, attribute: &Attribute) {
        // Prose, and the files that a deploy writes.
        let reads_nothing = ["description", "error_message", "filename", "output_path"];
        if reads_nothing.contains(&attribute.key.as_str()) {
            let mut apart = Mentions::default();
            Collector { scope: self.scope, found: &mut apart }.visit_expr(&attribute.value);
            self.found.reads_workspace |= apart.reads_workspace;
        } else {
            visit::visit_attr(self, attribute);
        }
    }

    fn visit_expr(&mut self, expression: &Expression) {
        match expression {
            Expression::String(_)
            | Expression::StringTemplate(_)
            | Expression::HeredocTemplate(_) => self.words(&self.scope.text(expression)),
            _ => {
                let names = reference(expression);
                self.found.reads_workspace |=
                    matches!(names, Some(("terraform" | "tofu", "workspace")));
            }
        }
        visit::visit_expr(self, expression);
    }

    fn visit_func_call(&mut self, call: &FuncCall) {
        let list = match call.name.name.as_str() {
            "read_terragrunt_config" => Some(&mut self.found.configs),
            "file" | "filebase64" | "templatefile" | "read_tfvars_file" => {
                Some(&mut self.found.code)
            }
            "find_in_parent_folders" => {
                let found = self.scope.text(&Expression::from(call.clone()));
                self.words(&found);
                None
            }
            _ => None,
        };
        if let (Some(list), Some(path)) = (list, call.args.iter().next()) {
            list.extend(Some(self.scope.text(path)).filter(|path| !path.contains(UNKNOWN)));
        }
        visit::visit_func_call(self, call);
    }
}

impl Collector<'_> {
    fn words(&mut self, text: &str) {
        let words = text.split(|c: char| c.is_whitespace() || "\"'=;&|()".contains(c));
        for word in words.filter(|word| !word.contains(UNKNOWN) && !word.contains("://")) {
            if paths::ends_with_any(word, SCRIPTS) {
                self.found.code.insert(word.to_owned());
            } else if paths::is_local(word) || word.to_ascii_lowercase().contains("readme") {
                self.found.words.insert(word.to_owned());
            }
        }
    }
}
