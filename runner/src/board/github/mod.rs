//! The dashboard as a GitHub issue, and records as its deployments.
