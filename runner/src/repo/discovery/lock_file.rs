//! Which tool a dependency lock file points at.

use std::{collections::BTreeSet, path::Path};

use crate::repo::{OpenTofuBinary, git, paths, text};

pub type Binaries = BTreeSet<OpenTofuBinary>;

/// One answer for each directory, which running `init` there does not change: a tracked file is
/// read from git's index, and any other is judged by the header that `init` writes.
pub fn read_all(root: &Path, dirs: &[&str]) -> Vec<Binaries> {
    let files: Vec<_> = dirs.iter().map(|dir| paths::child(dir, ".terraform.lock.hcl")).collect();
    let mut tracked = git::indexed_contents(root, &files).into_iter();
    let read = |file: &String| {
        let clues = match tracked.next().flatten().and_then(|bytes| text::decode(&bytes).ok()) {
            Some(lock) => [registries(&lock), header(&lock)],
            None => {
                let lock = text::read(&root.join(file)).unwrap_or_default();
                [header(&lock), registries(&lock)]
            }
        };
        clues.into_iter().find(|binaries| !binaries.is_empty()).unwrap_or_default()
    };
    files.iter().map(read).collect()
}

fn registries(lock: &str) -> Binaries {
    let labels = lock.lines().filter_map(|line| line.trim_start().strip_prefix("provider"));
    let hosts = labels.filter_map(|label| label.trim_start().strip_prefix('"')?.split('/').next());
    let binary = |host| match host {
        "registry.opentofu.org" => Some(OpenTofuBinary::Tofu),
        "registry.terraform.io" => Some(OpenTofuBinary::Terraform),
        _ => None,
    };
    hosts.filter_map(binary).collect()
}

fn header(lock: &str) -> Binaries {
    let line = lock.lines().next().unwrap_or_default();
    let writers = [
        ("\"tofu init\"", OpenTofuBinary::Tofu),
        ("\"terraform init\"", OpenTofuBinary::Terraform),
    ];
    writers.into_iter().filter(|(name, _)| line.contains(name)).map(|(_, binary)| binary).collect()
}
