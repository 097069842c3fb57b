//! Where tests find the binary, the real tools and their input files.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `sluiceway` binary that Cargo built for this test or benchmark.
pub fn binary() -> PathBuf {
    env::var_os("CARGO_BIN_EXE_sluiceway").map_or_else(
        || env::current_exe().unwrap().ancestors().nth(2).unwrap().join("sluiceway"),
        PathBuf::from,
    )
}

/// A file or folder under `fixtures/`.
#[track_caller]
pub fn fixture(name: &str) -> PathBuf {
    let path = project_root().join("fixtures").join(name);
    assert!(path.exists(), "there is no fixture {}", path.display());
    path
}

/// Optional test data from a folder `shared` beside the checkout, or from `SLUICEWAY_SHARED`.
pub fn shared(name: &str) -> Option<PathBuf> {
    let folder = env::var_os("SLUICEWAY_SHARED")
        .map_or_else(|| project_root().join("../shared"), PathBuf::from);
    let found = folder.join(name).canonicalize().ok();
    if found.is_none() {
        skipped(&format!("the optional data ../shared/{name} is not there"));
    }
    found
}

/// A real tool. Without it the test is skipped, except under CI, where it fails.
///
/// Only git and Node may be the developer's own. Their `terraform` or `kubectl` could be of any
/// version, and comes without the providers that the tests need.
#[track_caller]
pub fn tool(name: &str) -> Option<PathBuf> {
    let folders = match name {
        "git" | "node" => env::split_paths(&search_path()).collect(),
        _ => vec![tools_folder().join("bin")],
    };
    let found = folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
    if found.is_none() {
        let missing = format!("the tests' own {name} is not installed; `./dev setup` installs it");
        assert!(env::var_os("CI").is_none_or(|ci| ci.is_empty()), "{missing}");
        skipped(&missing);
    }
    found
}

/// Written straight to stderr, because the harness hides the `eprintln!` of a test that passes.
pub fn skipped(why: &str) {
    let thread = std::thread::current();
    _ = writeln!(std::io::stderr(), "skipped {}: {why}", thread.name().unwrap_or("a test"));
}

/// The same folder as in `scripts/common.sh`.
pub(super) fn cache_folder() -> PathBuf {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    set("SLUICEWAY_DEV_CACHE").unwrap_or_else(|| {
        let home = || set("HOME").unwrap_or_else(env::temp_dir).join(".cache");
        set("XDG_CACHE_HOME").unwrap_or_else(home).join("sluiceway")
    })
}

pub(super) fn tools_folder() -> PathBuf {
    cache_folder().join("env")
}

/// The pinned tools, then whatever the developer has.
pub(super) fn search_path() -> OsString {
    let own = env::var_os("PATH").unwrap_or_default();
    env::join_paths(std::iter::once(tools_folder().join("bin")).chain(env::split_paths(&own)))
        .unwrap()
}
