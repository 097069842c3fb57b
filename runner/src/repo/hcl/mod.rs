//! What OpenTofu, Terraform and Terragrunt code says about other files, read without the tool.

mod evaluate;
mod mentions;
mod module;
mod unit;

pub use mentions::Mentions;
pub use module::{Module, is_code, is_loaded_by_default};
pub use unit::{UNIT_FILES, Unit};
