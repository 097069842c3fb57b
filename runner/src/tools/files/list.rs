//! Reads a stack's `files.yaml`.

use std::{collections::BTreeMap, fs, path::Path};

use super::{folder::STATE_FOLDER, template::Template};
use crate::{
    repo::{
        Stack, text,
        yaml::{Document, Field, Mapping, Value},
    },
    secrets::Reference,
};

const NAME: &str = "files.yaml";
pub(super) const SIZE_LIMIT: u64 = 64 << 20;

/// By path.
pub(super) type List = BTreeMap<String, Wanted>;

#[derive(Clone)]
pub(super) struct Wanted {
    pub body: Body,
    pub mode: u32,
    pub owner: Option<Template>,
    pub group: Option<Template>,
    pub sensitive: bool,
}

#[derive(Clone)]
pub(super) enum Body {
    Content(Template),
    Secret(Reference),
}

impl Wanted {
    pub fn content(&self) -> Option<&Template> {
        if let Body::Content(content) = &self.body { Some(content) } else { None }
    }

    pub fn secret_ref(&self) -> Option<&Reference> {
        if let Body::Secret(reference) = &self.body { Some(reference) } else { None }
    }

    pub fn holds_secret(&self) -> bool {
        self.content().is_none_or(Template::has_secrets)
    }

    /// The placeholders' names and references.
    pub fn uses(&self) -> impl Iterator<Item = (&String, &Reference)> {
        self.content().into_iter().chain(&self.owner).chain(&self.group).flat_map(Template::uses)
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.uses().map(|(_, reference)| reference).chain(self.secret_ref())
    }
}

/// An error is a whole message. It quotes no line, since content may be sensitive.
pub(super) fn read(root: &Path, stack: &Stack) -> Result<List, String> {
    let name = if stack.path == "." { NAME.to_owned() } else { format!("{}/{NAME}", stack.path) };
    let text = text::read(&root.join(&name)).map_err(|error| format!("{name} {error}"))?;
    let file = Document::parse_private(&name, &text).map_err(|error| error.to_string())?;
    let mut top = file.root().mapping();
    let mut list = List::new();
    let mut fields = Vec::new();
    for item in top.require("files").iter().flat_map(Field::list) {
        let mut keys = item.mapping();
        let path = keys.require("path").and_then(|field| Some((path(&field)?, field)));
        let wanted = wanted(&item, &mut keys, root, stack);
        keys.refuse_the_rest();
        if let Some(((path, field), wanted)) = path.zip(wanted) {
            if list.insert(path.clone(), wanted).is_some() {
                field.refuse::<()>("this path is listed twice; keep one");
            }
            fields.push((path, field));
        }
    }
    for (path, field) in fields {
        if path.match_indices('/').any(|(at, _)| list.contains_key(&path[..at])) {
            field.refuse::<()>("a folder of this path is listed as a file; keep one of the two");
        }
    }
    top.refuse_the_rest();
    file.finish().map_err(|error| error.to_string())?;
    Ok(list)
}

fn path(field: &Field<'_>) -> Option<String> {
    let text = field.text()?;
    let parts: Vec<_> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    match parts.first() {
        _ if text.starts_with('/') => {
            field.refuse("a path starts at files.root; drop the first `/`")
        }
        _ if parts.contains(&"..") => field.refuse("a path cannot leave files.root; drop the `..`"),
        _ if text.contains(char::is_control) => field.refuse("a path has no control characters"),
        Some(first) if first.eq_ignore_ascii_case(STATE_FOLDER) => {
            field.refuse(format!("`{STATE_FOLDER}` holds Sluiceway's state; choose another path"))
        }
        Some(_) if !text.ends_with('/') => Some(parts.join("/")),
        _ => field.refuse("expected the path of a file, not of a folder"),
    }
}

fn wanted(item: &Field<'_>, keys: &mut Mapping<'_>, root: &Path, stack: &Stack) -> Option<Wanted> {
    let of_stack = stack.secrets.iter().map(|(name, used)| (name.clone(), used.reference.clone()));
    let mut names: BTreeMap<_, _> = of_stack.collect();
    if let Some(own) = keys.get("secrets").map(|field| field.mapping()) {
        names.extend(own.entries().filter_map(|(name, f)| Some((name.to_owned(), reference(&f)?))));
    }
    let is_template = keys.get("template").and_then(|field| field.bool()).unwrap_or(true);
    let template = |field: &Field<'_>, bytes: Vec<u8>| {
        if !is_template {
            return Some(Template::literal(bytes));
        }
        let refuse = |line| {
            field.refuse(format!(
                "the placeholder on line {line} of this text names no secret; list its name \
                 under `secrets`, or set `template: false`"
            ))
        };
        Template::parse(bytes, &names).map_or_else(refuse, Some)
    };
    let mut account = |key| {
        let field = keys.get(key)?;
        let text = if let Value::Number(id) = &field.node.value { id } else { field.text()? };
        template(&field, text.into())
    };
    let (owner, group) = (account("owner"), account("group"));
    let sensitive = keys.get("sensitive").and_then(|field| field.bool()).unwrap_or(false);
    let mode = keys.get("mode").and_then(|field| mode(&field));
    let body = match (keys.get("content"), keys.get("source"), keys.get("secretRef")) {
        (Some(field), None, None) => Body::Content(template(&field, field.string()?.into())?),
        (None, Some(field), None) => Body::Content(template(&field, source(&field, root, stack)?)?),
        (None, None, Some(field)) => Body::Secret(reference(&field)?),
        _ => return item.refuse("expected exactly one of `content`, `source` and `secretRef`"),
    };
    let wanted = Wanted { body, mode: 0, owner, group, sensitive };
    let default = if sensitive || wanted.holds_secret() { 0o600 } else { 0o644 };
    Some(Wanted { mode: mode.unwrap_or(default), ..wanted })
}

fn reference(field: &Field<'_>) -> Option<Reference> {
    field.text()?.parse().map_or_else(|error| field.refuse(format!("{error}")), Some)
}

fn mode(field: &Field<'_>) -> Option<u32> {
    // Other YAML readers take an unquoted `420` for 0644, so only a leading zero may go unquoted.
    let digits = match &field.node.value {
        Value::Number(digits) if digits.starts_with('0') => digits.trim_start_matches("0o"),
        Value::Text(digits) => digits,
        _ => "",
    };
    let is_mode = matches!(digits.len(), 3 | 4) && !digits.starts_with('+');
    let mode = u32::from_str_radix(digits, 8).ok().filter(|_| is_mode);
    mode.or_else(|| field.refuse("expected an octal mode in quotes, such as \"0644\""))
}

fn source(field: &Field<'_>, root: &Path, stack: &Stack) -> Option<Vec<u8>> {
    let path = root.join(&stack.path).join(field.text()?);
    let read = || -> std::io::Result<Result<Vec<u8>, &str>> {
        let (path, root) = (path.canonicalize()?, root.canonicalize()?);
        let meta = path.metadata()?;
        Ok(match path.strip_prefix(root) {
            Err(_) => Err("lies outside the repository"),
            Ok(inside) if inside.starts_with(".git") => Err("is one of git's own files"),
            Ok(_) if !meta.is_file() => Err("is not a regular file"),
            Ok(_) if meta.len() > SIZE_LIMIT => Err("is larger than the limit of 64 MiB"),
            Ok(_) => Ok(fs::read(&path)?),
        })
    };
    match read() {
        Ok(Ok(bytes)) => Some(bytes),
        Ok(Err(problem)) => field.refuse(problem),
        Err(error) => field.refuse(format!("could not be read: {}", error.kind())),
    }
}
