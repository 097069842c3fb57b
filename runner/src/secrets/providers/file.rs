//! Secrets as files in one folder, as systemd credentials and mounted secrets are.

use std::{
    fs::File,
    io::{self, Read},
    os::unix::fs::MetadataExt,
    path::PathBuf,
};

use crate::secrets::protocol::{Refusal, Request, SIZE_LIMIT, Value};

const WRITABLE_BY_OTHERS: u32 = 0o022;
const WRITABLE_BY_ALL: u32 = 0o002;
const STICKY: u32 = 0o1000;

pub(super) fn read(request: &Request) -> Result<Value, Refusal> {
    let dir = request.settings.get("dir").map(PathBuf::from);
    let dir = dir.or_else(|| std::env::var_os("CREDENTIALS_DIRECTORY").map(PathBuf::from));
    let dir = dir.and_then(|dir| dir.canonicalize().ok()).ok_or(Refusal::BadSettings)?;
    // Links are followed, because Kubernetes mounts each secret as one, but not out of the folder.
    let path = dir.join(request.name()).canonicalize().map_err(refusal)?;
    if !path.starts_with(&dir) {
        return Err(Refusal::Unsafe);
    }
    let file = path.metadata().map_err(refusal)?;
    if !file.is_file() {
        return Err(Refusal::NotFound);
    }
    let can_be_replaced =
        path.ancestors().skip(1).take_while(|at| at.starts_with(&dir)).any(|at| {
            at.metadata().is_ok_and(|at| at.mode() & (WRITABLE_BY_ALL | STICKY) == WRITABLE_BY_ALL)
        });
    if file.mode() & WRITABLE_BY_OTHERS != 0 || can_be_replaced {
        return Err(Refusal::Unsafe);
    }
    if file.len() > SIZE_LIMIT as u64 {
        return Err(Refusal::TooLarge);
    }
    let mut value = Value::default();
    File::open(path).and_then(|mut file| file.read_to_end(&mut value)).map_err(refusal)?;
    Ok(value)
}

fn refusal(error: io::Error) -> Refusal {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Refusal::NotFound,
        io::ErrorKind::PermissionDenied => Refusal::Denied,
        _ => Refusal::Unavailable,
    }
}
