//! One deploy of a stack at a time, and one deploy for a tick.

use sluiceway_wire::{
    Digest,
    payload::{Deploy, Payload, Run},
    rules::{FindSupersededMerges, RecordFacts, Why},
    status::RecordStatus,
};

use super::merge;

pub fn is_unspent(records: &[RecordFacts], tick: Option<Digest>) -> Option<Why> {
    records.iter().any(|record| carries(record, tick)).then_some(Why::Spent)
}

/// `own` is a merge record, which holds the stack for the very deploy that is asked for.
pub fn is_unlocked(records: &[RecordFacts], own: Option<u64>) -> Option<Why> {
    let locks = |record: &RecordFacts| record.status.read().is_open() && Some(record.id) != own;
    records.iter().any(locks).then_some(Why::Locked)
}

/// A scan can die between opening the record that follows a merge and ending the merge record. And
/// two runs can each record a merge: left open, each would lock the other out.
pub fn superseded_merges(FindSupersededMerges { records }: &FindSupersededMerges) -> Vec<u64> {
    let open = records.iter().filter(|record| {
        matches!(record.payload, Some(Payload::Merge(_))) && record.status.read().is_open()
    });
    let newest = open.clone().map(|record| record.id).max();
    let is_spent =
        |it: &RecordFacts| is_unspent(records, Some(merge::tick_of(&it.commit))).is_some();
    open.filter(|it| Some(it.id) != newest || is_spent(it)).map(|it| it.id).collect()
}

pub fn has_room(room: Option<usize>) -> Option<Why> {
    (room == Some(0)).then_some(Why::OverLimit)
}

/// No other record has taken the place of the queued record `id`.
pub fn is_not_started(records: &[RecordFacts], id: u64, queued: &Deploy) -> Option<Why> {
    let of_the_tick = records.iter().filter(|record| carries(record, queued.tick));
    let mut verdicts = of_the_tick.filter_map(|record| match record.status.read() {
        RecordStatus::HandedOff => None,
        // A record that a closing window sends back is ended only after its successor is opened.
        status if queued.window && can_deploy(record) && status.is_open() => Some(Why::TickInUse),
        RecordStatus::Duplicate if queued.window => None,
        _ if can_deploy(record) => Some(Why::AlreadyStarted),
        status => (record.id > id && status.is_open() && waits_only_for_time(record))
            .then_some(Why::AlreadyStarted),
    });
    verdicts.next()
}

/// The payload of a record that this run may take.
pub fn is_this_runs(record: &RecordFacts, run: Run) -> Result<&Deploy, Why> {
    match (&record.payload, record.status.read()) {
        // A re-run of a finished job would deploy again with nobody's tick.
        (_, status) if !status.is_open() => Err(Why::RecordEnded),
        (None, _) => Err(Why::RecordUnreadable),
        (Some(payload), _) if payload.run().id != run.id => Err(Why::RecordOfAnotherRun),
        (_, RecordStatus::InProgress) => Err(Why::RecordTaken),
        (Some(Payload::Deploy(deploy)), _) if !deploy.is_queued() => Ok(deploy),
        (Some(_), _) => Err(Why::RecordWaits),
    }
}

/// A board has no lock to offer, so two runs can each open a record for one stack. Both then see
/// both, and the lower id wins.
pub fn came_first(records: &[RecordFacts], id: u64, deploy: &Deploy) -> Option<Why> {
    let earlier = |other: &RecordFacts| {
        let status = other.status.read();
        let spent = carries(other, deploy.tick)
            && !matches!(status, RecordStatus::Duplicate | RecordStatus::HandedOff);
        other.id < id && can_deploy(other) && (status.is_open() || spent)
    };
    records.iter().any(earlier).then_some(Why::Duplicate)
}

/// The record that takes the place of another, to deploy or to wait for its window.
///
/// The pattern names every key and has no `..`, so a new key does not compile until someone
/// decides whether it is carried. A hand-off that loses `drift` turns a repair into a deploy that
/// finds nothing to do and says that all is well. A merge record is another type: it never gets here.
pub fn hand_off(old: &Deploy, run: Run, window: bool, gated: bool) -> Deploy {
    let Deploy {
        approval,
        ticker,
        drift,
        on_merge,
        tick,
        approvers,
        // Apply takes only a record of its own run and attempt that waits for nothing.
        run: _,
        behind: _,
        // These say how the gates stand now.
        window: _,
        gated: _,
    } = old.clone();
    let behind = Vec::new();
    Deploy { approval, ticker, drift, on_merge, tick, approvers, run, behind, window, gated }
}

/// Queued records and merge records only lead to one that deploys. An unreadable one might deploy.
fn can_deploy(record: &RecordFacts) -> bool {
    match &record.payload {
        Some(Payload::Deploy(deploy)) => !deploy.is_queued(),
        Some(Payload::Merge(_)) => false,
        None => true,
    }
}

fn waits_only_for_time(record: &RecordFacts) -> bool {
    matches!(&record.payload, Some(Payload::Deploy(own)) if own.window && own.behind.is_empty())
}

pub fn carries(record: &RecordFacts, tick: Option<Digest>) -> bool {
    matches!(&record.payload, Some(Payload::Deploy(own)) if own.ticks().any(|it| Some(it) == tick))
}
