//! Text with `{{ secrets.NAME }}` in it.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use zeroize::Zeroizing;

use crate::secrets::{Reference, Secret};

pub(super) type Resolved = BTreeMap<Reference, Arc<Secret>>;

#[derive(Clone, Default)]
pub(super) struct Template {
    /// As the repository has it.
    pub bytes: Vec<u8>,
    gaps: Vec<Gap>,
}

#[derive(Clone)]
struct Gap {
    at: Range<usize>,
    name: String,
    reference: Reference,
}

impl Template {
    pub fn literal(bytes: Vec<u8>) -> Self {
        Self { bytes, gaps: Vec::new() }
    }

    /// Other uses of `{{` are ordinary text. An error is the line of a placeholder that is not
    /// closed or has an unknown name.
    pub fn parse(bytes: Vec<u8>, names: &BTreeMap<String, Reference>) -> Result<Self, usize> {
        let mut gaps = Vec::new();
        let text = str::from_utf8(&bytes).unwrap_or_default();
        for (dot, _) in text.match_indices("secrets.") {
            let (before, after) = text.split_at(dot);
            let Some(before) = before.trim_end().strip_suffix("{{") else { continue };
            let gap = after.split_once("}}").and_then(|(inside, rest)| {
                let name = inside.strip_prefix("secrets.")?.trim_end();
                let at = before.len()..text.len() - rest.len();
                Some(Gap { at, name: name.to_owned(), reference: names.get(name)?.clone() })
            });
            gaps.push(gap.ok_or_else(|| before.matches('\n').count() + 1)?);
        }
        Ok(Self { bytes, gaps })
    }

    pub fn uses(&self) -> impl Iterator<Item = (&String, &Reference)> {
        self.gaps.iter().map(|gap| (&gap.name, &gap.reference))
    }

    pub fn has_secrets(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// None if a secret is not among `resolved`.
    pub fn render(&self, resolved: &Resolved) -> Option<Zeroizing<Vec<u8>>> {
        let (mut parts, mut from) = (Vec::new(), 0);
        for gap in &self.gaps {
            parts.push(self.bytes.get(from..gap.at.start)?);
            parts.push(resolved.get(&gap.reference)?.expose_inline());
            from = gap.at.end;
        }
        parts.push(self.bytes.get(from..)?);
        Some(Zeroizing::new(parts.concat()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str) -> Result<String, usize> {
        let reference: Reference = "app/pw".parse().unwrap();
        let secret = Secret::new(reference.clone(), b"{{ secrets.pw }}!\n".to_vec().into());
        let template = Template::parse(text.into(), &[("pw".into(), reference.clone())].into())?;
        let rendered = template.render(&[(reference, Arc::new(secret))].into()).unwrap();
        Ok(String::from_utf8(rendered.to_vec()).unwrap())
    }

    #[test]
    fn placeholders_are_filled_once_and_other_braces_stay() {
        let filled = render("{{ a }} secrets.pw {{{secrets.pw}}}é{{ secrets.pw }}");
        assert_eq!(filled.unwrap(), "{{ a }} secrets.pw {{{ secrets.pw }}!}é{{ secrets.pw }}!");
    }

    #[test]
    fn a_placeholder_is_never_skipped() {
        for text in ["a\n{{ secrets.other }}", "a\n{{ secrets.pw", "a\n{{ secrets.pw | upper }}"] {
            assert_eq!(render(text), Err(2));
        }
    }
}
