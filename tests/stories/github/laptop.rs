//! `--board github`, with a person's token.

use serde_json::json;

use super::{placed, records, row, rows, scanned};

#[test]
fn status_and_tick_are_the_persons_own() {
    let workflow = scanned("", &["db", "web"]);
    let status =
        || workflow.laptop("reader", &["status", "--board", "github", "--json"]).ok().json();
    assert_eq!(status()["rows"][1]["hash"], json!(row(&workflow, "web").marker.hash));

    workflow.laptop("reader", &["tick", "--board", "github", "web"]).exits(1);
    workflow.laptop("ticker", &["tick", "--board", "github", "web"]).ok();
    assert_eq!(rows(&workflow), ["db: pending", "web: pending, ticked"]);

    workflow.edit("reviewer", |body| format!("{body}\n")).auto().ok();
    assert_eq!(placed(&workflow, "web"), "v1");
    assert_eq!(workflow.github.deployments()[0].payload["ticker"], "ticker");
    assert_eq!(status()["trail"][0]["stack"], "web");
    assert!(!workflow.repo.path(".sluiceway/dashboard.md").exists());
}

#[test]
fn a_laptop_cannot_scan_or_deploy() {
    let workflow = scanned("", &["web"]);
    drop(workflow.tick("ticker", &["web"]));
    let before = workflow.github.body();
    for command in ["scan", "apply"] {
        let ran = workflow.laptop("admin", &[command, "--board", "github"]).says("workflow");
        assert_ne!(ran.code, 0);
    }
    assert_eq!((workflow.github.body(), records(&workflow)), (before, vec![]));
    workflow.laptop("unknown", &["status", "--board", "github"]).says("the token is wrong");
}
