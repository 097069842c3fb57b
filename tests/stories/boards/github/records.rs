//! Which deployments are records, and what reading them costs.

use serde_json::json;
use sluiceway::board::{Board, RecordId, State};
use sluiceway_testkit::github::{BOT, GitHub};
use sluiceway_wire::StackId;

use crate::boards::{github_board, open};

/// Adds a record of an earlier run.
fn earlier(github: &GitHub, stack: &str, state: &str) -> RecordId {
    let payload = json!({"v": 1, "hash": "a".repeat(16), "ticker": "ticker", "run": "7"});
    let mut world = github.world();
    let deployment = world.deploy(BOT, &format!("sluiceway:{stack}"), payload);
    deployment.set_status(state, "");
    RecordId(deployment.id)
}

fn busy(github: &GitHub, count: usize) {
    (0..count).for_each(|_| _ = earlier(github, "busy", "success"));
}

#[tokio::test]
async fn a_collaborators_deployment_locks_its_stack_and_approves_nothing() {
    let github = GitHub::start();
    let board = github_board(&github);
    open(&board, "web").await;
    let copied = github.deployments()[0].payload.clone();
    let forged = RecordId(github.world().deploy("admin", "sluiceway:db", copied.clone()).id);
    let foreign = RecordId(github.world().deploy(BOT, "deploy", copied.clone()).id);
    github.world().deploy(BOT, "sluiceway:", copied);

    let records = board.records(&[]).await.unwrap();
    assert_eq!(records.iter().map(|r| r.payload.is_some()).collect::<Vec<_>>(), [true, false]);
    assert!(records[1].is_open());
    assert_eq!(board.record(forged).await.unwrap().as_ref(), Some(&records[1]));
    assert_eq!(board.record(foreign).await.unwrap(), None);
}

#[tokio::test]
async fn a_success_leaves_other_stacks_alone_and_links_its_run() {
    let github = GitHub::start();
    let board = github_board(&github);
    earlier(&github, "db", "success");
    let abandoned = board.record(earlier(&github, "dns", "in_progress")).await.unwrap().unwrap();
    board.set_status(&abandoned, State::Error, &"é".repeat(200)).await.unwrap();
    board.set_status(&open(&board, "web").await, State::Success, "").await.unwrap();

    let [db, dns, web] = github.deployments().try_into().unwrap();
    assert_eq!([db.brief(), web.brief()], ["db: success", "web: success"]);
    assert!(dns.statuses[0].log_url.ends_with("/owner/infra/actions/runs/7"));
    assert!(web.statuses[0].log_url.ends_with(&format!("/runs/{}/attempts/1", board.run().id)));
}

#[tokio::test]
async fn a_superseded_success_keeps_its_time_and_an_unknown_state_is_open() {
    let github = GitHub::start();
    let id = earlier(&github, "web", "success");
    github.world().deployments[0].statuses[0].created_at = "2026-01-02T03:04:05Z".into();
    github.world().deployments[0].set_status("inactive", "");
    earlier(&github, "db", "waiting");

    let board = github_board(&github);
    let records = board.records(&[]).await.unwrap();
    assert_eq!(records[0].status.as_ref().unwrap().at.to_string(), "2026-01-02T03:04:05Z");
    assert_eq!(board.record(id).await.unwrap().as_ref(), Some(&records[0]));
    assert!(records[1].is_open());
}

#[tokio::test]
async fn many_stacks_without_a_record_cost_pages_and_only_once() {
    let github = GitHub::start();
    busy(&github, 450);
    let board = github_board(&github);
    let wanted: Vec<StackId> = (0..200).map(|n| format!("new-{n}").into()).collect();
    assert_eq!(board.records(&wanted).await.unwrap().len(), 450);
    assert_eq!(github.requests().len(), 5);
    board.records(&wanted).await.unwrap();
    assert_eq!(github.requests().len(), 6);
}

#[tokio::test]
async fn an_old_open_record_is_found_and_followed() {
    let github = GitHub::start();
    let old = earlier(&github, "web", "queued");
    busy(&github, 450);
    let (board, wanted) = (github_board(&github), ["web".into()]);
    let oldest = board.records(&wanted).await.unwrap().remove(0);
    assert!(oldest.id == old && oldest.is_open());
    assert_eq!(github.requests().len(), 3);

    github.world().deployments[0].set_status("success", "");
    assert!(!board.records(&wanted).await.unwrap()[0].is_open());
}

#[tokio::test]
async fn no_record_of_a_burst_is_missed() {
    let github = GitHub::start();
    let (board, open) = (github_board(&github), |records: Vec<sluiceway::board::Record>| {
        records.iter().filter(|record| record.is_open()).count()
    });
    assert_eq!(open(board.records(&[]).await.unwrap()), 0);
    (0..250).for_each(|n| _ = earlier(&github, &format!("stack-{n}"), "queued"));
    assert_eq!(open(board.records(&[]).await.unwrap()), 250);
    assert_eq!(open(github_board(&github).records(&[]).await.unwrap()), 250);
}

#[tokio::test]
async fn a_stack_that_changed_its_environment_keeps_its_lock() {
    let github = GitHub::start();
    earlier(&github, "web", "in_progress");
    github.world().deployments[0].environment = "former".into();
    assert!(github_board(&github).records(&["web".into()]).await.unwrap()[0].is_open());
}
