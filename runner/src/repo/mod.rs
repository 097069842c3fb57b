//! What the repository says: its config, its stacks and their files.

mod checkout;
mod settings;
mod stack;

pub use checkout::*;
pub use settings::*;
pub use stack::*;
