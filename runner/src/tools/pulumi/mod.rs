//! Pulumi stacks.
