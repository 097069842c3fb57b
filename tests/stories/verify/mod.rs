//! The module's digests, and `verify`.
