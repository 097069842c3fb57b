//! A deploy that is stopped halfway, and one that holds the state's lock.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use sluiceway_testkit::sandbox::{Ran, Sandbox, tool};

use super::support::*;

with_both_tools!(ctrl_c_lets_the_tool_save_and_unlock);

const SLOW: &str = r#"
    resource "terraform_data" "first" {}
    resource "terraform_data" "slow" {
      input = terraform_data.first.id
      provisioner "local-exec" {
        command = "[ -e $HOME/started ] || { touch $HOME/started; exec sleep 300; }"
      }
    }"#;

/// Returns while the tool is in the middle of its deploy.
fn deploying(repo: Sandbox) -> (Sandbox, Child) {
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
    let (repo, run) = deploying(tool.repo(&[("app", "", SLOW)]));
    assert_ne!(signal(run, Signal::INT).code, 0);
    assert_saved_and_unlocked(&repo);
    assert_eq!(repo.newest_word("app"), "failed");
    repo.ship().deployed();
}

#[test]
fn a_killed_run_leaves_no_deploy_and_no_plan_behind() {
    let Some(tool) = Flavour::find("tofu") else { return };
    let (repo, run) = deploying(tool.repo(&[("app", "", SLOW)]));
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

/// A second interrupt would make the tool exit at once, with its state unsaved and locked.
#[test]
fn terragrunt_does_not_interrupt_a_tool_that_is_slow_to_stop_again() {
    let Some(tofu) = tool("terragrunt").and(Flavour::find("tofu")) else { return };
    let mut repo = tofu.repo(&[("app", "options: { wrapper: terragrunt }", SLOW)]);
    repo.write("app/terragrunt.hcl", "").commit("Make it a unit");
    // Terragrunt passes an interrupt on after 15 seconds.
    let slow_to_stop = r#"
        [ "$1" = apply ] || exec "$REAL" "$@"
        trap 'echo interrupted >> "$HOME/signals"' INT
        touch "$HOME/started"
        until [ -e "$HOME/signals" ]; do sleep 1; done
        sleep 18
        exit 1"#;
    wrap_tool(&mut repo, "tofu", slow_to_stop);
    let (repo, run) = deploying(repo);
    signal(run, Signal::INT).exits(1);
    assert_eq!(repo.read(repo.home().join("signals")), "interrupted\n");
}
