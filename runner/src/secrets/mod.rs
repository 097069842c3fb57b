//! Secret references, and the host's providers that resolve them.

mod mask;
pub mod protocol;
mod providers;
mod reference;
mod sink;
mod value;

pub use mask::Masker;
pub use providers::{Shipped, serve};
pub use reference::{BadReference, Reference};
pub use sink::Sink;
pub use value::Secret;
