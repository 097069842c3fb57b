//! What a workflow gets from a run: outputs, result files and the job summary.

use serde::Serialize;
use sluiceway_wire::{StackId, preview::Diff};

use super::result::{self, Run};
use crate::{
    cli::{
        Failure,
        actions::{append_summary, around_masks, result_folder, set_output},
    },
    dashboard::{self, DeploySummary, RenderOptions, ScanSummary, escape},
    flow::{Mode, Outcome, PreviewSummary, Report},
    progress::Progress,
    repo::Settings,
    tools::PreviewFailure,
};

#[derive(Serialize)]
struct MatrixEntry<'a> {
    stack: &'a StackId,
    environment: &'a str,
    deployment: u64,
}

pub fn no_matrix() -> Result<(), Failure> {
    set_output("matrix", "[]")
}

/// Called however the run ended: a record that is missing from the matrix would never deploy.
pub fn hand_over(
    run: &Run<'_>,
    mode: &Mode,
    settings: &Settings,
    log: &dyn Progress,
) -> Result<(), Failure> {
    let report = run.report;
    if !matches!(mode, Mode::Apply(_) | Mode::Settle) {
        set_output("matrix", &around_masks(&matrix(report)?))?;
    }
    report.dashboard.iter().try_for_each(|url| set_output("dashboard-url", url))?;

    if matches!(mode, Mode::Scan(_) | Mode::Auto { scan: Some(_), .. }) {
        let counts = report.scan.as_ref().and_then(|scan| scan.counts).unwrap_or_default();
        set_output("pending", &counts.pending.to_string())?;
        set_output("preview-failed", &counts.preview_failed.to_string())?;
        set_output("in-sync", &counts.in_sync.to_string())?;
        set_output(
            "dashboard-changed",
            &report.scan.as_ref().is_some_and(|scan| scan.changed).to_string(),
        )?;
        result_file("scan", &result::scan(run), log)?;
    }
    let worst = result::worst(report);
    let record = match mode {
        Mode::Apply(record) => Some(*record),
        Mode::Auto { .. } => worst.map(|attempt| attempt.record),
        _ => None,
    };
    if let Some(record) = record {
        set_output("outcome", worst.map_or(Outcome::Failed, |attempt| attempt.outcome).as_str())?;
        worst.iter().try_for_each(|attempt| set_output("stack", attempt.stack.as_str()))?;
        result_file("apply", &result::apply(run, record.0), log)?;
    }
    append_summary(&markdown(run, &RenderOptions::new(settings, &run.links)), log);
    Ok(())
}

fn matrix(report: &Report) -> Result<String, Failure> {
    let mut entries: Vec<_> = report
        .started
        .iter()
        .map(|record| MatrixEntry {
            stack: &record.stack,
            environment: &record.environment,
            deployment: record.id.0,
        })
        .collect();
    entries.sort_by_key(|entry| entry.stack);
    serde_json::to_string(&entries).map_err(Failure::failed)
}

fn result_file(mode: &str, result: &impl Serialize, log: &dyn Progress) -> Result<(), Failure> {
    let Some(folder) = result_folder() else { return Ok(()) };
    let path = folder.join(format!("sluiceway-{mode}-result.json"));
    let json = serde_json::to_string_pretty(result).map_err(Failure::failed)?;
    match std::fs::write(&path, json + "\n") {
        Ok(()) => set_output("result-file", &path.to_string_lossy()),
        Err(error) => {
            log.warn(&format!("could not write the result file: {error}"));
            Ok(())
        }
    }
}

fn markdown(run: &Run<'_>, render: &RenderOptions<'_>) -> String {
    /// GitHub drops a summary of more than 1 MiB whole.
    const MOST_BYTES: usize = 1_040_000;
    fn diff(result: Option<&Result<PreviewSummary, PreviewFailure>>) -> Option<&Diff> {
        Some(&result?.as_ref().ok()?.diff)
    }
    let report = run.report;

    let ticks = report.ticks.iter().map(|tick| {
        let by = tick
            .by
            .as_ref()
            .map(|login| format!(", ticked by {}", escape(login)))
            .unwrap_or_default();
        format!("- **{}**{by}: {}\n", escape(&tick.subject), escape(&tick.fate.to_string()))
    });
    let ticks =
        (!report.ticks.is_empty()).then(|| format!("## Ticks\n\n{}", String::from_iter(ticks)));
    let scan = report.scan.as_ref().map(|scan| {
        let (rows, left_off, unclaimed) = (&scan.rows, &scan.left_off, &scan.unclaimed);
        dashboard::scan_summary(
            &ScanSummary { rows, left_off, unclaimed, dashboard: report.dashboard.as_deref() },
            render,
        )
    });
    let deploys = report.attempts.iter().map(|attempt| {
        let summary = DeploySummary {
            stack: &attempt.stack,
            word: attempt.word,
            reason: attempt.reason.as_deref(),
            who: attempt.who.as_ref(),
            run: run.run,
            preview: diff(attempt.preview.as_ref()),
            after: diff(attempt.after.as_ref()),
        };
        dashboard::deploy_summary(&summary, render)
    });

    let next = report.dispatched.then(|| "Another run of this workflow was started.\n".to_owned());

    let mut text = String::new();
    for part in ticks.into_iter().chain(scan).chain(deploys).chain(next) {
        if text.len() + part.len() > MOST_BYTES {
            return text + "The rest is in the log and the result file.\n";
        }
        text = text + &part + "\n";
    }
    text
}
