//! What the repository says: its config, its stacks and their files.

mod checkout;
mod order;
mod repository;
mod settings;
mod stack;
pub mod text;
pub mod yaml;

pub use checkout::*;
pub use repository::Repo;
pub use settings::*;
pub use stack::*;
