//! An env file, from its bytes on.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

#[path = "../../runner/src/tools/env_file.rs"]
mod env_file;
#[path = "../../runner/src/repo/text.rs"]
mod text;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = text::decode(input) else { return };
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let windows: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(text::decode(&windows).unwrap(), text);

    let Ok(values) = env_file::parse(&text) else { return };
    let mut quoted = String::new();
    for (name, value) in &values {
        // A process cannot be started with these.
        assert!(!name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0'));
        let value = value.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
        quoted += &format!("{name}=\"{value}\"\n");
    }
    assert_eq!(env_file::parse(&quoted), Ok(values));
});
