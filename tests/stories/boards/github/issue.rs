//! Which issue is the dashboard, and who edited it.

use sluiceway::board::{Author, Board};
use sluiceway_testkit::github::{BOT, GitHub, Mishap, user_token};
use sluiceway_wire::rules::{Access, Editor};

use super::with_dashboard;
use crate::boards::{board_on, body, github_board, laptop_board, lookup};

#[tokio::test]
async fn only_the_workflows_labelled_issue_is_the_dashboard() {
    let github = GitHub::start();
    for _ in 0..25 {
        github.world().open_issue("ticker", "Dashboard", "sluiceway", &body("forged"));
    }
    github.world().open_issue("other[bot]", "Dashboard", "sluiceway", &body("another bot's"));
    github.world().open_issue(BOT, "Dashboard", "staging", &body("another label's"));
    github.world().open_issue(BOT, "A report", "sluiceway", "another workflow's");
    assert!(github_board(&github).tend_dashboard().await.unwrap().is_none());

    github.world().open_issue(BOT, "Dashboard", "sluiceway", &body("ours"));
    assert_eq!(github_board(&github).dashboard().await.unwrap().unwrap().body, body("ours"));
}

#[tokio::test]
async fn a_mangled_issue_is_known_by_its_history_or_its_title() {
    for (title, edits) in [("Renamed", 1), ("Dashboard", 10)] {
        let (github, _) = with_dashboard().await;
        github.world().dashboard().title = title.into();
        (1..=edits).for_each(|n| github.world().dashboard().edit("ticker", "oops".repeat(n)));
        assert!(github_board(&github).dashboard().await.unwrap().is_some(), "{title}");
    }
}

#[tokio::test]
async fn a_scan_reopens_retitles_and_pins() {
    let (github, _) = with_dashboard().await;
    {
        let mut world = github.world();
        let issue = world.dashboard();
        (issue.title, issue.pinned) = ("Renamed".into(), false);
        issue.close();
    }
    let board = github_board(&github);
    assert!(board.dashboard().await.unwrap().is_none());
    assert_eq!(board.tend_dashboard().await.unwrap().unwrap().body, body("first"));
    let issue = github.world().dashboard().clone();
    assert_eq!((issue.number, &*issue.title, issue.pinned), (1, "Dashboard", true));
}

#[tokio::test]
async fn of_two_scans_that_both_create_one_the_lower_number_wins() {
    let github = GitHub::start();
    for _ in 0..3 {
        github.world().open_issue("ticker", "Takes a pin", "other", "").pinned = true;
    }
    let race =
        Mishap::before(|world| _ = world.open_issue(BOT, "Dashboard", "sluiceway", &body("won")));
    github.on_next("POST /issues", race);
    let dashboard = github_board(&github).create_dashboard(&body("lost")).await.unwrap();
    assert_eq!(dashboard.body, body("won"));
    let loser = github.world().issues[4].clone();
    assert!(loser.closed_at.is_some() && loser.comments[0].contains("The dashboard is #4."));
}

#[tokio::test]
async fn editors_are_told_apart_and_a_deleted_revision_has_no_body() {
    let (github, board) = with_dashboard().await;
    for editor in ["ghost", "renovate[bot]", "github-actions", "ticker"] {
        github.world().dashboard().edit(editor, body(editor));
    }
    github.world().dashboard().revisions[0].body = None;
    let history = board.dashboard().await.unwrap().unwrap().history;
    let person = |login: &str| Editor::Person(login.into());
    assert_eq!(
        history.iter().map(|edit| (edit.editor.clone(), edit.body.is_some())).collect::<Vec<_>>(),
        [
            (person("ticker"), false),
            (person("github-actions"), true),
            (Editor::NotAPerson, true),
            (Editor::Nobody, true),
            (Editor::Sluiceway, true),
        ]
    );
}

#[tokio::test]
async fn the_history_ends_before_the_edits_that_github_dropped() {
    let (github, board) = with_dashboard().await;
    (1..=120).for_each(|n| github.world().dashboard().edit("ticker", body(&n.to_string())));
    let mut dashboard = board.dashboard().await.unwrap().unwrap();
    while dashboard.older.is_some() {
        board.read_older_edits(&mut dashboard).await.unwrap();
    }
    assert_eq!(dashboard.history.len(), 99);
    assert_eq!(dashboard.history[98].body, Some(body("22")));
}

#[tokio::test]
async fn a_body_that_github_dropped_is_not_taken_for_written() {
    let (_github, board) = with_dashboard().await;
    let seen = board.dashboard().await.unwrap().unwrap();
    let huge = body(&"x".repeat(300_000));
    let after = board.write_dashboard(&seen, &huge, Author::Sluiceway).await.unwrap();
    assert_eq!(after.body, body("first"));
}

#[tokio::test]
async fn access_goes_by_the_permissions_and_not_by_the_roles_name() {
    let (github, board) = with_dashboard().await;
    github.world().roles.insert("triager".into(), "triage");
    for (login, access) in [
        ("admin", Access::Admin),
        ("maintainer", Access::Maintain),
        ("ticker", Access::Write),
        ("triager", Access::None),
        ("reader", Access::None),
        ("gone", Access::None),
    ] {
        assert_eq!(board.access(login).await, access, "{login}");
    }
    github.on_next("GET /collaborators/admin/permission", Mishap::Fail(404));
    assert_eq!(board.access("admin").await, Access::Unverified);
}

#[tokio::test]
async fn a_persons_token_never_writes_as_sluiceway() {
    let (github, board) = with_dashboard().await;
    let seen = board.dashboard().await.unwrap().unwrap();
    let laptop = laptop_board(&github, "admin");
    laptop.write_dashboard(&seen, &body("x"), Author::Sluiceway).await.unwrap_err();
    board.write_dashboard(&seen, &body("x"), Author::User).await.unwrap_err();
    assert_eq!(github.body(), body("first"));

    let github = GitHub::start();
    let env =
        [vec![("INPUT_GITHUB_TOKEN".into(), user_token("admin"))], github.run_env(1)].concat();
    let board = board_on(sluiceway::board::github::Connection::from_actions(&lookup(env)).unwrap());
    let error = board.create_dashboard(&body("x")).await.unwrap_err();
    assert_eq!(error.cause, "the token is not the workflow's own");
    assert!(github.world().issues[0].closed_at.is_some());
}
