//! Which pull requests one tick may merge and deploy.

use sluiceway_wire::StackId;

use super::context::Flow;
use crate::{
    board::{self, Checks, PullRequest},
    dashboard::Update,
};

/// The open pull requests that qualify. One whose checks still run has no head.
pub async fn read(flow: &Flow<'_>) -> board::Result<Vec<Update>> {
    let settings = &flow.repo.settings;
    let on =
        settings.deploys && !settings.dashboard.read_only && !settings.merge_authors.is_empty();
    let Some(forge) = flow.board.forge().filter(|_| on) else { return Ok(Vec::new()) };
    Ok(forge.pull_requests().await?.into_iter().filter_map(|open| qualify(flow, open)).collect())
}

fn qualify(flow: &Flow<'_>, open: PullRequest) -> Option<Update> {
    let listed = flow.repo.settings.merge_authors.contains(open.author.as_ref()?);
    if !listed || open.draft || open.conflicts || !open.targets_default_branch {
        return None;
    }
    let head = match open.checks {
        Checks::Green => Some(open.head),
        Checks::Running => None,
        Checks::NotGreen => return None,
    };
    let affected = flow.checkout.affected(&open.paths?);
    let stacks: Vec<StackId> = affected.claimed.into_keys().collect();
    let chained = |stack| flow.repo.dependencies(stack).iter().any(|other| stacks.contains(other));
    if stacks.is_empty()
        || affected.config
        || !affected.unclaimed.is_empty()
        || stacks.iter().any(chained)
    {
        return None;
    }
    Some(Update { pull_request: open.number, title: open.title, author: open.author, stacks, head })
}
