//! The dashboard's text: data in, Markdown out, and back. It never receives a hidden value.

mod links;
mod row;

pub use links::*;
pub use row::*;
