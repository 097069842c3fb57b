//! Tool output in, changes and digests out.

mod diff;
mod read;

pub use diff::*;
pub use read::*;
