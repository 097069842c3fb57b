//! A tick that waits can be taken back. That deploys nothing, so write access is enough.

use sluiceway_wire::{
    Digest,
    payload::Deploy,
    rules::{Access, MayRequest, MayTakeBack, RecordFacts, TickRule, Ticked, Ticker, Why},
    status::RecordStatus,
};

use super::{records, ticker};

/// A reworded line or a failed lookup does not stand in the way. To take back wrongly costs
/// another tick, and the other mistake is a deploy that someone tried to stop.
pub fn may_take_back(MayTakeBack { by }: &MayTakeBack) -> Result<String, Why> {
    let (Ticker::Person { login, .. } | Ticker::Edited { by: Some(login) }) = &by.ticker else {
        return ticker::may_request(&MayRequest { by: by.clone() });
    };
    match ticker::has_access(login, by.access, &TickRule::Write) {
        Some(why) if by.access != Access::Unverified => Err(why),
        _ => Ok(login.clone()),
    }
}

/// `box_ticked` is a tick on the box, with the tick that the box names.
pub fn is_not_asked_for(queued: &Deploy, box_ticked: Option<&(Ticked, Digest)>) -> Option<Why> {
    let (by, _) = box_ticked.filter(|(_, named)| *named == queued.first_tick())?;
    may_take_back(&MayTakeBack { by: by.clone() }).ok().map(|login| Why::TakenBack(Some(login)))
}

/// Two runs may each have a record of one tick.
pub fn has_not_happened(own: &[RecordFacts], deploy: &Deploy) -> Option<Why> {
    let mut of_the_tick = own.iter().filter(|record| records::carries(record, deploy.tick));
    of_the_tick
        .any(|record| record.status.read() == RecordStatus::TakenBack)
        .then_some(Why::TakenBack(None))
}
