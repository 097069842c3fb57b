//! OpenTofu, Terraform, Terragrunt, `files` and secrets.
