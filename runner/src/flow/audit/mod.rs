//! Checks a published row against its commit.
