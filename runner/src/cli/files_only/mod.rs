//! The commands that need no tool, token or secret backend.
