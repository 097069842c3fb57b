//! Terragrunt as a wrapper.

use serde_json::json;
use sluiceway_testkit::sandbox::{Sandbox, tool};

use super::support::*;

/// Terraform, left to itself, applies such a plan.
#[test]
fn a_plan_from_mock_outputs_never_deploys() {
    let Some(terraform) = tool("terragrunt").and(Flavour::find("terraform")) else { return };
    let repo = terraform.example("terragrunt");
    repo.scan().ok().says("mock_outputs of db");
    repo.tick_all();
    repo.apply().ended("db", "deployed", "").ended("app", "refused", VALUE_MOVED);
    assert!(!repo.path("app/terraform.tfstate").exists());

    // The dependency is deployed now, but its output is skipped, so the plan stays as ticked.
    let skip = "skip_outputs = true\n  mock_outputs";
    repo.replace("app/terragrunt.hcl", "mock_outputs", skip).commit("Skip the outputs");
    repo.ship().ended("app", "failed", "made from the mock_outputs of db");
    assert!(!repo.path("app/terraform.tfstate").exists());

    repo.replace("app/terragrunt.hcl", skip, "mock_outputs").commit("Use the outputs");
    repo.ship().deployed();
    assert!(repo.read("app/terraform.tfstate").contains("db.internal"));
}

#[test]
fn a_hook_that_changed_in_an_included_file_is_refused() {
    let Some(tofu) = tool("terragrunt").and(Flavour::find("tofu")) else { return };
    let repo = tofu.example("terragrunt");
    std::fs::remove_dir_all(repo.path("app")).unwrap();
    std::fs::remove_file(repo.path("sluiceway.yaml")).unwrap();
    let hook = r#"terraform {
        after_hook "tell" {
          commands = ["apply", "show"]
          execute  = ["echo", "v2"]
        }
      }
      remote_state"#;
    repo.replace("root.hcl", "remote_state", hook).commit("Add a hook");
    repo.scan().ok();
    repo.tick_all();
    repo.replace("root.hcl", "v2", "v3").commit("Edit after the tick");
    repo.apply().ended("db", "refused", SOURCE_MOVED);
    assert!(!repo.path("db/terraform.tfstate").exists());
}

#[test]
fn units_are_found_with_their_dependencies() {
    let repo = Sandbox::new();
    repo.copy_fixture("terragrunt", ".");
    std::fs::remove_file(repo.path("sluiceway.yaml")).unwrap();
    let stacks = repo.run(&["check", "--json"]).ok().json()["stacks"].clone();
    let found = [0, 1].map(|at| json!([stacks[at]["stack"], stacks[at]["dependsOn"]]));
    assert_eq!(found, [json!(["db", []]), json!(["app", ["db"]])], "{stacks}");
}
