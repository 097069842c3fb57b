//! What `check` says about a workflow.

use std::fs;

use sluiceway::cli::files_only::check;
use sluiceway_testkit::sandbox::project_root;

use super::{BACKEND, with_files};

fn example(name: &str) -> String {
    fs::read_to_string(project_root().join("examples/workflows").join(name)).unwrap()
}

fn warnings(workflow: &str, config: &str) -> Vec<String> {
    let sandbox = with_files(&[
        ("a/main.tofu", BACKEND),
        (".github/workflows/deploy.yml", workflow),
        ("sluiceway.yaml", config),
    ]);
    let report = check::report(sandbox.root()).unwrap();
    assert!(!report.to_string().contains("No workflow runs"));
    report.warnings
}

#[test]
fn the_examples_have_no_gap() {
    for file in fs::read_dir(project_root().join("examples/workflows")).unwrap() {
        let workflow = example(file.unwrap().file_name().to_str().unwrap());
        assert_eq!(warnings(&workflow, "stacks: [{ path: a, deploy: on-merge }]"), [""; 0]);
    }
}

#[test]
fn each_gap_gets_its_own_warning() {
    let cases = [
        ("sluiceway.yml", "  issues:\n    types: [edited]\n", "", "does not run on `issues`"),
        ("sluiceway.yml", "[edited]", "[opened]", "lacks `edited`"),
        ("sluiceway.yml", "  schedule:", "  release:", "does not run on `schedule`"),
        ("sluiceway.yml", "deployments: write", "deployments: read", "needs `deployments: write`"),
        ("sluiceway.yml", "concurrency:", "env:", "has no `concurrency` group"),
        ("sluiceway.yml", "queue: max", "", "lacks `queue: max`"),
        ("sluiceway.yml", "queue: max", "cancel-in-progress: true", "stop a deploy halfway"),
        ("split.yml", "always() && ", "", "lacks `if: always()`"),
        ("split.yml", "mode: settle", "mode: check", "no job runs `settle`"),
        ("split.yml", "needs: scan", "needs: resolve", "a merge deploys nothing"),
    ];
    for (name, from, to, expected) in cases {
        let workflow = example(name).replace(from, to);
        let found = warnings(&workflow, "stacks: [{ path: a, deploy: on-merge }]");
        assert!(matches!(&found[..], [only] if only.contains(expected)), "{expected}: {found:?}");
    }
}

#[test]
fn merging_needs_more_permissions() {
    let found = warnings(&example("sluiceway.yml"), "mergeAndDeploy: { authors: [ticker] }");
    let expected = "job `sluiceway` needs `contents: write`, `statuses: read` under `permissions`";
    assert_eq!(found, [format!(".github/workflows/deploy.yml: {expected}")]);
}
