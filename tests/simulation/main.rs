//! The real flows and the real module, under crashes and races.
