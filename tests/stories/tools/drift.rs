//! Drift with the real `local` provider.

use std::fs;

use sluiceway_testkit::servers::Vault;

use super::support::*;

with_both_tools!(a_drifted_stack_is_repaired_behind_a_pending_one);

pub fn local_file(name: &str) -> String {
    format!(
        r#"resource "local_file" "a" {{
             filename = pathexpand("~/{name}.txt")
             content  = "v1"
           }}"#
    )
}

fn a_drifted_stack_is_repaired_behind_a_pending_one(tool: Flavour) {
    let version = r#"resource "terraform_data" "a" { input = "v1" }"#;
    let repo = tool.repo(&[
        ("net", "", version),
        ("db", "dependsOn: [net], drift: { enabled: true }", &local_file("db")),
        ("app", "dependsOn: [db]", version),
    ]);
    repo.ship().deployed();
    repo.replace("net/main.tf", "v1", "v2").replace("app/main.tf", "v1", "v2").commit("Release");
    repo.write(repo.home().join("db.txt"), "edited by hand");

    repo.scan_for_drift().ok();
    assert_eq!(
        ["net", "db", "app"].map(|stack| repo.state(stack)),
        ["pending", "drift", "pending"]
    );
    repo.run(&["tick", "net", "db", "app"]).ok();
    let deploys = repo.apply().deployed().ran.json();
    assert_eq!([0, 1, 2].map(|at| deploys["deploys"][at]["stack"].clone()), ["net", "db", "app"]);
    assert_eq!(repo.read(repo.home().join("db.txt")), "v1");
    assert_eq!(repo.newest_word("db"), "drift fixed");
}

#[test]
fn only_the_drift_that_was_ticked_is_repaired_and_never_what_is_ignored() {
    let (Some(tool), Some(vault)) = (Flavour::find("tofu"), Vault::start(false)) else { return };
    let code = r#"
        resource "vault_policy" "loose" {
          name   = "loose"
          policy = "// as coded"
          lifecycle { ignore_changes = [policy] }
        }
        resource "vault_policy" "strict" {
          name   = "strict"
          policy = "// as coded"
        }"#;
    let mut repo = tool.repo(&[("acl", "drift: { enabled: true }", code)]);
    repo.env("VAULT_ADDR", &vault.address).env("VAULT_TOKEN", &vault.token);
    repo.ship().deployed();
    let edited = repo.outside("edited.hcl");
    repo.write(&edited, "// by hand");
    let edit = |name| vault.run(&["policy", "write", name, edited.to_str().unwrap()]);

    edit("loose");
    edit("strict");
    repo.scan_for_drift().ok();
    let dashboard = repo.dashboard();
    assert!(dashboard.contains("strict") && !dashboard.contains("loose"), "{dashboard}");
    repo.run(&["tick", "acl"]).ok();
    repo.write(&edited, "// by hand, again");
    edit("strict");
    repo.apply().ended("acl", "refused", VALUE_MOVED);

    repo.run(&["tick", "acl"]).ok();
    repo.apply().deployed();
    vault.run(&["policy", "read", "strict"]).says("as coded");
    vault.run(&["policy", "read", "loose"]).says("by hand");
}

#[test]
fn drift_that_was_put_back_is_gone() {
    let Some(tool) = Flavour::find("terraform") else { return };
    let reader = r#"resource "terraform_data" "reader" { triggers_replace = local_file.a.id }"#;
    let code = format!("{}\n{reader}", local_file("db"));
    let repo = tool.repo(&[("db", "drift: { enabled: true }", &code)]);
    repo.ship().deployed();
    let deployed = repo.read("db/terraform.tfstate");
    fs::remove_file(repo.home().join("db.txt")).unwrap();
    repo.scan_for_drift().ok();
    // The repair would replace a resource that has not drifted, so the row must say so.
    let dashboard = repo.dashboard();
    assert!(dashboard.contains("1 replace") && dashboard.contains("reader"), "{dashboard}");
    repo.run(&["tick", "--all-drifted"]).ok();

    repo.write(repo.home().join("db.txt"), "v1");
    repo.apply().ended("db", "in-sync", "").ran.clone().ok().says("nothing to repair");
    assert_eq!([repo.newest_word("db"), repo.state("db")], ["drift gone", "in-sync"]);
    assert_eq!(repo.read("db/terraform.tfstate"), deployed);
}

#[test]
fn a_failed_check_leaves_the_preview_standing() {
    let Some(tofu) = Flavour::find("tofu") else { return };
    let mut repo = tofu.example("release");
    repo.replace("sluiceway.yaml", "stacks:", "drift: { enabled: true }\nstacks:").commit("Drift");
    wrap_tool(
        &mut repo,
        "tofu",
        r#"case "$*" in *-refresh=true*) exit 1;; esac; exec "$REAL" "$@""#,
    );
    repo.scan_for_drift();
    assert_eq!(repo.state("app"), "pending");
    assert!(repo.dashboard().contains("drift not checked"), "{}", repo.dashboard());
}
