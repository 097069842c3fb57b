//! Ticks that wait for a window, a freeze or a dependency, and taking them back.

use serde_json::Value;

use super::site::{Board, OFFICE_HOURS, Site, ZONE};
use crate::{local::support::Local, tools::support::Flavour};

/// It is evening. `db` and `web` are ticked, and wait for the morning.
fn ticked_in_the_evening(board: Board, keys: &str) -> Site {
    let site = Site::new(
        board,
        &format!(
            "dashboard: {{ timeZone: {ZONE} }}\n{keys}\nstacks:\n\
             - {{ tool: files, path: db }}\n- {{ tool: files, path: web, dependsOn: [db] }}"
        ),
    );
    site.set_clock(20);
    site.repo().declare("db", "v1").declare("web", "v1");
    site.scan();
    site.tick(&["db", "web"]);
    site.apply();
    site
}

fn deployed(site: &Site) -> [bool; 2] {
    ["db", "web"].map(|stack| site.placed(stack).exists())
}

#[test]
fn a_chain_waits_for_its_window_and_the_next_scheduled_run_starts_it() {
    for board in [Board::Local, Board::GitHub] {
        let site = ticked_in_the_evening(board, OFFICE_HOURS);
        let opens =
            format!("the deploy window, which opens {} 09:00", site.today.tomorrow().unwrap());
        site.shows(&format!("**db** · queued for {opens}"));
        site.shows(&format!("**web** · queued behind **db**, and for {opens}"));
        let scheduled = || match board {
            Board::Local => site.repo().sluiceway("auto").ok(),
            Board::GitHub => site.workflow.schedule().auto().ok().ran,
        };
        scheduled().says(&format!("waiting: db: queued for {opens}"));
        assert!(deployed(&site) == [false; 2] && site.workflow.dispatched().is_none());

        site.set_clock(9);
        scheduled();
        assert_eq!(deployed(&site), [true; 2], "{}", site.said());
    }
}

#[test]
fn a_change_that_moved_during_the_wait_is_refused() {
    let site = ticked_in_the_evening(Board::Local, OFFICE_HOURS);
    site.repo().declare("db", "v2").commit("Change");
    site.set_clock(12);
    assert_eq!(site.repo().apply(1)[0], "db refused a value changed since the tick");
    assert_eq!(deployed(&site), [false; 2]);
}

#[test]
fn a_merge_that_lifts_the_freeze_keeps_the_tick() {
    let freeze = "freezes: [{ from: 2020-01-01T00:00, to: 9999-12-31T23:59, reason: '@all <b>' }]";
    let site = ticked_in_the_evening(Board::GitHub, freeze);
    site.shows("Deploys are frozen until 9999-12-3");
    site.shows("the deploy freeze (<span>@</span>all &lt;b&gt;) at");
    site.repo().replace("sluiceway.yaml", freeze, "");
    site.merge(|| ());
    site.auto(site.workflow.dispatched().unwrap(), || ());
    assert_eq!(deployed(&site), [true; 2], "{}", site.said());
}

#[test]
fn what_waited_behind_a_cancelled_tick_ends_with_that_reason() {
    for board in [Board::Local, Board::GitHub] {
        let site = ticked_in_the_evening(board, OFFICE_HOURS);
        site.laptop("reviewer", "cancel db").ok();
        if board == Board::GitHub {
            // Also a run that reads no other box must see this one.
            site.set_clock(12);
            site.workflow.schedule().auto().ok();
            let told = "@ticker **web** was not deployed: the tick was taken back on a stack it";
            assert!(site.workflow.github.comments().concat().contains(told));
        }
        let log = site.laptop("ticker", "log --json").ok().json();
        let ended = |at: usize| ["outcome", "reason"].map(|key| log["records"][at][key].clone());
        assert_eq!(ended(0), ["taken-back", "the tick was taken back on a stack it depends on"]);
        assert_eq!(ended(1), ["taken-back", "the tick was taken back by reviewer"]);
        for row in ["db", "web"].map(|stack| site.row(stack)) {
            assert_eq!((&row["state"], &row["failed"]), (&"pending".into(), &false.into()));
        }
        site.shows("⚪ **db** · taken back");

        site.laptop("ticker", "cancel db").exits(2).says("no tick on db to take back");
        site.laptop("ticker", "tick db").ok();
        site.laptop("ticker", "cancel db").ok().says("unticked: db");
        site.set_clock(12);
        site.apply();
        assert_eq!(deployed(&site), [false; 2]);
    }
}

#[test]
fn only_a_person_with_write_access_takes_a_tick_back() {
    let site = ticked_in_the_evening(Board::GitHub, OFFICE_HOURS);
    site.workflow.github.world().roles.insert("reviewer".into(), "read");
    for (login, why) in [("reviewer", "needs write access"), ("tidy[bot]", "who ticked it")] {
        site.take_back(login, "db");
        site.apply();
        site.shows(why);
    }
    site.set_clock(12);
    site.apply();
    assert_eq!(deployed(&site), [true; 2], "{}", site.said());
}

#[test]
fn a_tick_is_taken_back_though_the_box_is_in_doubt() {
    let unverified = |site: &Site| _ = site.workflow.github.world().hidden_roles.insert("reviewer");
    let reworded = |site: &Site| {
        site.edit("reviewer", |body| {
            body.replace("[x] Take it back", "[x] Wrong size! Take it back")
        });
    };
    let and_scanned = |site: &Site| {
        reworded(site);
        site.scan();
    };
    for (board, doubt) in [
        (Board::GitHub, &unverified as &dyn Fn(&Site)),
        (Board::GitHub, &reworded),
        (Board::GitHub, &and_scanned),
        (Board::Local, &reworded),
        (Board::Local, &and_scanned),
    ] {
        let site = ticked_in_the_evening(board, OFFICE_HOURS);
        site.take_back("reviewer", "db");
        doubt(&site);
        site.set_clock(12);
        site.apply();
        assert_eq!(deployed(&site), [false; 2], "{}", site.said());
        site.laptop("ticker", "log").ok().says("taken back by reviewer");
    }
}

#[test]
fn a_dry_run_leaves_nothing_that_a_later_run_deploys() {
    let site = ticked_in_the_evening(Board::Local, OFFICE_HOURS);
    site.laptop("ticker", "cancel db").ok();
    site.tick(&["db", "web"]);
    site.repo().sluiceway("apply --dry-run").ok().says("rehearsed: web");
    site.set_clock(12);
    site.repo().sluiceway("apply").ok().says("Nothing is ticked");
}

/// The first version reads a payload only if `v` is 1 and it has no `window`.
#[test]
fn the_first_version_can_read_no_record_that_a_gate_may_hold() {
    let payloads = |site: Site| {
        Vec::from_iter(site.workflow.github.deployments().into_iter().map(|it| it.payload))
    };
    let can_read = |payload: &Value| payload["v"] == 1 && payload["window"] != true;
    let frozen = payloads(ticked_in_the_evening(Board::GitHub, OFFICE_HOURS));
    assert_eq!((frozen.len(), frozen.iter().any(can_read)), (2, false), "{frozen:?}");

    // The window is open, and may be closed by the time that `db` has deployed.
    let evening = OFFICE_HOURS.replace("17:00", "24:00");
    let open = payloads(ticked_in_the_evening(Board::GitHub, &evening));
    assert_eq!(Vec::from_iter(open.iter().map(can_read)), [true, false, true], "{open:?}");
}

#[test]
fn a_box_that_is_ticked_while_the_chain_runs_takes_its_tick_back() {
    let Some(tofu) = Flavour::find("tofu") else { return };
    let quiet = r#"resource "terraform_data" "a" {}"#;
    let takes_back = r#"resource "terraform_data" "a" {
      provisioner "local-exec" {
        command = "sed -i.bak '/:cancel stack=.web/s/... Take/[x] Take/' ../.sluiceway/dashboard.md"
      }
    }"#;
    let repo = tofu.repo(&[
        ("net", "", quiet),
        ("db", "dependsOn: [net]", takes_back),
        ("web", "dependsOn: [db]", quiet),
    ]);
    repo.scan_and_tick().sluiceway("apply").ok().says("taken back");
    let has_state = |stack| repo.path(stack).join("terraform.tfstate").exists();
    assert_eq!(["net", "db", "web"].map(has_state), [true, true, false]);
}
