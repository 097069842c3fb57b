//! The rules that let a deploy go or refuse it.
//!
//! `decide` says which gates each stage passes, and `gates` has every rule of theirs. `history`
//! reads the dashboard's edits for them.

mod call;
mod decide;
#[cfg(test)]
mod examples;
mod gates;
mod history;
mod released;
mod row;

use call::with;
pub use decide::trace;
use sluiceway_wire::{
    Call,
    rules::{
        Decide, FindInstability, FindSupersededMerges, FindTick, FindTrusted, KeepTick,
        ListPullRequest, MatchRow, MayRequest, MayTakeBack, RecordMerge, WhoTicked,
    },
};

/// Answers the call of this name with JSON, or gives `None` if it is not a rule.
pub fn answer(name: &str, request: &str) -> Option<serde_json::Result<String>> {
    Some(match name {
        Decide::NAME => with(request, decide::decide),
        FindTrusted::NAME => with(request, history::find_trusted),
        <WhoTicked>::NAME => with::<WhoTicked>(request, history::who_ticked),
        FindTick::NAME => with(request, history::find_tick),
        KeepTick::NAME => with(request, gates::ticker::keep_tick),
        MayRequest::NAME => with(request, gates::ticker::may_request),
        MayTakeBack::NAME => with(request, gates::taking_back::may_take_back),
        FindSupersededMerges::NAME => with(request, gates::records::superseded_merges),
        ListPullRequest::NAME => with(request, gates::pull_request::listing),
        RecordMerge::NAME => with(request, gates::pull_request::record),
        FindInstability::NAME => with(request, gates::approval::find_instability),
        MatchRow::NAME => with(request, row::differences),
        _ => return released::answer(name, request),
    })
}
