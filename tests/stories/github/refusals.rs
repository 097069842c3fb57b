//! What a ticker is told when the seal or the source moved, and what must keep a tick.

use sluiceway_testkit::github::{BOT, Workflow};

use super::{assert_has, assert_lacks, only_comment, placed, records, row, rows, scanned};

/// Takes keys off the rows' markers, as if a writer that lacks them had drawn the dashboard.
fn drawn_without(workflow: &Workflow, keys: &str) {
    let keys = regex_lite::Regex::new(&format!(r#" ({keys})="\w+""#)).unwrap();
    let body = keys.replace_all(&workflow.github.body(), "").into_owned();
    workflow.github.world().dashboard().edit(BOT, body);
}

#[test]
fn a_row_without_the_new_keys_is_refused_once() {
    for (keys, reason) in [
        ("seal|source|core", "a detail of the change differs from the one ticked"),
        ("source", "the stack's files changed since the tick"),
    ] {
        let workflow = scanned("", &["web"]);
        let approval = row(&workflow, "web").marker.approval();
        drawn_without(&workflow, keys);
        workflow.tick("ticker", &["web"]).auto().exits(1);

        assert_eq!(records(&workflow), [format!("web: error, {reason}")]);
        assert_has(
            &only_comment(&workflow),
            &format!("@ticker **web** was not deployed: {reason}"),
        );
        assert_eq!(placed(&workflow, "web"), "nothing");
        assert_eq!(row(&workflow, "web").marker.approval(), approval);

        workflow.tick("ticker", &["web"]).auto().ok();
        assert_eq!(placed(&workflow, "web"), "v1");
    }
}

#[test]
fn changed_files_are_named_in_the_log_and_not_in_the_comment() {
    let workflow = scanned("", &["web"]);
    workflow.repo.write("web/policy.json", "{}").write("shared.txt", "nobody claims this");
    drop(workflow.push("Add files"));
    let step = workflow.tick("ticker", &["web"]).auto().exits(1);

    let step = step.says("web/policy.json").says("shared.txt").says("scan.unrelated");
    assert_eq!(step.result()["reason"], "the stack's files changed since the tick");
    assert_lacks(&only_comment(&workflow), "policy.json");
    assert_eq!(rows(&workflow), ["web: pending"]);
}

#[test]
fn a_tick_outlasts_merges_that_are_not_about_its_stack() {
    let workflow = scanned("", &["db", "web"]);
    super::set(&workflow, "db", "v2");
    workflow.repo.write("README.md", "Hello");
    workflow.repo.replace("sluiceway.yaml", "path: db", "path: db, tickers: admin");
    drop(workflow.push("Change the rest"));
    workflow.tick("ticker", &["web"]).auto().ok();
    assert_eq!(records(&workflow), ["web: success"]);
}
