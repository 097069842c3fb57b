//! Config, discovery, source sets, `check`, `affected` and `init`.
