//! A deploy that is stopped halfway, and one that holds the state's lock.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use sluiceway_testkit::sandbox::{Ran, Sandbox};

use super::support::*;

with_both_tools!(ctrl_c_lets_the_tool_save_and_unlock, a_killed_run_leaves_no_deploy_behind);

const SLOW: &str = r#"
    resource "terraform_data" "first" {}
    resource "terraform_data" "slow" {
      input = terraform_data.first.id
      provisioner "local-exec" {
        command = "[ -e $HOME/started ] || { touch $HOME/started; exec sleep 300; }"
      }
    }"#;

/// Returns while the tool is in the middle of its deploy.
fn deploying(tool: Flavour) -> (Sandbox, Child) {
    let repo = tool.repo(&[("app", "", SLOW)]);
    repo.scan().ok();
    repo.tick_all();
    let mut apply = repo.command();
    let run = apply.arg("apply").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| repo.home().join("started").exists());
    (repo, run)
}

fn signal(run: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&run), signal).unwrap();
    run.wait_with_output().unwrap().into()
}

#[track_caller]
fn assert_saved_and_unlocked(repo: &Sandbox) {
    assert!(repo.read("app/terraform.tfstate").contains("\"first\""));
    assert!(!repo.path("app/.terraform.tfstate.lock.info").exists());
    assert_eq!(repo.temp().read_dir().unwrap().count(), 0);
}

fn ctrl_c_lets_the_tool_save_and_unlock(tool: Flavour) {
    let (repo, run) = deploying(tool);
    assert_ne!(signal(run, Signal::INT).code, 0);
    assert_saved_and_unlocked(&repo);
    assert_eq!(repo.newest_word("app"), "failed");
    repo.ship().deployed();
}

fn a_killed_run_leaves_no_deploy_behind(tool: Flavour) {
    let (repo, run) = deploying(tool);
    signal(run, Signal::KILL);
    assert!(files_under(&repo.temp()).iter().any(|file| file.ends_with("plain.tfplan")));
    repo.ship().deployed();
    assert_saved_and_unlocked(&repo);
}

#[test]
fn a_held_lock_reads_as_busy() {
    let Some(tofu) = Flavour::find("tofu") else { return };
    let repo = tofu.repo(&[("app", "", SLOW)]);
    repo.scan().ok();
    repo.tick_all();
    let mut other = repo.program("tofu");
    other.args(["-chdir=app", "apply", "-auto-approve"]).stdout(Stdio::piped());
    let other = other.stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| repo.home().join("started").exists());
    let applied = repo.apply();
    signal(other, Signal::INT);
    applied.ended("app", "failed", "another update holds the stack's lock");
}
