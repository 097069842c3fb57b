//! Opening records, and moving queued ones along.

use std::{collections::BTreeSet, time::Duration};

use sluiceway_wire::{
    StackId,
    payload::{Deploy, Payload},
    rules::{Readiness, Start},
};

use super::{
    context::Flow,
    error::Error,
    reason::Reason,
    records::{Records, queued, started},
    report::{Attempt, Report},
};
use crate::board::{NewRecord, Record, RecordId};

/// A workflow's matrix takes no more jobs than this.
const MOST_JOBS: usize = 256;

/// The seconds to wait for a list of records to catch up, before each further read.
const LAG_PAUSES: [u64; 5] = [1, 2, 4, 8, 16];

/// How many records one run may open.
pub fn limit(flow: &Flow<'_>) -> Option<usize> {
    flow.board.forge().map(|_| MOST_JOBS)
}

/// Opens a record at the checkout's commit.
pub async fn open(
    flow: &Flow<'_>,
    stack: &StackId,
    deploy: Deploy,
    report: &mut Report,
) -> Result<(), Error> {
    let environment = flow.repo.stack(stack).map_or("sluiceway", |stack| &stack.environment);
    let (commit, payload) = (flow.checkout.commit(), &Payload::Deploy(deploy));
    let record = flow.ledger.open(NewRecord { stack, environment, commit, payload }).await?;
    if started(&record).is_some() {
        report.started.push(record);
    }
    Ok(())
}

/// Reads the records, reaching back to the last deploy of whatever a queued record waits for.
pub async fn read(flow: &Flow<'_>, mut wanted: Vec<StackId>) -> Result<Records, Error> {
    let records = flow.ledger.read(&wanted).await?;
    let ahead = records.all_open().filter_map(queued).flat_map(|deploy| &deploy.behind);
    let unseen: Vec<_> = ahead.filter(|stack| records.of(stack).is_empty()).cloned().collect();
    if unseen.is_empty() {
        return Ok(records);
    }
    wanted.extend(unseen);
    Ok(flow.ledger.read(&wanted).await?)
}

/// Reads a list on which it can be judged whether `own` may deploy. The lower id wins, so the list
/// must have every earlier record. A list that lags has those once it has `own`.
pub async fn read_through(flow: &Flow<'_>, own: &[Record]) -> Result<Records, Error> {
    let newest = own.iter().map(|record| record.id).max().unwrap_or(RecordId(0));
    let mut pauses = LAG_PAUSES.into_iter();
    loop {
        let records = read(flow, own.iter().map(|record| record.stack.clone()).collect()).await?;
        if records.listed_through() >= newest {
            return Ok(records);
        }
        let pause = pauses.next().ok_or(Error::NotListed(newest.0))?;
        let waited = flow.stop.run_until_cancelled(tokio::time::sleep(Duration::from_secs(pause)));
        waited.await.ok_or(Error::Stopped)?;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ready {
    /// This run deploys what it starts.
    Deploy,
    /// Another job of this run deploys what it starts, and may be a dry run.
    HandOn,
    /// Only end what can never start.
    Leave,
}

/// Ends each queued record that can never start, down the whole chain, and starts the ready ones.
pub async fn advance(
    flow: &Flow<'_>,
    records: &mut Records,
    ready: Ready,
    report: &mut Report,
) -> Result<(), Error> {
    report.next.start = false;
    loop {
        flow.ledger.catch_up(records);
        let (mut again, mut opened) = (false, BTreeSet::new());
        for record in records.all_open() {
            let Some(deploy) = queued(record) else { continue };
            // Two runs may have queued one tick. Judge the second with the first one's start in view.
            if opened.contains(&record.stack) {
                again = true;
                continue;
            }
            let start = Start {
                queued: deploy.clone(),
                own: records.seen(&record.stack),
                ahead: deploy.behind.iter().map(|stack| records.seen(stack)).collect(),
                run: flow.board.run(),
                after_rehearsal: flow.options.dry_run || ready != Ready::Deploy,
            };
            let full = ready == Ready::HandOn && report.started.len() >= MOST_JOBS;
            match flow.core.call(&start)? {
                Readiness::Waiting => {}
                Readiness::Ready(_) if ready == Ready::Leave || full => report.next.start = true,
                Readiness::Ready(deploy) => {
                    // In this order, a crash in between leaves the tick on two records, not on none.
                    open(flow, &record.stack, deploy, report).await?;
                    opened.insert(record.stack.clone());
                    flow.ledger.end(record, &Reason::HandedOff).await?;
                }
                Readiness::AlreadyStarted => {
                    drop(flow.ledger.end(record, &Reason::HandedOff).await?)
                }
                Readiness::Dead => {
                    end(flow, record, Reason::DependencyFailed, report).await?;
                    again = true;
                }
            }
        }
        if !again {
            flow.ledger.catch_up(records);
            return Ok(());
        }
    }
}

/// Ends a record that never reached its tool. Only this run's own count against it.
pub async fn end(
    flow: &Flow<'_>,
    record: &Record,
    reason: Reason,
    report: &mut Report,
) -> Result<(), Error> {
    let ended = flow.ledger.end(record, &reason).await?;
    if record.payload.as_ref().is_some_and(|payload| payload.run().id == flow.board.run().id) {
        report.attempts.push(Attempt::ended(&ended, reason));
    } else {
        flow.progress.warn(&format!("{}: ended record {}: {reason}", record.stack, record.id));
    }
    Ok(())
}
