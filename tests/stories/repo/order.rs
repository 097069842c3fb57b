use sluiceway::repo::{Repo, Settings, Stack, ToolOptions};

use super::{NO_FILES, ids, with_files};

fn load(phases: &str, entries: impl IntoIterator<Item = String>) -> Result<Repo, String> {
    let entries = entries.into_iter().map(|keys| format!("- {{ path: s, tool: files, {keys} }}\n"));
    let config = format!("phases: {phases}\nstacks:\n{}", entries.collect::<String>());
    let sandbox = with_files(&[("s/files.yaml", NO_FILES)]);
    Repo::load_with(sandbox.root(), &config).map_err(|error| error.to_string())
}

fn stack(id: &str, keys: &str) -> String {
    format!("name: {id}, id: {id}, {keys}")
}

#[test]
fn phases_and_names_give_one_order() {
    let entries = [
        stack("app", "phase: last"),
        stack("db", "phase: first, dependsOn: [net]"),
        stack("mail", ""),
        stack("net", "phase: first"),
    ];
    let repo = load("[first, empty, last]", entries).unwrap();
    assert_eq!(ids(repo.deploy_order()), ["mail", "net", "db", "app"]);
    assert_eq!(ids(repo.dependencies(&"app".into())), ["db", "net"]);
}

#[test]
fn each_cycle_is_shown_once_as_its_path() {
    let entries = [
        stack("c", "dependsOn: [a]"),
        stack("a", "dependsOn: [b]"),
        stack("b", "dependsOn: [c]"),
        stack("x", "phase: first, dependsOn: [y]"),
        stack("y", "dependsOn: [z]"),
        stack("z", "phase: last"),
    ];
    let said = load("[first, last]", entries).unwrap_err();
    let cycles: Vec<_> =
        said.lines().filter_map(|line| line.split("each other: ").nth(1)).collect();
    assert_eq!(cycles, ["a -> b -> c -> a", "x -> y -> z -> x"]);
}

#[test]
fn the_longest_chain_loads_and_one_more_stack_meets_the_limit() {
    let chain = |length: usize| {
        let link = |n| stack(&format!("s{n}"), &format!("dependsOn: [s{}]", n + 1));
        load("[]", (1..length).map(link).chain([stack(&format!("s{length}"), "")]))
    };
    let repo = chain(10_000).unwrap();
    assert_eq!(ids(&repo.deploy_order()[..2]), ["s10000", "s9999"]);
    assert!(chain(10_001).unwrap_err().contains("past the limit of 10,000"));
}

#[test]
fn every_stack_comes_after_its_dependencies() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let mut names: Vec<_> = (0..12).map(|n| format!("s{n}")).collect();
        random.shuffle(&mut names);
        let stacks = names.iter().enumerate().map(|(n, name)| Stack {
            depends_on: names[..n]
                .iter()
                .filter(|_| random.u8(..6) == 0)
                .map(|id| id.as_str().into())
                .collect(),
            phase: random.bool().then_some(n / 3),
            ..Stack::new(name, ToolOptions::Files)
        });
        let repo = Repo::new(Settings::default(), stacks.collect());
        let order = repo.deploy_order();
        assert_eq!(order.len(), names.len());
        for (place, id) in order.iter().enumerate() {
            assert!(repo.dependencies(id).iter().all(|before| order[..place].contains(before)));
        }
    }
}
