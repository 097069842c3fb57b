//! Faults that could happen, each as a script. A seed's story changes with the code; these do not.

use std::time::Duration;

use fastrand::Rng;

use crate::{
    code::Edit,
    page::{Kind, Page},
    people::{reword, set_boxes},
    setup::{ADMIN, READER, Rules, Setup, Shape, WRITER, Weather},
    story,
    workflow::Event,
    world::{Sim, World},
};

const NET: usize = 0;
const DB: usize = 1;

/// Two stacks in fair weather, `db` behind `net`.
fn chain(shape: Shape) -> Setup {
    let stacks = vec![Rules::default(), Rules { depends_on: vec![NET], ..Rules::default() }];
    Setup {
        shape,
        groups: true,
        pool: 2,
        stacks,
        weather: Weather::default(),
        begins: 0,
        freeze: None,
    }
}

fn lagging(shape: Shape) -> Setup {
    let weather = Weather { lag: Duration::from_secs(8), ..Weather::default() };
    Setup { weather, groups: false, ..chain(shape) }
}

/// Both stacks are pending, and `net` has a pull request.
fn pending(sim: &Sim) {
    let mut world = sim.world();
    world.commit(WRITER, Edit::Size(NET, 1));
    world.commit(WRITER, Edit::Size(DB, 1));
    world.propose(NET);
}

/// The invariants must hold, whatever each step takes, and this many deploys must begin.
fn play(setup: Setup, prepare: fn(&Sim), deploys: usize, script: impl AsyncFn(&Sim)) {
    for seed in 0..4 {
        let ending = story::play(setup.clone(), Rng::with_seed(seed), prepare, &script);
        assert!(ending.broken.is_none(), "{ending}");
        assert_eq!(ending.to_string().matches("DEPLOYS").count(), deploys, "{ending}");
    }
}

impl Sim {
    /// Gives the number of the run that the tick starts.
    fn tick(&self, who: &'static str, kind: Kind) -> u64 {
        let mut world = self.world();
        let body = set_boxes(&world.body, &[kind], true);
        assert_ne!(body, world.body, "there is no box for {kind}");
        world.edit(who, &body);
        world.runs
    }

    fn start(&self, event: Event) -> u64 {
        let mut world = self.world();
        world.start(event);
        world.runs
    }

    async fn until(&self, holds: impl Fn(&World) -> bool) {
        while !holds(&self.world()) {
            tokio::time::sleep(Duration::from_millis(9)).await;
        }
    }

    async fn until_told(&self, words: &str) {
        let from = self.world().step();
        self.until(|world| world.story[from..].iter().any(|line| line.contains(words))).await;
    }

    async fn until_idle(&self) {
        self.until(|world| world.running.is_empty()).await;
    }

    async fn ask_for_the_confirm_box(&self) {
        self.tick(WRITER, Kind::Offer(false));
        self.until_idle().await;
    }

    fn page(&self) -> Page {
        Page::read(&self.world().body)
    }

    fn has_a_note(&self, kind: Kind) -> bool {
        self.page().find(kind).is_some_and(|item| item.says_tick_again)
    }
}

#[test]
fn a_tick_that_a_dying_run_wrote_over_is_asked_for_again() {
    let (row, pull) = (Kind::Row(NET), Kind::Merge(0));
    for (ticked, noted) in [(row, row), (pull, pull), (Kind::Confirm(false), row)] {
        play(chain(Shape::OneJob), pending, 0, async |sim| {
            sim.ask_for_the_confirm_box().await;
            let scan = sim.start(Event::Schedule);
            sim.until_told("previews").await;
            sim.writing.notified().await;
            let resolve = sim.tick(WRITER, ticked);
            sim.world().plot.held.insert(resolve);
            sim.until_told("saves").await;
            sim.world().plot.killed.insert(scan);
            sim.world().plot.held.clear();
            sim.until_idle().await;
            assert!(sim.has_a_note(noted));
        });
    }
}

#[test]
fn a_row_that_a_confirm_box_could_not_start_says_why() {
    let mut setup = chain(Shape::OneJob);
    setup.stacks[NET].admins_only = true;
    play(setup, pending, 0, async |sim| {
        sim.ask_for_the_confirm_box().await;
        sim.tick(WRITER, Kind::Confirm(false));
        sim.until_idle().await;
        assert!(sim.world().body.contains("**net** must deploy first"));
    });
}

#[test]
fn a_refusal_is_on_the_row_when_its_comment_fails() {
    play(chain(Shape::OneJob), pending, 0, async |sim| {
        sim.world().plot.refused = Some("comment");
        sim.tick(READER, Kind::Row(NET));
        sim.until_idle().await;
        assert!(sim.world().body.contains("a tick needs write access"));
    });
}

#[test]
fn a_confirm_box_deploys_no_row_that_someone_reworded() {
    play(chain(Shape::OneJob), pending, 0, async |sim| {
        sim.ask_for_the_confirm_box().await;
        let label = sim.page().find(Kind::Row(NET)).unwrap().label.unwrap();
        let forged = reword(&sim.world().body, label);
        sim.world().edit(READER, &forged);
        sim.tick(ADMIN, Kind::Confirm(false));
    });
}

#[test]
fn a_dependency_whose_run_died_still_holds_its_dependent() {
    play(chain(Shape::Split), pending, 0, async |sim| {
        let run = sim.tick(WRITER, Kind::Row(NET));
        sim.until_told("net deploying").await;
        sim.world().plot.killed.insert(run);
        sim.until_idle().await;
        sim.tick(WRITER, Kind::Row(DB));
    });
}

#[test]
fn what_waits_behind_a_merge_that_deploys_nothing_is_ended() {
    play(chain(Shape::OneJob), pending, 0, async |sim| {
        sim.world().plot.refused = Some("dispatch");
        sim.tick(WRITER, Kind::Merge(0));
        sim.until_idle().await;
        sim.world().plot.refused = None;
        sim.tick(WRITER, Kind::Row(DB));
        sim.until_told("db queued").await;
        sim.until_idle().await;
        sim.start(Event::Dispatch { merged: true });
        sim.until_idle().await;
        assert!(sim.page().find(Kind::Row(DB)).unwrap().says_failed);
    });
}

#[test]
fn a_local_run_deploys_what_another_queued_behind_it() {
    let setup = Setup { groups: false, ..chain(Shape::Local) };
    play(setup, pending, 2, async |sim| {
        let first = sim.tick(WRITER, Kind::Row(NET));
        sim.until_told("DEPLOYS net").await;
        sim.world().plot.held.insert(first);
        sim.tick(WRITER, Kind::Row(DB));
        sim.until_told("is over").await;
        sim.world().plot.held.clear();
    });
}

#[test]
fn two_runs_deploy_one_tick_once_while_the_list_lags() {
    play(lagging(Shape::OneJob), pending, 1, async |sim| {
        sim.tick(WRITER, Kind::Row(NET));
        (0..3).for_each(|_| _ = sim.start(Event::Edit));
    });
}

#[test]
fn settle_leaves_a_result_that_the_list_does_not_show_yet() {
    play(lagging(Shape::Split), pending, 1, async |sim| _ = sim.tick(WRITER, Kind::Row(NET)));
}

#[test]
fn a_narrowed_scan_carries_no_row_of_a_scan_that_it_did_not_start_from() {
    let setup = Setup { groups: false, ..chain(Shape::OneJob) };
    let in_sync = |_: &Sim| ();
    play(setup, in_sync, 0, async |sim| {
        let old = sim.start(Event::Schedule);
        sim.until_told("previews").await;
        sim.world().plot.held.insert(old);
        sim.world().push(WRITER, Edit::Size(NET, 1));
        sim.until_told("is over").await;

        sim.world().push(WRITER, Edit::Size(DB, 1));
        sim.until_told("previews db").await;
        let narrowed = sim.world().runs;
        sim.world().plot.held = [narrowed].into();
        sim.until_told("is over").await;
        sim.world().plot.held.clear();
        sim.until_idle().await;
        assert_eq!(sim.page().state(NET), "pending");
    });
}

#[test]
fn a_push_to_the_same_file_just_before_a_merge_does_not_ride_along() {
    let proposed = |sim: &Sim| sim.world().propose(NET);
    for delay in (0..50).map(|step| Duration::from_millis(step * 100)) {
        let script = async |sim: &Sim| {
            sim.tick(WRITER, Kind::Merge(0));
            tokio::time::sleep(delay).await;
            sim.world().push(WRITER, Edit::Size(NET, 1000));
        };
        let setup = Setup { groups: false, ..chain(Shape::OneJob) };
        let ending = story::play(setup, Rng::with_seed(0), proposed, script);
        assert!(ending.broken.is_none(), "{ending}");
    }
}

#[test]
fn a_repair_that_failed_holds_the_dependent_that_was_ticked_with_it() {
    let drifted = |sim: &Sim| {
        sim.world().drift(NET);
        sim.world().commit(WRITER, Edit::Size(DB, 1));
    };
    play(chain(Shape::OneJob), drifted, 0, async |sim| {
        let body = set_boxes(&sim.world().body, &[Kind::Row(NET), Kind::Row(DB)], true);
        sim.world().edit(WRITER, &body);
        let run = sim.world().runs;
        sim.until_told("opens record 1").await;
        sim.world().plot.killed.insert(run);
        sim.until_idle().await;
        sim.start(Event::Edit);
        sim.until_idle().await;
    });
}

#[test]
fn a_freeze_that_begins_during_the_last_preview_keeps_the_tick_for_later() {
    for shape in [Shape::OneJob, Shape::Split, Shape::Local] {
        play(Setup { freeze: Some(2..5), ..chain(shape) }, pending, 1, async |sim| {
            let run = sim.tick(WRITER, Kind::Row(NET));
            sim.until_told("previews net").await;
            sim.world().plot.held.insert(run);
            tokio::time::sleep(Duration::from_mins(2)).await;
            sim.world().plot.held.clear();
            sim.until_idle().await;
            assert!(sim.world().body.contains("the end of the deploy freeze at 2027-01-15 08:05"));
        });
    }
}

#[test]
fn a_tick_that_is_taken_back_while_its_dependency_deploys_does_not_start() {
    for shape in [Shape::OneJob, Shape::Local] {
        play(chain(shape), pending, 1, async |sim| {
            let body = set_boxes(&sim.world().body, &[Kind::Row(NET), Kind::Row(DB)], true);
            sim.world().edit(WRITER, &body);
            sim.until(|world| world.body.contains("Take it back")).await;
            sim.tick(ADMIN, Kind::TakeBack(DB));
        });
    }
}

#[test]
fn a_tick_that_gave_way_to_another_approvers_is_asked_for_again() {
    let mut setup = chain(Shape::OneJob);
    setup.stacks.iter_mut().for_each(|rules| rules.two_approvers = true);
    play(setup, pending, 0, async |sim| {
        sim.ask_for_the_confirm_box().await;
        sim.tick(WRITER, Kind::Confirm(false));
        sim.tick(ADMIN, Kind::Row(NET));
        sim.until_idle().await;
        assert_eq!([NET, DB].map(|stack| sim.has_a_note(Kind::Row(stack))), [true, false]);
    });
}

/// Nothing may deploy in the first five minutes.
fn frozen(shape: Shape) -> Setup {
    Setup { freeze: Some(0..5), groups: false, ..chain(shape) }
}

#[test]
fn a_queued_tick_is_taken_back_though_the_access_lookup_fails() {
    for shape in [Shape::OneJob, Shape::Split] {
        play(frozen(shape), pending, 0, async |sim| {
            sim.tick(WRITER, Kind::Row(NET));
            tokio::time::sleep(Duration::from_mins(6)).await;
            sim.world().plot.unverified = Some(ADMIN);
            sim.tick(ADMIN, Kind::TakeBack(NET));
        });
    }
}

#[test]
fn a_slow_run_does_not_start_what_another_has_taken_back() {
    for shape in [Shape::OneJob, Shape::Split, Shape::Local] {
        play(frozen(shape), pending, 0, async |sim| {
            sim.tick(WRITER, Kind::Row(NET));
            tokio::time::sleep(Duration::from_mins(6)).await;
            let slow = sim.start(Event::Schedule);
            sim.world().plot.held_before = Some((slow, "open a record"));
            sim.until(|world| world.plot.held.contains(&slow)).await;
            sim.tick(ADMIN, Kind::TakeBack(NET));
            sim.until_told("is over").await;
            sim.world().plot.held.clear();
        });
    }
}

#[test]
fn a_slow_run_does_not_queue_again_what_another_has_taken_back() {
    play(frozen(Shape::OneJob), pending, 0, async |sim| {
        let slow = sim.tick(WRITER, Kind::Row(NET));
        sim.world().plot.held_before = Some((slow, "set a status"));
        sim.until_told("opens record 1").await;
        sim.start(Event::Schedule);
        sim.until_told("is over").await;
        sim.tick(ADMIN, Kind::TakeBack(NET));
        sim.until_told("is over").await;
        sim.world().plot.held.clear();
    });
}

#[test]
fn a_merge_record_that_a_dead_scan_left_beside_its_queued_deploy_is_ended() {
    let proposed = |sim: &Sim| sim.world().propose(NET);
    play(frozen(Shape::Split), proposed, 1, async |sim| {
        sim.tick(WRITER, Kind::Merge(0));
        sim.until_told("opens record 2").await;
        let scan = sim.world().runs;
        sim.world().plot.killed.insert(scan);
        sim.until_idle().await;
        sim.start(Event::Schedule);
        sim.until_idle().await;
        assert!(!sim.world().records[0].is_open());
    });
}
