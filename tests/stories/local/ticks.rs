//! What counts as a tick, and what it approves.

use super::support::{DASHBOARD, Local, repo};

#[test]
fn a_tick_counts_however_an_editor_saves_it() {
    let ticked = |text: &str| text.replace("- [ ] **web**", "- [x] **web**");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saves: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("[x]", "[X]").into(),
        |text| format!("\u{feff}{text}\n\n").into(),
        |text| text.replace('\n', "  \n").into(),
        utf16,
    ];
    let repo = repo("", &[("web", ""), ("mail", "")]);
    for (version, save) in saves.iter().enumerate() {
        repo.declare("web", &format!("v{version}")).sluiceway("scan").ok();
        repo.write(DASHBOARD, save(&ticked(&repo.read(DASHBOARD))));
        repo.sluiceway("status").ok().says("[x] web").says("[ ] mail");
        assert_eq!(repo.apply(0), ["web deployed"], "save {version}");
        assert_eq!(repo.deployed("web"), Some(format!("v{version}")));
    }
    assert_eq!(repo.deployed("mail"), None);
}

#[test]
fn a_row_that_was_edited_is_restored_and_deploys_nothing() {
    let repo = repo("", &[("web", "")]);
    repo.sluiceway("scan").ok();
    repo.replace(DASHBOARD, "- [ ] **web** · 1 create", "- [x] **web** · harmless");
    let [refused] = &repo.apply(1)[..] else { panic!() };
    assert!(refused.starts_with("web refused it was edited beyond its box"), "{refused}");
    assert!(repo.read(DASHBOARD).contains("- [ ] **web** · 1 create"));
    assert_eq!(repo.deployed("web"), None);

    repo.sluiceway("tick web").ok();
    assert_eq!(repo.apply(0), ["web deployed"]);
}

#[test]
fn a_scan_keeps_a_tick_only_while_the_whole_approval_stands() {
    let repo = repo("", &[("mail", ""), ("web", "")]);
    repo.scan_and_tick().declare("web", "v2").sluiceway("scan").ok();
    assert_eq!(repo.apply(0), ["mail deployed"]);
    assert_eq!(repo.rows(), ["mail in-sync", "web pending"]);
}

#[test]
fn a_dry_run_spends_the_tick_and_deploys_nothing() {
    let repo = repo("", &[("net", ""), ("web", "dependsOn: [net]")]);
    repo.scan_and_tick()
        .sluiceway("apply --dry-run")
        .ok()
        .says("rehearsed: net")
        .says("rehearsed: web");
    assert_eq!(repo.rows(), ["net pending", "web pending"]);
    assert_eq!(repo.trail(), ["web rehearsed", "net rehearsed"]);
    repo.sluiceway("apply").ok().says("Nothing is ticked.");
    assert_eq!(repo.deployed("net"), None);
}

#[test]
fn the_stop_switch_clears_a_tick() {
    let repo = repo("deploys: true", &[("web", "")]);
    repo.scan_and_tick().replace("sluiceway.yaml", "deploys: true", "deploys: false");
    assert_eq!(repo.apply(1), ["web refused deploys are turned off in sluiceway.yaml"]);
    repo.replace("sluiceway.yaml", "deploys: false", "deploys: true");
    assert!(repo.apply(0).is_empty());
}

#[test]
fn a_change_that_went_away_is_no_deploy() {
    let repo = repo("", &[("web", "")]);
    repo.scan_and_tick().apply(0);
    repo.declare("web", "v2").scan_and_tick().declare("web", "v1");
    assert_eq!(repo.apply(0), ["web in-sync nothing to deploy, already in sync"]);
    assert_eq!(repo.trail(), ["web no changes", "web deployed"]);
}

#[test]
fn a_row_from_before_the_seal_is_refused_once() {
    let repo = repo("valueFingerprint: false\nsourceCheck: false", &[("web", "")]);
    repo.scan_and_tick().replace(
        "sluiceway.yaml",
        "valueFingerprint: false\nsourceCheck: false",
        "",
    );
    assert_eq!(repo.apply(1), ["web refused a value changed since the tick"]);
    repo.sluiceway("tick web").ok();
    assert_eq!(repo.apply(0), ["web deployed"]);
}

#[test]
fn a_refusal_for_the_source_names_the_files() {
    let repo = repo("", &[("web", "")]);
    repo.scan_and_tick()
        .write("web/notes.sh", "true")
        .write("build.sh", "true")
        .commit("Add scripts");
    repo.sluiceway("apply")
        .exits(1)
        .says("the stack's files changed since the tick")
        .says("its files that changed: web/notes.sh")
        .says("these changed: build.sh")
        .says("scan.unrelated");
}

#[test]
fn a_damaged_or_deleted_dashboard_is_redrawn_with_its_records() {
    let repo = repo("", &[("mail", ""), ("web", "")]);
    repo.sluiceway("scan").ok();
    repo.sluiceway("tick web").ok();
    repo.apply(0);
    for damage in [None, Some(&b""[..]), Some(b"\xff\x00 - [x] noise")] {
        match damage {
            Some(bytes) => _ = repo.write(DASHBOARD, bytes),
            None => std::fs::remove_file(repo.path(DASHBOARD)).unwrap(),
        }
        repo.sluiceway("scan").ok();
        assert!(repo.read(DASHBOARD).contains("- [ ] **mail**"));
        assert_eq!(repo.trail(), ["web deployed"]);
    }
}

#[test]
fn tick_says_what_it_cannot_tick_and_then_ticks_nothing() {
    let repo = repo("", &[("network", ""), ("web", "")]);
    repo.sluiceway("tick web").exits(2).says("sluiceway scan");
    repo.sluiceway("scan").ok();
    repo.sluiceway("tick web netwrok").exits(2).says("the nearest is network");
    assert!(repo.apply(0).is_empty());
    repo.sluiceway("resolve").exits(2).says("`sluiceway apply` does both");
}

#[test]
fn kept_output_is_private_and_gives_the_rows_digests() {
    use std::os::unix::fs::PermissionsExt;
    let repo = repo("", &[("web", "")]);
    let kept = repo.outside("kept");
    repo.run(&["scan", "--keep-output", kept.to_str().unwrap()]).ok().says("holds secrets");
    let file = kept.join("web.preview");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let row = format!("@{DASHBOARD}");
    repo.run(&["verify", "--stack", "web", "--row", &row, file.to_str().unwrap()]).ok();
}
