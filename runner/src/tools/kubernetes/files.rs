//! Which files of a directory are a stack's manifests.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use sluiceway_wire::utf16_order;
use walkdir::WalkDir;

use crate::repo::{
    kustomization::{KUSTOMIZATIONS, Kustomization, is_manifest},
    paths, text, yaml,
};

pub fn is_kustomization(directory: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| directory.join(name).is_file())
}

/// Names a file of a kustomization whose aliases expand past our limit. kubectl and Helm refuse
/// such a file themselves, but kustomize goes on until the memory is used up.
pub fn alias_bomb(root: &Path, directory: &str) -> Option<String> {
    let (mut waiting, mut seen) = (vec![directory.to_owned()], BTreeSet::new());
    while let Some(directory) = waiting.pop() {
        let real = paths::resolve(root, &directory).path.filter(|real| seen.insert(real.clone()));
        let Some(found) = real.and_then(|real| Kustomization::read(root, &real)) else { continue };
        for file in found.files.iter().chain([&found.file]) {
            let text = text::read(&root.join(file)).ok().filter(|text| text.contains('&'));
            let problems = text.and_then(|text| yaml::parse_all(&text).err()).unwrap_or_default();
            if let Some(problem) = problems.iter().find(|p| p.message.starts_with("aliases expand"))
            {
                return Some(format!("{file}: {}", problem.message));
            }
        }
        waiting.extend(found.bases);
    }
    None
}

/// Relative to the directory and in the order of their names. Symlinks are never followed, and
/// Sluiceway's own files are passed over, for a stack at the repository's root.
pub fn manifests(directory: &Path, recursive: bool) -> io::Result<Vec<PathBuf>> {
    let walk = WalkDir::new(directory)
        .min_depth(1)
        .max_depth(if recursive { usize::MAX } else { 1 })
        .sort_by(|a, b| {
            utf16_order(&a.file_name().to_string_lossy(), &b.file_name().to_string_lossy())
        })
        .into_iter()
        .filter_entry(|entry| {
            ![".git", ".github", ".sluiceway", "sluiceway.yaml"]
                .iter()
                .any(|own| entry.file_name() == *own)
        });
    let mut files = Vec::new();
    for entry in walk {
        let entry = entry?;
        if entry.file_type().is_file() && is_manifest(&entry.file_name().to_string_lossy()) {
            files.extend(entry.path().strip_prefix(directory).map(Path::to_owned));
        }
    }
    Ok(files)
}
