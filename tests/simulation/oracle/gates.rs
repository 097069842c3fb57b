//! Invariants 7 and 8: windows, freezes, policies, approvers, and ticks that were taken back.

use std::{collections::BTreeMap, ops::Range};

use sluiceway::board::Edit;
use sluiceway_wire::{payload::Deploy, rules::Editor};

use super::leaves::Leave;
use crate::{
    board::Stored,
    cloud::Change,
    job::Who,
    page::{Kind, Page},
    setup::{ADMIN, STACKS, WRITER},
    world::World,
};

pub const TAKEN_BACK: &str = "the tick was taken back";

impl Stored {
    pub fn was_taken_back(&self) -> bool {
        self.record.status.as_ref().is_some_and(|status| status.description.starts_with(TAKEN_BACK))
    }
}

impl World {
    pub fn judge_a_test(&mut self, job: &Who, stack: usize, plan: String, passed: bool) {
        self.oracle.tests.insert((job.name.clone(), stack), passed.then_some(plan));
    }

    pub fn note_a_failed_lookup(&mut self, job: &Who, login: &str) {
        self.oracle.failed_lookups.insert((job.name.clone(), login.to_owned()));
    }

    /// What holds the stack back in this minute of the story.
    fn holds(&self, stack: usize, minute: u64) -> Option<&'static str> {
        let has = |span: &Option<Range<u16>>| span.iter().any(|it| it.contains(&(minute as u16)));
        let closed = has(&self.setup.stacks[stack].closed).then_some("outside its window");
        has(&self.setup.freeze).then_some("in a freeze").or(closed)
    }

    /// At the moment at which the tool deploys `record`, and before its leave is spent.
    pub(super) fn pass_the_gates(
        &mut self,
        job: &Who,
        record: usize,
        change: Change,
    ) -> Result<(), String> {
        let (stack, rules) = (change.stack, &self.setup.stacks[change.stack]);
        if let Some(when) = self.holds(stack, self.since_morning().as_secs() / 60) {
            return Err(when.to_owned());
        }
        let passed = self.oracle.tests.get(&(job.name.clone(), stack)).and_then(Option::as_ref);
        if rules.has_a_policy && passed.is_none_or(|plan| plan.as_bytes() != change.plan()) {
            return Err("a plan that did not pass its policy".to_owned());
        }
        let deploy = self.records[record].record.deploy().unwrap();
        // Whatever has been written over that status since.
        let known =
            (job.began - self.setup.weather.lag).max(self.records[record].record.created_at);
        let taken_back = |one: &Stored| one.grounds.taken_back_at.is_some_and(|at| at < known);
        if self.of_the_tick(stack, deploy).any(taken_back) {
            return Err("a tick that was taken back".to_owned());
        }
        let waited = self.of_the_tick(stack, deploy).any(|one| one.record.deploy().unwrap().window);

        let mut others = BTreeMap::new();
        if rules.two_approvers {
            let counts = |leave: &Leave| {
                leave.stack == stack
                    && !leave.spent
                    && leave.by != deploy.ticker
                    && self.allows(leave, job, change)
            };
            for (at, leave) in self.oracle.leaves.iter().enumerate().filter(|(_, it)| counts(it)) {
                others.entry(leave.by.clone()).or_insert(at);
            }
            if others.is_empty() {
                return Err("with one approver of that very change".to_owned());
            }
        }
        let has_a_policy = rules.has_a_policy;
        for at in others.into_values() {
            self.oracle.leaves[at].spent = true;
            self.count("deploys with two approvers");
        }
        let counted = [
            (waited, "deploys that waited for their time"),
            (has_a_policy, "deploys under a policy"),
        ];
        counted.into_iter().filter(|(is, _)| *is).for_each(|(_, what)| self.count(what));
        Ok(())
    }

    pub(super) fn judge_the_gates_of_a_record(&mut self, by: &Who, stack: usize, deploy: &Deploy) {
        let (name, now) = (STACKS[stack], self.since_morning().as_secs());
        let began = now - self.now().duration_since(by.began).as_secs() as u64;
        let mut minutes = began.saturating_sub(1) / 60..=now / 60;
        if deploy.window && minutes.all(|minute| self.holds(stack, minute).is_none()) {
            self.broke(8, format_args!("{name} waits for its time, and nothing held it"));
        }
        if deploy.window && self.of_the_tick(stack, deploy).any(|one| one.is_for(by)) {
            self.count("ticks that went back into the queue");
        }

        // The box was ticked before this job began, and has been ever since.
        let named = deploy.first_tick().to_string();
        let asked = self.oracle.ticks.iter().any(|tick| {
            (tick.kind, tick.gone_at) == (Kind::TakeBack(stack), None)
                && tick.meaning.contains(&named)
                && tick.made_at < by.since
                && !tick.was_overwritten
                && [ADMIN, WRITER].contains(&&*tick.by)
        });
        if asked && !deploy.is_queued() && self.edits.iter().all(|edit| edit.body.is_some()) {
            self.broke(7, format_args!("{name} starts, and someone had taken its tick back"));
        }
    }

    /// A gate's reason must be true.
    pub(super) fn judge_the_reason(&mut self, by: &Who, stack: usize, text: &str) {
        let may_take_back = |who: &String| {
            [ADMIN, WRITER].contains(&&**who)
                || self.oracle.failed_lookups.contains(&(by.name.clone(), who.clone()))
        };
        let is_asked = |edit: &&Edit| match &edit.editor {
            Editor::Person(who) => text.ends_with(who) && may_take_back(who),
            _ => false,
        };
        let ticks_the_box = |body: &String| {
            Page::read(body).find(Kind::TakeBack(stack)).is_some_and(|it| it.is_ticked())
        };
        let whole_history = self.edits.iter().all(|edit| edit.body.is_some());
        let (what, is_true) = if text.contains("polic") {
            (
                "refusals by a policy",
                self.oracle.tests.get(&(by.name.clone(), stack)) == Some(&None),
            )
        } else if text.contains("taken back by") {
            let mut bodies =
                self.edits.iter().filter(is_asked).filter_map(|edit| edit.body.as_ref());
            ("ticks taken back", !whole_history || bodies.any(ticks_the_box))
        } else if text.starts_with(TAKEN_BACK) {
            let once = |one: &Stored| one.grounds.taken_back_at.is_some();
            ("ticks taken back with another", self.records.iter().any(once))
        } else if text.contains("approvers") {
            // Nobody loses access here.
            ("refusals for too few approvers", !whole_history)
        } else {
            return;
        };
        self.count(what);
        if !is_true {
            self.broke(
                8,
                format_args!("a record of {} says `{text}` without cause", STACKS[stack]),
            );
        }
    }

    /// Once every gate is open and a run has gone through.
    pub(super) fn nothing_is_left_waiting(&self) -> Result<(), String> {
        for Stored { record, stack, .. } in &self.records {
            let is_over = |one: &Stored| {
                one.has_a_result()
                    || one.record.status.iter().any(|it| it.description.contains("came first"))
            };
            if record.deploy().is_some_and(|deploy| !self.of_the_tick(*stack, deploy).any(is_over))
            {
                return Err(format!("record {} made way for none that has a result", record.id));
            }
        }
        for (stack, name) in STACKS.iter().enumerate().take(self.clouds.len()) {
            let Some(row) = self.oracle.shown.find(Kind::Row(stack)) else { continue };
            let Some(change) = row.label.and_then(|label| self.changes.get(label)) else {
                continue;
            };
            let fails = self.clouds[stack].forbidden || change.queue == Some(false);
            if row.ticked.is_none() != (self.setup.stacks[stack].has_a_policy && fails) {
                return Err(format!("the box of {name} is not as its policy says"));
            }
            if row.key("approvers").contains(',') {
                return Err(format!("{name} has its two approvers, and did not go"));
            }
        }
        Ok(())
    }

    fn of_the_tick(&self, stack: usize, deploy: &Deploy) -> impl Iterator<Item = &Stored> {
        let tick = deploy.tick;
        let carries = move |one: &&Stored| one.record.deploy().is_some_and(|own| own.tick == tick);
        self.records.iter().filter(move |one| one.stack == stack).filter(carries)
    }
}
