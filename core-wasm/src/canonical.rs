//! The one way in which hashed text is written.

use std::fmt::Write;

/// Appends a JSON string with no more escapes than JSON needs.
pub fn string(out: &mut String, text: &str) {
    out.push('"');
    if text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..0x20)) {
        text.chars().for_each(|character| escaped(out, character));
    } else {
        out.push_str(text);
    }
    out.push('"');
}

fn escaped(out: &mut String, character: char) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\u{8}' => out.push_str("\\b"),
        '\u{c}' => out.push_str("\\f"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        ..' ' => _ = write!(out, "\\u{:04x}", u32::from(character)),
        _ => out.push(character),
    }
}

/// Writes a JSON object. The caller gives the keys in order.
pub struct Object<'a> {
    out: &'a mut String,
    empty: bool,
}

impl<'a> Object<'a> {
    pub fn new(out: &'a mut String) -> Self {
        out.push('{');
        Self { out, empty: true }
    }

    /// Starts a member and gives the place for its value.
    pub fn key(&mut self, key: &str) -> &mut String {
        if !std::mem::take(&mut self.empty) {
            self.out.push(',');
        }
        string(self.out, key);
        self.out.push(':');
        self.out
    }

    pub fn string<'t>(mut self, key: &str, text: impl Into<Option<&'t str>>) -> Self {
        if let Some(text) = text.into() {
            string(self.key(key), text);
        }
        self
    }

    pub fn end(self) {
        self.out.push('}');
    }
}
