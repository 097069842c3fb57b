//! `sluiceway audit`.
