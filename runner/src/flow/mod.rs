//! Scan, resolve, apply, settle and audit. Flows know the `Board` and `Tool` traits, never GitHub or a tool.
