//! A board in memory, with GitHub's habits: no compare-and-swap, an edit history in pages, and
//! writes whose reply is lost. Those go through the GitHub board's own `send_once`.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use sluiceway::{
    board::{
        Author, Board, BoardError, Dashboard, Edit, Forge, NewRecord, Record, RecordId, Result,
        State, Status, github::send_once,
    },
    dashboard::Links,
};
use sluiceway_wire::{
    StackId,
    payload::{Payload, Run, RunId},
    rules::{Access, Editor},
};

use crate::{
    job::{Fault, Job, Who},
    oracle::Grounds,
    page::Page,
    setup::{self, Shape},
    world::World,
};

pub const PAUSE: Duration = Duration::from_secs(1);
const EDITS_IN_A_PAGE: usize = 5;

pub struct Stored {
    pub record: Record,
    pub stack: usize,
    /// Each status, with when it was set. The first is the lack of one.
    statuses: Vec<(Timestamp, Option<Status>)>,
    pub grounds: Grounds,
}

impl Stored {
    fn as_of(&self, time: Timestamp) -> Option<Record> {
        let (_, status) = self.statuses.iter().rfind(|(set, _)| *set <= time)?;
        Some(Record { status: status.clone(), ..self.record.clone() })
    }
}

impl World {
    pub fn save(&mut self, name: &str, editor: Editor, body: &str) {
        if body != self.body {
            let page = Page::read(body);
            self.tell(name, format_args!("saves {page}"));
            self.judge_a_save(name, &editor, page);
            self.sink("the dashboard", body);
            self.body = body.to_owned();
            let id = self.edits.len().to_string();
            self.edits.push(Edit { id, editor, body: Some(body.to_owned()) });
        }
    }

    fn dashboard(&self) -> Option<Dashboard> {
        let (history, older) = self.edits_before(self.edits.len());
        let (location, body) = ("the dashboard".to_owned(), self.body.clone());
        (!history.is_empty()).then_some(Dashboard { location, body, history, older })
    }

    fn edits_before(&self, end: usize) -> (Vec<Edit>, Option<String>) {
        let start = end.saturating_sub(EDITS_IN_A_PAGE);
        let page = self.edits[start..end].iter().rev().cloned().collect();
        (page, (start > 0).then(|| start.to_string()))
    }

    /// `before` is how many records there were when the job first sent this one.
    fn open(&mut self, by: &Who, new: NewRecord<'_>, before: usize) -> Record {
        // Through the stored form, so that a key which that drops is lost here too.
        let stored = serde_json::to_value(new.payload.stored()).unwrap();
        let record = Record {
            id: RecordId(self.records.len() as u64 + 1),
            stack: new.stack.clone(),
            environment: new.environment.to_owned(),
            commit: new.commit.to_owned(),
            created_at: self.now(),
            payload: Payload::read(&stored),
            status: None,
        };
        let keys = [
            "ticker",
            "behind",
            "window",
            "approvers",
            "drift",
            "onMerge",
            "merge",
            "inSync",
            "tick",
        ];
        let told = keys.map(|key| stored.get(key).map(|value| format!(" {key}={value}")));
        let told = String::from_iter(told.into_iter().flatten());
        self.tell(&by.name, format_args!("opens record {} of {}:{told}", record.id, new.stack));
        self.sink("a record", &stored.to_string());

        let stack = setup::stack_named(new.stack.as_str()).unwrap();
        let grounds = self.judge_an_opening(by, stack, new.payload, before);
        let statuses = vec![(self.now(), None)];
        self.records.push(Stored { record: record.clone(), stack, statuses, grounds });
        record
    }

    fn set_status(&mut self, by: &Who, id: RecordId, state: State, description: &str) -> Status {
        let (now, at) = (self.now(), id.0 as usize - 1);
        let second = Timestamp::from_second(now.as_second()).unwrap();
        let status = Status::new(state, description, second);
        self.tell(&by.name, format_args!("sets record {id} to {state:?} {description}"));
        self.sink("a status", description);
        if self.records[at].record.status.as_ref().is_some_and(|it| it.outlasts(state)) {
            return status;
        }
        self.judge_a_status(by, at, &status);
        self.records[at].record.status = Some(status.clone());
        self.records[at].statuses.push((now, Some(status.clone())));
        status
    }

    fn record(&self, id: RecordId) -> Option<Record> {
        Some(self.records.get(id.0 as usize - 1)?.record.clone())
    }
}

#[async_trait]
impl Board for Job {
    fn run(&self) -> Run {
        Run { id: self.who.run, attempt: None }
    }

    fn links(&self) -> Links {
        Links::default()
    }

    fn capacity(&self) -> Option<usize> {
        Some(65_536)
    }

    async fn dashboard(&self) -> Result<Option<Dashboard>> {
        self.ask("read the dashboard", |world| world.dashboard()).await
    }

    async fn read_older_edits(&self, dashboard: &mut Dashboard) -> Result<()> {
        let Some(end) = dashboard.older.as_ref().map(|end| end.parse().unwrap()) else {
            return Ok(());
        };
        let (mut edits, older) = self.ask("read edits", |world| world.edits_before(end)).await?;
        dashboard.history.append(&mut edits);
        dashboard.older = older;
        Ok(())
    }

    async fn tend_dashboard(&self) -> Result<Option<Dashboard>> {
        self.dashboard().await
    }

    async fn create_dashboard(&self, body: &str) -> Result<Dashboard> {
        let create = |world: &mut World| world.save(&self.who.name, Editor::Sluiceway, body);
        self.ask("create the dashboard", create).await?;
        Ok(self.dashboard().await?.unwrap())
    }

    async fn write_dashboard(&self, seen: &Dashboard, body: &str, _: Author) -> Result<Dashboard> {
        let doing = "write the dashboard";
        self.sim.writing.notify_waiters();
        let write = |world: &mut World| {
            // The local board compares under a lock.
            if self.forge().is_some() || world.body == seen.body {
                world.save(&self.who.name, Editor::Sluiceway, body);
            }
        };
        if self.try_once(doing, write).await == Err(Fault::Refused) {
            return Err(BoardError::new(doing, "the board gave an error"));
        }
        Ok(self.dashboard().await?.unwrap())
    }

    async fn comment(&self, markdown: &str) -> Result<()> {
        let before = self.sim.world().step();
        let post = |world: &mut World| {
            world.tell(&self.who.name, format_args!("comments {markdown:?}"));
            world.sink("a comment", markdown);
            world.judge_a_comment(markdown);
        };
        let posted = |world: &mut World| {
            let line = format!("{:<20} comments {markdown:?}", self.who.name);
            world.story[before..].iter().any(|told| told.ends_with(&line)).then_some(())
        };
        send_once(PAUSE, || self.send("comment", post), || self.ask("read comments", posted)).await
    }

    async fn access(&self, login: &str) -> Access {
        let look_up = |world: &mut World| {
            (world.plot.unverified != Some(login)).then(|| setup::access(login))
        };
        self.ask("look up access", look_up).await.ok().flatten().unwrap_or_else(|| {
            self.sim.world().note_a_failed_lookup(&self.who, login);
            Access::Unverified
        })
    }

    async fn records(&self, _: &[StackId]) -> Result<Vec<Record>> {
        let list = |world: &mut World| {
            let time = world.now() - world.weather.lag;
            world.records.iter().filter_map(|stored| stored.as_of(time)).collect()
        };
        self.ask("list the records", list).await
    }

    async fn all_records(&self, _: Option<&StackId>, _: Option<Timestamp>) -> Result<Vec<Record>> {
        unreachable!("only `sluiceway log` asks for these")
    }

    async fn record(&self, id: RecordId) -> Result<Option<Record>> {
        self.ask("read a record", |world| world.record(id)).await
    }

    async fn open_record(&self, new: NewRecord<'_>) -> Result<Record> {
        let before = self.sim.world().records.len();
        let landed = |world: &mut World| {
            let mut since = world.records[before..].iter().map(|stored| &stored.record);
            since
                .find(|one| one.stack == *new.stack && one.payload.as_ref() == Some(new.payload))
                .cloned()
        };
        let post = || self.send("open a record", |world| world.open(&self.who, new, before));
        let record = send_once(PAUSE, post, || self.ask("look for a record", landed)).await?;
        if record.started().is_some() {
            return Ok(record);
        }
        let status = Some(self.set_status(&record, State::Queued, "").await?);
        Ok(Record { status, ..record })
    }

    async fn set_status(&self, record: &Record, state: State, text: &str) -> Result<Status> {
        let set = |world: &mut World| world.set_status(&self.who, record.id, state, text);
        let landed = |world: &mut World| {
            let latest = world.record(record.id)?.status;
            latest.filter(|it| (it.state == state && it.description == text) || it.outlasts(state))
        };
        send_once(PAUSE, || self.send("set a status", set), || self.ask("read a status", landed))
            .await
    }

    async fn run_is_over(&self, run: RunId) -> Result<bool> {
        self.ask("read a run", |world| !world.running.contains(&run)).await
    }

    async fn ticks_will_be_resolved(&self) -> Result<bool> {
        let another =
            |world: &mut World| world.running_for_an_edit.iter().any(|run| *run != self.who.run);
        Ok(self.forge().is_none() || self.ask("list the runs", another).await?)
    }

    fn forge(&self) -> Option<&dyn Forge> {
        (self.sim.setup.shape != Shape::Local).then_some(self)
    }
}
