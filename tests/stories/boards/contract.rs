//! One suite for every board.

use sluiceway::board::local::LocalBoard;
use sluiceway::board::{Author, Board, Dashboard, RecordId, State};
use sluiceway_testkit::github::GitHub;
use sluiceway_testkit::sandbox::Sandbox;
use sluiceway_wire::{
    rules::Editor,
    status::description::{HANDED_OFF, REHEARSED, TAKEN_BACK},
};

use super::{COMMIT, body, github_board, laptop_board, open, payload};

/// Where a board lives.
trait BoardFixture {
    fn start_run(&self) -> Box<dyn Board>;
    fn end_run(&self, board: Box<dyn Board>);
    /// The board of `sluiceway tick`.
    fn users_board(&self) -> Box<dyn Board>;
    /// `ticker` saves the dashboard in an editor or a browser.
    fn edit(&self, body: &str);
}

impl BoardFixture for Sandbox {
    fn start_run(&self) -> Box<dyn Board> {
        Box::new(LocalBoard::open(self.root(), "ticker".into()).unwrap())
    }

    fn end_run(&self, board: Box<dyn Board>) {
        drop(board);
    }

    fn users_board(&self) -> Box<dyn Board> {
        self.start_run()
    }

    fn edit(&self, body: &str) {
        self.write(".sluiceway/dashboard.md", body);
    }
}

impl BoardFixture for GitHub {
    fn start_run(&self) -> Box<dyn Board> {
        Box::new(github_board(self))
    }

    fn end_run(&self, board: Box<dyn Board>) {
        self.world().end_run(board.run().id.0.get());
    }

    fn users_board(&self) -> Box<dyn Board> {
        Box::new(laptop_board(self, "ticker"))
    }

    fn edit(&self, body: &str) {
        self.world().dashboard().edit("ticker", body.into());
    }
}

macro_rules! on_every_board {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn local() {
                super::$test(&super::Sandbox::without_git()).await;
            }

            #[tokio::test]
            async fn github() {
                super::$test(&super::GitHub::start()).await;
            }
        }
    )+};
}

on_every_board!(
    a_new_board_is_empty,
    every_edit_has_its_editor_and_a_lasting_id,
    older_edits_come_in_order,
    a_write_over_an_unseen_edit_does_not_hide_it,
    an_emptied_dashboard_is_still_there,
    a_record_comes_back_as_it_was_opened,
    records_show_what_other_runs_did,
    a_late_status_neither_reopens_a_record_nor_hides_a_take_back,
    a_wanted_stack_reaches_back_to_its_last_deploy,
    a_run_is_over_when_it_has_ended,
);

fn story(dashboard: &Dashboard) -> Vec<(Editor, Option<String>)> {
    dashboard.history.iter().map(|edit| (edit.editor.clone(), edit.body.clone())).collect()
}

fn ticker() -> Editor {
    Editor::Person("ticker".into())
}

async fn a_new_board_is_empty(place: &dyn BoardFixture) {
    let board = place.start_run();
    assert!(board.dashboard().await.unwrap().is_none());
    assert!(board.tend_dashboard().await.unwrap().is_none());
    assert_eq!(board.records(&["web".into()]).await.unwrap(), []);
    assert_eq!(board.record(RecordId(7)).await.unwrap(), None);
}

async fn every_edit_has_its_editor_and_a_lasting_id(place: &dyn BoardFixture) {
    let board = place.start_run();
    let created = board.create_dashboard(&body("one 🌊")).await.unwrap();
    assert_eq!(story(&created), [(Editor::Sluiceway, Some(body("one 🌊")))]);

    let users = place.users_board();
    let seen = users.dashboard().await.unwrap().unwrap();
    users.write_dashboard(&seen, &body("two"), Author::User).await.unwrap();
    place.edit(&body("three"));
    let seen = board.dashboard().await.unwrap().unwrap();
    let written = board.write_dashboard(&seen, &body("four"), Author::Sluiceway).await.unwrap();

    assert_eq!(written.body, body("four"));
    let edits = [(Editor::Sluiceway, "four"), (ticker(), "three"), (ticker(), "two")];
    assert_eq!(story(&written)[..3], edits.map(|(editor, text)| (editor, Some(body(text)))));
    assert_eq!(written.history[1..3], seen.history[..2]);
    assert_eq!(seen.history[2..], created.history);
}

async fn older_edits_come_in_order(place: &dyn BoardFixture) {
    let board = place.start_run();
    let mut dashboard = board.create_dashboard(&body("0")).await.unwrap();
    for n in 1..30 {
        place.edit(&body(&n.to_string()));
        dashboard = board.dashboard().await.unwrap().unwrap();
    }
    place.edit(&body("after the read"));
    while dashboard.older.is_some() {
        board.read_older_edits(&mut dashboard).await.unwrap();
    }
    let bodies: Vec<String> = dashboard.history.into_iter().filter_map(|edit| edit.body).collect();
    assert_eq!(bodies, (0..30).rev().map(|n| body(&n.to_string())).collect::<Vec<_>>());
}

async fn a_write_over_an_unseen_edit_does_not_hide_it(place: &dyn BoardFixture) {
    let board = place.start_run();
    let seen = board.create_dashboard(&body("ours")).await.unwrap();
    place.edit(&body("a tick"));
    let after = board.write_dashboard(&seen, &body("ours again"), Author::Sluiceway).await.unwrap();
    let at = usize::from(after.body == body("ours again"));
    assert_eq!(story(&after)[at], (ticker(), Some(body("a tick"))));
}

async fn an_emptied_dashboard_is_still_there(place: &dyn BoardFixture) {
    let created = place.start_run().create_dashboard(&body("rows")).await.unwrap();
    place.edit("");
    let board = place.start_run();
    let emptied = board.tend_dashboard().await.unwrap().unwrap();
    assert_eq!((&*emptied.body, &emptied.location), ("", &created.location));
    let redrawn = board.write_dashboard(&emptied, &body("rows"), Author::Sluiceway).await.unwrap();
    assert_eq!(redrawn.body, body("rows"));
}

async fn a_record_comes_back_as_it_was_opened(place: &dyn BoardFixture) {
    let (board, stack) = (place.start_run(), "apps/wéb & co:live?");
    let record = open(&*board, stack).await;
    assert_eq!((record.stack.as_str(), &*record.commit), (stack, COMMIT));
    assert_eq!(record.payload, Some(payload(&*board)));
    assert!(record.is_open());

    let other = place.start_run();
    assert_eq!(other.record(record.id).await.unwrap().as_ref(), Some(&record));
    assert_eq!(other.records(&[]).await.unwrap(), [record]);
}

async fn records_show_what_other_runs_did(place: &dyn BoardFixture) {
    let (reader, writer) = (place.start_run(), place.start_run());
    let mut first = open(&*writer, "web").await;
    assert!(reader.records(&[]).await.unwrap()[0].is_open());

    writer.set_status(&first, State::InProgress, "").await.unwrap();
    first.status = Some(writer.set_status(&first, State::Error, "a reason").await.unwrap());
    let second = open(&*writer, "web").await;
    assert!(second.id > first.id && !first.is_open());
    assert_eq!(first.status.as_ref().unwrap().description, "a reason");
    assert_eq!(reader.records(&[]).await.unwrap(), [first, second]);
}

async fn a_late_status_neither_reopens_a_record_nor_hides_a_take_back(fixture: &dyn BoardFixture) {
    let (taken_back, refused) = ((State::Error, TAKEN_BACK), (State::Error, "refused"));
    let (queued, handed_off) = ((State::Queued, ""), (State::Inactive, HANDED_OFF));
    for (first, late, stands) in [
        (taken_back, queued, taken_back),
        (taken_back, handed_off, taken_back),
        (refused, queued, refused),
        (refused, handed_off, handed_off),
    ] {
        let board = fixture.start_run();
        let record = open(&*board, "web").await;
        for (state, text) in [first, late] {
            board.set_status(&record, state, text).await.unwrap();
        }
        let listed = board.records(&["web".into()]).await.unwrap();
        let listed = listed.into_iter().find(|one| one.id == record.id);
        for found in [listed, board.record(record.id).await.unwrap()] {
            let status = found.unwrap().status.unwrap();
            assert_eq!((status.state, &*status.description), stands);
        }
    }
}

async fn a_wanted_stack_reaches_back_to_its_last_deploy(place: &dyn BoardFixture) {
    let writer = place.start_run();
    let deploy = open(&*writer, "old & quiet").await;
    writer.set_status(&deploy, State::Failure, "it broke").await.unwrap();
    for stack in ["old & quiet"].into_iter().chain(["busy"; 205]) {
        let record = open(&*writer, stack).await;
        writer.set_status(&record, State::Inactive, REHEARSED).await.unwrap();
    }
    let records = place.start_run().records(std::slice::from_ref(&deploy.stack)).await.unwrap();
    let found = records.iter().find(|record| record.id == deploy.id).unwrap();
    assert_eq!(found.status.as_ref().unwrap().state, State::Failure);
    assert!(records.is_sorted_by_key(|record| record.id));
}

async fn a_run_is_over_when_it_has_ended(place: &dyn BoardFixture) {
    let (board, other) = (place.start_run(), place.start_run());
    let id = other.run().id;
    assert!(!board.run_is_over(id).await.unwrap());
    assert!(!board.run_is_over(board.run().id).await.unwrap());
    assert!(board.ticks_will_be_resolved().await.unwrap());
    place.end_run(other);
    assert!(board.run_is_over(id).await.unwrap());
}
