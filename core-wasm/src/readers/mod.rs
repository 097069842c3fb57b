//! One reader per tool, and the choice among them.

mod files;
mod opentofu;

use sluiceway_wire::review::{Format, Unreadable};

use crate::{
    change::Task,
    input::{self, Outputs},
    json::Raw,
    reading::Reading,
};

pub fn read(task: Task, outputs: Outputs) -> Result<Reading, Unreadable> {
    let preview = input::decode(outputs.preview)?;
    let drift = outputs.drift.map(input::decode).transpose().map_err(Unreadable::in_drift)?;
    let drift = drift.as_deref();

    let wanted = |format| task.hints.format.is_none_or(|wanted| wanted == format);
    let document = input::document(&preview, |json| format_of(json).is_some_and(wanted))?;
    let json = document.root();
    match format_of(json) {
        Some(Format::Files) => files::read(task, json, drift),
        _ => opentofu::read(task, json, drift),
    }?
    .settle()
}

fn format_of(json: Raw) -> Option<Format> {
    if opentofu::is_plan(json) {
        Some(Format::OpenTofu)
    } else if files::is_preview(json) {
        Some(Format::Files)
    } else {
        None
    }
}
