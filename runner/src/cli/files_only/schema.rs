//! `sluiceway schema`

use crate::{
    cli::{Exit, Failure, print_json},
    repo,
};

/// Print the JSON Schema of sluiceway.yaml, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  sluiceway schema > .github/sluiceway.schema.json

Then start sluiceway.yaml with this line:
  # yaml-language-server: $schema=.github/sluiceway.schema.json")]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit, Failure> {
    print_json(&repo::json_schema())?;
    Ok(Exit::Success)
}
