//! The loop on the local board.
