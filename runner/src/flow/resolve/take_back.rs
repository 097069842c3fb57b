//! Ticks on the boxes that take back a tick that waits: in a queued record, or for more approvers.

use sluiceway_wire::{
    rules::{MayTakeBack, Why},
    status::RecordStatus,
};

use crate::{
    board::Record,
    dashboard::Reason,
    flow::{
        context::Flow,
        error::Error,
        facts::TickChecker,
        queue::{self, WhenReady},
        records::Records,
        redraw::{Answer, Edits},
        report::{Report, TickFate, TickReport},
        snapshot::{DashboardSnapshot, Line},
    },
};

pub fn is_asked(snapshot: &DashboardSnapshot) -> bool {
    snapshot.ticks.keys().any(|line| matches!(line, Line::TakeBack(_)))
}

pub async fn take_back(
    flow: &Flow<'_>,
    snapshot: &DashboardSnapshot,
    records: &mut Records,
    edits: &mut Edits,
    report: &mut Report,
) -> Result<(), Error> {
    if !is_asked(snapshot) {
        return Ok(());
    }
    let mut ticks = TickChecker::of(snapshot);
    queue::advance_with(flow, records, WhenReady::Wait, &mut ticks, report).await?;

    for (stack, row) in &snapshot.ours().rows {
        let Some((by, named)) = ticks.take_back(flow, stack).await else { continue };
        let of_the_tick =
            |record: &&Record| record.deploy().is_some_and(|it| it.first_tick() == named);
        let record = records.of(stack).iter().rfind(of_the_tick);
        let (fate, answer) = match (flow.core.call(&MayTakeBack { by: by.clone() })?, record) {
            (Err(why), _) => {
                let reasons = vec![Reason::from(why)];
                (TickFate::Refused(reasons.clone()), Answer::refused(&reasons))
            }
            (Ok(login), None) if !row.shows_a_deploy() => {
                let words = Reason::from(Why::TakenBack(Some(login))).cause();
                (TickFate::TakenBack(words), Answer::TakenBack(named))
            }
            // The box stays ticked, and whoever would start the record sees it.
            (Ok(_), None) => continue,
            (Ok(_), Some(record)) if record.is_open() && record.queued().is_some() => continue,
            (Ok(_), Some(record)) if record.read_status() == RecordStatus::TakenBack => continue,
            (Ok(_), Some(_)) => (TickFate::TooLate, Answer::Clear(None)),
        };
        edits.answers.insert(Line::TakeBack(stack.clone()), (by.ticker.clone(), answer));
        let (subject, by) = (stack.to_string(), by.ticker.login().map(str::to_owned));
        report.ticks.push(TickReport { stack: Some(stack.clone()), subject, by, fate });
    }
    Ok(())
}
