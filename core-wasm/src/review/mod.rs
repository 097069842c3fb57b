//! From a stack's output to the digests of its row.

mod documents;

pub use documents::Documents;
use sluiceway_wire::{
    Digest,
    review::{Diff, Format, Read, ReadyChange, Rehash, Unreadable},
};

use crate::{
    change::{Finding, Task},
    input::Outputs,
    readers,
    reading::{Exception, Reading},
};

/// What the runner gets of a preview. It holds no hidden value.
pub fn diff(read: &Read, outputs: Outputs, key: Option<&[u8]>) -> Result<Diff, Unreadable> {
    let Read { stack, hints, show_values, value_fingerprint } = read;
    let hash_values = *value_fingerprint;
    let task = Task { hints, show_values, hash_values, keep_entries: false };
    let reading = readers::read(task, outputs)?;
    if reading.exceptions.contains(&Exception::OldPlanFormat) {
        let cause = "the plan's format is from before 1.0, and may lack the marks on secrets";
        return Err(Unreadable::malformed(cause, "use a newer version of the tool"));
    }
    let documents = Documents { stack, reading: &reading, hash_values };
    let fingerprint = documents.fingerprint(key);
    let seal = documents.seal(key);
    let changes = |findings: Vec<Finding>| findings.into_iter().map(|f| f.change).collect();
    Ok(Diff {
        standing: reading.standing(),
        hash: documents.hash(),
        fingerprint,
        seal,
        keyed: key.is_some() && (fingerprint.is_some() || seal.is_some()),
        secret_copies: reading.secret_copies(),
        changes: changes(reading.changes),
        drift: changes(reading.drift),
        details: reading.details,
    })
}

pub fn rehash(call: Rehash) -> Result<(Digest, Option<Digest>), Unreadable> {
    let finding = |ready: ReadyChange| Finding::new(ready.change, ready.fingerprint);
    let reading = Reading {
        changes: call.changes.into_iter().map(finding).collect(),
        drift: call.drift.into_iter().map(finding).collect(),
        // The format is in no digest.
        ..Reading::new(Format::Files)
    };
    let documents =
        Documents { stack: &call.stack_id, reading: &reading.settle()?, hash_values: true };
    Ok((documents.hash(), documents.fingerprint(None)))
}
