//! What the module reads of a manifest stack: kubectl's diff, and around it what kubectl cannot say.

use serde::Serialize;
use serde_json::Value;

use super::{
    client_side::Dropped,
    object::{Identity, Object},
};

/// The first line. With it, the report gives its digests with no repository at hand.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Header<'a> {
    pub field_manager: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inventory: Option<&'a str>,
    /// What the inventory lists now.
    pub listed: &'a [Identity],
    /// The inventory lacks an object of the set, which could then never be pruned.
    pub unlisted: bool,
    /// What the deploy removes although the diff keeps it.
    pub dropped: &'a [Dropped<'a>],
    /// Secrets with a referenced value that someone else has set or removed.
    pub altered: &'a [Identity],
}

/// `created` are the objects that the server cannot judge yet, and `deleted` those to prune.
pub fn write(
    header: &Header<'_>,
    diff: &[u8],
    created: &[Object],
    deleted: &[Identity],
) -> Vec<u8> {
    let header = serde_json::to_string(header).unwrap_or_default();
    let mut report = format!("# sluiceway kubectl {header}\n").into_bytes();
    report.extend(diff);
    for object in created {
        report.extend(hunk("-0,0 +1", '+', &masked(object)));
    }
    for id in deleted {
        report.extend(hunk("-1 +0,0", '-', id.stub().body()));
    }
    report
}

/// One line of JSON is YAML too.
fn hunk(lines: &str, sign: char, object: &Value) -> Vec<u8> {
    format!("--- live\n+++ merged\n@@ {lines} @@\n{sign}{object}\n").into_bytes()
}

/// Masks a Secret's values as kubectl does in its diff.
fn masked(object: &Object) -> Value {
    let mut body = object.body().clone();
    for field in ["data", "stringData"].into_iter().filter(|_| object.id.is_secret()) {
        match body.get_mut(field) {
            Some(Value::Object(values)) => {
                values.values_mut().for_each(|value| *value = "***".into())
            }
            Some(other) => *other = "***".into(),
            None => {}
        }
    }
    body
}
