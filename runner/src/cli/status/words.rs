//! A row's Markdown as plain words. It is shown, and nothing is decided from it.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::cli::console::one_line;

/// A link to a page, with the dot before it; any other link; a tag or other markup; a reference.
static MARKUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?x)
        \x20·\x20\[(?:preview|verify|run|compare)\]\([^)]*\)
      | \[(?<words>[^\]]*)\]\([^)]*\)
      | <[^>]*> | \*\* | `
      | &(?<reference>\#[0-9]+|[a-z]+);";
    Regex::new(pattern).ok()
});

pub fn plain_words(markdown: &str) -> String {
    let Some(markup) = MARKUP.as_ref() else { return one_line(markdown) };
    one_line(&markup.replace_all(markdown, |found: &Captures| {
        match (found.name("words"), found.name("reference")) {
            (Some(words), _) => plain_words(words.as_str()),
            (_, Some(reference)) => {
                character(reference.as_str()).map(String::from).unwrap_or_default()
            }
            _ => String::new(),
        }
    }))
}

fn character(reference: &str) -> Option<char> {
    match reference {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        _ => char::from_u32(reference.strip_prefix('#')?.parse().ok()?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dashboard::escape;

    #[test]
    fn escaped_text_comes_back_as_it_was() {
        let text = r#"<b>a_b</b> **c** `d` [e](f) &amp; @g #1 "h" https://www.i"#;
        assert_eq!(plain_words(&escape(text)), text);
    }

    #[test]
    fn markup_goes_and_no_reference_drives_the_terminal() {
        let line = "**a** · <code>b</code>, see the [summary](u) · [run](u)&#27;[2J";
        assert_eq!(plain_words(line), "a · b, see the summary [2J");
    }
}
