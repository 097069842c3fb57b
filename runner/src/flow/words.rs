//! What a refused ticker is told. No value, path or side of a change is ever named.

use sluiceway_wire::{
    StackId,
    rules::{Hold, Refusal, TickRule},
};

use super::{
    reason::Reason,
    report::{Attempt, TickFate, TickReport},
};
use crate::dashboard::escape;

/// More than this in one sentence helps nobody.
const MOST_NAMED: usize = 10;

/// What to do about a record that ended this way.
pub fn advice(reason: &Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::Refused(Refusal::ValueDiffersEveryRun) => {
            "Make that value stable, or set `valueFingerprint: false` for this stack in \
             sluiceway.yaml. Then look at the row and tick it again."
        }
        Reason::Refused(_) => {
            "The row shows the change as it is now: look at it, and tick it again."
        }
        Reason::DeploysOff => "Remove `deploys: false` from sluiceway.yaml, and tick again.",
        Reason::DependencyFailed => "Mend that stack first, then tick both again.",
        Reason::RunEnded => "Look at what the row shows now, and tick it again.",
        _ => return None,
    })
}

pub fn why_held(hold: &Hold) -> String {
    match hold {
        Hold::DeploysOff => Reason::DeploysOff.to_string(),
        Hold::UnknownTicker => "the edit history does not say who ticked it; tick it again".into(),
        Hold::Edited => {
            "it was edited beyond its box; it has been restored, so look at it and tick it again"
                .into()
        }
        Hold::Outdated => "it is no longer what was ticked; look at it and tick it again".into(),
        Hold::Unverified => "the ticker's access could not be checked; tick it again".into(),
        Hold::NotAllowed(TickRule::Write) => "a tick needs write access to the repository".into(),
        Hold::NotAllowed(TickRule::Maintain) => "this tick needs the maintain or admin role".into(),
        Hold::NotAllowed(TickRule::Admin) => "this tick needs the admin role".into(),
        Hold::NotAllowed(TickRule::Logins(logins)) => {
            format!("only {} may tick it, with write access", list(logins))
        }
        Hold::OverLimit => "one run starts at most 256 deploys; tick it again".into(),
        Hold::Dependencies(stacks) => {
            format!("{} must deploy first; tick them together", list(stacks))
        }
        Hold::Deploying(stacks) => {
            format!("{} is deploying; tick it again afterwards", list(stacks))
        }
        Hold::Destroys => "it deletes or replaces something".into(),
        Hold::Drift => "it has drift".into(),
        Hold::NoMerge => "no merge started this scan".into(),
        Hold::OtherChanges => "other changes would go out with the merge".into(),
    }
}

pub fn list(names: &[impl ToString]) -> String {
    let named: Vec<_> = names.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// One comment for all the ticks of a run that need one. The others have a note under their row.
pub fn ticks_comment(ticks: &[TickReport]) -> Option<String> {
    let line = |tick: &TickReport| {
        let why = match &tick.fate {
            TickFate::Held(hold @ (Hold::NotAllowed(_) | Hold::Unverified | Hold::Edited)) => {
                why_held(hold)
            }
            TickFate::Held(hold @ Hold::Deploying(_)) => why_held(hold),
            TickFate::NotMerged(why) => why.clone(),
            _ => return None,
        };
        let (who, subject, why) =
            (mention(tick.by.as_deref()), escape(&tick.subject), escape(&why));
        Some(format!("{who}Nothing happened for **{subject}**, and its box was cleared: {why}."))
    };
    comment(ticks.iter().filter_map(line))
}

/// A red run alone reaches nobody.
pub fn refusals_comment(attempts: &[Attempt]) -> Option<String> {
    let line = |attempt: &Attempt| {
        let Some(reason @ Reason::Refused(_)) = &attempt.ending else { return None };
        let who = mention(attempt.who.as_ref().map(|who| who.login.as_str()));
        let stack = escape(StackId::as_str(&attempt.stack));
        Some(format!("{who}**{stack}** was not deployed: {reason}. {}", advice(reason)?))
    };
    comment(attempts.iter().filter_map(line))
}

fn comment(paragraphs: impl Iterator<Item = String>) -> Option<String> {
    Some(paragraphs.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
}

fn mention(login: Option<&str>) -> String {
    let plain = |login: &&str| login.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    login.filter(plain).map(|login| format!("@{login} ")).unwrap_or_default()
}
