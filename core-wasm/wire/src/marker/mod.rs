//! The hidden comments that make a dashboard machine-readable.
//!
//! A marker is `<!-- sluiceway:KIND key="value" -->` at the end of a line. Nothing is ever read
//! from the text that a person sees.

mod codec;
mod line;
mod row;

pub use codec::Marker;
pub use line::{Item, normalize};
pub use row::{ROW_END, RowMarker, RowState};
