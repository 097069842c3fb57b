//! What a scalar without quotes stands for.

use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// YAML 1.2's core schema.
    Core,
    /// How kubectl and Helm read a manifest: `on` is true, `0755` is octal, and `<<` merges.
    Kubernetes,
}

impl Dialect {
    /// `None` if it is a string.
    pub(super) fn resolve(self, text: &str) -> Option<Value<'static>> {
        let old = self == Self::Kubernetes;
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
            "true" | "True" | "TRUE" => Some(Value::Bool(true)),
            "false" | "False" | "FALSE" => Some(Value::Bool(false)),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if old => {
                Some(Value::Bool(true))
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if old => {
                Some(Value::Bool(false))
            }
            _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => None,
            _ if old => self.number(&text.replace('_', "")),
            _ => self.number(text),
        }
    }

    fn number(self, text: &str) -> Option<Value<'static>> {
        let old = self == Self::Kubernetes;
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        let sign = if text.starts_with('-') { "-" } else { "" };
        if digits.starts_with(['+', '-']) {
            return None;
        }
        let prefixed = match digits.split_at_checked(2) {
            Some(("0x", rest)) => Some((rest, 16)),
            Some(("0o", rest)) => Some((rest, 8)),
            Some(("0b", rest)) if old => Some((rest, 2)),
            _ if old && digits.starts_with('0') => Some((digits, 8)),
            _ => None,
        };
        let integer = |(digits, radix): (&str, u32)| {
            digits
                .chars()
                .all(|c| c.is_digit(radix))
                .then(|| u128::from_str_radix(digits, radix).ok())?
        };
        let decimal = match prefixed.and_then(integer).or_else(|| integer((digits, 10))) {
            Some(integer) => integer.to_string(),
            // Rust reads the same floats as YAML, and also `inf` and `nan`.
            None => digits
                .parse::<f64>()
                .ok()
                .filter(|float| float.is_finite())
                .map(|_| digits.to_owned())?,
        };
        Some(Value::Number(format!("{sign}{decimal}").into()))
    }
}
