//! Tool output as JSON: encodings, log lines, the scanner and every reader behind it.
#![no_main]

use serde_json::Value;
use sluiceway_fuzz::{read, read_as_runner_and_reviewer, split};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (preview, drift) = split(input);
    read_as_runner_and_reviewer(preview, drift);
    if drift.is_some() {
        // UTF-16 has zero bytes of its own.
        read_as_runner_and_reviewer(input, None);
    }

    // Another parser must see the same document. It rewrites numbers, which only the seal takes.
    if let Ok(json @ Value::Object(_)) = serde_json::from_slice(preview)
        && let Some(ours) = read(preview, drift, &[])
    {
        let theirs = read(format!("{json:#}").as_bytes(), drift, &[]).unwrap();
        assert_eq!((ours.hash, ours.fingerprint), (theirs.hash, theirs.fingerprint));
    }
});
