//! Plans of any size, shaped as `tofu show -json` prints them.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use serde_json::{Value, json};

/// Of `count` services, one in `every` is updated. Each takes about 6.7 KB.
///
/// The plan is never held whole: a child's peak memory starts from that of its parent.
pub fn write(path: &Path, count: usize, every: usize) {
    let release = |index: usize| if index.is_multiple_of(every) { 8 } else { 7 };
    let state = |index, release| {
        with_address(
            index,
            json!({ "values": service(index, release), "sensitive_values": marks() }),
        )
    };
    let change = |index| {
        let change = json!({
            "actions": [if release(index) == 7 { "no-op" } else { "update" }],
            "before": service(index, 7),
            "after": service(index, release(index)),
            "after_unknown": {},
            "before_sensitive": marks(),
            "after_sensitive": marks(),
        });
        with_address(index, json!({ "change": change }))
    };

    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut list = |before: &str, item: &dyn Fn(usize) -> Value| {
        for index in 0..count {
            write!(file, "{}{}", if index == 0 { before } else { "," }, item(index)).unwrap();
        }
    };
    let start = r#"{"format_version":"1.2","planned_values":{"root_module":{"resources":["#;
    list(start, &|index| state(index, release(index)));
    list(r#"]}},"resource_changes":["#, &change);
    list(r#"],"prior_state":{"values":{"root_module":{"resources":["#, &|index| state(index, 7));
    file.write_all(b"]}}}}").unwrap();
    file.flush().unwrap();
}

fn with_address(index: usize, mut resource: Value) -> Value {
    resource["address"] = format!("cloud_service.shop[\"tenant-{index}\"]").into();
    resource["mode"] = "managed".into();
    resource["type"] = "cloud_service".into();
    resource["name"] = "shop".into();
    resource["provider_name"] = "example/cloud".into();
    resource
}

fn service(index: usize, release: u32) -> Value {
    let variable = |n| json!({ "name": format!("SETTING_{n}"), "value": format!("{index}/{n}") });
    let route =
        |n| json!({ "path": format!("/api/v{n}"), "weight": 20, "methods": ["GET", "PUT"] });
    json!({
        "id": format!("projects/shop/services/{index:08}"),
        "image": format!("images.example/shop:1.{release}.0"),
        "replicas": 3,
        "public": true,
        "database_password": format!("made-up-{index:08}"),
        "environment": Value::from_iter((0..12).map(variable)),
        "routes": Value::from_iter((0..5).map(route)),
        "startup_script": "echo \"ready\" >> /var/log/shop\n".repeat(11),
        "deleted_at": null,
    })
}

fn marks() -> Value {
    json!({ "database_password": true, "routes": vec![json!({ "methods": [false, false] }); 5] })
}
