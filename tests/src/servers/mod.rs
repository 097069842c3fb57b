//! Real servers on loopback, each ended when it is dropped.

mod vault;

pub use vault::Vault;
