//! Dependencies, bulk boxes and on-merge stacks, in one run.

use super::support::{DASHBOARD, Local, deploys, placed, repo};

const CHAIN: [(&str, &str); 3] =
    [("web", "dependsOn: [proxy]"), ("proxy", "dependsOn: [net]"), ("net", "")];

#[test]
fn a_chain_deploys_in_order() {
    assert_eq!(
        repo("", &CHAIN).scan_and_tick().apply(0),
        ["net deployed", "proxy deployed", "web deployed"]
    );
    let phases = [("a", "phase: late"), ("b", "phase: early")];
    assert_eq!(
        repo("phases: [early, late]", &phases).scan_and_tick().apply(0),
        ["b deployed", "a deployed"]
    );
}

#[test]
fn a_dependency_is_never_deployed_unasked() {
    let repo = repo("", &CHAIN);
    repo.sluiceway("scan").ok();
    repo.sluiceway("tick proxy web").ok();
    let held = ["proxy refused net must deploy first", "web refused proxy must deploy first"];
    assert_eq!(repo.apply(1), held.map(|line| format!("{line}; tick them together")));
    assert!(repo.trail().is_empty());
}

#[test]
fn a_refusal_fails_all_that_waits_on_it_and_every_row_comes_back() {
    let repo = repo("", &CHAIN);
    repo.scan_and_tick().declare("net", "v2");
    let expected = [
        "net refused a value changed since the tick",
        "proxy failed a stack it depends on did not deploy",
        "web failed a stack it depends on did not deploy",
    ];
    assert_eq!(repo.apply(1), expected);
    assert_eq!(repo.rows(), ["net pending", "proxy pending", "web pending"]);
    assert_eq!(repo.read(DASHBOARD).matches("last deploy failed").count(), 3);

    repo.sluiceway("tick --all-pending").ok();
    assert_eq!(repo.apply(0).len(), 3);
    assert!(!repo.read(DASHBOARD).contains("last deploy failed"));
}

#[test]
fn one_bulk_tick_repairs_42_stacks_some_in_a_chain() {
    let ids: Vec<_> = (0..42).map(|n| format!("s{n:02}")).collect();
    let entry =
        |n: usize| if n % 14 > 10 { format!("dependsOn: [{}]", ids[n - 1]) } else { String::new() };
    let entries: Vec<_> = (0..42).map(entry).collect();
    let stacks: Vec<_> = ids.iter().zip(&entries).map(|(id, entry)| (&**id, &**entry)).collect();
    let repo = repo("drift: { enabled: true }\ndashboard: { recentlyDeployed: 42 }", &stacks);
    repo.scan_and_tick().apply(0);
    for id in &ids {
        repo.write(placed(id), "by hand");
    }
    repo.sluiceway("scan --drift").ok().says("42 drifted");

    repo.replace(DASHBOARD, "- [ ] Repair all", "- [x] Repair all");
    repo.sluiceway("apply").ok().says("tick the confirm box");
    repo.replace(DASHBOARD, "- [ ] **Confirm", "- [x] **Confirm");
    assert_eq!(repo.apply(0).len(), 42);

    assert_eq!(repo.trail().iter().filter(|line| line.ends_with(" drift fixed")).count(), 42);
    assert!(ids.iter().all(|id| repo.deployed(id).as_deref() == Some("v1")));
    repo.sluiceway("scan --drift").ok().says("scanned: 42 in sync");
}

#[test]
fn a_confirm_box_goes_when_only_a_fingerprint_moves() {
    let repo = repo("sourceCheck: false", &[("mail", ""), ("web", "")]);
    repo.sluiceway("scan").ok();
    repo.replace(DASHBOARD, "- [ ] Deploy all", "- [x] Deploy all").sluiceway("apply").ok();
    repo.replace(DASHBOARD, "- [ ] **Confirm", "- [x] **Confirm");
    repo.declare("web", "v2").sluiceway("scan").ok();
    assert!(repo.read(DASHBOARD).contains(r#"note="changed" moved="web""#));
    assert!(repo.apply(0).is_empty());
}

#[test]
fn known_drift_stays_on_its_row_until_it_is_gone() {
    let repo = repo("drift: { enabled: true }", &[("web", "")]);
    repo.scan_and_tick().apply(0);
    repo.write(placed("web"), "by hand").sluiceway("scan").ok().says("1 in sync");
    repo.sluiceway("scan --drift").ok();
    repo.sluiceway("scan").ok().says("1 drifted");

    repo.sluiceway("tick --all-drifted").ok();
    repo.write(placed("web"), "v1").sluiceway("apply").ok().says("there was nothing to repair");
    assert_eq!(repo.trail()[0], "web drift gone");
}

#[test]
fn auto_deploys_on_merge_only_what_is_committed_and_destroys_nothing() {
    let repo = repo("", &[("mail", ""), ("web", "deploy: on-merge")]);
    let auto = || deploys(&repo.sluiceway("auto --json").ok());
    repo.sluiceway("scan").ok();
    assert_eq!(repo.deployed("web"), None);
    assert_eq!(auto(), ["web deployed"]);

    repo.declare("web", "v2");
    assert!(auto().is_empty());
    repo.commit("Change web");
    assert_eq!(auto(), ["web deployed"]);

    repo.write("web/files.yaml", "files: []").commit("Drop the file");
    assert!(auto().is_empty());
    assert_eq!(repo.rows(), ["mail pending", "web pending"]);
    assert_eq!(repo.deployed("web").as_deref(), Some("v2"));
}
