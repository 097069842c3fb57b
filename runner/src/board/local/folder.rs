//! The files in `.sluiceway/`, and the locks on them. The system drops a lock when its process
//! ends, however that happens.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use sluiceway_wire::payload::RunId;

use crate::repo::text;

const DASHBOARD: &str = "dashboard.md";
const DRAFT: &str = ".dashboard.draft";
const LOCK: &str = ".lock";
const RUNS: &str = "runs";

pub struct Folder(PathBuf);

impl Folder {
    pub fn at(root: &Path) -> Self {
        Self(root.join(".sluiceway"))
    }

    pub fn ledger(&self) -> PathBuf {
        self.0.join("ledger.sqlite")
    }

    /// The dashboard's path, as short as the working directory allows.
    pub fn location(&self) -> String {
        let path = self.0.join(DASHBOARD);
        let here = std::env::current_dir().unwrap_or_default();
        path.strip_prefix(here).unwrap_or(&path).display().to_string()
    }

    pub fn create(&self) -> io::Result<()> {
        fs::create_dir_all(self.0.join(RUNS))?;
        let ignore = self.0.join(".gitignore");
        if fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        fs::write(ignore, "*\n")
    }

    /// Waits until no other process is changing the dashboard or starting a run.
    pub fn lock(&self) -> io::Result<File> {
        let file = File::options().create(true).append(true).open(self.0.join(LOCK))?;
        file.lock()?;
        Ok(file)
    }

    /// Waits out a write that is under way, and makes no file.
    pub fn lock_to_read(&self) -> io::Result<Option<File>> {
        let file = unless_missing(File::open(self.0.join(LOCK)))?;
        file.as_ref().map(File::lock_shared).transpose()?;
        Ok(file)
    }

    /// A damaged file still gives a text, so that a scan can redraw it.
    pub fn read_dashboard(&self) -> io::Result<Option<String>> {
        let bytes = unless_missing(fs::read(self.0.join(DASHBOARD)))?;
        Ok(bytes.as_deref().map(text::decode_lossy))
    }

    pub fn has_draft(&self) -> io::Result<bool> {
        self.0.join(DRAFT).try_exists()
    }

    pub fn write_draft(&self, body: &str) -> io::Result<()> {
        self.discard_draft()?;
        let mut draft = File::create_new(self.0.join(DRAFT))?;
        let written = draft.write_all(body.as_bytes()).and_then(|()| draft.sync_all());
        if written.is_err() {
            // On a full disk, the room that it took is needed to end records.
            self.discard_draft()?;
        }
        written.and_then(|()| self.sync())
    }

    pub fn publish_draft(&self) -> io::Result<()> {
        fs::rename(self.0.join(DRAFT), self.0.join(DASHBOARD))?;
        self.sync()
    }

    pub fn discard_draft(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(self.0.join(DRAFT))).map(drop)
    }

    fn sync(&self) -> io::Result<()> {
        File::open(&self.0)?.sync_all()
    }

    /// Also clears away the files of runs that were killed. The caller holds the folder's lock.
    pub fn start_run(&self, id: RunId) -> io::Result<RunLock> {
        for entry in fs::read_dir(self.0.join(RUNS))? {
            let name = entry?.file_name();
            if let Some(run) = name.to_str().and_then(RunId::parse)
                && self.run_is_over(run)?
            {
                unless_missing(fs::remove_file(self.run_file(run)))?;
            }
        }
        let path = self.run_file(id);
        let file = File::create_new(&path)?;
        file.lock()?;
        Ok(RunLock { id, path, _file: file })
    }

    pub fn run_is_over(&self, run: RunId) -> io::Result<bool> {
        match unless_missing(File::open(self.run_file(run)))?.map(|file| file.try_lock_shared()) {
            None | Some(Ok(())) => Ok(true),
            Some(Err(TryLockError::WouldBlock)) => Ok(false),
            Some(Err(TryLockError::Error(error))) => Err(error),
        }
    }

    fn run_file(&self, run: RunId) -> PathBuf {
        self.0.join(RUNS).join(run.to_string())
    }
}

/// A run goes on for as long as this is held.
pub struct RunLock {
    id: RunId,
    path: PathBuf,
    _file: File,
}

impl RunLock {
    pub fn id(&self) -> RunId {
        self.id
    }
}

impl Drop for RunLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
