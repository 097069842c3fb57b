//! `verify` and the page, against a plain model of the digests under Node.

use std::{fs, path::Path, process::Command};

use sluiceway_testkit::{
    large_plan::LargePlan,
    sandbox::{Ran, Sandbox, project_root, tool},
};

use crate::measure::{self, Amount, in_turn, wall_time};

struct Rivals {
    folder: Sandbox,
}

impl Rivals {
    fn new() -> Option<Self> {
        tool("node").map(|_| Self { folder: Sandbox::without_git() })
    }

    fn ours(&self, plan: &Path) -> Command {
        let mut command = self.folder.command();
        command.args(["verify", "--json", "--stack", "shop"]).arg(plan);
        command
    }

    fn baseline(&self, plan: &Path) -> Command {
        let mut command = self.folder.program("node");
        command.arg(project_root().join("tests/bench/model.js")).arg(plan).arg("shop");
        command
    }

    /// Both must have done the same work. The first run also fills the caches.
    fn race(&self, plan: &Path, rounds: usize) -> [Amount; 2] {
        let ours = Ran::from(&mut self.ours(plan)).ok().json();
        let model = Ran::from(&mut self.baseline(plan)).ok().json();
        assert!(ours["seal"].is_string());
        assert_eq!([&ours["hash"], &ours["fingerprint"]], [&model["hash"], &model["fingerprint"]]);
        in_turn(rounds, || wall_time(&mut self.ours(plan)), || wall_time(&mut self.baseline(plan)))
    }

    fn big(&self, name: &str, plan: &Path) {
        let size = Amount::Bytes(plan.metadata().unwrap().len() as f64);
        let times @ [_, baseline] = self.race(plan, 5);
        measure::ratio(&format!("`verify`, {name}"), times, 0.2);
        let peak = measure::run(&mut self.ours(plan));
        measure::ratio("… its peak memory, to the file's size", [peak, size], 1.5);
        if let Some(page) = self.in_the_page(plan) {
            measure::ratio("… in the page", [page, baseline], 1.0);
        }
    }

    /// The page is the one that the measured binary writes.
    fn in_the_page(&self, plan: &Path) -> Option<Amount> {
        self.folder.run(&["verifier", "--out", "page.html"]).ok();
        let mut command = Command::new(tool("node")?);
        command.arg(project_root().join("tests/browser/bench.js"));
        let ran = Ran::from(command.arg(self.folder.path("page.html")).arg(plan));
        let seconds = ran.stdout.trim().parse();
        seconds.inspect_err(|_| eprintln!("skipped the page: {ran}")).ok().map(Amount::Seconds)
    }
}

pub fn big_plans() {
    let Some(rivals) = Rivals::new() else { return };
    let file = rivals.folder.path("plan.json");
    for (secrets, kind) in [(false, "plain resources"), (true, "resources with secrets")] {
        for (one_changed_in, changed) in [(10, "1,000"), (1, "all")] {
            LargePlan { resources: 10_000, one_changed_in, secrets }.write(&file);
            rivals.big(&format!("10,000 {kind}, {changed} changed"), &file);
        }
    }
}

pub fn small_plan() {
    let Some(rivals) = Rivals::new() else { return };
    let file = rivals.folder.path("plan.json");
    LargePlan::changing(5).write(&file);
    measure::ratio("`verify`, 5 resources", rivals.race(&file, 21), 0.25);

    let cache = rivals.folder.outside("cache");
    let cold = wall_time(rivals.ours(&file).env("XDG_CACHE_HOME", &cache));
    assert_eq!(fs::read_dir(cache.join("sluiceway/compiled")).unwrap().count(), 1);
    measure::limit("… as the first run on a machine", cold, Amount::Seconds(1.0));
}
