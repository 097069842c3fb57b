//! Which files of a directory are a stack's manifests.

use std::{
    io,
    path::{Path, PathBuf},
};

use sluiceway_wire::utf16_order;
use walkdir::WalkDir;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(directory: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| directory.join(name).is_file())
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
        let extension = entry.path().extension().and_then(|extension| extension.to_str());
        if entry.file_type().is_file() && matches!(extension, Some("yaml" | "yml" | "json")) {
            files.extend(entry.path().strip_prefix(directory).map(Path::to_owned));
        }
    }
    Ok(files)
}
