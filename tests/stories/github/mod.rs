//! Workflows against the GitHub stand-in.
