//! Reads an env file. An error names a line and never quotes it.

use std::{collections::BTreeMap, str::Chars};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("is not valid on line {line}: {problem}")]
pub(super) struct BadLine {
    line: usize,
    problem: &'static str,
}

pub(super) fn parse(text: &str) -> Result<BTreeMap<String, String>, BadLine> {
    let mut values = BTreeMap::new();
    let mut lines = text.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        let text = text.trim_start();
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let entry = entry(text, &mut lines.by_ref().map(|(text, _)| text));
        let (name, value) = entry.map_err(|problem| BadLine { line, problem })?;
        if values.insert(name.to_owned(), value).is_some() {
            return Err(BadLine { line, problem: "this name is set twice; keep one" });
        }
    }
    Ok(values)
}

fn entry<'a>(
    line: &'a str,
    more: &mut impl Iterator<Item = &'a str>,
) -> Result<(&'a str, String), &'static str> {
    let (name, value) = line.split_once('=').ok_or("expected NAME=value")?;
    let name = name.trim_end();
    let name = name.strip_prefix("export ").unwrap_or(name).trim_start();
    if !is_name(name) {
        return Err("a name is letters, digits and `_`, and does not start with a digit");
    }
    if name.starts_with("INPUT_") {
        return Err("a name that starts with INPUT_ is never given to a tool; rename it");
    }
    let mut chars = value.trim_start().chars();
    let value = match chars.next() {
        Some(quote @ ('"' | '\'')) => quoted(quote, chars, more)?,
        // It starts a comment to a shell and to dotenv, and is part of the value to Docker.
        _ if value.contains(" #") || value.contains("\t#") => {
            return Err(
                "`#` follows a space; move the comment to its own line, or quote the value",
            );
        }
        _ => value.trim().to_owned(),
    };
    if value.contains("op://") {
        return Err("an op:// reference is not resolved here; write the file with `op inject`");
    }
    if value.contains('\0') {
        return Err("a value cannot hold a NUL character");
    }
    Ok((name, value))
}

pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn quoted<'a>(
    quote: char,
    mut chars: Chars<'a>,
    more: &mut impl Iterator<Item = &'a str>,
) -> Result<String, &'static str> {
    let mut value = String::new();
    loop {
        value.push(match chars.next() {
            None => {
                chars = more.next().ok_or("the quote is never closed")?.chars();
                '\n'
            }
            Some(c) if c == quote && chars.as_str().trim().is_empty() => return Ok(value),
            Some(c) if c == quote => return Err("there is text after the closing quote"),
            Some('\\') if quote == '"' => match chars.next() {
                Some('n') => '\n',
                Some(c @ ('"' | '\\')) => c,
                _ => return Err(r#"the only escapes are \n, \" and \\; use single quotes"#),
            },
            Some(c) => c,
        });
    }
}

/// The parts of a value that a log must hide. Masking `true` or `1` would only ruin the log.
pub(super) fn to_mask(value: &str) -> impl Iterator<Item = &str> {
    let lines = value.lines().map(str::trim);
    lines.filter(|line| line.chars().count() >= 4 && !matches!(*line, "true" | "false"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        let text = "# note\r\n\r\nexport A = one#two 3 \r\nB='x\\n\r\n y'\r\nC=\"q\\\"\\n\\\\\" \nD=\nexport=1";
        let values = parse(text).unwrap();
        let values: Vec<_> = values.iter().map(|(k, v)| (k.as_str(), v.as_str())).collect();
        let expected =
            [("A", "one#two 3"), ("B", "x\\n\n y"), ("C", "q\"\n\\"), ("D", ""), ("export", "1")];
        assert_eq!(values, expected);
    }

    #[test]
    fn an_error_names_the_line_and_no_value() {
        for bad in [
            "canary",
            "1A=canary",
            "=canary",
            "OK=canary",
            "INPUT_X=canary",
            "A=canary # note",
            "A='canary",
            "A='canary' x",
            "A=\"canary\\t\"",
            "A=op://canary",
            "A=canary\0",
        ] {
            let error = parse(&format!("OK='1\n2'\n{bad}\n")).unwrap_err().to_string();
            assert!(error.contains("line 3: ") && !error.contains("canary"), "{bad}: {error}");
        }
    }
}
