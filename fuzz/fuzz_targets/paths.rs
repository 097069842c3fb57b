//! Paths in a repository, globs over them, and secret references. The input has two lines.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

#[path = "../../runner/src/repo/globs.rs"]
mod globs;
#[path = "../../runner/src/repo/paths.rs"]
mod paths;
#[path = "../../runner/src/secrets/reference.rs"]
mod reference;

use globs::GlobLists;

fn stays_inside(path: &str) -> bool {
    path.split('/').all(|segment| !matches!(segment, "" | "." | ".."))
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (first, second) = input.split_once('\n').unwrap_or((input, ""));

    if let Ok(reference) = first.parse::<reference::Reference>() {
        assert!(stays_inside(reference.path()));
        assert_eq!(reference.to_string(), first);
    }

    // A config is checked glob by glob, and its lists are built later.
    if globs::check(first).is_ok() {
        GlobLists::new([&[first.to_owned()][..]]).unwrap().matches(second);
    }

    if let Some(path) = paths::join(first, second) {
        assert!(path == "." || stays_inside(&path));
        assert_eq!(paths::ancestors(&path).last(), Some("."));
        if let Ok(literal) = GlobLists::new([&[globs::literal(&path)][..]]) {
            assert_eq!(literal.matches(&path).len(), 1);
            assert_eq!(literal.matches(&format!("{path}x")), []);
        }
    }
});
