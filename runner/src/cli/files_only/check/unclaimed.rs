//! The files that no stack claims, and the config that would settle them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use crate::{
    cli::files_only::yaml_text,
    repo::{Repo, SourceSets, globs, paths},
};

#[derive(Debug, Serialize)]
pub struct Unclaimed {
    pub files: Vec<String>,
    /// For `inputs`, by the path of the stacks whose code names the files.
    inputs: BTreeMap<String, BTreeSet<String>>,
    /// For `scan.unrelated`: what it has now, and then the rest of the files in few globs.
    unrelated: Vec<String>,
}

impl Unclaimed {
    pub fn of(repo: &Repo, sets: &SourceSets) -> Self {
        let affected = sets.affected(&sets.paths());
        let mut inputs = BTreeMap::<_, BTreeSet<_>>::new();
        let (named, rest): (Vec<_>, Vec<_>) =
            affected.unclaimed.iter().partition(|file| sets.named_by(file).next().is_some());
        for file in &named {
            for stack in sets.named_by(file).filter_map(|id| repo.stack(id)) {
                inputs.entry(stack.path.clone()).or_default().insert(globs::literal(file));
            }
        }
        // No glob may reach into a directory that a stack has a file in.
        let in_use = affected.claimed.values().flatten().chain(named);
        let in_use = in_use.chain(repo.stacks().iter().map(|stack| &stack.path));
        let in_use: HashSet<_> = in_use.flat_map(|path| paths::ancestors(path)).collect();
        let glob = |file: &String| {
            let above = paths::ancestors(file).skip(1);
            let widest = above.take_while(|dir| *dir != "." && !in_use.contains(dir)).last();
            widest.map_or_else(|| globs::literal(file), |dir| globs::literal(dir) + "/**")
        };
        let new: BTreeSet<_> = rest.into_iter().map(glob).collect();
        let present = repo.settings.unrelated.iter().filter(|_| !new.is_empty()).cloned();
        let unrelated = present.collect::<Vec<_>>().into_iter().chain(new).collect();
        Self { files: affected.unclaimed.clone(), inputs, unrelated }
    }

    /// Advice, with YAML to paste.
    pub fn advice(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.inputs.is_empty() {
            lines.push("Code names these. If no other stack reads them, claim them:".to_owned());
            lines.extend(["", "  stacks:"].map(str::to_owned));
            for (path, globs) in &self.inputs {
                lines.push(format!("    - path: {}", yaml_text(path)));
                lines.push("      inputs:".to_owned());
                lines.extend(globs.iter().map(|glob| format!("        - {}", yaml_text(glob))));
            }
            lines.push(String::new());
        }
        if !self.unrelated.is_empty() {
            lines.push("List what a stack reads in its `inputs`, and what none reads here:".into());
            lines.extend(["", "  scan:", "    unrelated:"].map(str::to_owned));
            lines.extend(self.unrelated.iter().map(|glob| format!("      - {}", yaml_text(glob))));
        }
        lines.pop_if(|line| line.is_empty());
        lines
    }
}
