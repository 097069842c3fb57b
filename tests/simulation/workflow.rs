//! The workflows of `examples/workflows`, and the commands that a person runs on the local board.

use futures_util::future::join_all;
use sluiceway::{
    board::Record,
    flow::{Mode, Scan, Trigger},
};
use sluiceway_wire::payload::RunId;
use tokio::sync::Mutex;

use crate::{
    job::Job,
    setup::{STACKS, Shape, stack_named},
    world::{Sim, World},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    Push { by: &'static str },
    Edit,
    Schedule,
    Dispatch { merged: bool },
}

/// Concurrency groups. Tokio's lock is fair, as `queue: max` is.
#[derive(Default)]
pub struct Groups {
    resolve: Mutex<()>,
    scan: Mutex<()>,
    apply: [Mutex<()>; STACKS.len()],
}

impl World {
    /// Starts a run at the branch's tip.
    pub fn start(&mut self, event: Event) {
        self.runs += 1;
        let id = RunId(self.runs.try_into().unwrap());
        self.count("runs");
        self.tell(&format!("run {id}"), format_args!("is started by {event:?}"));
        self.running.insert(id);
        self.running_for_an_edit.extend((event == Event::Edit).then_some(id));
        self.events.push_back((id, event, self.commits.len() - 1));
        self.woken.notify_one();
    }
}

pub async fn run(sim: &Sim, id: RunId, event: Event, commit: usize) {
    let run = Run { sim, id, event, commit };
    match sim.setup.shape {
        Shape::OneJob | Shape::Local => run.one_job().await,
        Shape::Split => run.split().await,
    }
    let mut world = sim.world();
    world.running.remove(&id);
    world.running_for_an_edit.remove(&id);
    world.tell(&format!("run {id}"), "is over");
}

pub struct Run<'a> {
    pub sim: &'a Sim,
    pub id: RunId,
    pub event: Event,
    pub commit: usize,
}

impl Run<'_> {
    async fn one_job(&self) {
        let Groups { resolve, scan, .. } = &*self.sim.groups;
        let _turn = self.turn(if self.event == Event::Edit { resolve } else { scan }).await;
        let job = Job::start(self, "auto").await;
        job.run(&Mode::Auto { ticks: self.ticks(), scan: self.scan() }).await;
        if job.was_cancelled() && self.sim.setup.shape == Shape::OneJob {
            self.job("settle", None, Mode::Settle).await;
        }
    }

    async fn split(&self) {
        let Groups { resolve, scan, .. } = &*self.sim.groups;
        let resolved = match self.ticks() {
            Some(ticks) => self.job("resolve", Some(resolve), Mode::Resolve { ticks }).await,
            None => Vec::new(),
        };
        tokio::join!(self.apply(&resolved), async {
            if let Some(request) = self.scan() {
                self.apply(&self.job("scan", Some(scan), Mode::Scan(request)).await).await;
            }
        });
        self.job("settle", None, Mode::Settle).await;
    }

    async fn apply(&self, matrix: &[Record]) {
        join_all(matrix.iter().map(async |record| {
            let stack = stack_named(record.stack.as_str()).unwrap();
            let (name, group) = (format!("apply {}", record.stack), &self.sim.groups.apply[stack]);
            self.job(&name, Some(group), Mode::Apply(record.id)).await;
            // Someone presses "Re-run job".
            if self.sim.world().chance(80) {
                self.job(&name, Some(group), Mode::Apply(record.id)).await;
            }
        }))
        .await;
    }

    /// Gives the job's `matrix` output, which a job that died has not written.
    async fn job(&self, name: &str, group: Option<&Mutex<()>>, mode: Mode) -> Vec<Record> {
        let _turn = match group {
            Some(group) => self.turn(group).await,
            None => None,
        };
        let report = Job::start(self, name).await.run(&mode).await;
        report.map(|report| report.started).unwrap_or_default()
    }

    async fn turn<'g>(&self, group: &'g Mutex<()>) -> Option<tokio::sync::MutexGuard<'g, ()>> {
        if self.sim.setup.groups { Some(group.lock().await) } else { None }
    }

    fn ticks(&self) -> Option<bool> {
        match self.event {
            Event::Edit => Some(true),
            Event::Push { .. } => None,
            Event::Schedule | Event::Dispatch { .. } => Some(self.sim.setup.shape == Shape::Local),
        }
    }

    fn scan(&self) -> Option<Scan> {
        let narrow = self.sim.setup.shape != Shape::Local;
        let trigger = match self.event {
            Event::Edit => return None,
            Event::Push { by } => Trigger::Push { sender: Some(by.to_owned()), narrow },
            Event::Schedule => Trigger::Scheduled,
            Event::Dispatch { merged: true } => Trigger::Merged,
            Event::Dispatch { merged: false } => Trigger::Asked,
        };
        Some(Scan { trigger, ..Scan::default() })
    }
}
