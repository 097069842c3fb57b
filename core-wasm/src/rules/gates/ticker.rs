//! Who may tick, and how long a tick counts.

use sluiceway_wire::{
    Approval,
    rules::{
        Access, Approves, KeepTick, MayRequest, RowOffer, TickCheck, TickRule, TickSearch, Ticked,
        Ticker, Why,
    },
};

/// The tick is a person's own, and the rule lets them.
pub fn may_tick(by: &Ticked, rule: &TickRule) -> Option<Why> {
    person(&by.ticker).map_or_else(Some, |login| has_access(login, by.access, rule))
}

pub fn has_access(login: &str, access: Access, rule: &TickRule) -> Option<Why> {
    let may = match (access, rule) {
        (Access::Unverified, _) => return Some(Why::Unverified),
        (Access::Unrestricted, _) => true,
        (Access::None, _) => false,
        // A list only narrows: it takes write access too, and an unlisted admin is not on it.
        (_, TickRule::Logins(logins)) => logins.iter().any(|one| one.eq_ignore_ascii_case(login)),
        (_, TickRule::Write) => true,
        (access, TickRule::Maintain) => access != Access::Write,
        (access, TickRule::Admin) => access == Access::Admin,
    };
    (!may).then(|| Why::NotAllowed(rule.clone()))
}

/// A tick belongs to the whole approval. Held by its hash alone, it would let new values through.
pub fn saw_this_row(ticked: Option<Approval>, row: &RowOffer) -> Option<Why> {
    (ticked != Some(row.approval)).then_some(Why::Outdated)
}

/// A workflow on any branch can write a record as the same bot, so a record proves no tick.
///
/// A board keeps only its newest edits. A tick that is older than all of them is believed, or no
/// long chain could deploy.
pub fn still_stands(login: &str, tick: &TickCheck, rule: &TickRule) -> Option<Why> {
    match tick.search {
        TickSearch::NotFound => Some(Why::NoSuchTick),
        TickSearch::Found | TickSearch::OpenedInThisRun | TickSearch::TooOld => {
            has_access(login, tick.access, rule)
        }
    }
}

pub fn may_request(MayRequest { by }: &MayRequest) -> Result<String, Why> {
    let login = person(&by.ticker)?;
    has_access(login, by.access, &TickRule::Write).map_or(Ok(login.to_owned()), Err)
}

pub fn keep_tick(tick: &KeepTick) -> Result<(), Why> {
    let KeepTick { ticker, before, after, recorded, will_be_resolved } = tick;
    if matches!(ticker, Some(Ticker::Person { tick, .. }) if recorded.contains(tick)) {
        return Err(Why::Spent);
    }
    // A reworded box still takes a tick back, so it must last until a run judges it.
    if !matches!((ticker, after), (Some(Ticker::Edited { by: Some(_) }), Approves::TakeBack(_))) {
        ticker.as_ref().map(person).transpose()?;
    }
    if !will_be_resolved {
        return Err(Why::NotPickedUp);
    }
    if before.as_ref() == Some(after) { Ok(()) } else { Err(Why::Outdated) }
}

fn person(ticker: &Ticker) -> Result<&str, Why> {
    match ticker {
        Ticker::Person { login, .. } => Ok(login),
        Ticker::Edited { .. } => Err(Why::Edited),
        Ticker::Outdated { .. } => Err(Why::Outdated),
        Ticker::Nobody => Err(Why::UnknownTicker),
    }
}
