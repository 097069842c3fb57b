//! What a step does with its event and its inputs.

use serde_json::json;
use sluiceway_testkit::github::WORKFLOW_TOKEN;

use super::{assert_has, assert_lacks, placed, records, repository, rows, scanned};

#[test]
fn other_events_cost_no_request_even_with_a_broken_config() {
    let workflow = repository("nonsense: [", &["web"]);
    drop(workflow.push("Start"));
    let issue = json!({"state": "open", "body": "Help", "labels": [], "user": {"login": "ticker", "type": "User"}});
    for (name, payload) in [
        ("issues", json!({"action": "edited", "issue": issue})),
        ("push", json!({"ref": "refs/heads/topic"})),
        ("pull_request_target", json!({})),
    ] {
        let step = workflow.event(name, "ticker", payload).auto().ok();
        assert_eq!(step.commands()[0].0, "notice", "{}", step.ran);
    }
    assert_eq!(workflow.github.requests().len(), 0);
}

#[test]
fn no_mode_draws_or_resolves_from_another_branch() {
    let workflow = repository("", &["web"]);
    drop(workflow.push("Start"));
    for name in ["workflow_dispatch", "pull_request"] {
        let run = workflow.event(name, "ticker", json!({"ref": "refs/heads/topic"}));
        let actions = ["scan", "resolve"].map(|mode| run.job(mode));
        let commands = ["scan", "resolve", "apply"].map(|command| run.command(&[command]));
        for job in actions.into_iter().chain(commands) {
            assert_eq!(job.run().ok().says("default branch alone").output("matrix"), "[]");
        }
    }
    assert_eq!(workflow.github.requests().len(), 0);
}

#[test]
fn a_pull_request_is_checked_without_a_token() {
    let workflow = repository("", &["web"]);
    drop(workflow.push("Start"));
    let check = || {
        workflow
            .event("pull_request", "ticker", json!({}))
            .job("auto")
            .input("github-token", "")
            .run()
    };
    assert_has(&check().ok().summary, "web");
    workflow.repo.replace("sluiceway.yaml", "stacks", "stack");
    drop(workflow.push("Break it"));
    check().exits(2).says("stacks");
    assert_eq!(workflow.github.requests().len(), 0);
}

#[test]
fn a_failed_step_or_a_broken_config_shows_on_the_dashboard_until_the_next_scan() {
    const NOTICE: &str = "The last run of this dashboard";
    let workflow = scanned("", &["web"]);
    workflow.tick("ticker", &["web"]).job("auto").input("job-status", "failure").run().ok();
    assert_has(&workflow.github.body(), NOTICE);
    assert_eq!(records(&workflow), [""; 0]);
    workflow.schedule().auto().ok();
    assert_lacks(&workflow.github.body(), NOTICE);

    workflow.repo.replace("sluiceway.yaml", "stacks", "stack");
    workflow.push("Break it").auto().exits(2).says("sluiceway.yaml");
    assert_has(&workflow.github.body(), NOTICE);
    assert_eq!(rows(&workflow), ["web: pending"]);
}

#[test]
fn a_wrong_input_stops_the_step_before_any_request() {
    let workflow = repository("", &["web"]);
    let run = workflow.push("Start");
    run.job("scan").input("dry-run", "true").run().exits(2).says("::error::the input dry-run");
    let step = run.job("scan").input("github-token", " ").run().says("github-token is empty");
    assert_ne!(step.code, 0);
    assert_eq!(workflow.github.requests().len(), 0);
}

#[test]
fn the_commands_work_without_the_action() {
    let workflow = repository("", &["db", "web"]);
    let plain = |run: &sluiceway_testkit::github::Run<'_>, args: &[&str]| {
        run.command(args).input("github-token", "").env("GITHUB_TOKEN", WORKFLOW_TOKEN).run().ok()
    };
    plain(&workflow.push("Start"), &["scan"]);
    plain(&workflow.tick("ticker", &["db"]), &["auto"]);

    let run = workflow.tick("ticker", &["web"]);
    let id = plain(&run, &["resolve"]).deployments()[0].to_string();
    plain(&run, &["apply", "--deployment-id", &id]);
    plain(&run, &["settle"]);
    assert_eq!([placed(&workflow, "db"), placed(&workflow, "web")], ["v1", "v1"]);
}

#[test]
fn a_read_only_dashboard_has_no_box_and_resolves_nothing() {
    let workflow = scanned("dashboard: { readOnly: true, label: previews, pin: false }", &["web"]);
    assert_lacks(&workflow.github.body(), "[ ]");
    workflow.edit("ticker", |body| body.replace("- **web**", "- [x] **web**")).auto().ok();
    assert_eq!(records(&workflow), [""; 0]);
    let issue = workflow.github.world().dashboard().clone();
    assert_eq!((issue.labels, issue.pinned), (vec!["previews".into()], false));
}
