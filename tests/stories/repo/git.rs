use sluiceway::repo::{Checkout, Untracked, git};

use super::{snapshot, with_files};

#[test]
fn history_is_read_along_first_parents_with_both_names_of_a_rename() {
    let sandbox = with_files(&[("old name", "text")]);
    let first = sandbox.commit("Start");
    sandbox.git(&["checkout", "-b", "side"]);
    sandbox.git(&["mv", "old name", "new name"]);
    let side = sandbox.commit("Rename");
    assert!(!git::is_default_branch(sandbox.root()));
    sandbox.git(&["checkout", "main"]);
    sandbox.git(&["commit", "--allow-empty", "-m", "Nothing"]);
    assert_eq!(snapshot(&sandbox, Untracked::Ignore).changed_since(&side), None);
    sandbox.git(&["merge", "side", "-m", "Merge pull request #7 from example/side\n\nRename it"]);

    let checkout = snapshot(&sandbox, Untracked::Ignore);
    assert_eq!(checkout.changed_since(&first).unwrap(), ["new name", "old name"]);
    assert_eq!(checkout.changed_since("--all"), None);
    let log = checkout.log(10).unwrap();
    let paths: Vec<_> = log.iter().map(|commit| commit.paths.as_ref().unwrap().join(",")).collect();
    assert_eq!(paths, ["new name,old name", "", "old name"]);
    assert_eq!((&*log[0].id, log[0].pull_request.as_ref().unwrap().number), (checkout.commit(), 7));
    assert_eq!((&*log[2].subject, log[2].author.as_deref()), ("Start", Some("ticker")));
    assert!(git::is_default_branch(sandbox.root()));
}

#[test]
fn a_shallow_clone_admits_what_it_lacks_and_fetches_a_commit_to_check_out() {
    let sandbox = with_files(&[("file", "first")]);
    let first = sandbox.commit("First");
    let head = sandbox.write("file", "second").commit("Second");
    let (from, clone) = (format!("file://{}", sandbox.root().display()), sandbox.outside("clone"));
    sandbox.git(&["clone", "--depth=1", &from, clone.to_str().unwrap()]);
    assert_eq!(git::log(&clone, &head, 5), None);
    assert_eq!(git::changed_since(&clone, &first, &head), None);

    let worktree = git::Worktree::of(&clone, &first).unwrap();
    let path = worktree.path().to_owned();
    assert_eq!(std::fs::read_to_string(path.join("file")).unwrap(), "first");
    drop(worktree);
    assert!(!path.exists() && !clone.join(".git/worktrees").exists());
    let missing = git::Worktree::of(&clone, &"1".repeat(40)).unwrap_err();
    assert!(missing.cause.contains("is not in this clone"));
}
