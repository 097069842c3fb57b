//! Knows a secret again where a tool has copied it without its mark.

use std::{collections::BTreeSet, ops::Bound};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use crate::{canonical, value::Value};

/// A shorter secret is a copy only where it is the whole value, or half of all text would be.
const SOUGHT_FROM: usize = 4;
/// A longer secret is sought by this much of its start, which keeps the search linear.
const SOUGHT_UP_TO: usize = 256;

#[derive(Default)]
pub struct Secrets {
    short: BTreeSet<String>,
    /// None of these starts with another, so at most one can match at any place.
    sought: BTreeSet<Vec<u8>>,
    /// One bit for the first bytes of each, which rules out most places at once.
    starts: Vec<u64>,
}

impl Secrets {
    /// Adds every string and number in a value.
    pub fn add(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add_text(text),
            Value::Number(text) if text.len() >= SOUGHT_FROM => self.add_text(text),
            _ => value.children().for_each(|(_, child)| self.add(child)),
        }
    }

    /// Adds the parts of a value where its mask holds `true`.
    pub fn add_marked(&mut self, value: &Value, mask: &Value) {
        if mask.is_true() {
            self.add(value);
        }
        mask.children().for_each(|(step, mask)| self.add_marked(value.at(step), mask));
    }

    /// Adds a secret as it is, and as it looks inside JSON text and in base64.
    pub fn add_text(&mut self, secret: &str) {
        if secret.len() < SOUGHT_FROM {
            self.short.extend((!secret.is_empty()).then(|| secret.to_owned()));
            return;
        }
        let secret = secret.get(..secret.ceil_char_boundary(SOUGHT_UP_TO)).unwrap_or(secret);
        let mut quoted = String::new();
        canonical::string(&mut quoted, secret);
        let json = quoted.get(1..quoted.len() - 1).unwrap_or(secret);
        // Go, and so `jsonencode` and Helm, escapes these three too.
        let go = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        for form in [secret, json, &go, &STANDARD_NO_PAD.encode(secret)] {
            self.seek(form.as_bytes().get(..SOUGHT_UP_TO).unwrap_or(form.as_bytes()));
        }
    }

    fn seek(&mut self, form: &[u8]) {
        if self.starts_with_one(form) {
            return;
        }
        let later = self.sought.range::<[u8], _>((Bound::Excluded(form), Bound::Unbounded));
        let longer: Vec<_> = later.take_while(|other| other.starts_with(form)).cloned().collect();
        for other in &longer {
            self.sought.remove(other);
        }
        self.sought.insert(form.to_vec());
        self.starts.resize(1 << 10, 0);
        if let Some((word, bit)) = start_bit(form)
            && let Some(word) = self.starts.get_mut(word)
        {
            *word |= bit;
        }
    }

    fn starts_with_one(&self, text: &[u8]) -> bool {
        let set = |(word, bit): (usize, u64)| self.starts.get(word).is_some_and(|w| w & bit != 0);
        let earlier = || self.sought.range::<[u8], _>((Bound::Unbounded, Bound::Included(text)));
        start_bit(text).is_some_and(set)
            && earlier().next_back().is_some_and(|s| text.starts_with(s))
    }

    /// Whether a string or a number in this value holds a secret.
    pub fn found_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) if text.len() < SOUGHT_FROM => self.short.contains(&**text),
            Value::String(text) | Value::Number(text) => {
                let mut places = (0..text.len()).filter_map(|at| text.as_bytes().get(at..));
                !self.sought.is_empty() && places.any(|rest| self.starts_with_one(rest))
            }
            _ => value.children().any(|(_, child)| self.found_in(child)),
        }
    }
}

fn start_bit(text: &[u8]) -> Option<(usize, u64)> {
    let spread = u32::from_le_bytes(*text.first_chunk()?).wrapping_mul(0x9E37_79B1) >> 16;
    Some((spread as usize >> 6, 1 << (spread & 63)))
}
