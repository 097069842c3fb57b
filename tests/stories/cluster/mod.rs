//! kubectl, Helm and Pulumi.
