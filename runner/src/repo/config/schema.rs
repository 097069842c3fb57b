//! The JSON Schema of `sluiceway.yaml`, for editors.

use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use super::keys::Config;

pub fn json_schema() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(forbid_null));
    let mut schema = settings.into_generator().into_root_schema_for::<Config>();
    schema.insert("title".to_owned(), json!("sluiceway.yaml"));
    // A file of comments alone is null.
    schema.insert("type".to_owned(), json!(["object", "null"]));
    schema.to_value()
}

/// An optional key may be left out, but not left empty.
fn forbid_null(schema: &mut Schema) {
    let nulls =
        [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))];
    for (keyword, null) in nulls {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|choice| *choice != null);
        }
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".to_owned(), only.clone());
    }
}
