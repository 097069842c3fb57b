//! A dashboard's markers and a record's payload. What is read can be written and read again.
#![no_main]

use sluiceway_wire::{
    marker::{Item, Marker, RowMarker, normalize},
    payload::Payload,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Marker::root(text);
    for line in normalize(text).lines() {
        _ = Item::read(line);
        if let Some((_, marker)) = Marker::ending(line) {
            assert_eq!(Marker::ending(&marker.to_string()), Some(("", marker)));
        }
    }

    for row in RowMarker::all_in(text).into_iter().filter(|row| !row.damaged) {
        let [again] = &RowMarker::all_in(&row.written().to_string())[..] else { panic!() };
        assert_eq!(again, &RowMarker { deletes: row.deletes.filter(|_| row.destroys > 0), ..row });
    }

    // No value can end its marker or its line.
    let written = format!("- [x] {}", Marker::new("row").with("stack", text));
    assert_eq!(normalize(&written).lines().count(), 1);
    assert_eq!(Item::read(&written).unwrap().marker.get("stack"), Some(text));

    if let Some(payload) = serde_json::from_str(text).ok().and_then(|json| Payload::read(&json)) {
        let stored = serde_json::to_value(payload.stored()).unwrap();
        assert_eq!(Payload::read(&stored), Some(payload));
    }
});
