//! One process, and the faults that it meets. It is the board, the forge, the tool and the log of
//! its flow.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use jiff::Timestamp;
use sluiceway::{
    board::{self, BoardError, github::Missed},
    flow::{self, Context, Mode, Options, Report},
    progress::{self, Progress},
};
use sluiceway_wire::payload::RunId;
use tokio_util::sync::CancellationToken;

use crate::{
    code::Files,
    workflow::{Event, Run},
    world::{Sim, World},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    Refused,
    /// The request never arrived, and the job cannot know.
    Lost,
    ReplyLost,
    RateLimited,
}

/// The faults that a script asks for, beside those of the weather.
#[derive(Default)]
pub struct Plot {
    /// The runs, by number, whose jobs die at their next step.
    pub killed: BTreeSet<u64>,
    /// The runs whose jobs take no step.
    pub held: BTreeSet<u64>,
    /// A run that joins those when it is about to make this request.
    pub held_before: Option<(u64, &'static str)>,
    /// The request that always fails.
    pub refused: Option<&'static str>,
    /// The person whose access can never be looked up.
    pub unverified: Option<&'static str>,
}

#[derive(Clone)]
pub struct Job {
    pub sim: Sim,
    pub who: Who,
    killed: CancellationToken,
    stop: CancellationToken,
}

/// A job, as the world knows it.
#[derive(Debug, Clone)]
pub struct Who {
    pub name: String,
    pub run: RunId,
    pub event: Event,
    pub commit: usize,
    /// The step at which it began. It has seen nothing older.
    pub since: usize,
    pub began: Timestamp,
}

impl Job {
    pub async fn start(&Run { sim, id, event, commit }: &Run<'_>, name: &str) -> Self {
        sim.wait(200..3000).await;
        let name = format!("run {id} {name}");
        let mut world = sim.world();
        world.tell(&name, format_args!("begins at commit {commit}"));
        let who = Who { name, run: id, event, commit, since: world.step(), began: world.now() };
        world.check_out(&who);
        let (killed, stop) = Default::default();
        Self { sim: sim.clone(), who, killed, stop }
    }

    /// `None` if it died.
    pub async fn run(&self, mode: &Mode) -> Option<Report> {
        let Self { sim, who, killed, stop } = self;
        let options = Options {
            pool: sim.setup.pool.try_into().unwrap(),
            preview_timeout: Duration::from_mins(10),
            deploy_timeout: None,
            second_try_pause: Duration::from_secs(10),
            dry_run: false,
            keep_output: None,
            keep_values: None,
        };
        let cx = Context {
            board: self,
            tool: self,
            checkout: &Files::of(sim, who),
            repo: &sim.repo,
            core: &sim.core,
            receipts: self,
            progress: self,
            clock: &|| sim.world().now(),
            stop,
            options: &options,
        };
        let report = killed.run_until_cancelled(Box::pin(flow::run(cx, mode))).await;
        let mut world = sim.world();
        world.end_deploys_of(who);
        let report = report?;
        world.sink("a report", &format!("{report:?}"));
        let errors: Vec<_> = report.errors.iter().map(ToString::to_string).collect();
        world.tell(&who.name, format_args!("ends {}", errors.join("; ")));
        Some(report)
    }

    pub fn was_cancelled(&self) -> bool {
        self.stop.is_cancelled() && !self.killed.is_cancelled()
    }

    /// Time passes. The job may be cancelled or killed in it, and a killed one never goes on.
    pub async fn pass(&self, millis: Range<u64>) {
        let run = self.who.run.0.get();
        self.sim.wait(millis).await;
        while self.sim.world().plot.held.contains(&run) {
            self.sim.wait(100..200).await;
        }
        {
            let mut world = self.sim.world();
            if world.plot.killed.contains(&run) {
                self.killed.cancel();
            }
            let rate = world.weather.meddling;
            if rate > 0 && world.chance(rate) {
                world.meddle_under(&self.who);
            }
            let rate = world.weather.deaths;
            if world.chance(rate) {
                let (token, what) = match world.dice.u8(..4) {
                    0 => (&self.stop, "jobs cancelled"),
                    _ => (&self.killed, "jobs killed"),
                };
                world.count(what);
                world.tell(&self.who.name, what.replace("jobs", "is"));
                token.cancel();
            }
        }
        if self.killed.is_cancelled() {
            std::future::pending().await
        }
    }

    /// One try of one request.
    pub async fn try_once<T>(
        &self,
        doing: &str,
        effect: impl FnOnce(&mut World) -> T,
    ) -> Result<T, Fault> {
        {
            let plot = &mut self.sim.world().plot;
            let reached = plot.held_before.take_if(|at| *at == (self.who.run.0.get(), doing));
            plot.held.extend(reached.map(|(run, _)| run));
        }
        self.pass(10..300).await;
        let answer = {
            let mut world = self.sim.world();
            let fault = self.fault(&mut world, doing);
            match fault {
                None => Ok(effect(&mut world)),
                Some(Fault::ReplyLost) => {
                    effect(&mut world);
                    Err(Fault::ReplyLost)
                }
                Some(fault) => Err(fault),
            }
        };
        let limited = matches!(answer, Err(Fault::RateLimited));
        self.pass(if limited { 5_000..60_000 } else { 10..300 }).await;
        answer
    }

    fn fault(&self, world: &mut World, doing: &str) -> Option<Fault> {
        if world.plot.refused == Some(doing) {
            return Some(Fault::Refused);
        }
        let rate = world.weather.requests;
        if !world.chance(rate) {
            return None;
        }
        let faults = [Fault::Refused, Fault::Lost, Fault::ReplyLost, Fault::RateLimited];
        let fault = world.dice.choice(faults)?;
        world.count("requests that met a fault");
        world.tell(&self.who.name, format_args!("tries to {doing}: {fault:?}"));
        Some(fault)
    }

    /// A write. Only a rate limit proves that sending it again is safe.
    pub async fn send<T>(
        &self,
        doing: &str,
        effect: impl Fn(&mut World) -> T,
    ) -> Result<T, Missed> {
        loop {
            let error = || BoardError::new(doing, "the board gave an error");
            return match self.try_once(doing, &effect).await {
                Ok(answer) => Ok(answer),
                Err(Fault::RateLimited) => continue,
                Err(Fault::Refused) => Err(Missed::Refused(error())),
                Err(Fault::Lost | Fault::ReplyLost) => Err(Missed::Unknown(error())),
            };
        }
    }

    /// A request that does no harm twice.
    pub async fn ask<T>(&self, doing: &str, effect: impl Fn(&mut World) -> T) -> board::Result<T> {
        loop {
            match self.send(doing, &effect).await {
                Ok(answer) => return Ok(answer),
                Err(Missed::Refused(error)) => return Err(error),
                Err(Missed::Unknown(_)) => {}
            }
        }
    }
}

impl Progress for Job {
    fn report(&self, event: progress::Event<'_>) {
        use progress::Event::*;
        if let Info(text) | Warning(text) | ToolOutput { text, .. } | Ended { result: text, .. } =
            event
        {
            self.sim.world().sink("the log", text);
        }
    }
}
