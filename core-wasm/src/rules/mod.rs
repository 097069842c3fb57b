//! The rules that let a deploy go or refuse it.

mod admit;
#[cfg(test)]
mod examples;
mod grant;
mod hand_off;
mod tick_rule;
mod ticker;
mod verdict;

use sluiceway_wire::{
    Call,
    rules::{Admit, FindNoise, FindTicker, Grant, Judge, MayAsk, MayMerge, Start},
};

/// Answers the call of this name with JSON, or gives `None` if it is not a rule.
pub fn answer(name: &str, request: &str) -> Option<serde_json::Result<String>> {
    Some(match name {
        FindTicker::NAME => with(request, ticker::find),
        MayAsk::NAME => with(request, tick_rule::may_ask),
        MayMerge::NAME => with(request, tick_rule::may_merge),
        Grant::NAME => with(request, grant::grant),
        Start::NAME => with(request, hand_off::start),
        Admit::NAME => with(request, admit::admit),
        Judge::NAME => with(request, verdict::judge),
        FindNoise::NAME => with(request, verdict::find_noise),
        _ => return None,
    })
}

fn with<C: Call>(request: &str, rule: fn(&C) -> C::Answer) -> serde_json::Result<String> {
    serde_json::to_string(&rule(&serde_json::from_str(request)?))
}
