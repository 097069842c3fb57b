//! One contract, on both boards.
