//! Keeps known values out of what a tool printed.
//!
//! It works on a command's whole output, so no read boundary can split a value.

use std::fmt::Write;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use zeroize::Zeroizing;

use super::{Secret, protocol::without_mark};

type Text = Zeroizing<String>;

const MASK: &str = "***";
/// A shorter piece of a value would match ordinary text.
const SHORTEST_PIECE: usize = 4;

#[derive(Default)]
pub struct Masker {
    spellings: Vec<Text>,
}

impl Masker {
    /// From now on hides the value, and each of its lines: raw, in base64 and JSON-escaped.
    /// False if it was hidden already.
    pub fn add(&mut self, value: &[u8]) -> bool {
        let before = self.spellings.len();
        self.spellings.extend(spellings(value));
        let text = printable(without_mark(value));
        let lines = text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_PIECE);
        self.spellings.extend(lines.flat_map(escaped));
        self.spellings.sort_unstable_by(|a, b| a.as_str().cmp(b));
        self.spellings.dedup();
        self.spellings.len() > before
    }

    /// Text for the log, without values, ANSI escapes or control characters. `cut` says that the
    /// start of the output is missing, so it may begin in the middle of a value.
    pub fn mask(&self, output: &[u8], cut: bool) -> String {
        let text = printable(output);
        let mut hidden = vec![false; text.len()];
        if cut {
            let longest = self.spellings.iter().map(|spelling| spelling.len()).max();
            hidden.iter_mut().take(longest.unwrap_or(0)).for_each(|byte| *byte = true);
        }
        for spelling in &self.spellings {
            for (at, found) in text.match_indices(spelling.as_str()) {
                hidden[at..at + found.len()].fill(true);
            }
        }
        let mut masked = String::from(if cut { "[earlier output dropped]\n" } else { "" });
        for (at, character) in text.char_indices() {
            if !hidden[at] {
                masked.push(character);
            } else if at == 0 || !hidden[at - 1] {
                masked.push_str(MASK);
            }
        }
        masked
    }
}

impl Secret {
    /// Whether the whole value is in `output`: raw, in base64 or JSON-escaped.
    pub fn is_in(&self, output: &[u8]) -> bool {
        let output = String::from_utf8_lossy(output);
        spellings(self.expose()).iter().any(|spelling| output.contains(spelling.as_str()))
    }
}

fn printable(bytes: &[u8]) -> Text {
    let text = String::from_utf8_lossy(bytes);
    let text = console::strip_ansi_codes(&text);
    Text::new(text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect())
}

fn spellings(value: &[u8]) -> Vec<Text> {
    let value = without_mark(value).trim_ascii();
    let mut all = escaped(&String::from_utf8_lossy(value));
    all.push(printable(value));
    for offset in 0..3 {
        // Inside a longer encoded text, the characters at both ends also hold a neighbour's bits.
        let shifted = Zeroizing::new([&[0; 2][..offset], value].concat());
        let encoded = Text::new(STANDARD_NO_PAD.encode(&*shifted));
        let own = encoded.get((offset * 4).div_ceil(3)..shifted.len() * 4 / 3).unwrap_or_default();
        if own.len() >= SHORTEST_PIECE {
            all.push(Text::new(own.to_owned()));
            all.push(Text::new(own.replace('+', "-").replace('/', "_")));
        }
    }
    all.retain(|spelling| !spelling.is_empty());
    all.dedup();
    all
}

/// The text itself, and as common JSON encoders write it: once, and as JSON inside JSON.
fn escaped(text: &str) -> Vec<Text> {
    let plain: fn(char) -> bool = |_| false;
    let go: fn(char) -> bool = |c| "<>&\u{2028}\u{2029}".contains(c);
    let ascii: fn(char) -> bool = |c| !c.is_ascii();
    let mut all = vec![Text::new(text.to_owned())];
    for also in [plain, go, ascii] {
        let once = json(text, also);
        for spelling in [json(&once, also), once] {
            if !all.contains(&spelling) {
                all.push(spelling);
            }
        }
    }
    all
}

fn json(text: &str, also: fn(char) -> bool) -> Text {
    let mut out = Text::default();
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            _ if c < ' ' || also(c) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(out, "\\u{unit:04x}");
                }
            }
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::STANDARD;

    use super::*;

    fn masked(value: &str, output: &str) -> String {
        let mut masker = Masker::default();
        masker.add(value.as_bytes());
        masker.mask(output.as_bytes(), false)
    }

    #[test]
    fn every_spelling_is_masked() {
        for output in [
            "pa\"ss<é>word",
            r#"pa\"ss<é>word"#,
            r#"pa\"ss\u003cé\u003eword"#,
            r#"pa\"ss<\u00e9>word"#,
            r#"pa\\\"ss\\u003cé\\u003eword"#,
            "pa\"s\u{1b}[31ms<é>word\u{1b}[0m",
        ] {
            assert_eq!(
                masked("\u{feff}pa\"ss<é>word\n", &format!("is {output}.")),
                "is ***.",
                "{output}"
            );
        }
    }

    #[test]
    fn base64_is_masked_wherever_the_value_starts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut word = |sizes| -> String {
                (0..random.usize(sizes)).map(|_| random.char('!'..='~')).collect()
            };
            let (before, value) = (word(0..6), word(8..40));
            let left = masked(&value, &STANDARD.encode(format!("{before}{value}")));
            assert!(left.len() <= (before.len() * 4).div_ceil(3) + MASK.len() + 3, "{left}");
        }
    }

    #[test]
    fn lines_are_masked_when_a_tool_indents_them() {
        let key = "first line\r\nsecond line\r\n";
        assert_eq!(masked(key, "| first line\n| second line\n"), "| ***\n| ***\n");
    }

    #[test]
    fn overlapping_values_leave_nothing_and_a_cut_leaves_no_tail() {
        let mut masker = Masker::default();
        masker.add(b"abcdef");
        masker.add(b"defghi");
        assert_eq!(masker.mask(b"1 abcdefghi 2", false), "1 *** 2");
        let cut = masker.mask(b"cdef and then more", true);
        assert_eq!(cut, "[earlier output dropped]\n*** then more");
    }
}
