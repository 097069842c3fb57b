//! Opening records, and moving queued ones along.

use std::{collections::BTreeSet, time::Duration};

use sluiceway_wire::{
    StackId,
    payload::{Deploy, Payload},
    rules::{Decision, Permit, RowOffer, Stage, Why},
};

use super::{
    comments,
    context::Flow,
    ending::{Ending, Outcome},
    error::Error,
    facts::{Asker, Dependencies, DependencySource, TickChecker},
    records::Records,
    report::{Attempt, Report, TickFate, TickReport},
};
use crate::{
    board::{NewRecord, Record, RecordId},
    dashboard::{Body, held_for},
};

/// A workflow's matrix takes no more jobs than this.
const MOST_JOBS: usize = 256;

/// The seconds to wait for a list of records to catch up, before each further read.
const LAG_PAUSES: [u64; 5] = [1, 2, 4, 8, 16];

/// How many more records may open, after this many.
pub fn room(flow: &Flow<'_>, opened: usize) -> Option<usize> {
    flow.board.forge().map(|_| MOST_JOBS.saturating_sub(opened))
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
    if record.started().is_some() {
        report.started.push(record);
    }
    Ok(())
}

/// Opens the record that takes the place of `old`, and ends that. In this order, a crash in between
/// leaves the tick on two records, not on none. And if `old` was taken back before the new one
/// opened, that status outlasts this one, and stops the deploy.
async fn hand_off(
    flow: &Flow<'_>,
    old: &Record,
    new: Deploy,
    report: &mut Report,
) -> Result<(), Error> {
    open(flow, &old.stack, new, report).await?;
    flow.ledger.end(old, &Ending::of([Why::AlreadyStarted])).await?;
    Ok(())
}

/// What a tick is queued for, as plain text, if that is a time.
pub fn waits_for(flow: &Flow<'_>, held: &[Why]) -> Option<String> {
    held_for(held, &flow.repo.settings, str::to_owned).map(|time| format!("queued for {time}"))
}

/// Reads the records, reaching back to the last deploy of whatever a queued record waits for.
pub async fn read(flow: &Flow<'_>, mut wanted: Vec<StackId>) -> Result<Records, Error> {
    let records = flow.ledger.read(&wanted).await?;
    let ahead = records.all_open().filter_map(Record::queued).flat_map(|deploy| &deploy.behind);
    let unseen: Vec<_> = ahead.filter(|stack| records.of(stack).is_empty()).cloned().collect();
    if unseen.is_empty() {
        return Ok(records);
    }
    wanted.extend(unseen);
    Ok(flow.ledger.read(&wanted).await?)
}

/// Reads the records of these stacks and of their dependencies, where a board can give those alone.
pub async fn read_around(flow: &Flow<'_>, mut stacks: BTreeSet<StackId>) -> Result<Records, Error> {
    // A forge's lists lag, and cost the same whatever is asked.
    if flow.board.forge().is_none() {
        stacks.extend(flow.repo.dependencies_of_any(&stacks).into_iter().cloned());
        let records = flow.ledger.read_only(stacks).await?;
        let is_covered = |queued: &Deploy| queued.behind.iter().all(|stack| records.covers(stack));
        if records.all_open().filter_map(Record::queued).all(is_covered) {
            return Ok(records);
        }
    }
    read(flow, Vec::new()).await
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

/// What a run does with a queued record whose turn has come.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenReady {
    /// It starts it and deploys it.
    Deploy,
    /// It starts it for another job of this run, which may be a dry run.
    HandOn,
    /// It leaves it to a later run, and only ends what can never start.
    Wait,
}

/// Ends each queued record that can never start, down the whole chain, and starts the ready ones.
pub async fn advance(
    flow: &Flow<'_>,
    records: &mut Records,
    when_ready: WhenReady,
    report: &mut Report,
) -> Result<(), Error> {
    advance_with(flow, records, when_ready, &mut TickChecker::default(), report).await
}

/// As [`advance`]. If `ticks` has the dashboard, this also ends the records that were taken back.
pub async fn advance_with(
    flow: &Flow<'_>,
    records: &mut Records,
    when_ready: WhenReady,
    ticks: &mut TickChecker,
    report: &mut Report,
) -> Result<(), Error> {
    report.next.start = false;
    let (earlier, mut taken_back) = (report.attempts.len(), Vec::new());
    let mut again = true;
    while std::mem::take(&mut again) {
        flow.ledger.catch_up(records);
        report.waiting.clear();
        // Records open in deploy order, so one pass follows a failure down a whole chain.
        let mut waiting =
            Vec::from_iter(records.all_open().filter(|it| it.queued().is_some()).cloned());
        waiting.sort_by_key(|record| record.id);
        let (mut behind, mut ahead) = (&Vec::new(), Dependencies::default());
        for record in &waiting {
            let Some(queued) = record.queued() else { continue };
            // The records of a phase all wait for the same stacks.
            if *behind != queued.behind {
                behind = &queued.behind;
                // A queued record goes by the records of those ahead of it, and by no row.
                ahead = DependencySource::new(&Body::default(), records).of(behind);
            }
            let full = when_ready == WhenReady::HandOn && report.started.len() >= MOST_JOBS;
            let starts_now = when_ready != WhenReady::Wait && !full;
            let turn = Turn { flow, records, record, queued, ahead: &ahead, when_ready };
            match turn.decide(ticks, starts_now).await? {
                Decision::Go(Permit::Record { deploy, held, .. })
                    if starts_now || deploy.window =>
                {
                    hand_off(flow, record, deploy, report).await?;
                    report
                        .waiting
                        .extend(waits_for(flow, &held).map(|it| (record.stack.clone(), it)));
                }
                Decision::Go(_) => report.next.start = true,
                Decision::Wait(reasons) => {
                    report.next.start |= reasons == [Why::NeedsTick];
                    report
                        .waiting
                        .extend(waits_for(flow, &reasons).map(|it| (record.stack.clone(), it)));
                }
                Decision::Skip(reasons) => {
                    flow.ledger.end_if_open(record, &Ending::of(reasons)).await?;
                    again = true;
                }
                Decision::Refuse(reasons) => {
                    match reasons[..] {
                        [Why::TakenBack(_) | Why::DependencyTakenBack] => {
                            let ending = Ending::of(reasons);
                            let ended = flow.ledger.end_if_open(record, &ending).await?;
                            taken_back.extend(ended.map(|it| Attempt::ended(&it, ending)));
                        }
                        _ => end(flow, record, Ending::of(reasons), report).await?,
                    }
                    again = true;
                }
            }
            // Two runs may have queued one tick. The second is judged with the first one's start in view.
            flow.ledger.catch_up_on(&record.stack, records);
        }
    }
    flow.ledger.catch_up(records);
    // What was taken back is no failure of this run.
    report.ticks.extend(taken_back.iter().map(|Attempt { stack, reason, .. }| TickReport {
        stack: Some(stack.clone()),
        subject: stack.to_string(),
        by: None,
        fate: TickFate::TakenBack(reason.clone().unwrap_or_default()),
    }));
    taken_back.extend(report.attempts.iter().skip(earlier).cloned());
    if let Some(comment) = comments::on_refusals(&taken_back) {
        let commented = flow.board.comment(&comment).await;
        report.note(commented);
    }
    Ok(())
}

struct Turn<'a> {
    flow: &'a Flow<'a>,
    records: &'a Records,
    record: &'a Record,
    queued: &'a Deploy,
    ahead: &'a Dependencies,
    when_ready: WhenReady,
}

impl Turn<'_> {
    /// Without `may_start`, a record whose turn has come waits for its tick to be checked.
    async fn decide(&self, ticks: &mut TickChecker, may_start: bool) -> Result<Decision, Error> {
        let &Self { flow, records, record, queued, ahead, when_ready } = self;
        let stack = &record.stack;
        let queued_alone = Deploy { behind: Vec::new(), ..queued.clone() };
        let after_rehearsal = flow.options.dry_run || when_ready != WhenReady::Deploy;
        let request = |tick, take_back| {
            let queued = queued_alone.clone();
            let stage = Stage::Start { id: record.id.0, queued, tick, after_rehearsal, take_back };
            Asker::of(flow).request(stage, stack, records, ahead)
        };
        let decision = flow.decide(request(None, ticks.take_back(flow, stack).await))?;
        let needs_tick = may_start && decision.reasons() == [Why::NeedsTick];
        let Some(payload) = record.payload.as_ref().filter(|_| needs_tick) else {
            return Ok(decision);
        };

        // The box that takes it back may have been ticked while this run deployed what was ahead.
        ticks.snapshot(flow).await?;
        let tick = ticks.check(flow, records, record, payload).await?;
        let offer = RowOffer { approval: queued.approval, drift: queued.drift };
        let approvers =
            ticks.approvers(flow, records, (stack, Some(record)), offer, &queued.approvers).await?;
        let mut request = request(Some(tick), ticks.take_back(flow, stack).await);
        request.facts.approvers = approvers;
        Ok(flow.decide(request)?)
    }
}

/// Ends a record that never reached its tool. Another run's failure does not count against this one.
pub async fn end(
    flow: &Flow<'_>,
    record: &Record,
    ending: Ending,
    report: &mut Report,
) -> Result<(), Error> {
    let Some(ended) = flow.ledger.end_if_open(record, &ending).await? else { return Ok(()) };
    let own = record.payload.as_ref().is_some_and(|it| it.run().id == flow.board.run().id);
    if own || ending.outcome() == Outcome::Refused {
        report.attempts.push(Attempt::ended(&ended, ending));
    } else {
        flow.progress.warn(&format!("{}: ended record {}: {ending}", record.stack, record.id));
    }
    Ok(())
}
