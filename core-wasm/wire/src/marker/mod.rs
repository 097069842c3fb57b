//! The hidden comments that make a dashboard machine-readable.
