//! The page and `audit`.
