//! The questions that decide whether a deploy goes: the runner brings facts, the module answers.

mod people;

pub use people::*;
