//! Work on many files, spread over the machine's cores.

use std::{num::NonZero, panic::resume_unwind, thread};

/// The results are in the order of `items`.
pub fn on_every_core<T: Sync, V: Send>(items: &[T], work: impl Fn(&T) -> V + Sync) -> Vec<V> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(cores).max(1));
        let start = |share: &'_ [T]| share.iter().map(&work).collect::<Vec<_>>();
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || start(share))).collect();
        let results = workers.into_iter().map(|worker| worker.join());
        results.flat_map(|result| result.unwrap_or_else(|bug| resume_unwind(bug))).collect()
    })
}
