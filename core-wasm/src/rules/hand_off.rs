//! When a queued record starts, and what the started record carries.

use sluiceway_wire::{
    payload::{Deploy, Run},
    rules::{Readiness, RecordSeen, Stand, Start},
};

use super::admit::{can_deploy, carries};

pub fn start(Start { queued, own, ahead, run, after_rehearsal }: &Start) -> Readiness {
    if own.iter().any(|record| can_deploy(record) && carries(record, queued.tick)) {
        return Readiness::AlreadyStarted;
    }
    let mut waiting = false;
    for records in ahead {
        if records.iter().any(|record| record.stand.is_open()) {
            waiting = true;
        } else if !went_out(records, *after_rehearsal) {
            return Readiness::Dead;
        }
    }
    if waiting { Readiness::Waiting } else { Readiness::Ready(hand_off(queued, *run)) }
}

fn went_out(records: &[RecordSeen], after_rehearsal: bool) -> bool {
    let told =
        records.iter().filter(|one| !matches!(one.stand, Stand::HandedOff | Stand::Duplicate));
    match told.max_by_key(|record| record.id).map(|newest| newest.stand) {
        Some(Stand::Succeeded) => true,
        Some(Stand::Rehearsed) => after_rehearsal,
        _ => false,
    }
}

/// The pattern names every key and has no `..`, so a new key does not compile until someone
/// decides whether it is carried. A hand-off that loses `drift` turns a repair into a deploy that
/// finds nothing to do and says that all is well. A merge record is another type: it never gets here.
fn hand_off(queued: &Deploy, run: Run) -> Deploy {
    let Deploy {
        approval,
        ticker,
        drift,
        on_merge,
        tick,
        // Apply takes only a record of its own run and attempt that waits for nothing.
        run: _,
        behind: _,
    } = queued.clone();
    Deploy { approval, ticker, drift, on_merge, tick, run, behind: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::examples::{deploy, record, run};

    fn readiness(ahead: &[&[Stand]], after_rehearsal: bool) -> Readiness {
        let records = |stands: &&[Stand]| {
            (1..).zip(*stands).map(|(id, stand)| record(id, deploy(1, &[]), *stand)).collect()
        };
        start(&Start {
            queued: deploy(7, &["net"]),
            own: vec![record(9, deploy(7, &["net"]), Stand::Waiting)],
            ahead: ahead.iter().map(records).collect(),
            run: run(1),
            after_rehearsal,
        })
    }

    #[test]
    fn the_started_record_carries_all_that_the_tick_approved() {
        let queued = Deploy { drift: true, on_merge: true, ..deploy(7, &["net"]) };
        let started = Deploy { run: run(2), behind: vec![], ..queued.clone() };
        assert_eq!(hand_off(&queued, run(2)), started);
    }

    #[test]
    fn each_dependency_counts_by_its_newest_record() {
        use Stand::*;
        let ready = Readiness::Ready(deploy(7, &[]));
        assert_eq!(readiness(&[&[Failed, Succeeded], &[Succeeded, Duplicate]], false), ready);
        assert_eq!(readiness(&[&[Succeeded], &[HandedOff, InProgress]], false), Readiness::Waiting);
        assert_eq!(readiness(&[&[Waiting, Duplicate]], false), Readiness::Waiting);
        for dead in [&[Succeeded, Failed][..], &[Succeeded, MergeEnded], &[Rehearsed], &[]] {
            assert_eq!(readiness(&[&[Waiting], dead], false), Readiness::Dead, "{dead:?}");
        }
        assert_eq!(readiness(&[&[Rehearsed]], true), ready);
    }

    #[test]
    fn a_tick_is_started_once() {
        let with = |tick| Start {
            queued: deploy(7, &["net"]),
            own: vec![record(2, deploy(tick, &[]), Stand::Failed)],
            ahead: vec![],
            run: run(1),
            after_rehearsal: false,
        };
        assert_eq!(start(&with(7)), Readiness::AlreadyStarted);
        assert_eq!(start(&with(8)), Readiness::Ready(deploy(7, &[])));
    }
}
