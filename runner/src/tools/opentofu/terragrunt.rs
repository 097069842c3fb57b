//! What Terragrunt would get wrong if left alone: mock values in a plan, and a second interrupt.

use std::{collections::BTreeMap, path::Path};

use rustix::fs::{Access, Mode, access, chmod};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::command::{ANY_INIT, Commands, WRAPPED_TOOL};
use crate::tools::{PreviewFailure, Scratch, child::Command};

#[derive(Deserialize)]
struct Unit {
    dependency: Option<BTreeMap<String, Dependency>>,
}

#[derive(Deserialize)]
struct Dependency {
    config_path: String,
    enabled: Option<bool>,
    skip: Option<bool>,
    mock_outputs: Option<Map<String, Value>>,
    mock_outputs_merge_with_state: Option<bool>,
    mock_outputs_merge_strategy_with_state: Option<String>,
}

#[derive(Deserialize)]
struct RealOutput {
    #[serde(default)]
    value: Value,
}

/// Terragrunt repeats an interrupt to its child after 15 seconds, and a tool that gets a second one
/// exits without saving its state. A shell between the two takes the repeat.
pub(super) fn interrupted_once(
    commands: &Commands<'_>,
    apply: Command,
    scratch: &Scratch,
) -> Command {
    if !commands.options.terragrunt {
        return apply;
    }
    let program = commands.binary().program;
    let script = format!("#!/bin/sh\ntrap : INT\n{program} \"$@\"\nexit $?\n");
    // Where TMPDIR allows no programs, the deploy does without.
    let can_run = |path: &Path| chmod(path, Mode::RWXU).and(access(path, Access::EXEC_OK)).is_ok();
    match scratch.write(program, script.as_bytes()) {
        Ok(path) if can_run(&path) => apply.env(WRAPPED_TOOL, path),
        _ => apply,
    }
}

/// The name of the first dependency whose `mock_outputs` would go into the unit's plan. Terraform
/// applies such a plan as it is.
pub(super) async fn mocked_dependency(
    commands: &Commands<'_>,
) -> Result<Option<String>, PreviewFailure> {
    if !commands.options.terragrunt {
        return Ok(None);
    }
    let cx = commands.cx;
    // To read a dependency's outputs, Terragrunt may run `init` in that unit's directory.
    let _turn = cx.turn(ANY_INIT).await;
    let render = commands.with_workspace(commands.terragrunt(&["render", "--json"]));
    let unit: Unit = document(&cx.output("render", render).await?)?;
    for (name, dependency) in unit.dependency.unwrap_or_default() {
        let Some(mocks) = dependency.mock_outputs.as_ref().filter(|m| !m.is_empty()) else {
            continue;
        };
        let mut real = Map::new();
        if dependency.enabled != Some(false) && dependency.skip != Some(true) {
            let path = cx.dir().join(&dependency.config_path);
            let dir = if path.is_file() { path.parent().unwrap_or(&path) } else { &path };
            let output = commands.terragrunt(&["run", "--tf-forward-stdout"]).dir(dir);
            let output = commands.with_workspace(output.args(["--", "output", "-json"]));
            let outputs: BTreeMap<String, RealOutput> =
                document(&cx.output("dependency outputs", output).await?)?;
            real.extend(outputs.into_iter().map(|(name, output)| (name, output.value)));
        }
        if dependency.uses(mocks, &real) {
            cx.warn(&format!("the plan uses the mock_outputs of {name}, so it cannot deploy yet"));
            return Ok(Some(name));
        }
    }
    Ok(None)
}

impl Dependency {
    fn uses(&self, mocks: &Map<String, Value>, real: &Map<String, Value>) -> bool {
        let merges = self.mock_outputs_merge_with_state == Some(true);
        match self.mock_outputs_merge_strategy_with_state.as_deref() {
            Some("no_merge") => real.is_empty(),
            None if !merges => real.is_empty(),
            Some("shallow") | None => mocks.keys().any(|name| !real.contains_key(name)),
            Some(_) => fills_a_gap(mocks, real),
        }
    }
}

fn fills_a_gap(mocks: &Map<String, Value>, real: &Map<String, Value>) -> bool {
    mocks.iter().any(|(name, mock)| match (mock, real.get(name)) {
        (Value::Object(mocks), Some(Value::Object(real))) => fills_a_gap(mocks, real),
        (_, real) => real.is_none(),
    })
}

/// The document that starts a line, past whatever `init` or a hook printed.
fn document<T: DeserializeOwned>(stdout: &[u8]) -> Result<T, PreviewFailure> {
    let lines = stdout.split_inclusive(|&byte| byte == b'\n');
    let start: usize = lines.take_while(|line| !line.starts_with(b"{")).map(<[u8]>::len).sum();
    let mut documents = serde_json::Deserializer::from_slice(&stdout[start..]).into_iter();
    documents.next().and_then(Result::ok).ok_or(PreviewFailure::Unreadable)
}
