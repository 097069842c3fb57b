//! A slow, plain model of the hash and the fingerprint of one update, written from docs/hashing.md.
//! It shares no code with the module.

use serde_json::{Value, json};
use sluiceway_wire::Digest;

use super::support::{STACK, digest};

/// Keys, with the step that each adds to a path that is not empty.
pub const KEYS: [(&str, &str); 11] = [
    ("a", ".a"),
    ("b_2", ".b_2"),
    ("größe", ".größe"),
    ("__proto__", ".__proto__"),
    ("a.b", r#"["a.b"]"#),
    ("", r#"[""]"#),
    ("9", r#"["9"]"#),
    ("Ⅳ", r#"["Ⅳ"]"#),
    ("q\"\\", r#"["q\"\"]"#),
    ("😀", r#"["😀"]"#),
    ("～", r#"["～"]"#),
];

type Step = Result<String, usize>;

fn at<'a>(value: &'a Value, step: &Step) -> &'a Value {
    match step {
        Ok(key) => &value[key],
        Err(index) => &value[index],
    }
}

fn steps(values: &[&Value]) -> Vec<Step> {
    let keys =
        values.iter().flat_map(|v| v.as_object()).flat_map(|map| map.keys().cloned().map(Ok));
    let indexes =
        values.iter().flat_map(|v| v.as_array()).flat_map(|list| (0..list.len()).map(Err));
    Vec::from_iter(std::collections::BTreeSet::from_iter(keys.chain(indexes)))
}

fn join(path: &str, step: &Step) -> String {
    let text = match step {
        Ok(key) => KEYS.iter().find(|(name, _)| name == key).unwrap().1.to_owned(),
        Err(index) => format!("[{index}]"),
    };
    format!("{path}{text}").trim_start_matches('.').to_owned()
}

fn any_true(mask: &Value) -> bool {
    *mask == true || steps(&[mask]).iter().any(|step| any_true(at(mask, step)))
}

fn alike(a: &Value, b: &Value) -> bool {
    (a.is_object() && b.is_object()) || (a.is_array() && b.is_array())
}

fn equal(a: &Value, b: &Value) -> bool {
    if !alike(a, b) {
        return a == b;
    }
    a.as_array().map(Vec::len) == b.as_array().map(Vec::len)
        && steps(&[a, b]).iter().all(|step| equal(at(a, step), at(b, step)))
}

fn changed_paths(sides: [&Value; 5], path: &str, paths: &mut Vec<String>) {
    let [before, after, unknown, secret_before, secret_after] = sides;
    if alike(before, after) && ![unknown, secret_before, secret_after].contains(&&json!(true)) {
        for step in steps(&[before, after, unknown]) {
            changed_paths(sides.map(|side| at(side, &step)), &join(path, &step), paths);
        }
    } else if !path.is_empty() && (any_true(unknown) || !equal(before, after)) {
        paths.push(path.to_owned());
    }
}

/// The masks here mark only nodes that their side has.
fn leaves(sides: [&Value; 4], path: &str, entries: &mut Vec<Value>) {
    let [old, new, secret_old, secret_new] = sides;
    if *secret_old == true || *secret_new == true {
        return entries.push(json!({"path": path, "secret": true}));
    }
    let mut entry = json!({"path": path});
    for (name, side) in [("old", old), ("new", new)] {
        if old != new && (side.is_string() || side.is_number() || side.is_boolean()) {
            entry[name] = side.clone();
        }
    }
    entries.extend((entry != json!({"path": path})).then_some(entry));
    for step in steps(&[old, new]) {
        leaves(sides.map(|side| at(side, &step)), &join(path, &step), entries);
    }
}

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// `serde_json` writes sorted keys, no white space and the least escapes, as the digests need.
pub fn digests(change: &Value) -> (Digest, Option<Digest>) {
    let keys = ["before", "after", "after_unknown", "before_sensitive", "after_sensitive"];
    let sides @ [before, after, _, secret_before, secret_after] = keys.map(|key| &change[key]);
    let (mut paths, mut entries) = (Vec::new(), Vec::new());
    changed_paths(sides, "", &mut paths);
    paths.sort_by_key(|path| units(path));
    leaves([before, after, secret_before, secret_after], "", &mut entries);
    entries.sort_by_key(|entry| units(entry["path"].as_str().unwrap()));

    let row = |change: Value| digest(&json!({"changes": [change], "stackId": STACK}).to_string());
    let shown = json!({"address": "thing.a", "changedKeys": paths, "name": "a", "op": "update", "replaceKeys": [], "type": "thing"});
    let hidden = json!({"address": "thing.a", "fingerprint": digest(&json!(entries).to_string())});
    (row(shown), (!entries.is_empty()).then(|| row(hidden)))
}
