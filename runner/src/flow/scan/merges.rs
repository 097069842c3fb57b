//! The records that a scan opens: for stacks that deploy on merge, and after a ticked merge.

use std::collections::BTreeMap;

use sluiceway_wire::{
    StackId,
    payload::Deploy,
    rules::{CheckoutFacts, Decision, DeployTrigger, Permit, Stage, Why},
};

use super::request::{Scan, Trigger};
use crate::{
    board::Record,
    dashboard::{Note, Reason},
    flow::{
        context::Flow,
        ending::Ending,
        error::Error,
        facts::{self, Asker, Commits, DependencySource, TickChecker},
        preview::Previewed,
        queue,
        records::Records,
        redraw::Edits,
        report::Report,
        snapshot::DashboardSnapshot,
    },
    repo::SourceChanges,
};

/// `before` was read before the previews, so its merges are older than they are.
pub async fn open_records(
    flow: &Flow<'_>,
    scan: &Scan,
    snapshot: &DashboardSnapshot,
    before: &Records,
    previews: &[Previewed],
    edits: &mut Edits,
    report: &mut Report,
) -> Result<(), Error> {
    for record in before.all_open().filter(|record| record.merge().is_some()) {
        if flow.repo.stack(&record.stack).is_none() {
            flow.ledger.end(record, &Ending::StackGone).await?;
        }
    }
    let candidates = candidates(flow, before, previews);
    if candidates.is_empty() {
        return Ok(());
    }
    let stacks = Vec::from_iter(candidates.iter().map(|(one, _)| one.stack.clone()));
    let records = flow.ledger.read(&stacks).await?;
    let (changes, head_moved) = (flow.checkout.watch(None)?.changes()?, flow.checkout.head_moved());

    let mut known = DependencySource::new(snapshot.ours(), &records).with_previews(previews);
    let (mut ticks, mut opened) = (TickChecker::default(), 0);
    for (previewed @ Previewed { stack, result, .. }, merge_record) in candidates {
        let unchanged = SourceChanges::default();
        let mut checkout =
            facts::checkout(flow, changes.get(stack).unwrap_or(&unchanged), head_moved);
        checkout.uncommitted |= !changes.is_empty();
        let trigger = match (merge_record, result) {
            (Some(record), _) => {
                after_merge(flow, &records, record, previewed, checkout, &mut ticks).await?
            }
            (None, Ok(summary)) => {
                let sender = match &scan.trigger {
                    Trigger::Push { sender, .. } => sender.clone(),
                    _ => None,
                };
                Some(DeployTrigger::OnMerge { sender, preview: facts::preview(summary), checkout })
            }
            (None, Err(_)) => None,
        };
        let Some(trigger) = trigger.map(Box::new) else { continue };
        let dependencies = known.of(flow.repo.dependencies(stack));
        let stage = Stage::Open { trigger, room: queue::room(flow, opened) };
        let decision =
            flow.decide(Asker::of(flow).request(stage, stack, &records, &dependencies))?;
        known.note(stack, &decision);

        let reasons = dependencies.reasons(&decision);
        match decision {
            Decision::Go(Permit::Record { deploy, behind, .. }) => {
                let behind = dependencies.named(&behind);
                queue::open(flow, stack, Deploy { behind, ..deploy }, report).await?;
                opened += 1;
            }
            Decision::Wait(reasons) => match (&reasons[..], edits.rows.get_mut(stack)) {
                ([Why::NeedsApprovers { so_far, .. }], Some(fresh)) => {
                    fresh.row.approvals.so_far.clone_from(so_far);
                }
                _ => continue,
            },
            Decision::Refuse(_) => note(edits, stack, &reasons),
            Decision::Go(_) | Decision::Skip(_) => {}
        }
        if let Some(record) = merge_record {
            flow.ledger.end(record, &merge_ending(previewed, reasons)).await?;
        }
    }
    Ok(())
}

/// The previews of stacks that deploy on merge or have a merge record, in the order of deploys.
fn candidates<'a>(
    flow: &Flow<'_>,
    before: &'a Records,
    previews: &'a [Previewed],
) -> Vec<(&'a Previewed, Option<&'a Record>)> {
    let previews: BTreeMap<_, _> = previews.iter().map(|one| (&one.stack, one)).collect();
    let candidate = |id: &StackId| {
        let merge_record = before.open(id).filter(|record| record.merge().is_some());
        (merge_record.is_some() || flow.repo.stack(id)?.on_merge)
            .then_some((*previews.get(id)?, merge_record))
    };
    flow.repo.deploy_order().iter().filter_map(candidate).collect()
}

async fn after_merge(
    flow: &Flow<'_>,
    records: &Records,
    record: &Record,
    previewed: &Previewed,
    checkout: CheckoutFacts,
    ticks: &mut TickChecker,
) -> Result<Option<DeployTrigger>, Error> {
    let Some((forge, payload)) = flow.board.forge().zip(record.payload.as_ref()) else {
        return Ok(None);
    };
    let here = flow.checkout.commit();
    let (since, at_the_tip) = match flow.changed_since(&record.commit).await {
        Some(paths) => {
            let commits = Commits::that_changed(flow, forge, &paths, &record.commit, Some(here));
            (Some(facts::file_changes(flow, &commits.await?, &record.stack)), false)
        }
        None => (None, forge.changed_between(here, None).await?.is_some_and(|it| it.is_empty())),
    };
    Ok(Some(DeployTrigger::AfterMerge {
        record: facts::record(record),
        tick: ticks.check(flow, records, record, payload).await?,
        since,
        at_the_tip,
        preview: previewed.result.as_ref().ok().map(facts::preview),
        checkout,
    }))
}

/// A row with no box waits for no tick.
fn note(edits: &mut Edits, stack: &StackId, reasons: &[Reason]) {
    let first = reasons.first().filter(|first| {
        !matches!(first.why, Why::ReadOnly | Why::PolicyFailed | Why::PolicyNotRun)
    });
    if let Some((fresh, first)) = edits.rows.get_mut(stack).zip(first) {
        fresh.row.notes.push(Note::WaitsForTick(first.clone()));
    }
}

/// Where the row now waits for a tick or has a record of its own, the merge record only makes way.
fn merge_ending(previewed: &Previewed, reasons: Vec<Reason>) -> Ending {
    match (reasons.first().map(|first| &first.why), &previewed.result) {
        (Some(Why::PreviewFailed), Err(failure)) => Ending::PreviewFailed(failure.clone()),
        (
            Some(
                Why::InSync
                | Why::DeploysOff
                | Why::ReadOnly
                | Why::NoSuchTick
                | Why::NotAllowed(_)
                | Why::Unverified,
            ),
            _,
        ) => Ending::of(reasons),
        _ => Ending::MergeEnded,
    }
}
