//! `sluiceway init`

mod proposal;
mod workflow;

use std::{fs, io::Write, path::Path};

use proposal::Proposal;

use super::workflows;
use crate::{
    cli::{Exit, Failure, console::one_line, print},
    dashboard::{plural, some_of},
    repo::{self, CONFIG_FILES, Repo, git},
};

/// Find the stacks, and write a sluiceway.yaml and a GitHub workflow
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  sluiceway init
  sluiceway scan

It overwrites and commits nothing.")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit, Failure> {
    let root = repo::find_root();
    let found = Repo::load(&root).map_err(Failure::bad_input)?;
    let mut proposal = Proposal::of(&root, &found);
    let existing = repo::config_file(&root);
    let repo = match existing {
        Some(_) => found,
        None => Repo::load_with(&root, &proposal.config()).map_err(Failure::bad_input)?,
    };
    let to_paste = existing.map(|name| proposal.to_paste(name)).unwrap_or_default();
    if repo.stacks().is_empty() {
        let lines = ["found no stack, and wrote nothing".to_owned()].into_iter();
        let lines = lines.chain(proposal.unknowns.iter().map(|line| format!("- {line}")));
        let lines: Vec<_> = lines.chain(to_paste).map(|line| one_line(&line)).collect();
        let hint = "run it in a repository of OpenTofu, Terraform, Kubernetes or Pulumi code, or \
                    try `sluiceway demo`, which needs none";
        return Err(Failure::bad_input(lines.join("\n")).hint(hint));
    }

    let ids = repo.stacks().iter().map(|stack| stack.id.to_string());
    let mut lines = vec![format!("Found {}: {}", plural(ids.len(), "stack"), some_of(ids, 10))];
    let [usual, _] = CONFIG_FILES;
    lines.push(create(&root, existing.unwrap_or(usual), &proposal.config())?);
    match workflows::find(&root).0.first() {
        Some(workflow) => lines.push(format!("Kept {}, which runs Sluiceway", workflow.path)),
        None => {
            let branch = git::default_branch(&root);
            let text = workflow::text(&repo, branch.as_deref());
            lines.push(create(&root, &format!("{}/sluiceway.yml", workflows::DIRECTORY), &text)?);
            proposal.unknowns.extend(workflow::unknowns(&repo));
        }
    }
    lines.extend(to_paste);
    if !proposal.unknowns.is_empty() {
        lines.extend(["", "What init could not know"].map(str::to_owned));
        lines.extend(proposal.unknowns.iter().map(|line| format!("  - {line}")));
    }
    lines.extend(NEXT.lines().map(str::to_owned));
    print(&lines.iter().map(|line| one_line(line) + "\n").collect::<String>())?;
    Ok(Exit::Success)
}

const NEXT: &str = "
Next
  On this machine: sluiceway scan, then sluiceway tick STACK, then sluiceway apply
  On GitHub: commit and push, and the first run opens the dashboard issue";

/// Says what it did.
fn create(root: &Path, name: &str, text: &str) -> Result<String, Failure> {
    let path = root.join(name);
    if path.symlink_metadata().is_ok() {
        return Ok(format!("Kept {name}, which exists"));
    }
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()))
        .map_err(|error| Failure::failed(format!("could not write {name}: {error}")))?;
    Ok(format!("Wrote {name}"))
}
