//! A user's text file, however their editor saved it.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The most that a configuration file may hold.
pub const MAX_BYTES: usize = 4 << 20;
const MAX_CODE_BYTES: usize = 256 << 20;

/// Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("could not be read: {0}")]
    Io(#[from] io::Error),
    #[error("is not a regular file")]
    NotAFile,
    #[error("is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("is not UTF-8 or UTF-16 text from line {line} on; save it as UTF-8")]
    Encoding { line: usize },
}

/// Reads and [`decode`]s a file of at most [`MAX_BYTES`].
pub fn read(path: &Path) -> Result<String, TextError> {
    let bytes = start_of(path, MAX_BYTES + 1)?;
    if bytes.len() > MAX_BYTES {
        return Err(TextError::TooLarge);
    }
    decode(&bytes)
}

/// A tool's code, which the tool judges and we do not: a comment may be in any encoding, and a
/// generated file may be large.
pub fn read_code(path: &Path) -> Result<String, TextError> {
    Ok(decode_lossy(&start_of(path, MAX_CODE_BYTES)?))
}

fn start_of(path: &Path, limit: usize) -> Result<Vec<u8>, TextError> {
    let metadata = path.metadata()?;
    // Opening a named pipe would block.
    if !metadata.is_file() {
        return Err(TextError::NotAFile);
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit as u64) as usize);
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// As [`decode`], with a replacement character for what is not text.
pub fn decode_lossy(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned())
}

/// UTF-8 or UTF-16 as text with no byte order mark, and with `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }?;
    if let Some((before, _)) = text.split_once('\0') {
        return Err(undecodable_after(before));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf8(bytes: &[u8]) -> Result<String, TextError> {
    match bytes.utf8_chunks().next() {
        None => Ok(String::new()),
        Some(chunk) if chunk.invalid().is_empty() => Ok(chunk.valid().to_owned()),
        Some(chunk) => Err(undecodable_after(chunk.valid())),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, TextError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| undecodable_after(&text))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(undecodable_after(&text)) }
}

fn undecodable_after(text: &str) -> TextError {
    TextError::Encoding { line: text.matches('\n').count() + 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_save_a_file_gives_the_same_text() {
        let text = "title: Zürich 🌊\npin: true\n";
        let windows = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let forms: [Vec<u8>; 6] = [
            marked.clone().into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for form in forms {
            assert_eq!(decode(&form).unwrap(), text);
        }
    }

    #[test]
    fn other_encodings_are_refused_by_line() {
        assert!(matches!(decode(b"a: 1\nb: Z\xfcrich\n"), Err(TextError::Encoding { line: 2 })));
        assert!(matches!(decode(b"a: 1\n\n\0\0"), Err(TextError::Encoding { line: 3 })));
        assert!(matches!(decode(b"\xff\xfea\0b"), Err(TextError::Encoding { line: 1 })));
    }
}
