//! `sluiceway status`.
