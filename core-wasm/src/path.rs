//! Property paths, such as `rules[3].ports` and `tags["cost-center"]`. They are text, never parsed.

use std::{collections::BTreeSet, fmt::Write, ops::Bound};

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step<'a> {
    Index(usize),
    Key(&'a str),
}

impl<'a> From<&'a str> for Step<'a> {
    fn from(key: &'a str) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for Step<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

pub fn push(path: &mut String, step: Step) {
    match step {
        Step::Index(index) => _ = write!(path, "[{index}]"),
        Step::Key(key) if is_bare(key) => {
            if !path.is_empty() {
                path.push('.');
            }
            path.push_str(key);
        }
        Step::Key(key) => _ = write!(path, "[\"{}\"]", key.replace('"', "\\\"")),
    }
}

/// Runs `visit` with the step added to the path, and takes it off again.
pub fn descend<T>(path: &mut String, step: Step, visit: impl FnOnce(&mut String) -> T) -> T {
    let length = path.len();
    push(path, step);
    let result = visit(path);
    path.truncate(length);
    result
}

fn is_bare(key: &str) -> bool {
    let letter = |c: char| match c {
        ..'\u{80}' => c.is_ascii_alphabetic() || c == '_',
        _ => c.general_category_group() == GeneralCategoryGroup::Letter,
    };
    let digit = |c: char| c.general_category() == GeneralCategory::DecimalNumber;
    key.starts_with(letter) && key.chars().all(|c| letter(c) || c.is_ascii_digit() || digit(c))
}

#[derive(Debug, Default)]
pub struct PathSet<'a>(BTreeSet<&'a str>);

impl PathSet<'_> {
    /// Whether this path is one of the set, or lies below one.
    pub fn covers(&self, path: &str) -> bool {
        let mut above = path.match_indices(['.', '[']).filter_map(|(end, _)| path.get(..end));
        self.0.contains(path) || above.any(|above| self.0.contains(above))
    }

    /// Whether this path is one of the set, or lies above or below one.
    pub fn touches(&self, path: &str) -> bool {
        self.covers(path) || self.leads_to(path)
    }

    /// Whether this path is one of the set, or lies above one.
    pub fn leads_to(&self, path: &str) -> bool {
        let holds_one = |start: String| {
            let mut later = self.0.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
            later.next().is_some_and(|below| below.starts_with(&start))
        };
        self.0.contains(path) || holds_one(format!("{path}.")) || holds_one(format!("{path}["))
    }
}

impl<'a> FromIterator<&'a String> for PathSet<'a> {
    fn from_iter<I: IntoIterator<Item = &'a String>>(paths: I) -> Self {
        Self(paths.into_iter().map(String::as_str).collect())
    }
}
