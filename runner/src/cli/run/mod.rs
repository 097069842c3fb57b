//! The commands that run a flow: from flags, inputs and the event to a mode.

mod args;
mod job;
mod pull_request;
mod result;
mod shards;
mod terminal;
mod workflow;

pub use args::{ApplyArgs, AutoArgs, PreviewArgs, ScanArgs};
pub use job::Job;

use self::job::Show;
use super::{
    Exit, Failure,
    actions::{self, Event, Inputs, JobStatus},
    doctor,
    files_only::{check, init},
    log::Log,
    setup::GlobalArgs,
};
use crate::{
    board::RecordId,
    dashboard::NoticeCause,
    flow::{Extent, Mode, Options, Scan, Trigger},
    progress::Progress,
    repo::{self, git},
};

const UNMERGED: &str = "the dashboard follows the default branch alone";

pub async fn scan(global: &GlobalArgs, args: ScanArgs) -> Result<Exit, Failure> {
    let event = event(global)?;
    if event.as_ref().is_some_and(Event::is_unmerged) {
        return nothing_to_do(UNMERGED);
    }
    let job = Job::new(global, args.previews).show(args.json.then_some(Show::Scan));
    let trigger = if args.drift { Trigger::AskedForDrift } else { trigger(event.as_ref()) };
    let extent = match (args.stacks.is_empty(), args.changed) {
        (false, _) => Extent::Only(args.stacks.into_iter().map(Into::into).collect()),
        (true, true) => Extent::Changed,
        (true, false) => Extent::Usual,
    };
    let scan = Scan { trigger, extent, strict: args.strict, collect: None };
    shards::scan(job, scan, args.shard.zip(args.out), args.collect).await
}

pub async fn apply(global: &GlobalArgs, args: ApplyArgs) -> Result<Exit, Failure> {
    let mode = match args.deployment_id {
        Some(id) => in_a_workflow(global, Mode::Apply(RecordId(id.get())))?,
        None if event(global)?.is_some_and(|event| event.is_unmerged()) => {
            return nothing_to_do(UNMERGED);
        }
        None => Mode::Auto { ticks: Some(true), scan: None },
    };
    let job = Job::new(global, args.previews).deploying(&args.deploys);
    job.show(args.json.then_some(Show::Deploys)).run(&mode).await
}

pub async fn resolve(global: &GlobalArgs) -> Result<Exit, Failure> {
    let event = event(global)?;
    if event.as_ref().is_some_and(Event::is_unmerged) {
        return nothing_to_do(UNMERGED);
    }
    let mode = in_a_workflow(global, Mode::Resolve { ticks: reads_ticks(event.as_ref()) })?;
    Job::new(global, Default::default()).run(&mode).await
}

pub async fn settle(global: &GlobalArgs) -> Result<Exit, Failure> {
    stop_and_settle(&Job::new(global, Default::default())).await
}

/// A step that still runs may yet give its record a result.
async fn stop_and_settle(job: &Job<'_>) -> Result<Exit, Failure> {
    actions::stop_earlier_steps().await?;
    job.run(&Mode::Settle).await
}

pub async fn auto(global: &GlobalArgs, args: AutoArgs) -> Result<Exit, Failure> {
    let job = Job::new(global, args.previews).deploying(&args.deploys);
    let job = job.show(args.json.then_some(Show::Deploys));
    match event(global)? {
        Some(event) if is_idle(&event) => idle(&event),
        Some(event) => job.run(&auto_mode(&event, args.strict)).await,
        None => {
            // With no push to go by, a checkout of the default branch stands for its merges.
            let root = repo::find_root();
            let sender = git::is_default_branch(&root).then(|| git::user(&root));
            let trigger = if args.drift {
                Trigger::AskedForDrift
            } else {
                Trigger::Push { sender, narrow: false }
            };
            let scan = Some(Scan { trigger, strict: args.strict, ..Scan::default() });
            job.run(&Mode::Auto { ticks: Some(true), scan }).await
        }
    }
}

pub async fn action(global: &GlobalArgs) -> Result<Exit, Failure> {
    let inputs = Inputs::from_env(&actions::variable)?;
    let event = Event::from_env(&actions::variable)?;
    inputs.warnings.iter().for_each(|warning| Log::new().warn(warning));
    let defaults = job::default_options(global);
    let options = Options {
        pool: inputs.concurrency.unwrap_or(defaults.pool),
        preview_timeout: inputs.preview_timeout.unwrap_or(defaults.preview_timeout),
        deploy_timeout: inputs.deploy_timeout,
        dry_run: inputs.dry_run,
        ..defaults
    };
    let job = Job::with(global, options, inputs.env_file);

    let scan = Scan { trigger: trigger(Some(&event)), strict: inputs.strict, ..Scan::default() };
    let mode = match (inputs.mode, inputs.deployment_id) {
        (mode, _)
            if inputs.pull_request_preview
                && (mode == actions::Mode::Check
                    || matches!(event, Event::PullRequest | Event::PullRequestTarget)) =>
        {
            idle(&Event::PullRequest)?;
            return pull_request::preview(&job, inputs.job_status, inputs.strict).await;
        }
        (actions::Mode::Check, _) => return check_for_the_summary(),
        (actions::Mode::Doctor, _) => {
            return doctor::run(doctor::Args { write: inputs.doctor_write, json: false }).await;
        }
        (actions::Mode::Init, _) => return init::run(init::Args {}),
        (actions::Mode::Settle, _) => return stop_and_settle(&job).await,
        (_, Some(record)) => Mode::Apply(record),
        (actions::Mode::Scan | actions::Mode::Resolve, _) if event.is_unmerged() => {
            return nothing_to_do(UNMERGED);
        }
        (actions::Mode::Auto | actions::Mode::Resolve, _) if is_idle(&event) => {
            return idle(&event);
        }
        (actions::Mode::Resolve, _) => Mode::Resolve { ticks: reads_ticks(Some(&event)) },
        (actions::Mode::Scan, _) => Mode::Scan(scan.clone()),
        (actions::Mode::Auto | actions::Mode::Apply, None) => auto_mode(&event, inputs.strict),
    };
    match (inputs.job_status, &mode) {
        (JobStatus::Cancelled, _) => job.give_up(&mode, None).await,
        (JobStatus::Failure, _) => job.give_up(&mode, Some(NoticeCause::EarlierStep)).await,
        (JobStatus::Success, Mode::Scan(_)) => {
            let shard =
                inputs.shard.map(|text| text.parse()).transpose().map_err(Failure::bad_input)?;
            shards::scan(job, scan, shard.zip(inputs.out), inputs.collect).await
        }
        (JobStatus::Success, _) => job.run(&mode).await,
    }
}

fn event(global: &GlobalArgs) -> Result<Option<Event>, Failure> {
    (actions::is_active() && global.on_github())
        .then(|| Event::from_env(&actions::variable))
        .transpose()
}

fn trigger(event: Option<&Event>) -> Trigger {
    match event {
        Some(Event::Push { sender }) => Trigger::Push { sender: sender.clone(), narrow: true },
        Some(Event::Schedule | Event::Dispatch { by_bot: false, .. }) => Trigger::Scheduled,
        Some(Event::Dispatch { merged, .. }) if !merged.is_empty() => Trigger::Merged,
        _ => Trigger::Asked,
    }
}

/// Each tick has a run of its own, and a run that started for another reason leaves it to that.
fn reads_ticks(event: Option<&Event>) -> bool {
    !matches!(event, Some(Event::Schedule | Event::Dispatch { .. }))
}

fn auto_mode(event: &Event, strict: bool) -> Mode {
    let scan = Scan { trigger: trigger(Some(event)), strict, ..Scan::default() };
    Mode::Auto {
        ticks: (!matches!(event, Event::Push { .. })).then(|| reads_ticks(Some(event))),
        scan: (!matches!(event, Event::IssueEdit(_))).then_some(scan),
    }
}

/// Whether the event leaves the board alone.
fn is_idle(event: &Event) -> bool {
    match event {
        Event::PullRequest | Event::PullRequestTarget | Event::Elsewhere | Event::Other(_) => true,
        Event::IssueEdit(edit) => {
            !edit.has_label(&repo::fallback_settings(&repo::find_root()).dashboard.label)
        }
        Event::Push { .. } | Event::Schedule | Event::Dispatch { .. } => false,
    }
}

fn idle(event: &Event) -> Result<Exit, Failure> {
    match event {
        Event::PullRequest => workflow::no_matrix().and_then(|()| check_for_the_summary()),
        Event::PullRequestTarget | Event::Elsewhere => nothing_to_do(UNMERGED),
        Event::Other(why) => nothing_to_do(why),
        _ => nothing_to_do("this issue is not the dashboard"),
    }
}

fn nothing_to_do(why: &str) -> Result<Exit, Failure> {
    workflow::no_matrix()?;
    Log::new().notice(&format!("Nothing to do: {why}."));
    Ok(Exit::Success)
}

fn check_for_the_summary() -> Result<Exit, Failure> {
    let (report, log) = (check::report(&repo::find_root())?, Log::new());
    log.info(&report.to_string());
    report.warnings.iter().for_each(|warning| log.warn(warning));
    actions::append_summary(&report.markdown(), &log);
    Ok(Exit::Success)
}

/// On the local board a run is over when its process is, and its records with it.
fn in_a_workflow(global: &GlobalArgs, mode: Mode) -> Result<Mode, Failure> {
    if global.on_github() {
        return Ok(mode);
    }
    Err(Failure::bad_input("resolving and deploying as separate steps needs a workflow's run")
        .hint("on the local board, `sluiceway apply` does both"))
}
