//! `showValues`: which values a row may show, and as what text.

use crate::{canonical, value::Value};

const LONGEST: usize = 40;
const KEPT_AT_END: usize = 20;

/// Whether a pattern matches the whole path. `*` stands for any text without `.`, `[` or `]`.
pub fn matches(pattern: &str, path: &str) -> bool {
    let (mut pattern, mut path) = (pattern.as_bytes(), path.as_bytes());
    // What follows the last star, and the part of the path that the star has not taken yet.
    let mut star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, path) = match (pattern, path, star) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], _, _) => *star.insert((rest, path)),
            ([a, pattern @ ..], [b, path @ ..], _) if a == b => (pattern, path),
            (_, _, Some((rest, [taken, path @ ..]))) if !b".[]".contains(taken) => {
                *star.insert((rest, path))
            }
            _ => return false,
        };
    }
}

/// A value that cannot stand on a row.
pub struct Unshowable;

/// One side of a shown value, or `None` if that side is absent.
pub fn text(value: &Value) -> Result<Option<String>, Unshowable> {
    let breaks_a_line = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    match value {
        Value::Null => Ok(None),
        Value::String(text) if !text.contains(breaks_a_line) => Ok(Some(shorten(text))),
        Value::Bool(_) | Value::Number(_) => {
            let mut text = String::new();
            canonical::rounded_leaf(&mut text, value);
            Ok(Some(text))
        }
        _ => Err(Unshowable),
    }
}

fn shorten(text: &str) -> String {
    let length = text.chars().count();
    if length <= LONGEST {
        return text.to_owned();
    }
    let start = text.chars().take(LONGEST - KEPT_AT_END - 1);
    start.chain(['…']).chain(text.chars().skip(length - KEPT_AT_END)).collect()
}
