//! Arguments, terminal output and exit codes.

pub mod actions;
pub mod audit;
pub mod console;
mod exit;
pub mod files_only;
pub mod status;
pub mod verifier;
pub mod verify;

use std::process::ExitCode;

pub use exit::{Exit, Failure, print, print_json};

pub fn main() -> ExitCode {
    Exit::Success.into()
}
