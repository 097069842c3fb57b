//! What the released calls cannot ask. The stories cross each gate with each way to a deploy.

use sluiceway_wire::{
    Approval,
    marker::RowState,
    payload::Payload,
    preview::SyncState,
    rules::*,
    status::{State, description},
};

use super::*;
use crate::rules::examples::{self, approval, deploy, digest, run};

fn status(state: State, description: &str) -> StatusFacts {
    StatusFacts { state, description: description.into(), after_success: false }
}

fn preview() -> PreviewFacts {
    let (approval, sync) = (approval(), SyncState::Pending);
    PreviewFacts {
        approval,
        sync,
        drifted: 0,
        destroys: 0,
        drift_check_failed: false,
        policy: None,
    }
}

fn checkout() -> CheckoutFacts {
    CheckoutFacts {
        commit: "c".into(),
        uncommitted: false,
        in_workflow: false,
        head_moved: false,
        changes: FileChanges::default(),
    }
}

fn fresh(preview: PreviewFacts) -> FreshFacts {
    FreshFacts {
        preview: Some(preview),
        checkout: checkout(),
        branch: Some(FileChanges::default()),
        access: Some(Access::Write),
        code: SameCode { same_commit: true, clean: true },
        dependency_deployed: false,
    }
}

fn request(stage: Stage, dependencies: Vec<DependencyState>) -> Decide {
    let dependencies = dependencies.into_iter().map(|state| (state, 1)).collect();
    let facts = Facts {
        stack: "web".into(),
        run: run(1),
        records: vec![],
        dependencies,
        approvers: vec![],
        dry_run: false,
    };
    let gates = Gates { deploys: true, on_merge: true, ..Gates::default() };
    Decide { stage, facts, gates, now: 0 }
}

fn decided(stage: Stage, dependencies: Vec<DependencyState>) -> Decision {
    decide(&request(stage, dependencies))
}

fn deploying(deploy: Deploy, fresh: FreshFacts) -> Decision {
    let (payload, status) = (Some(Payload::Deploy(deploy)), status(State::Queued, ""));
    let record = RecordFacts { id: 1, commit: "c".into(), payload, status };
    decided(Stage::Deploy { record, fresh: Some(Box::new(fresh)), dry_run: false }, vec![])
}

fn with(approval: Approval) -> FreshFacts {
    fresh(PreviewFacts { approval, ..preview() })
}

#[test]
fn a_permit_names_the_plan_that_was_judged() {
    for (drifted, plan) in [(0, SavedPlan::Change), (2, SavedPlan::Repair)] {
        let decision = deploying(deploy(7, &[]), fresh(PreviewFacts { drifted, ..preview() }));
        assert_eq!(decision, Decision::Go(Permit::Deploy { stack: "web".into(), plan }));
    }
}

#[test]
fn every_reason_comes_out() {
    let other = Some(digest(9));
    let mut fresh = with(Approval { hash: digest(9), target: other, given: other, ..approval() });
    (fresh.branch, fresh.access, fresh.checkout.changes.files) = (None, Some(Access::None), 1);
    let all = vec![
        Why::BranchMoved,
        Why::NotAllowed(TickRule::Write),
        Why::FilesChangedInRun,
        Why::Moved,
        Why::TargetChanged,
        Why::GivenChanged,
    ];
    assert_eq!(deploying(deploy(7, &[]), fresh), Decision::Refuse(all));
}

#[test]
fn target_and_given_count_also_when_one_side_lacks_them() {
    let released = Approval { target: None, given: None, ..approval() };
    for (approved, fresh, expected) in [
        (released, approval(), &[Why::NoTarget][..]),
        (approval(), released, &[Why::TargetChanged, Why::GivenChanged]),
        (Approval { given: None, ..approval() }, approval(), &[Why::GivenChanged]),
        (approval(), Approval { reverts_unknown: true, ..approval() }, &[Why::GivenChanged]),
        (released, released, &[]),
    ] {
        let decision = deploying(Deploy { approval: approved, ..deploy(7, &[]) }, with(fresh));
        assert_eq!(decision.reasons(), expected);
    }
}

#[test]
fn to_be_in_sync_counts_only_at_the_approved_target() {
    let empty = |target| {
        let approval = Approval { target, ..Approval::of_hash(digest(8)) };
        deploying(
            deploy(7, &[]),
            fresh(PreviewFacts { approval, sync: SyncState::InSync, ..preview() }),
        )
    };
    assert_eq!(empty(approval().target), Decision::Skip(vec![Why::InSync]));
    assert_eq!(empty(Some(digest(9))), Decision::Refuse(vec![Why::TargetChanged]));
}

#[test]
fn a_value_is_called_unstable_only_where_nothing_else_explains_it() {
    let value = Approval { fingerprint: Some(digest(9)), ..approval() };
    for (fresh, expected) in [
        (with(value), &[Why::ValueDiffersEveryRun][..]),
        (with(Approval { given: None, ..value }), &[Why::ValueChanged, Why::GivenChanged]),
        (
            FreshFacts { dependency_deployed: true, ..with(value) },
            &[Why::ValueChanged, Why::DependencyDeployed],
        ),
    ] {
        assert_eq!(deploying(deploy(7, &[]), fresh).reasons(), expected);
    }
}

#[test]
fn a_record_that_says_on_merge_passes_the_gates_of_a_merge_again() {
    let on_merge = || Deploy { on_merge: true, ..deploy(7, &[]) };
    let in_checkout = |checkout| FreshFacts { checkout, ..fresh(preview()) };
    for (fresh, expected) in [
        (fresh(PreviewFacts { destroys: 1, ..preview() }), &[Why::Destroys][..]),
        (fresh(PreviewFacts { drifted: 1, ..preview() }), &[Why::Drift]),
        (in_checkout(CheckoutFacts { head_moved: true, ..checkout() }), &[Why::HeadMoved]),
        (in_checkout(CheckoutFacts { uncommitted: true, ..checkout() }), &[Why::Uncommitted]),
        (in_checkout(CheckoutFacts { uncommitted: true, in_workflow: true, ..checkout() }), &[]),
    ] {
        assert_eq!(deploying(on_merge(), fresh).reasons(), expected);
    }
}

fn opening(ticked: Approval, by_confirm_box: bool) -> Stage {
    let ticker = Ticker::Person { login: "ticker".into(), tick: digest(7) };
    let (by, row) =
        (Ticked { ticker, access: Access::Write }, RowOffer { approval: approval(), drift: false });
    let trigger = Box::new(DeployTrigger::Tick {
        by,
        ticked: Some(ticked),
        row,
        by_confirm_box,
        policy_failed: false,
    });
    Stage::Open { trigger, room: None }
}

#[test]
fn a_confirm_box_is_for_the_whole_approval_of_each_row() {
    let ticked = Approval { fingerprint: Some(digest(9)), ..approval() };
    assert_eq!(decided(opening(ticked, true), vec![]).reasons(), [Why::Outdated]);
}

#[test]
fn only_its_own_box_removes_a_stack() {
    let trigger = Box::new(DeployTrigger::OnMerge {
        sender: Some("merger".into()),
        preview: preview(),
        checkout: checkout(),
    });
    for (stage, expected) in [
        (opening(approval(), false), &[][..]),
        (opening(approval(), true), &[Why::Removal]),
        (Stage::Open { trigger, room: None }, &[Why::Removal]),
    ] {
        let mut request = request(stage, vec![]);
        request.gates.destroy = true;
        assert_eq!(decide(&request).reasons(), expected);
    }
}

#[test]
fn a_dependency_holds_by_its_row_and_its_last_record() {
    use RowState::{Drift, InSync, PreviewFailed};
    let (failed, fine) = (status(State::Error, "refused"), status(State::Success, ""));
    for (state, drift_check_failed, statuses, holds) in [
        (Drift, false, vec![fine.clone()], false),
        (Drift, false, vec![failed.clone()], true),
        (Drift, false, vec![failed.clone(), status(State::Inactive, description::DUPLICATE)], true),
        (InSync, false, vec![failed.clone()], false),
        (InSync, true, vec![failed.clone()], true),
        (PreviewFailed, false, vec![], false),
        (PreviewFailed, false, vec![fine], false),
        (PreviewFailed, false, vec![failed], true),
        (PreviewFailed, false, vec![status(State::Inactive, "")], true),
    ] {
        let row = RowFacts::Present { state: Some(state), drift_check_failed };
        let net = DependencyState { row, statuses, asked: None };
        let (sender, preview, checkout) = (Some("merger".into()), preview(), checkout());
        let trigger = Box::new(DeployTrigger::OnMerge { sender, preview, checkout });
        let decision = decided(Stage::Open { trigger, room: None }, vec![net.clone()]);
        assert_eq!(decision.reasons() == [Why::Dependencies(vec![net.clone()])], holds, "{net:?}");
    }
}

fn record(id: u64, deploy: Deploy, state: State, description: &str) -> RecordFacts {
    let (payload, status) = (Some(Payload::Deploy(deploy)), status(state, description));
    RecordFacts { id, commit: "c".into(), payload, status }
}

const FOUND: TickCheck = TickCheck { search: TickSearch::Found, access: Access::Write };

fn approver(login: &str, tick: u8) -> Approver {
    Approver { login: login.into(), tick: digest(tick), merged: false }
}

fn starting(queued: &Deploy) -> Stage {
    let queued = queued.clone();
    Stage::Start { id: 5, queued, tick: Some(FOUND), after_rehearsal: false, take_back: None }
}

#[test]
fn a_freeze_keeps_the_whole_tick_at_every_stage() {
    let repair = Deploy { drift: true, approvers: vec![approver("a", 6)], ..deploy(7, &[]) };
    let waiting = Deploy { window: true, ..repair.clone() };
    let held = vec![Why::Frozen { until: 9 }];
    let again = Permit::Record { deploy: waiting.clone(), behind: vec![], held: held.clone() };
    let deploying = |fresh| {
        let record = record(1, repair.clone(), State::Queued, "");
        Stage::Deploy { record, fresh, dry_run: false }
    };
    let row = RowFacts::Present { state: None, drift_check_failed: false };
    let done = DependencyState { row, statuses: vec![status(State::Success, "")], asked: None };
    for (stage, ahead, expected) in [
        (starting(&waiting), vec![], Decision::Wait(held)),
        (starting(&repair), vec![done], Decision::Go(again.clone())),
        (deploying(None), vec![], Decision::Go(again.clone())),
        (deploying(Some(Box::new(fresh(preview())))), vec![], Decision::Go(again)),
    ] {
        let mut request = request(stage, ahead);
        request.gates.freezes = vec![(0, 9)];
        assert_eq!(decide(&request), expected);
    }
    let started = Permit::Record { deploy: repair, behind: vec![], held: vec![] };
    assert_eq!(decided(starting(&waiting), vec![]), Decision::Go(started));
}

#[test]
fn a_tick_that_went_back_into_the_queue_starts_once() {
    let (started, waiting) = (deploy(7, &[]), Deploy { window: true, ..deploy(7, &[]) });
    for (other, expected) in [
        (record(4, started.clone(), State::Inactive, description::HANDED_OFF), None),
        (record(4, started.clone(), State::InProgress, ""), Some(Why::TickInUse)),
        (record(6, started, State::Success, ""), Some(Why::AlreadyStarted)),
        (record(4, waiting.clone(), State::Queued, ""), None),
        (record(6, waiting.clone(), State::Queued, ""), Some(Why::AlreadyStarted)),
        (
            record(6, waiting.clone(), State::Error, description::TAKEN_BACK),
            Some(Why::TakenBack(None)),
        ),
    ] {
        let mut request = request(starting(&waiting), vec![]);
        request.facts.records = vec![other];
        assert_eq!(decide(&request).reasons().first(), expected.as_ref());
    }
}

#[test]
fn a_tick_is_taken_back_unless_it_is_known_that_the_person_may_not() {
    let queued = Deploy { window: true, ..deploy(7, &[]) };
    let person = || Ticker::Person { login: "a".into(), tick: digest(8) };
    for (ticker, access, named, taken_back) in [
        (person(), Access::Write, 7, true),
        (person(), Access::Unverified, 7, true),
        (Ticker::Edited { by: Some("a".into()) }, Access::Write, 7, true),
        (Ticker::Edited { by: Some("a".into()) }, Access::None, 7, false),
        (person(), Access::None, 7, false),
        (person(), Access::Write, 6, false),
        (Ticker::Outdated { by: "a".into() }, Access::Write, 7, false),
        (Ticker::Nobody, Access::Unverified, 7, false),
    ] {
        let take_back = Some((Ticked { ticker, access }, digest(named)));
        let (queued, tick) = (queued.clone(), Some(FOUND));
        let stage = Stage::Start { id: 5, queued, tick, after_rehearsal: false, take_back };
        let expected = Vec::from_iter(taken_back.then(|| Why::TakenBack(Some("a".into()))));
        assert_eq!(decided(stage.clone(), vec![]).reasons(), expected, "{stage:?}");
    }
}

#[test]
fn a_merge_record_is_superseded_by_its_own_deploy_or_a_newer_one() {
    let merged = |id, state| RecordFacts {
        payload: Some(Payload::Merge(examples::merge(true))),
        ..record(id, deploy(7, &[]), state, "")
    };
    let its_own = Deploy { tick: Some(merge::tick_of("c")), window: true, ..deploy(7, &[]) };
    for (later, expected) in [
        (record(2, its_own, State::Queued, ""), &[1][..]),
        (record(2, deploy(7, &[]), State::Queued, ""), &[]),
        (merged(2, State::Queued), &[1]),
        (merged(2, State::Error), &[]),
    ] {
        let records = vec![merged(1, State::Queued), later];
        assert_eq!(records::superseded_merges(&FindSupersededMerges { records }), expected);
    }
}

#[test]
fn only_another_person_with_a_tick_and_access_is_an_approver() {
    let merger = |login| Approver { merged: true, ..approver(login, 6) };
    let with = |search, access| TickCheck { search, access };
    let alone = Why::NeedsApprovers { so_far: vec![approver("ticker", 7)], missing: 1 };
    let (alone, short) = (Some(alone), Some(Why::TooFewApprovers));
    for (earlier, check, at_open, later) in [
        (approver("a", 6), FOUND, None, None),
        (merger("a"), with(TickSearch::NotFound, Access::Write), None, None),
        (approver("Ticker", 6), FOUND, Some(Why::NotAnotherPerson), short.clone()),
        (merger("ticker"), FOUND, Some(Why::NotAnotherPerson), short.clone()),
        (merger("a[bot]"), FOUND, alone.clone(), short.clone()),
        (approver("a", 6), with(TickSearch::Found, Access::None), alone.clone(), short.clone()),
        (approver("a", 6), with(TickSearch::NotFound, Access::Write), alone, short),
        (
            approver("a", 6),
            with(TickSearch::Found, Access::Unverified),
            Some(Why::Unverified),
            Some(Why::Unverified),
        ),
    ] {
        let deploy = Deploy { approvers: vec![earlier.clone()], ..deploy(7, &[]) };
        let (record, fresh) = (record(1, deploy.clone(), State::Queued, ""), fresh(preview()));
        let deploying = Stage::Deploy { record, fresh: Some(Box::new(fresh)), dry_run: false };
        for (stage, expected) in [
            (opening(approval(), false), &at_open),
            (starting(&deploy), &later),
            (deploying, &later),
        ] {
            let mut request = request(stage, vec![]);
            request.gates.approvals = Some(2);
            request.facts.approvers = vec![(earlier.clone(), check)];
            assert_eq!(decide(&request).reasons().first(), expected.as_ref(), "{earlier:?}");
        }
    }
}

#[test]
fn an_approval_is_spent_with_its_record() {
    let mut request = request(opening(approval(), false), vec![]);
    request.gates.approvals = Some(2);
    request.facts.approvers = vec![(approver("a", 6), FOUND)];
    let spent = Deploy { approvers: vec![approver("a", 6)], ..deploy(8, &[]) };
    request.facts.records = vec![record(1, spent, State::Failure, "")];
    assert!(matches!(decide(&request).reasons(), [Why::NeedsApprovers { missing: 1, .. }]));
}
