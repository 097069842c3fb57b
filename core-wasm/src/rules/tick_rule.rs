//! Who may tick.

use sluiceway_wire::{
    Digest,
    rules::{Access, Hold, MayAsk, MayMerge, TickRule, Ticked, Ticker},
};

/// The ticker's login and their tick, if the rule lets them.
pub fn allowed<'a>(by: &'a Ticked, rule: &TickRule) -> Result<(&'a str, Digest), Hold> {
    let (login, tick) = match &by.ticker {
        Ticker::Person { login, tick } => (login, *tick),
        Ticker::Edited { .. } => return Err(Hold::Edited),
        Ticker::Outdated { .. } => return Err(Hold::Outdated),
        Ticker::Nobody => return Err(Hold::UnknownTicker),
    };
    let may = match (by.access, rule) {
        (Access::Unverified, _) => return Err(Hold::Unverified),
        (Access::Unrestricted, _) => true,
        (Access::None, _) => false,
        // A list only narrows: it takes write access too, and an unlisted admin is not on it.
        (_, TickRule::Logins(logins)) => logins.iter().any(|one| one.eq_ignore_ascii_case(login)),
        (_, TickRule::Write) => true,
        (access, TickRule::Maintain) => access != Access::Write,
        (access, TickRule::Admin) => access == Access::Admin,
    };
    if may { Ok((login, tick)) } else { Err(Hold::NotAllowed(rule.clone())) }
}

pub fn may_ask(MayAsk { by }: &MayAsk) -> Result<String, Hold> {
    allowed(by, &TickRule::Write).map(|(login, _)| login.to_owned())
}

pub fn may_merge(ask: &MayMerge) -> Result<String, Hold> {
    if !ask.deploys {
        return Err(Hold::DeploysOff);
    }
    let (login, _) = allowed(&ask.by, &TickRule::Write)?;
    if !ask.as_ticked {
        return Err(Hold::Outdated);
    }
    for rule in &ask.rules {
        allowed(&ask.by, rule)?;
    }
    if !ask.locked.is_empty() {
        return Err(Hold::Deploying(ask.locked.clone()));
    }
    let ahead = ask.dependencies.iter().filter(|one| one.pending || one.open);
    let ahead: Vec<_> = ahead.map(|one| one.stack.clone()).collect();
    if ahead.is_empty() { Ok(login.to_owned()) } else { Err(Hold::Dependencies(ahead)) }
}

#[cfg(test)]
mod tests {
    use sluiceway_wire::rules::Dependency;

    use super::*;
    use crate::rules::examples::digest;

    fn by(access: Access) -> Ticked {
        Ticked { ticker: Ticker::Person { login: "Ticker".into(), tick: digest(1) }, access }
    }

    #[test]
    fn each_rule_lets_these_roles_tick() {
        let roles =
            [Access::Unrestricted, Access::Admin, Access::Maintain, Access::Write, Access::None];
        for (rule, expected) in [
            (TickRule::Write, [true, true, true, true, false]),
            (TickRule::Maintain, [true, true, true, false, false]),
            (TickRule::Admin, [true, true, false, false, false]),
            (TickRule::Logins(vec!["ticker".into()]), [true, true, true, true, false]),
            (TickRule::Logins(vec!["reviewer".into()]), [true, false, false, false, false]),
        ] {
            assert_eq!(roles.map(|role| allowed(&by(role), &rule).is_ok()), expected, "{rule:?}");
            assert_eq!(allowed(&by(Access::Unverified), &rule), Err(Hold::Unverified));
        }
    }

    #[test]
    fn no_role_makes_up_for_a_tick_that_is_not_a_persons_own() {
        for (ticker, hold) in [
            (Ticker::Nobody, Hold::UnknownTicker),
            (Ticker::Edited { by: None }, Hold::Edited),
            (Ticker::Outdated { by: "ticker".into() }, Hold::Outdated),
        ] {
            let by = Ticked { ticker, access: Access::Unrestricted };
            assert_eq!(may_ask(&MayAsk { by }), Err(hold));
        }
        assert_eq!(may_ask(&MayAsk { by: by(Access::Write) }), Ok("Ticker".into()));
    }

    #[test]
    fn a_merge_needs_every_rule_and_nothing_ahead_of_it() {
        let ahead = |pending, open| vec![Dependency { stack: "net".into(), pending, open }];
        let fine = MayMerge {
            by: by(Access::Maintain),
            deploys: true,
            as_ticked: true,
            rules: vec![TickRule::Maintain],
            locked: vec![],
            dependencies: ahead(false, false),
        };
        assert_eq!(may_merge(&fine), Ok("Ticker".into()));
        let net = || vec!["net".into()];
        for (ask, hold) in [
            (MayMerge { deploys: false, ..fine.clone() }, Hold::DeploysOff),
            (MayMerge { as_ticked: false, ..fine.clone() }, Hold::Outdated),
            (
                MayMerge { rules: vec![TickRule::Write, TickRule::Admin], ..fine.clone() },
                Hold::NotAllowed(TickRule::Admin),
            ),
            (MayMerge { locked: net(), ..fine.clone() }, Hold::Deploying(net())),
            (
                MayMerge { dependencies: ahead(true, false), ..fine.clone() },
                Hold::Dependencies(net()),
            ),
            (
                MayMerge { dependencies: ahead(false, true), ..fine.clone() },
                Hold::Dependencies(net()),
            ),
        ] {
            assert_eq!(may_merge(&ask), Err(hold));
        }
    }
}
