//! Step outputs and the job summary. Outside a workflow they go nowhere.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::PathBuf,
};

use super::delimiter_for;
use crate::{cli::Failure, progress::Progress};

/// GitHub drops a step's whole summary once it is larger.
const SUMMARY_BYTES: u64 = 1024 * 1024;

pub fn set_output(name: &str, value: &str) -> Result<(), Failure> {
    let Some(path) = path_in("GITHUB_OUTPUT") else { return Ok(()) };
    open(path)
        .and_then(|mut file| file.write_all(output_entry(name, value).as_bytes()))
        .map_err(|error| Failure::failed(format!("could not set the output {name}: {error}")))
}

/// A summary that cannot be written never fails a job.
pub fn append_summary(markdown: &str, log: &dyn Progress) {
    if let Some(path) = path_in("GITHUB_STEP_SUMMARY").filter(|_| !markdown.is_empty())
        && let Err(error) = open(path).and_then(|file| append_part(file, markdown))
    {
        log.warn(&format!("could not write the job summary: {error}"));
    }
}

/// Where result files go.
pub fn result_folder() -> Option<PathBuf> {
    path_in("RUNNER_TEMP")
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn open(path: PathBuf) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).open(path)
}

fn output_entry(name: &str, value: &str) -> String {
    if !value.contains(['\n', '\r']) {
        return format!("{name}={value}\n");
    }
    let delimiter = delimiter_for(value);
    format!("{name}<<{delimiter}\n{value}\n{delimiter}\n")
}

fn append_part(mut summary: File, markdown: &str) -> io::Result<()> {
    let part = format!("{}\n\n", markdown.trim_end());
    if summary.metadata()?.len() + part.len() as u64 > SUMMARY_BYTES {
        return Err(io::Error::other("it would pass the 1 MiB that GitHub shows"));
    }
    summary.write_all(part.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_set_another_output() {
        assert_eq!(output_entry("stack", "web"), "stack=web\n");
        let entry = output_entry("stack", "web\nmatrix=[]");
        let delimiter = entry.lines().last().unwrap();
        assert_eq!(entry, format!("stack<<{delimiter}\nweb\nmatrix=[]\n{delimiter}\n"));
    }

    #[test]
    fn a_part_that_would_lose_the_summary_is_left_out() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let append = |text: &str| append_part(open(file.path().into()).unwrap(), text);
        append(&"a".repeat(1_000_000)).unwrap();
        append(&"b".repeat(50_000)).unwrap_err();
        assert_eq!(file.path().metadata().unwrap().len(), 1_000_002);
    }
}
