//! Real processes that are killed, run out of disk, or run at the same time.

use std::{
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use sluiceway_testkit::sandbox::{Ran, Sandbox, binary};

use super::support::{DASHBOARD, Local, deploys, repo};

const STACKS: [(&str, &str); 4] =
    [("a", ""), ("b", "dependsOn: [a]"), ("c", "dependsOn: [b]"), ("d", "")];

/// How many moments of a run each test tries. `SLUICEWAY_KILLS` asks for more.
fn moments() -> u32 {
    std::env::var("SLUICEWAY_KILLS").map_or(12, |count| count.parse().unwrap())
}

fn start(repo: &Sandbox, args: &[&str]) -> Child {
    repo.command().args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn ticked(version: &str) -> Sandbox {
    let repo = repo("dashboard: { recentlyDeployed: 50 }", &STACKS);
    for (id, _) in STACKS {
        repo.declare(id, version);
    }
    repo.scan_and_tick();
    repo
}

/// After whatever went wrong, the next apply settles it, and no tick has had two deploys.
#[track_caller]
fn assert_recovers(repo: &Sandbox, version: &str) {
    assert_eq!(repo.rows().len(), STACKS.len());
    assert!(repo.read(DASHBOARD).trim_end().ends_with("</sub>"), "the dashboard is cut off");
    let next = repo.sluiceway("apply --json");
    assert!(next.code <= 1, "{next}");

    let (rows, trail) = (repo.rows(), repo.trail());
    for (row, (id, _)) in rows.iter().zip(STACKS) {
        let ended: Vec<_> = trail.iter().filter(|line| line.starts_with(id)).collect();
        let taken = ended.iter().filter(|line| !line.ends_with("failed")).count();
        assert!(taken <= 1, "{id} was applied twice: {trail:?}");
        let in_sync = repo.deployed(id).as_deref() == Some(version);
        assert!(
            row.ends_with("pending") || (row.ends_with("in-sync") && in_sync),
            "{rows:?}\n{next}"
        );
        assert!(
            in_sync || !ended.is_empty() || repo.read(DASHBOARD).contains("first"),
            "{id}'s tick vanished"
        );
    }
    assert!(repo.apply(0).is_empty());
    repo.scan_and_tick().apply(0);
    assert!(STACKS.iter().all(|(id, _)| repo.deployed(id).as_deref() == Some(version)));
}

fn kill_at_many_moments(command: &str) {
    let sample = ticked("v2");
    let began = Instant::now();
    sample.sluiceway(command).ok();
    let whole = began.elapsed();

    let mut killed = 0;
    for moment in 0..moments() {
        let repo = ticked("v2");
        let mut run = start(&repo, &[command]);
        std::thread::sleep(whole * moment / moments());
        run.kill().unwrap();
        killed += u32::from(run.wait().unwrap().code().is_none());
        assert_recovers(&repo, "v2");
    }
    eprintln!("{killed} of {} runs of {command} were killed before their end", moments());
    assert!(killed > 0);
}

#[test]
fn an_apply_may_be_killed_at_any_moment() {
    kill_at_many_moments("apply");
}

#[test]
fn a_scan_may_be_killed_at_any_moment() {
    kill_at_many_moments("scan");
}

/// A limit on file size fails writes as a full disk does, and needs no mount.
#[test]
fn the_disk_may_fill_at_any_size() {
    let mut failed = 0;
    for (blocks, command) in
        [0, 1, 8, 24, 40, 56, 72].into_iter().flat_map(|n| [(n, "scan"), (n, "apply")])
    {
        let repo = ticked("v2");
        let script = format!(r#"trap '' XFSZ; ulimit -f {blocks}; exec "$0" {command}"#);
        let ran = Ran::from(repo.program("sh").args(["-c", &script]).arg(binary()));
        assert!(ran.code <= 1 && (ran.code == 0 || ran.stderr.contains("could not")), "{ran}");
        failed += ran.code;
        assert_recovers(&repo, "v2");
    }
    assert!(failed > 0);
}

#[test]
fn runs_at_the_same_time_deploy_each_tick_once() {
    for moment in 0..moments() / 2 {
        let repo = ticked("v2");
        let first = start(&repo, &["apply", "--json"]);
        std::thread::sleep(Duration::from_millis(moment.into()));
        let (second, scan) = (start(&repo, &["apply", "--json"]), start(&repo, &["scan"]));

        let ended = |run: Child| Ran::from(run.wait_with_output().unwrap());
        let mut all = [deploys(&ended(first)), deploys(&ended(second))].concat();
        assert!(ended(scan).code <= 1);
        all.extend(deploys(&repo.sluiceway("apply --json")));
        all.retain(|line| !line.ends_with("came first"));
        all.sort();
        assert_eq!(all, ["a deployed", "b deployed", "c deployed", "d deployed"]);
        assert_eq!(repo.rows(), ["a in-sync", "b in-sync", "c in-sync", "d in-sync"]);
    }
}
