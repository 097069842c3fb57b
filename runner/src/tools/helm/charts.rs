//! The order in which local charts have their dependencies built.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::repo::{text, yaml};

/// This chart and those that it reaches by `file://`, each after its own dependencies, less the
/// charts that have none. One that cannot be read is passed over: Helm says what is wrong with it.
pub fn build_order(root: &Path, chart: &Path) -> Vec<PathBuf> {
    let mut order = Vec::new();
    if let Ok(root) = root.canonicalize() {
        visit(&root, chart, &mut BTreeSet::new(), &mut order);
    }
    order
}

fn visit(root: &Path, chart: &Path, seen: &mut BTreeSet<PathBuf>, order: &mut Vec<PathBuf>) {
    let Some(chart) = chart.canonicalize().ok().filter(|chart| chart.starts_with(root)) else {
        return;
    };
    if !seen.insert(chart.clone()) {
        return;
    }
    let read = |name| yaml::parse(&text::read(&chart.join(name)).ok()?).ok();
    let files: Vec<_> = ["Chart.yaml", "requirements.yaml"].into_iter().filter_map(read).collect();
    let lists = files.iter().filter_map(|file| file.get("dependencies"));
    let dependencies: Vec<_> = lists.flat_map(yaml::Node::items).collect();
    for dependency in &dependencies {
        let repository = dependency.get("repository").and_then(yaml::Node::text);
        if let Some(path) = repository.and_then(|address| address.strip_prefix("file://")) {
            visit(root, &chart.join(path), seen, order);
        }
    }
    if !dependencies.is_empty() {
        order.push(chart);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_chart_is_built_after_those_it_needs_and_a_circle_ends() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for (name, needs) in
            [("app", &["base", "leaf"][..]), ("base", &["leaf", "app"]), ("leaf", &[])]
        {
            let list: Vec<_> =
                needs.iter().map(|to| format!("{{repository: 'file://../{to}'}}")).collect();
            fs::create_dir(root.join(name)).unwrap();
            fs::write(
                root.join(name).join("Chart.yaml"),
                format!("dependencies: [{}]", list.join(",")),
            )
            .unwrap();
        }
        assert_eq!(build_order(&root, &root.join("app")), [root.join("base"), root.join("app")]);
    }
}
