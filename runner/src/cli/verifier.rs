//! `sluiceway verifier`.
