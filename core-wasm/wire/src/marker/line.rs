//! The lines that carry a marker.

use std::borrow::Cow;

use super::Marker;

/// Undoes what editors and browsers do to a text: a byte order mark, and other line endings.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// A list item whose first line ends in a marker.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// Whether its box is ticked, if it has one.
    pub ticked: Option<bool>,
    pub marker: Marker,
}

impl Item {
    pub fn read(line: &str) -> Option<Self> {
        let (text, marker) = Marker::ending(line.strip_prefix("- ")?)?;
        let ticked = match text.get(..4) {
            Some("[ ] ") => Some(false),
            Some("[x] " | "[X] ") => Some(true),
            _ => None,
        };
        Some(Self { ticked, marker })
    }
}
