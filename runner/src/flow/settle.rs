//! Ending the records that a run left open. No record times out: a reviewer may take days.

use std::collections::BTreeMap;

use sluiceway_wire::rules::FindSupersededMerges;

use super::{
    context::Flow,
    ending::Ending,
    error::Error,
    facts,
    queue::{self, WhenReady},
    records::Records,
    report::Report,
};

/// Ends this run's own open records, and whatever waits behind them.
pub async fn settle(
    flow: &Flow<'_>,
    records: &mut Records,
    report: &mut Report,
) -> Result<(), Error> {
    let run = flow.board.run().id;
    for record in records.all_open() {
        if record.started().is_some_and(|deploy| deploy.run.id == run) {
            let attempt = report.attempts.iter().find(|attempt| attempt.record == record.id);
            match attempt.and_then(|attempt| attempt.ending.as_ref()) {
                // The board refused this result the first time.
                Some(ending) => drop(flow.ledger.end(record, ending).await?),
                None => queue::end(flow, record, Ending::RunEnded, report).await?,
            }
        }
    }
    queue::advance(flow, records, WhenReady::Wait, report).await
}

/// Ends the open records of other runs that are over, and whatever waits behind them.
pub async fn sweep(
    flow: &Flow<'_>,
    records: &mut Records,
    report: &mut Report,
) -> Result<(), Error> {
    let mut over = BTreeMap::from([(flow.board.run().id, false)]);
    for record in records.all_open() {
        let Some(run) = record.started().map(|deploy| deploy.run.id) else { continue };
        let is_over = match over.get(&run) {
            Some(&known) => known,
            None => flow.board.run_is_over(run).await?,
        };
        over.insert(run, is_over);
        if is_over {
            queue::end(flow, record, Ending::RunEnded, report).await?;
        }
    }
    end_superseded_merges(flow, records).await?;
    queue::advance(flow, records, WhenReady::Wait, report).await
}

async fn end_superseded_merges(flow: &Flow<'_>, records: &Records) -> Result<(), Error> {
    for record in records.all_open().filter(|record| record.merge().is_some()) {
        let records = records.of(&record.stack).iter().map(facts::record).collect();
        if flow.core.call(&FindSupersededMerges { records })?.contains(&record.id.0) {
            flow.ledger.end_if_open(record, &Ending::MergeEnded).await?;
        }
    }
    Ok(())
}
