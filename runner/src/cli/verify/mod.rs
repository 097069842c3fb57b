//! `sluiceway verify`.
