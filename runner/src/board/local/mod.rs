//! The dashboard as a Markdown file, and records in a SQLite ledger beside it.
