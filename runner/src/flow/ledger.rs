//! Reading and writing deployment records.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use sluiceway_wire::StackId;

use super::{ending::Ending, receipts::Receipts, records::Records};
use crate::board::{self, Board, NewRecord, Record, RecordId, State, Status};

/// The board's records as one run sees them. A board's lists may lag behind its writes, so this
/// lays the run's own writes over what it reads.
pub struct Ledger<'a> {
    board: &'a dyn Board,
    pub receipts: Receipts<'a>,
    written: Mutex<BTreeMap<StackId, BTreeMap<RecordId, Record>>>,
    opened: Mutex<BTreeSet<RecordId>>,
}

impl<'a> Ledger<'a> {
    pub fn new(board: &'a dyn Board, receipts: Receipts<'a>) -> Self {
        Self { board, receipts, written: Mutex::default(), opened: Mutex::default() }
    }

    pub async fn read(&self, wanted: &[StackId]) -> board::Result<Records> {
        let mut records = Records::from_iter(self.board.records(wanted).await?);
        self.catch_up(&mut records);
        Ok(records)
    }

    /// The records of these stacks, and of no other.
    pub async fn read_only(&self, stacks: BTreeSet<StackId>) -> board::Result<Records> {
        let stacks = Vec::from_iter(stacks);
        let listed = self.board.records_of(&stacks).await?;
        let mut records = Records::only(stacks, listed);
        self.catch_up(&mut records);
        Ok(records)
    }

    /// Adds what this run has written since `records` was read.
    pub fn catch_up(&self, records: &mut Records) {
        let stacks: Vec<_> = match records.is_whole() {
            true => locked(&self.written).keys().cloned().collect(),
            false => records.stacks().cloned().collect(),
        };
        stacks.iter().for_each(|stack| self.catch_up_on(stack, records));
    }

    pub fn catch_up_on(&self, stack: &StackId, records: &mut Records) {
        let written = locked(&self.written);
        written.get(stack).into_iter().flatten().for_each(|(_, record)| records.learn(record));
    }

    pub async fn open(&self, new: NewRecord<'_>) -> board::Result<Record> {
        let record = self.board.open_record(new).await?;
        locked(&self.opened).insert(record.id);
        Ok(self.remember(record))
    }

    pub fn has_opened(&self, id: RecordId) -> bool {
        locked(&self.opened).contains(&id)
    }

    pub async fn take(&self, record: &Record) -> board::Result<Record> {
        self.set(record, State::InProgress, "").await
    }

    /// The receipt comes second, and is written also if the board refuses the result.
    pub async fn end(&self, record: &Record, ending: &Ending) -> board::Result<Record> {
        let ended = self.set(record, ending.state(), &ending.to_string()).await;
        self.receipts.write(record, ending).await;
        ended
    }

    /// For a record that is not this run's alone. It may have ended since the list was read, and a
    /// status would replace that result. Gives the record if this call ended it.
    pub async fn end_if_open(
        &self,
        record: &Record,
        ending: &Ending,
    ) -> board::Result<Option<Record>> {
        let now = self.board.record(record.id).await?.unwrap_or_else(|| {
            // One that was deleted locks nothing any more.
            let status = Some(Status::new(State::Inactive, "", record.created_at));
            Record { status, ..record.clone() }
        });
        if now.is_open() {
            return self.end(&now, ending).await.map(Some);
        }
        self.remember(now);
        Ok(None)
    }

    async fn set(&self, record: &Record, state: State, text: &str) -> board::Result<Record> {
        let status = Some(self.board.set_status(record, state, text).await?);
        Ok(self.remember(Record { status, ..record.clone() }))
    }

    pub fn has_written(&self) -> bool {
        !locked(&self.written).is_empty()
    }

    pub fn remember(&self, record: Record) -> Record {
        let mut written = locked(&self.written);
        written.entry(record.stack.clone()).or_default().insert(record.id, record.clone());
        record
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
