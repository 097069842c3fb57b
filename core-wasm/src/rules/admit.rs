//! Which run may take a record: one deploy of a stack at a time, and one deploy for a tick.

use sluiceway_wire::{
    Digest,
    payload::Payload,
    rules::{Admission, Admit, NotOurs, RecordSeen, Stand},
};

pub fn admit(Admit { record, own, run, deploys }: &Admit) -> Admission {
    let deploy = match (&record.payload, record.stand) {
        // A re-run of a finished job would deploy again with nobody's tick.
        (_, stand) if !stand.is_open() => return Admission::Leave(NotOurs::Ended),
        (None, _) => return Admission::Leave(NotOurs::Unreadable),
        (Some(payload), _) if payload.run().id != run.id => {
            return Admission::Leave(NotOurs::OtherRun);
        }
        (_, Stand::InProgress) => return Admission::Leave(NotOurs::Taken),
        (Some(Payload::Deploy(deploy)), _) if deploy.behind.is_empty() => deploy,
        (Some(_), _) => return Admission::Leave(NotOurs::Waits),
    };
    let came_first = |other: &RecordSeen| {
        let spent = carries(other, deploy.tick) && other.stand != Stand::Duplicate;
        other.id < record.id && can_deploy(other) && (other.stand.is_open() || spent)
    };
    if own.iter().any(came_first) {
        Admission::Duplicate
    } else if *deploys {
        Admission::Take(deploy.clone())
    } else {
        Admission::DeploysOff
    }
}

/// Queued records and merge records only lead to one that deploys. An unreadable one might deploy.
pub fn can_deploy(record: &RecordSeen) -> bool {
    match &record.payload {
        Some(Payload::Deploy(deploy)) => deploy.behind.is_empty(),
        Some(Payload::Merge(_)) => false,
        None => true,
    }
}

pub fn carries(record: &RecordSeen, tick: Option<Digest>) -> bool {
    tick.is_some() && matches!(&record.payload, Some(Payload::Deploy(own)) if own.tick == tick)
}

#[cfg(test)]
mod tests {
    use sluiceway_wire::payload::Deploy;

    use super::*;
    use crate::rules::examples::{deploy, merge, record, run};

    fn ours() -> RecordSeen {
        record(5, deploy(7, &[]), Stand::Waiting)
    }

    fn admission(record: RecordSeen, other: Option<RecordSeen>) -> Admission {
        let own = other.into_iter().chain([record.clone()]).collect();
        admit(&Admit { record, own, run: run(1), deploys: true })
    }

    #[test]
    fn only_an_untouched_record_of_this_run_is_taken() {
        assert_eq!(admission(ours(), None), Admission::Take(deploy(7, &[])));
        for (record, why) in [
            (RecordSeen { stand: Stand::Succeeded, ..ours() }, NotOurs::Ended),
            (RecordSeen { stand: Stand::InProgress, ..ours() }, NotOurs::Taken),
            (RecordSeen { payload: None, ..ours() }, NotOurs::Unreadable),
            (RecordSeen { payload: Some(Payload::Merge(merge(true))), ..ours() }, NotOurs::Waits),
            (record(5, deploy(7, &["net"]), Stand::Waiting), NotOurs::Waits),
            (
                record(5, Deploy { run: run(2), ..deploy(7, &[]) }, Stand::Waiting),
                NotOurs::OtherRun,
            ),
        ] {
            assert_eq!(admission(record, None), Admission::Leave(why));
        }
        let off = Admit { record: ours(), own: vec![], run: run(1), deploys: false };
        assert_eq!(admit(&off), Admission::DeploysOff);
    }

    #[test]
    fn the_lower_id_wins() {
        let merged = Some(Payload::Merge(merge(true)));
        for (other, wins) in [
            (record(4, deploy(8, &[]), Stand::InProgress), true),
            (record(4, deploy(7, &[]), Stand::Failed), true),
            (RecordSeen { id: 4, payload: None, stand: Stand::Waiting }, true),
            (record(4, deploy(8, &[]), Stand::Succeeded), false),
            (record(4, deploy(7, &[]), Stand::Duplicate), false),
            (record(4, deploy(7, &["net"]), Stand::Waiting), false),
            (RecordSeen { id: 4, payload: merged, stand: Stand::Waiting }, false),
            (record(6, deploy(7, &[]), Stand::Waiting), false),
        ] {
            let admission = admission(ours(), Some(other.clone()));
            assert_eq!(admission == Admission::Duplicate, wins, "{other:?}");
        }
    }

    #[test]
    fn records_without_a_tick_share_none() {
        let bare = || Deploy { tick: None, ..deploy(7, &[]) };
        let earlier = record(4, bare(), Stand::Succeeded);
        assert_eq!(
            admission(record(5, bare(), Stand::Waiting), Some(earlier)),
            Admission::Take(bare())
        );
    }
}
