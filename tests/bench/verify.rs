//! `verify` and the page, against a plain model of the digests under Node.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use sluiceway_testkit::sandbox::{Ran, Sandbox, project_root, shared, tool};

use crate::{
    measure::{self, Amount, in_turn, wall_time},
    plan,
};

struct Rivals {
    folder: Sandbox,
    model: Option<PathBuf>,
}

impl Rivals {
    fn new() -> Option<Self> {
        tool("node")?;
        let model = shared("model/plan-model.mjs");
        if model.is_none() {
            eprintln!("the baseline is JSON.parse alone, which is harder to beat than the model");
        }
        Some(Self { folder: Sandbox::without_git(), model })
    }

    fn ours(&self, plan: &Path) -> Command {
        let mut command = self.folder.command();
        command.args(["verify", "--json", "--stack", "shop"]).arg(plan);
        command
    }

    fn baseline(&self, plan: &Path) -> Command {
        const PARSE: &str = "JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))";
        let mut command = self.folder.program("node");
        match &self.model {
            Some(model) => command.arg(model),
            None => command.args(["--eval", PARSE]),
        };
        command.arg(plan).arg("shop");
        command
    }

    /// Both must have done the same work. The first run also fills the caches.
    fn race(&self, plan: &Path, rounds: usize) -> [Amount; 2] {
        let ours = Ran::from(&mut self.ours(plan)).ok().json();
        assert!(ours["seal"].is_string());
        if self.model.is_some() {
            let model = Ran::from(&mut self.baseline(plan)).ok().json();
            assert_eq!(
                [&ours["hash"], &ours["fingerprint"]],
                [&model["hash"], &model["fingerprint"]]
            );
        }
        in_turn(rounds, || wall_time(&mut self.ours(plan)), || wall_time(&mut self.baseline(plan)))
    }

    fn big(&self, name: &str, plan: &Path) {
        let size = Amount::Bytes(plan.metadata().unwrap().len() as f64);
        let times @ [_, baseline] = self.race(plan, 5);
        measure::ratio(&format!("`verify`, {name}"), times, 0.2);
        let peak = measure::run(&mut self.ours(plan));
        measure::ratio("… its peak memory, to the file's size", [peak, size], 1.5);
        if let Some(page) = in_the_page(plan) {
            measure::ratio("… in the page", [page, baseline], 1.0);
        }
    }
}

fn in_the_page(plan: &Path) -> Option<Amount> {
    let mut command = Command::new(tool("node")?);
    let ran = Ran::from(command.arg(project_root().join("tests/browser/bench.js")).arg(plan));
    let seconds = ran.stdout.trim().parse();
    seconds.inspect_err(|_| eprintln!("skipped the page: {ran}")).ok().map(Amount::Seconds)
}

pub fn big_plans() {
    let Some(rivals) = Rivals::new() else { return };
    let file = rivals.folder.path("plan.json");
    for (every, changed) in [(10, "1,000"), (1, "all")] {
        plan::write(&file, 10_000, every);
        rivals.big(&format!("10,000 resources with secrets, {changed} changed"), &file);
    }
    let Some(generator) = shared("model/big-plan.py") else { return };
    for share in ["0.1", "1"] {
        let mut python = Command::new("python3");
        python.arg(&generator).args(["10000", share]).stdout(File::create(&file).unwrap());
        assert!(python.status().unwrap().success());
        rivals.big(&format!("`big-plan.py 10000 {share}`"), &file);
    }
}

pub fn small_plan() {
    let Some(rivals) = Rivals::new() else { return };
    let file = rivals.folder.path("plan.json");
    plan::write(&file, 5, 1);
    measure::ratio("`verify`, 5 resources", rivals.race(&file, 21), 0.25);

    let cache = rivals.folder.outside("cache");
    let cold = wall_time(rivals.ours(&file).env("XDG_CACHE_HOME", &cache));
    assert_eq!(fs::read_dir(cache.join("sluiceway/compiled")).unwrap().count(), 1);
    measure::limit("… with the module still to compile", cold, Amount::Seconds(1.0));
}
