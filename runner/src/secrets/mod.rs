//! Secret references, and the host's providers that resolve them.

mod reference;
mod value;

pub use reference::{BadReference, Reference};
pub use value::Secret;
