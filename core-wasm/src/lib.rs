//! Sluiceway's digests and verdicts. No clock, files, network or randomness.

pub mod rules;
