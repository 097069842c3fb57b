//! A tick on a pull request merges it. The scan after the merge decides about the deploy.

use std::num::NonZeroU64;

use sluiceway_wire::{
    StackId,
    marker::RowState,
    payload::{Merge, Payload},
    rules::{MayMerge, Ticked},
};

use crate::{
    board::{Forge, Merged, NewRecord},
    dashboard::{Cleared, MergeLine},
    flow::{
        context::Flow,
        dependencies,
        error::Error,
        records::Records,
        redraw::{Answer, Edits, Line, Live},
        report::{Report, TickFate, TickReport},
        updates,
    },
};

pub async fn merge(
    flow: &Flow<'_>,
    live: &Live,
    records: &mut Records,
    ticks: &[(NonZeroU64, Ticked)],
    edits: &mut Edits,
    report: &mut Report,
) -> Result<(), Error> {
    let Some(forge) = flow.board.forge().filter(|_| !ticks.is_empty()) else { return Ok(()) };
    let updates = updates::read(flow).await?;
    for (number, by) in ticks {
        let line = live.ours().merges.iter().find(|line| line.pull_request == *number);
        let Some(line @ MergeLine { head: Some(head), stacks, .. }) = line else { continue };
        let as_ticked = updates.iter().find(|(now, _)| {
            (now.pull_request, now.head.as_ref(), &now.stacks) == (*number, Some(head), stacks)
        });
        let ask = MayMerge {
            by: by.clone(),
            deploys: flow.repo.settings.deploys,
            as_ticked: as_ticked.is_some(),
            rules: stacks
                .iter()
                .filter_map(|id| Some(flow.repo.stack(id)?.tickers.clone()))
                .collect(),
            locked: stacks.iter().filter(|id| records.open(id).is_some()).cloned().collect(),
            dependencies: stacks
                .iter()
                .flat_map(|id| dependencies::of(id, flow.repo, live, records, |_| None))
                .collect(),
        };
        let (fate, answer) = match flow.core.call(&ask)? {
            Err(hold) => (TickFate::Held(hold.clone()), Answer::from(&hold)),
            Ok(ticker) => {
                let paths = as_ticked.map_or(&[][..], |(_, paths)| paths);
                let merging = Merging { flow, forge, live, line, paths };
                match merging.merge(head, ticker, report).await? {
                    Merged::As(_) => (TickFate::Merged, Answer::Merged),
                    Merged::Refused(why) => {
                        (TickFate::NotMerged(why), Answer::Clear(Some(Cleared::NotMerged)))
                    }
                }
            }
        };
        flow.ledger.catch_up(records);
        edits.answers.insert(Line::Merge(*number), (by.ticker.clone(), answer));
        let (subject, by) =
            (format!("pull request {number}"), by.ticker.login().map(str::to_owned));
        report.ticks.push(TickReport { stack: None, subject, by, fate });
    }
    Ok(())
}

struct Merging<'a> {
    flow: &'a Flow<'a>,
    forge: &'a dyn Forge,
    live: &'a Live,
    line: &'a MergeLine,
    /// What the pull request changes.
    paths: &'a [String],
}

impl Merging<'_> {
    async fn merge(
        &self,
        head: &str,
        ticker: String,
        report: &mut Report,
    ) -> Result<Merged, Error> {
        let Self { flow, forge, line, .. } = self;
        let before = self.unscanned(None).await;
        let merged = forge.merge(line.pull_request, head).await?;
        let Merged::As(commit) = &merged else { return Ok(merged) };
        // Our own merge starts no run.
        report.next.merged.push(line.pull_request);

        // Another merge may have slipped in between the look and ours.
        let after = self.unscanned(Some(commit)).await;
        let others = before.zip(after).map(|(mut paths, after)| {
            paths.extend(after.into_iter().filter(|path| !self.paths.contains(path)));
            flow.checkout.affected(&paths)
        });
        for stack in line.stacks.iter().filter_map(|id| flow.repo.stack(id)) {
            let untouched = others
                .as_ref()
                .is_some_and(|o| !o.config && o.paths_of(&stack.id).next().is_none());
            let payload = &Payload::Merge(Merge {
                ticker: ticker.clone(),
                run: flow.board.run(),
                pull_request: line.pull_request,
                in_sync: untouched && self.was_in_sync(&stack.id),
            });
            let environment = &stack.environment;
            flow.ledger.open(NewRecord { stack: &stack.id, environment, commit, payload }).await?;
        }
        Ok(merged)
    }

    /// What changed from the last scan to `head`, or to the branch's tip.
    async fn unscanned(&self, head: Option<&str>) -> Option<Vec<String>> {
        self.forge.changed_between(self.live.scanned_commit()?, head).await.ok()?
    }

    fn was_in_sync(&self, stack: &StackId) -> bool {
        self.live
            .ours()
            .rows
            .get(stack)
            .is_some_and(|row| row.marker.state == Some(RowState::InSync))
    }
}
