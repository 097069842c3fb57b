//! Which leave each record stands on, and whether the way in which it ends is true.

use jiff::Timestamp;
use sluiceway::board::{State, Status};
use sluiceway_wire::payload::Payload;

use super::{gates::TAKEN_BACK, leaves::What};
use crate::{board::Stored, job::Who, setup::STACKS, world::World};

pub const IN_SYNC: &str = "nothing to deploy, already in sync";
const DUPLICATE: &str = "another record of the stack came first";
const BRANCH_MOVED: &str = "the branch moved since the tick";

#[derive(Debug, Default)]
pub struct Grounds {
    /// The leaves that can have led to the record, by place.
    pub leaves: Vec<usize>,
    /// The dependencies whose deploy was under way when it was opened, and has not gone out.
    pub waits_for: Vec<usize>,
    pub handed_off: bool,
    /// At each of its job's previews, the change was the very one that was ticked. `None` before
    /// the first. Those that follow a refusal cannot make it untrue.
    pub as_ticked: Option<bool>,
    opened_by: String,
    pub ended_at: Option<Timestamp>,
    pub taken_back_at: Option<Timestamp>,
    /// Its tool has deployed, or begun to.
    pub deployed: bool,
}

impl Stored {
    pub fn is_open(&self) -> bool {
        self.grounds.ended_at.is_none()
    }

    pub fn state(&self) -> Option<State> {
        Some(self.record.status.as_ref()?.state)
    }

    /// Whether it ended with a deploy's result, and did not just make way for another record.
    pub fn has_a_result(&self) -> bool {
        matches!(self.state(), Some(State::Success | State::Failure | State::Error))
    }

    /// Whether it is one that the job's run should deploy.
    pub fn is_for(&self, job: &Who) -> bool {
        self.is_open() && !self.leads_on() && self.payload().run().id == job.run
    }

    fn payload(&self) -> &Payload {
        self.record.payload.as_ref().unwrap()
    }

    /// A queued record or a merge record, which only leads to one that deploys.
    fn leads_on(&self) -> bool {
        !matches!(self.payload(), Payload::Deploy(deploy) if deploy.behind.is_empty() && !deploy.window)
    }
}

impl World {
    /// The records from `sent` on were opened since the job first sent this one.
    pub fn judge_an_opening(
        &mut self,
        by: &Who,
        stack: usize,
        payload: &Payload,
        sent: usize,
    ) -> Grounds {
        let same = |one: &Stored| one.stack == stack && one.payload() == payload;
        let twice =
            self.records[sent..].iter().any(|one| same(one) && one.grounds.opened_by == by.name);

        let mut grounds = Grounds { opened_by: by.name.clone(), ..Grounds::default() };
        // The oldest list of records that this job can have been given.
        let listed = by.began - self.setup.weather.lag;
        let own = self
            .records
            .iter()
            .filter(|one| one.stack == stack && (one.leads_on() || one.is_for(by)));
        for earlier in own.filter(|one| one.grounds.ended_at.is_none_or(|at| at >= listed)) {
            grounds.leaves.extend(&earlier.grounds.leaves);
            if let (Payload::Deploy(queued), Payload::Deploy(new)) = (earlier.payload(), payload)
                && queued.tick == new.tick
            {
                grounds.handed_off = true;
                grounds.waits_for.extend(&earlier.grounds.waits_for);
            }
        }
        let leaves = &self.oracle.leaves;
        grounds.leaves.extend((0..leaves.len()).filter(|&at| self.stood_for(by, &leaves[at])));
        grounds.leaves.retain(|&at| leaves[at].stack == stack && leaves[at].by == payload.ticker());

        if !grounds.handed_off {
            let known =
                |one: &&Stored| one.record.created_at < listed || one.grounds.opened_by == by.name;
            let under_way = self.records.iter().filter(|one| one.is_open()).filter(known);
            grounds.waits_for = under_way
                .map(|one| one.stack)
                .filter(|other| self.setup.stacks[stack].depends_on.contains(other))
                .filter(|&other| !self.went_out_last(other))
                .collect();
        }
        if let Payload::Deploy(deploy) = payload {
            self.judge_the_gates_of_a_record(by, stack, deploy);
        }
        if twice {
            self.broke(2, format_args!("one tick has two records of {}", STACKS[stack]));
        }
        grounds
    }

    /// Before the status is stored.
    pub fn judge_a_status(&mut self, by: &Who, at: usize, status: &Status) {
        let (now, Stored { stack, record, grounds, .. }) = (self.now(), &self.records[at]);
        let (stack, id, text) = (*stack, record.id, status.description.as_str());
        if matches!(status.state, State::Queued | State::InProgress) {
            self.records[at].grounds.ended_at = None;
            return;
        }

        // A reason that is not true tells nobody why.
        let refused = text.contains("since the tick")
            || text.contains("differs")
            || text.contains("at the tick");
        let code = |commit: usize| self.commits[commit].stacks[stack];
        let branch_moved = (by.commit..=self.tip()).any(|later| code(later) != code(by.commit));
        let untrue = grounds.as_ticked == Some(true) && (text == IN_SYNC || refused);
        let leaves = grounds.leaves.clone();
        if grounds.deployed
            && self.records[at].state() == Some(State::Success)
            && status.state != State::Success
        {
            self.broke(5, format_args!("record {id} went out, and now says `{text}`"));
        }
        if untrue && !(text.starts_with(BRANCH_MOVED) && branch_moved) {
            self.broke(4, format_args!("record {id} says `{text}` of the change that was ticked"));
        }
        self.judge_the_reason(by, stack, text);
        let disk = self.disk(by);
        if text.contains("while the run was going on") && disk.writes.iter().all(|n| *n == 0) {
            self.broke(4, format_args!("record {id} says `{text}`, and nobody touched its files"));
        }
        // Nobody forges a record here, so only an erased edit can hide a tick.
        if text.contains("edit history") && self.edits.iter().all(|edit| edit.body.is_some()) {
            self.broke(4, format_args!("record {id} says `{text}` of a tick that was made"));
        }
        if text.contains("while the run was going on") {
            self.count("refusals for files that changed under a run");
        }
        if refused {
            self.count("refusals");
        }

        self.records[at].grounds.ended_at.get_or_insert(now);
        if text.starts_with(TAKEN_BACK) {
            self.records[at].grounds.taken_back_at.get_or_insert(now);
        }
        if status.state != State::Inactive || text == DUPLICATE {
            leaves.into_iter().for_each(|at| self.oracle.leaves[at].answered = true);
        }
        if status.state == State::Success {
            let leaves = self.oracle.leaves.iter_mut().map(|leave| &mut leave.waits_for);
            let records = self.records.iter_mut().map(|one| &mut one.grounds.waits_for);
            leaves.chain(records).for_each(|waits| waits.retain(|other| *other != stack));
        }
    }

    /// Notes, for the record that this job previews for, whether its tick still holds.
    pub(super) fn compare_with_the_tick(&mut self, job: &Who, at: usize) {
        let Stored { stack, ref grounds, .. } = self.records[at];
        let holds = |&leave: &usize| match self.oracle.leaves[leave].what {
            What::Change(Some(ticked)) => {
                ticked
                    == self.change_of(stack, self.disk(job).stacks[stack], ticked.drift.is_some())
            }
            _ => false,
        };
        let as_ticked = !grounds.leaves.is_empty() && grounds.leaves.iter().all(holds);
        *self.records[at].grounds.as_ticked.get_or_insert(true) &= as_ticked;
    }

    /// Whether the stack's last result is a success.
    pub(super) fn went_out_last(&self, stack: usize) -> bool {
        self.last_result(stack) == Some(State::Success)
    }

    pub(super) fn last_result(&self, stack: usize) -> Option<State> {
        self.records
            .iter()
            .rfind(|one| one.stack == stack && one.has_a_result() && !one.was_taken_back())?
            .state()
    }
}
