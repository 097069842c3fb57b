//! The invariants, judged from what people saw and what the tool did.
//!
//! Only `receipts` calls the module. Nothing here computes a digest, or reads the dashboard with
//! Sluiceway's code.

mod deploys;
mod ending;
mod gates;
mod leaves;
mod receipts;
mod records;

use std::collections::{BTreeMap, BTreeSet};

pub use records::Grounds;

use self::leaves::{Leave, Tick};
use crate::{page::Page, world::World};

/// Every value in every plan begins with this, secret or not.
pub const CANARY: &str = "canary";

/// What a thousand stories must have in them to prove anything.
pub const MUST_OCCUR: [&str; 24] = [
    "deploys by a row's box",
    "deploys by a confirm box",
    "deploys by a pull request's box",
    "deploys on merge",
    "deploys after a hand-off",
    "repairs after a hand-off",
    "refusals",
    "receipts",
    "receipts of no deploy",
    "deploys that waited for their time",
    "deploys under a policy",
    "deploys with two approvers",
    "ticks that went back into the queue",
    "ticks taken back",
    "refusals by a policy",
    "ticks that a write went over",
    "edits beyond a box",
    "refusals for files that changed under a run",
    "branches switched under a run",
    "edits taken back under a run",
    "targets moved under a run",
    "given values moved under a run",
    "jobs killed",
    "requests that met a fault",
];

#[derive(Default)]
pub struct Oracle {
    ticks: Vec<Tick>,
    leaves: Vec<Leave>,
    /// By job and stack: the plan of its last test, if that passed.
    tests: BTreeMap<(String, usize), Option<String>>,
    /// Each job, with a person whose access it could not look up.
    failed_lookups: BTreeSet<(String, String)>,
    /// The dashboard as it is stored, and as Sluiceway last wrote it.
    shown: Page,
    written: Page,
}

impl World {
    /// Invariant 3.
    pub fn sink(&mut self, sink: &str, text: &str) {
        if text.contains(CANARY) {
            self.broke(3, format_args!("a value is in {sink}: {text}"));
        }
    }
}
