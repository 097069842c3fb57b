//! The local board as earlier versions, later versions and editors leave it.

use std::fs;

use serde_json::{Value, json};
use sluiceway_testkit::sandbox::Sandbox;

use super::with_files;

const DASHBOARD: &str = ".sluiceway/dashboard.md";
const LEDGER: &str = ".sluiceway/ledger.sqlite";

/// `db` was deployed, `web` was refused, and then `web` was ticked again in an editor.
fn first_version() -> Sandbox {
    let sandbox = with_files(&[
        ("db/files.yaml", "files: []\n"),
        ("web/files.yaml", "files: [{ path: web.conf, content: v3 }]\n"),
        ("sluiceway.yaml", "stacks: [{ path: db, tool: files }, { path: web, tool: files }]"),
    ]);
    sandbox.commit("Add stacks");
    sandbox.copy_fixture("stored/v1/local", ".sluiceway");
    sandbox
}

fn columns(sandbox: &Sandbox, list: &str, keys: &[&str]) -> Value {
    let status = sandbox.run(&["status", "--json"]).ok().json();
    let of = |item: &Value| keys.iter().map(|key| item[key].clone()).collect::<Value>();
    status[list].as_array().unwrap().iter().map(of).collect()
}

fn bytes(sandbox: &Sandbox) -> [Vec<u8>; 2] {
    [DASHBOARD, LEDGER].map(|path| fs::read(sandbox.path(path)).unwrap())
}

#[test]
fn the_first_versions_board_opens_and_goes_on() {
    let sandbox = first_version();
    let before = bytes(&sandbox);
    assert_eq!(
        columns(&sandbox, "rows", &["stack", "state", "ticked", "failed", "source"]),
        json!([
            ["db", "in-sync", false, false, null],
            ["web", "pending", true, true, "d127f14c2468292c"]
        ])
    );
    assert_eq!(bytes(&sandbox), before);

    // The stored tick approved `v2`.
    sandbox.run(&["apply"]).exits(1).says("since the tick");
    sandbox.run(&["tick", "web"]).ok();
    sandbox.run(&["apply"]).ok();
    assert_eq!(sandbox.read(".sluiceway/files/web.conf"), "v3");
    assert_eq!(
        columns(&sandbox, "trail", &["record", "stack", "word"]),
        json!([
            [5, "web", "deployed"],
            [4, "web", "failed"],
            [3, "web", "failed"],
            [1, "db", "deployed"]
        ])
    );
}

#[test]
fn a_newer_dashboard_or_ledger_is_refused_and_left_untouched() {
    let (dashboard, ledger) = (first_version(), first_version());
    dashboard.replace(DASHBOARD, r#"dashboard v="1""#, r#"dashboard v="2""#);
    // The last byte of `user_version` in SQLite's header.
    let [_, mut newer] = bytes(&ledger);
    newer[63] = 2;
    ledger.write(LEDGER, newer);
    for sandbox in [dashboard, ledger] {
        let before = bytes(&sandbox);
        for command in [&["status"][..], &["scan"], &["tick", "web"], &["apply"]] {
            let ran = sandbox.run(command).says("format 2").says("upgrade Sluiceway");
            assert!(ran.code != 0 && bytes(&sandbox) == before, "{ran}");
        }
    }
}

#[test]
fn status_tells_an_edit_from_the_way_that_a_file_was_saved() {
    let sandbox = first_version();
    sandbox.replace(DASHBOARD, "last deploy failed", "last\u{a0}deploy\u{a0}failed");
    sandbox.run(&["status"]).ok().says("[x] web").never_says("does not count");
    sandbox.replace(DASHBOARD, "1 create <!--", "harmless <!--");
    sandbox.run(&["status"]).ok().says("[ ] web  1 create").says("is out of date: web.");
}

#[test]
fn a_scan_redraws_a_damaged_or_deleted_dashboard_with_every_record() {
    let sandbox = first_version();
    let (text, trail) = (sandbox.read(DASHBOARD), columns(&sandbox, "trail", &["record"]));
    for damaged in [None, Some(&b"\xff\0 binary"[..]), Some(&text.as_bytes()[..300])] {
        match damaged {
            Some(bytes) => _ = sandbox.write(DASHBOARD, bytes),
            None => fs::remove_file(sandbox.path(DASHBOARD)).unwrap(),
        }
        sandbox.run(&["scan"]).ok();
        let redrawn = sandbox.read(DASHBOARD);
        assert!(redrawn.contains("- [ ] **web**") && redrawn.contains("last deploy failed"));
        assert_eq!(columns(&sandbox, "trail", &["record"]), trail);
    }
}
