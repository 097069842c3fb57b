//! How each tool is run. Reading its output is the module's job.

mod failure;
pub mod helm;
pub mod kubernetes;
pub mod pulumi;
mod tool;

pub use failure::*;
pub use tool::*;
