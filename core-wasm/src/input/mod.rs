//! Tool output as people save it: any usual encoding, with a wrapper's log lines around it.

mod document;
mod text;

pub use document::{document, too_deep};
pub use text::decode;

/// What a tool printed for one stack.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub preview: &'a [u8],
    pub drift: Option<&'a [u8]>,
}
