//! Commits, and the paths that they change.

use std::path::Path;

use jiff::Timestamp;

use super::command::{Git, records};
use crate::repo::{CheckoutError, Commit, MergedPullRequest};

/// More paths than this in one commit are not worth keeping.
const MAX_PATHS: usize = 10_000;

/// The id of the commit that a revision names.
pub fn resolve(root: &Path, revision: &str) -> Option<String> {
    let args = ["rev-parse", "-q", "--verify", "--end-of-options"];
    Git::new(root, &args).arg(format!("{revision}^{{commit}}")).line()
}

pub fn merge_base(root: &Path, one: &str, other: &str) -> Option<String> {
    Git::new(root, &["merge-base", "--end-of-options", one, other]).line()
}

/// The paths that differ between two commits, a rename under both of its names.
pub fn changed_between(root: &Path, base: &str, head: &str) -> Result<Vec<String>, CheckoutError> {
    let args = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"];
    let output = Git::new(root, &args).arg("--end-of-options").arg(base).arg(head).run()?;
    Ok(records(&output).map(|path| String::from_utf8_lossy(path).into_owned()).collect())
}

/// As [`changed_between`], if local history shows that `base` leads to `head`.
pub fn changed_since(root: &Path, base: &str, head: &str) -> Option<Vec<String>> {
    Git::new(root, &["merge-base", "--is-ancestor", "--end-of-options", base, head]).run().ok()?;
    changed_between(root, base, head).ok()
}

/// The newest commits along first parents, or `None` if a shallow clone lacks some of them.
pub fn log(root: &Path, head: &str, limit: usize) -> Option<Vec<Commit>> {
    let args = [
        "log",
        "--first-parent",
        "-m",
        "--root",
        "-z",
        "--name-only",
        "--no-renames",
        "--no-show-signature",
        "--ignore-submodules=none",
        "--encoding=UTF-8",
        // No path is empty and no message holds a NUL, so `/` starts a commit and nothing else.
        "--format=/%H %ct %P%x00/%an%x00/%B",
    ];
    let log = Git::new(root, &args).arg(format!("--max-count={limit}")).arg(head).arg("--");
    let output = log.run().ok()?;
    let mut records = records(&output).map(String::from_utf8_lossy).peekable();
    let (mut commits, mut ends_without_parent) = (Vec::new(), false);
    while let Some(header) = records.next() {
        let mut words = header.strip_prefix('/')?.split_whitespace();
        let (id, seconds) = (words.next()?.to_owned(), words.next()?.parse().ok()?);
        ends_without_parent = words.next().is_none();
        let (author, message) = (records.next()?, records.next()?);
        let (author, message) = (author.strip_prefix('/')?, message.strip_prefix('/')?);
        let mut paths = Vec::new();
        while let Some(path) = records.next_if(|record| !record.starts_with('/')) {
            let starts_the_list = if paths.is_empty() { "\n" } else { "" };
            paths.push(path.strip_prefix(starts_the_list).unwrap_or(&path).to_owned());
        }
        commits.push(Commit {
            id,
            subject: message.lines().next().unwrap_or_default().to_owned(),
            author: Some(author.to_owned()).filter(|author| !author.is_empty()),
            at: Timestamp::from_second(seconds).unwrap_or_default(),
            pull_request: pull_request(message),
            paths: Some(paths).filter(|paths| paths.len() <= MAX_PATHS),
        });
    }
    (!ends_without_parent || !is_shallow(root)).then_some(commits)
}

pub(super) fn is_shallow(root: &Path) -> bool {
    Git::new(root, &["rev-parse", "--is-shallow-repository"]).line().as_deref() == Some("true")
}

/// From the message that GitHub gives a merge or a squash.
fn pull_request(message: &str) -> Option<MergedPullRequest> {
    let mut lines = message.lines().filter(|line| !line.trim().is_empty());
    let subject = lines.next()?;
    let (number, title) = match subject.strip_prefix("Merge pull request #") {
        Some(rest) => (rest.split(' ').next()?, lines.next().unwrap_or(subject)),
        None => subject.strip_suffix(')')?.rsplit_once(" (#").map(|(title, n)| (n, title))?,
    };
    Some(MergedPullRequest { number: number.parse().ok()?, title: title.to_owned(), author: None })
}

#[cfg(test)]
mod tests {
    use super::pull_request;

    #[test]
    fn merges_and_squashes_name_their_pull_request() {
        let read = |message| pull_request(message).map(|found| (found.number, found.title));
        let merge = "Merge pull request #12 from example/resize\n\nResize the pool\n";
        assert_eq!(read(merge), Some((12, "Resize the pool".to_owned())));
        assert_eq!(read("Fix (#3) again (#14)\n\nWhy"), Some((14, "Fix (#3) again".to_owned())));
        assert_eq!(read("Resize the pool (#large)"), None);
    }
}
