//! Tool output and lists of files in, changes and digests out.

mod diff;
mod read;
mod sources;

pub use diff::*;
pub use read::*;
pub use sources::*;
