//! `sluiceway doctor`

use std::path::Path;

use console::Style;
use serde_json::json;
use sluiceway_wire::rules::TickRule;

use super::{
    Exit, Failure, actions,
    console::one_line,
    files_only::workflows,
    log::Log,
    notifications, print, print_json,
    setup::{self, Use},
};
use crate::{
    board::{
        Board,
        github::{Finding, Needs, Verdict},
    },
    dashboard::escape,
    notify::{self, Message, Origin},
    progress::Progress,
    repo::{self, Repo, git, paths},
};

/// Try what Sluiceway assumes of GitHub, with the token at hand
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  GH_TOKEN=$(gh auth token) sluiceway doctor

Each line holds, fails with its fix, or was not tried. It exits with 1 if one fails.
It runs no tool and deploys nothing.")]
pub struct Args {
    /// Also send a test message to each channel. In a workflow, also write a test issue,
    /// deployment and check run
    #[arg(long)]
    pub write: bool,
    /// Print one JSON document
    #[arg(long)]
    pub json: bool,
}

pub async fn run(args: Args) -> Result<Exit, Failure> {
    let root = &repo::find_root();
    let repo = Repo::load(root);
    let (mut findings, needs) = files(root, repo.as_ref());
    let settings =
        repo.as_ref().map_or_else(|_| repo::fallback_settings(root), |it| it.settings.clone());
    let stacks = repo.as_ref().map_or(&[][..], Repo::stacks);
    let board = setup::github_board(root, &settings, stacks, Use::Read)?;
    findings.extend(board.examine(&needs, args.write).await);
    let run = board.links().run(board.run()).filter(|_| actions::is_active());
    let origin = Origin { repository: notifications::repository(root), dashboard: None, run };
    findings.extend(channels(&origin, args.write));

    let log = Log::new();
    if actions::is_active() {
        actions::append_summary(&markdown(&findings), &log);
    }
    match args.json {
        true => print_json(&json!({"findings": findings}))?,
        // There, any line on stdout could be read as a workflow command.
        false if actions::is_active() => log.info(text(&findings).trim_end()),
        false => print(&text(&findings))?,
    }
    let fails = findings.iter().any(|it| matches!(it.verdict, Verdict::Fails { .. }));
    Ok(if fails { Exit::Refused } else { Exit::Success })
}

/// What the repository's files show, and what they ask of GitHub.
fn files(root: &Path, repo: Result<&Repo, &repo::ConfigError>) -> (Vec<Finding>, Needs) {
    let (workflows, mut gaps) = workflows::find(root);
    let branch = git::known_default_branch(root);
    gaps.extend(repo.iter().flat_map(|repo| workflows::gaps(&workflows, repo, branch.as_deref())));
    let config = match repo {
        Ok(_) => Verdict::Holds,
        Err(_) => Verdict::fails("it has problems", "`sluiceway check` names each"),
    };
    let complete = match repo {
        _ if !gaps.is_empty() => Verdict::fails(gaps.join("; "), "edit the workflow"),
        _ if workflows.is_empty() => {
            Verdict::fails("no workflow here runs Sluiceway", "`sluiceway init` writes one")
        }
        Ok(_) => Verdict::Holds,
        Err(_) => Verdict::not_tried("that depends on the config"),
    };
    let findings = vec![
        Finding::new("config", "The config is valid", Ok(config)),
        Finding::new("workflow", "The workflow has its triggers and permissions", Ok(complete)),
    ];

    let rules = repo.iter().flat_map(|repo| repo.stacks()).map(|stack| &stack.tickers);
    let listed = rules.flat_map(|rule| match rule {
        TickRule::Logins(logins) => logins.as_slice(),
        _ => &[],
    });
    let needs = Needs {
        workflows: workflows.iter().map(|it| paths::file_name(&it.path).to_owned()).collect(),
        tickers: listed.cloned().collect(),
        person: actions::variable("GITHUB_ACTOR").filter(|login| !login.ends_with("[bot]")),
        merges: repo.is_ok_and(|repo| !repo.settings.merge_authors.is_empty()),
    };
    (findings, needs)
}

fn channels(origin: &Origin, write: bool) -> Vec<Finding> {
    let finding = |channel: Result<notify::Channel, String>| {
        let name = channel.as_ref().map_or("notification", |channel| channel.name);
        let verdict = match channel {
            Err(problem) => Verdict::fails(problem, "correct the input"),
            Ok(_) if !write => Verdict::not_tried(
                "it takes a message, which `--write` or the input doctor-write allows",
            ),
            Ok(channel) => {
                match notify::send(&[channel], &[Message::Test], origin).concat().pop() {
                    None => Verdict::Holds,
                    Some(problem) => Verdict::fails(
                        format!("its address {problem}"),
                        "check the channel's inputs, and that this machine can reach it",
                    ),
                }
            }
        };
        Finding::new("channel", format!("The {name} channel takes a message"), Ok(verdict))
    };
    notifications::inputs().channels().into_iter().map(finding).collect()
}

/// The verdict's word, its colour, and the rest of its line.
fn line(Finding { assumption, verdict, .. }: &Finding) -> (&'static str, Style, String) {
    match verdict {
        Verdict::Holds => ("holds", Style::new().green(), assumption.clone()),
        Verdict::Fails { cause, fix } => {
            ("fails", Style::new().red().bold(), format!("{assumption}: {cause}. Fix: {fix}"))
        }
        Verdict::NotTried { cause } => {
            ("not tried", Style::new().dim(), format!("{assumption}: {cause}"))
        }
    }
}

fn text(findings: &[Finding]) -> String {
    let lines = findings.iter().map(line);
    lines
        .map(|(word, style, rest)| format!("{:9}  {}\n", style.apply_to(word), one_line(&rest)))
        .collect()
}

fn markdown(findings: &[Finding]) -> String {
    let rows = findings.iter().map(line);
    let rows = rows.map(|(word, _, rest)| format!("| {word} | {} |\n", escape(&rest)));
    format!("# Sluiceway doctor\n\n| Result | Assumption |\n|---|---|\n{}", String::from_iter(rows))
}
