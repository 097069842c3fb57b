//! Shard files on disk.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::job::Job;
use crate::{
    cli::{Exit, Failure, setup::Use},
    flow::{self, Mode, Scan, Shard, ShardFile},
    progress::Progress,
};

pub async fn scan(
    job: Job<'_>,
    scan: Scan,
    shard: Option<(Shard, PathBuf)>,
    collect: Option<PathBuf>,
) -> Result<Exit, Failure> {
    let Some((shard, out)) = shard else {
        let collect = collect.map(|folder| read_all(&folder, &job.log));
        return job.run(&Mode::Scan(Scan { collect, ..scan })).await;
    };
    let file = job
        .in_context(Use::Shard, async |cx| flow::preview_shard(&cx, &scan, shard).await)
        .await??;
    job.log.finish();
    write(&out, &file)
        .map_err(|error| Failure::failed(format!("could not write {}: {error}", out.display())))?;
    Ok(Exit::Success)
}

fn write(path: &Path, file: &ShardFile) -> std::io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(path, serde_json::to_vec(file)?)
}

/// What cannot be read is missing, and the rows of its stacks will say so.
fn read_all(folder: &Path, progress: &dyn Progress) -> Vec<ShardFile> {
    let read = |path: &Path| serde_json::from_slice(&std::fs::read(path).ok()?).ok();
    let mut shards = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        match entry {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) => match read(entry.path()) {
                Some(shard) => shards.push(shard),
                None => progress.warn(&format!(
                    "{} is not a shard file of this version",
                    entry.path().display()
                )),
            },
            Err(error) => progress.warn(&format!("could not read the shards: {error}")),
        }
    }
    shards
}
