//! `approvals`: who counts, and for how long.

use serde_json::json;
use sluiceway_testkit::github::BOT;

use super::site::{Board, Site};
use crate::local::support::Local;

fn scanned(board: Board, approvals: usize) -> Site {
    let stacks = "- { tool: files, path: db }\n- { tool: files, path: web, dependsOn: [db] }";
    let site = Site::new(board, &format!("approvals: {approvals}\nstacks:\n{stacks}"));
    site.repo().declare("db", "v1").declare("web", "v1");
    site.scan();
    site
}

/// Gives the approvers of `db` afterwards.
fn approve(site: &Site, login: &str) -> serde_json::Value {
    site.tick_as(login, &["db"]);
    site.apply();
    site.row("db")["approvers"].clone()
}

#[test]
fn the_same_person_twice_and_a_bot_do_not_count() {
    for board in [Board::Local, Board::GitHub] {
        let site = scanned(board, 3);
        site.shows("needs 3 approvals");
        assert_eq!(approve(&site, "ticker"), json!(["ticker"]));
        assert_eq!(approve(&site, "ticker"), json!(["ticker"]));
        site.shows("a person counts once");
        assert_eq!(approve(&site, "helper[bot]"), json!(["ticker"]));
        site.scan();
        assert_eq!(approve(&site, "reviewer"), json!(["ticker", "reviewer"]));
        assert_eq!(site.row("db")["approvalsMissing"], 1);
        let line = "ticked by ticker, ticked by reviewer · needs 1 more approval";
        site.laptop("ticker", "status").ok().says(line);
        assert!(!site.placed("db").exists());

        assert_eq!(approve(&site, "admin"), json!([]));
        assert!(site.placed("db").exists(), "{}", site.said());
    }
}

#[test]
fn the_count_starts_again_when_a_digest_moves_or_someone_takes_it_back() {
    for board in [Board::Local, Board::GitHub] {
        let site = scanned(board, 2);
        approve(&site, "ticker");
        // Only `source` moves.
        site.repo().write("db/script.sh", "echo");
        site.scan();
        assert_eq!(approve(&site, "reviewer"), json!(["reviewer"]));
        site.take_back("reviewer", "db");
        assert_eq!(approve(&site, "ticker"), json!(["ticker"]), "{}", site.said());
        site.laptop("admin", "cancel db").ok();
        site.apply();
        assert_eq!(site.row("db")["approvers"], json!([]));
        assert!(!site.placed("db").exists());
    }
}

#[test]
fn an_approval_is_taken_back_though_the_access_lookup_fails() {
    let site = scanned(Board::GitHub, 2);
    approve(&site, "ticker");
    site.take_back("admin", "db");
    site.workflow.github.world().hidden_roles.insert("admin");
    assert_eq!(approve(&site, "reviewer"), json!(["reviewer"]), "{}", site.said());
    assert!(!site.placed("db").exists());
}

#[test]
fn a_chain_is_approved_together_and_the_hand_off_carries_its_approvers() {
    let site = scanned(Board::GitHub, 2);
    site.workflow.tick("ticker", &["db", "web"]).split();
    assert!(site.workflow.github.deployments().is_empty());
    site.workflow.tick("reviewer", &["db", "web"]).split();
    site.workflow.dispatched().unwrap().split();
    assert!(site.placed("web").exists(), "{}", site.said());
    for record in site.workflow.github.deployments() {
        // The first version reads no payload of another.
        let people = [&record.payload["approvers"][0]["login"], &record.payload["ticker"]];
        assert_eq!(
            (&record.payload["v"], people),
            (&json!(2), [&json!("ticker"), &json!("reviewer")])
        );
    }
}

#[test]
fn two_people_at_one_machine_tick_in_turn() {
    let site = scanned(Board::Local, 2);
    site.laptop("Ann, of Ops", "tick db").ok();
    site.laptop("Bo", "tick db").ok().says("approved by Ann, of Ops");
    assert_eq!(site.repo().apply(0), ["db deployed"]);
}

#[test]
fn an_approver_whom_a_workflow_wrote_on_the_row_does_not_count() {
    let site = scanned(Board::GitHub, 2);
    approve(&site, "reviewer");
    let forged = site.dashboard().replace("reviewer", "admin");
    site.workflow.github.world().dashboard().edit(BOT, forged);
    assert_eq!(approve(&site, "reviewer"), json!(["reviewer"]));
    assert!(!site.placed("db").exists());
}
