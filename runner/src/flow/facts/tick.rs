//! A second look at the ticks that a record or a row names, and at the box that takes them back.

use std::collections::{BTreeMap, BTreeSet};

use sluiceway_wire::{
    Digest, StackId,
    payload::{Approver, Deploy, Payload},
    rules::{Access, FindTick, MergeRecord, RowOffer, TickCheck, TickSearch, Ticked},
};

use crate::{
    board::{Record, RecordId},
    flow::{context::Flow, error::Error, records::Records, snapshot::DashboardSnapshot},
};

/// Reads the dashboard, and looks up each person, once for all the records that it is asked about.
#[derive(Default)]
pub struct TickChecker {
    snapshot: Option<DashboardSnapshot>,
    access: BTreeMap<String, Access>,
}

impl TickChecker {
    /// For a run that has just read the dashboard.
    pub fn of(snapshot: &DashboardSnapshot) -> Self {
        Self { snapshot: Some(snapshot.clone()), ..Self::default() }
    }

    /// For a later step of the run. Reading a large dashboard for each stack of a chain would cost
    /// the square of its length.
    pub fn renewed(self, flow: &Flow<'_>) -> Self {
        let snapshot = self.snapshot.filter(|it| flow.board.still_shows(&it.dashboard));
        Self { snapshot, ..Self::default() }
    }

    pub async fn snapshot(&mut self, flow: &Flow<'_>) -> Result<&mut DashboardSnapshot, Error> {
        let snapshot = match self.snapshot.take() {
            None => DashboardSnapshot::read(flow.board, flow.core).await?,
            known => known,
        };
        Ok(self.snapshot.insert(snapshot.unwrap_or_else(DashboardSnapshot::none)))
    }

    pub async fn check(
        &mut self,
        flow: &Flow<'_>,
        records: &Records,
        record: &Record,
        payload: &Payload,
    ) -> Result<TickCheck, Error> {
        if record.deploy().is_some_and(|deploy| deploy.on_merge) {
            return Ok(TickCheck { search: TickSearch::NotFound, access: Access::Unverified });
        }
        let search = match was_judged_here(flow, record) {
            true => TickSearch::OpenedInThisRun,
            false => self.search(flow, records, &record.stack, Some(record.id), payload).await?,
        };
        Ok(TickCheck { search, access: self.access(flow, payload.ticker()).await })
    }

    /// The same for each who approved `offer`: as `record` names them, or else as the row does.
    pub async fn approvers(
        &mut self,
        flow: &Flow<'_>,
        records: &Records,
        (stack, record): (&StackId, Option<&Record>),
        offer: RowOffer,
        approvers: &[Approver],
    ) -> Result<Vec<(Approver, TickCheck)>, Error> {
        let mut checked = Vec::new();
        for one in approvers {
            let alone = Deploy::new(offer.approval, one.login.clone(), flow.board.run());
            let alone =
                Payload::Deploy(Deploy { drift: offer.drift, tick: Some(one.tick), ..alone });
            let search = match record {
                _ if one.merged => TickSearch::NotFound,
                Some(record) if was_judged_here(flow, record) => TickSearch::OpenedInThisRun,
                _ => self.search(flow, records, stack, record.map(|it| it.id), &alone).await?,
            };
            let access = self.access(flow, &one.login).await;
            checked.push((one.clone(), TickCheck { search, access }));
        }
        Ok(checked)
    }

    /// A tick on the box that takes the stack's tick back, if the dashboard has been read.
    pub async fn take_back(
        &mut self,
        flow: &Flow<'_>,
        stack: &StackId,
    ) -> Option<(Ticked, Digest)> {
        let (ticker, named) = self.snapshot.as_ref()?.take_back(stack)?;
        let access = match ticker.login() {
            Some(login) => self.access(flow, login).await,
            None => Access::None,
        };
        Some((Ticked { ticker, access }, named))
    }

    async fn access(&mut self, flow: &Flow<'_>, login: &str) -> Access {
        let access = match self.access.get(login) {
            Some(&known) => known,
            None => flow.look_up_access(login).await,
        };
        self.access.insert(login.to_owned(), access);
        access
    }

    async fn search(
        &mut self,
        flow: &Flow<'_>,
        records: &Records,
        stack: &StackId,
        record: Option<RecordId>,
        payload: &Payload,
    ) -> Result<TickSearch, Error> {
        let snapshot = self.snapshot(flow).await?;
        let merges = Vec::from_iter(last_merge(flow, records.of(stack), record).await?);
        let tick = if let Payload::Deploy(deploy) = payload { deploy.tick } else { None };
        loop {
            // A deploy of long ago says nothing of an approver whom only a row names.
            let open_in_oldest = snapshot.oldest_row(stack).is_some_and(|row| {
                (record.is_some() && row.shows_a_deploy())
                    || row.marker.approvers.iter().any(|one| Some(one.tick) == tick)
            });
            let found = flow.core.call(&FindTick {
                stack: stack.clone(),
                payload: payload.clone(),
                merges: merges.clone(),
                edits: snapshot.ticks_for(stack),
                open_in_oldest,
                more: snapshot.dashboard.older.is_some(),
            })?;
            match found {
                Some(found) => return Ok(found),
                None => snapshot.read_older(flow.board, flow.core).await?,
            }
        }
    }
}

/// One that waits for its time may only have taken the place of another run's record.
fn was_judged_here(flow: &Flow<'_>, record: &Record) -> bool {
    flow.ledger.has_opened(record.id) && !record.deploy().is_some_and(|deploy| deploy.window)
}

/// The last merge record, up to the one with this id.
async fn last_merge(
    flow: &Flow<'_>,
    records: &[Record],
    up_to: Option<RecordId>,
) -> Result<Option<MergeRecord>, Error> {
    let mut earlier = records.iter().rev().filter(|one| up_to.is_none_or(|last| one.id <= last));
    let found = earlier.find_map(|one| Some((one.merge()?.clone(), one.commit.clone())));
    let Some(((merge, commit), forge)) = found.zip(flow.board.forge()) else { return Ok(None) };
    let logged = forge.log(&commit, 1, &BTreeSet::from([commit.clone()])).await?;
    let commit_came_with = logged.first().and_then(|it| Some(it.pull_request.as_ref()?.number));
    Ok(Some(MergeRecord { merge, commit, commit_came_with }))
}
