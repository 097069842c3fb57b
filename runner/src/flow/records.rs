//! The deployment records, by stack, and what they say.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use sluiceway_wire::{
    Digest, StackId,
    payload::{Deploy, Payload},
    rules::{RecordSeen, Stand},
};

use super::reason::{IN_SYNC, Reason};
use crate::{
    board::{self, Board, NewRecord, Record, RecordId, State, no_deploy},
    dashboard::{FailedDeploy, TrailLine, TrailWord, Who},
};

/// The board's records as one run sees them. A board's lists may lag behind its writes, so this
/// lays the run's own writes over what it reads.
pub struct Ledger<'a> {
    board: &'a dyn Board,
    written: Mutex<BTreeMap<RecordId, Record>>,
}

impl<'a> Ledger<'a> {
    pub fn new(board: &'a dyn Board) -> Self {
        Self { board, written: Mutex::default() }
    }

    pub async fn read(&self, wanted: &[StackId]) -> board::Result<Records> {
        let mut records = Records::from_iter(self.board.records(wanted).await?);
        self.catch_up(&mut records);
        Ok(records)
    }

    /// Adds what this run has written since `records` was read.
    pub fn catch_up(&self, records: &mut Records) {
        self.written().values().for_each(|record| records.learn(record));
    }

    pub async fn open(&self, new: NewRecord<'_>) -> board::Result<Record> {
        Ok(self.remember(self.board.open_record(new).await?))
    }

    pub async fn take(&self, record: &Record) -> board::Result<Record> {
        self.set(record, State::InProgress, "").await
    }

    pub async fn end(&self, record: &Record, reason: &Reason) -> board::Result<Record> {
        self.set(record, reason.state(), &reason.to_string()).await
    }

    async fn set(&self, record: &Record, state: State, text: &str) -> board::Result<Record> {
        let status = Some(self.board.set_status(record, state, text).await?);
        Ok(self.remember(Record { status, ..record.clone() }))
    }

    pub fn has_written(&self) -> bool {
        !self.written().is_empty()
    }

    pub fn remember(&self, record: Record) -> Record {
        self.written().insert(record.id, record.clone());
        record
    }

    fn written(&self) -> MutexGuard<'_, BTreeMap<RecordId, Record>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Records {
    /// Each list is sorted by id.
    by_stack: BTreeMap<StackId, Vec<Record>>,
    /// The newest record that the board listed, before the run's own writes were added.
    newest_listed: Option<RecordId>,
}

impl FromIterator<Record> for Records {
    fn from_iter<I: IntoIterator<Item = Record>>(all: I) -> Self {
        let mut records = Self::default();
        all.into_iter().for_each(|record| records.learn(&record));
        records.newest_listed = Some(records.watermark());
        records
    }
}

impl Records {
    /// A record only moves forward, so of two sightings the one that is further along is right.
    fn learn(&mut self, record: &Record) {
        let own = self.by_stack.entry(record.stack.clone()).or_default();
        match own.binary_search_by_key(&record.id, |known| known.id) {
            Ok(at) if own[at].is_open() && stand(record) != Stand::Waiting => {
                own[at] = record.clone()
            }
            Ok(_) => {}
            Err(at) => own.insert(at, record.clone()),
        }
    }

    pub fn of(&self, stack: &StackId) -> &[Record] {
        self.by_stack.get(stack).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> impl Iterator<Item = &Record> {
        self.by_stack.values().flatten()
    }

    pub fn all_open(&self) -> impl Iterator<Item = &Record> {
        self.all().filter(|record| record.is_open())
    }

    /// Every record that is opened later has a higher id than this.
    pub fn watermark(&self) -> RecordId {
        self.all().map(|record| record.id).max().unwrap_or(RecordId(0))
    }

    pub fn listed_through(&self) -> RecordId {
        self.newest_listed.unwrap_or(RecordId(0))
    }

    /// The record that locks the stack. Of several, the one that is deploying, else the newest.
    pub fn open(&self, stack: &StackId) -> Option<&Record> {
        let open = self.of(stack).iter().filter(|record| record.is_open());
        open.max_by_key(|record| stand(record) == Stand::InProgress)
    }

    /// The newest record, less those that gave way to an earlier one.
    pub fn newest(&self, stack: &StackId) -> Option<&Record> {
        self.of(stack).iter().rfind(|record| stand(record) != Stand::Duplicate)
    }

    /// The newest deploy that has ended, well or not.
    pub fn last_deploy(&self, stack: &StackId) -> Option<&Record> {
        self.of(stack).iter().rfind(|record| !record.is_open() && record.tells_of_a_deploy())
    }

    pub fn last_success(&self, stack: &StackId, before: Option<RecordId>) -> Option<&Record> {
        let earlier = |record: &&Record| before.is_none_or(|before| record.id < before);
        self.of(stack).iter().filter(earlier).rfind(|record| stand(record) == Stand::Succeeded)
    }

    /// The first record that this tick opened.
    pub fn first_of_tick(&self, stack: &StackId, tick: Digest) -> Option<&Record> {
        self.of(stack).iter().find(|record| deploy_of(record).is_some_and(|d| d.tick == Some(tick)))
    }

    pub fn seen(&self, stack: &StackId) -> Vec<RecordSeen> {
        self.of(stack).iter().map(seen).collect()
    }

    pub fn failure(&self, stack: &StackId) -> Option<FailedDeploy> {
        let record = self.last_deploy(stack).filter(|record| stand(record) == Stand::Failed)?;
        let (status, payload) = (record.status.as_ref()?, record.payload.as_ref()?);
        let reason = match status.description.as_str() {
            "" => "no reason was recorded",
            reason => reason,
        };
        Some(FailedDeploy {
            reason: reason.to_owned(),
            who: who(payload),
            at: status.at,
            run: payload.run(),
        })
    }

    /// The newest deploys that have ended, newest first.
    pub fn trail(&self, length: usize) -> Vec<TrailLine> {
        let mut lines: Vec<_> = self.all().filter_map(trail_line).collect();
        lines.sort_by_key(|line| std::cmp::Reverse((line.at, line.record)));
        lines.truncate(length);
        lines
    }
}

pub fn seen(record: &Record) -> RecordSeen {
    RecordSeen { id: record.id.0, payload: record.payload.clone(), stand: stand(record) }
}

pub fn stand(record: &Record) -> Stand {
    let Some(status) = &record.status else { return Stand::Waiting };
    match (status.state, status.description.as_str()) {
        (State::Queued, _) => Stand::Waiting,
        (State::InProgress, _) => Stand::InProgress,
        (State::Failure | State::Error, _) => Stand::Failed,
        (State::Inactive, no_deploy::REHEARSED) => Stand::Rehearsed,
        (State::Inactive, no_deploy::HANDED_OFF) => Stand::HandedOff,
        (State::Inactive, no_deploy::MERGED) => Stand::MergeEnded,
        (State::Inactive, no_deploy::DUPLICATE) => Stand::Duplicate,
        // Any other `inactive` is a success that a later one superseded.
        (State::Success | State::Inactive, _) => Stand::Succeeded,
    }
}

pub fn deploy_of(record: &Record) -> Option<&Deploy> {
    match &record.payload {
        Some(Payload::Deploy(deploy)) => Some(deploy),
        Some(Payload::Merge(_)) | None => None,
    }
}

/// The payload of a record that waits behind other stacks.
pub fn queued(record: &Record) -> Option<&Deploy> {
    deploy_of(record).filter(|deploy| !deploy.behind.is_empty())
}

/// The payload of a record that its run should deploy.
pub fn started(record: &Record) -> Option<&Deploy> {
    deploy_of(record).filter(|deploy| deploy.behind.is_empty())
}

pub fn who(payload: &Payload) -> Who {
    let on_merge = matches!(payload, Payload::Deploy(Deploy { on_merge: true, .. }));
    Who { login: payload.ticker().to_owned(), on_merge }
}

pub fn trail_word(record: &Record) -> Option<TrailWord> {
    let repair = deploy_of(record).is_some_and(|deploy| deploy.drift);
    let found_nothing = record.status.as_ref()?.description == IN_SYNC;
    Some(match (stand(record), repair, found_nothing) {
        (Stand::Succeeded, false, false) => TrailWord::Deployed,
        (Stand::Succeeded, false, true) => TrailWord::NoChanges,
        (Stand::Succeeded, true, false) => TrailWord::DriftFixed,
        (Stand::Succeeded, true, true) => TrailWord::DriftGone,
        (Stand::Rehearsed, ..) => TrailWord::Rehearsed,
        (Stand::Failed, ..) => TrailWord::Failed,
        _ => return None,
    })
}

fn trail_line(record: &Record) -> Option<TrailLine> {
    let payload = record.payload.as_ref()?;
    Some(TrailLine {
        record: record.id.0,
        stack: record.stack.clone(),
        word: trail_word(record)?,
        who: who(payload),
        at: record.status.as_ref()?.at,
        run: payload.run(),
        shipped: None,
    })
}
