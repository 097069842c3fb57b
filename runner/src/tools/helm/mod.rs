//! Helm releases, with no plugin.
