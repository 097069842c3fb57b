//! The input `pull-request-preview`.

use super::job::Job;
use crate::{
    cli::{
        Exit, Failure,
        actions::{self, JobStatus},
        setup::Use,
    },
    dashboard::{self, RenderOptions, list},
    flow::{self, Context},
    progress::Progress,
};

/// A preview that fails says so on its page, and fails the step only if that is `strict`.
pub async fn preview(job: &Job<'_>, status: JobStatus, strict: bool) -> Result<Exit, Failure> {
    let not_previewed = |why: &str| {
        let line = format!("No pull request preview: {why}.");
        job.log.notice(&line);
        actions::append_summary(&line, &job.log);
        Ok(Exit::Success)
    };
    let pull = match actions::pull_request_to_preview() {
        Ok(_) if status != JobStatus::Success => return not_previewed("an earlier step failed"),
        Ok(pull) => pull,
        Err(why) => return not_previewed(why),
    };
    let work = async |cx: Context<'_>| {
        let Some(forge) = cx.board.forge() else {
            return not_previewed("the board is not GitHub's");
        };
        let Some(preview) = flow::preview_pull_request(&cx, forge, &pull).await? else {
            return not_previewed("GitHub does not list all of its files, as at 300 or more");
        };
        let (links, flow::PullRequestPreview { stacks, pages, unclaimed }) =
            (cx.board.links(), &preview);
        let render = RenderOptions::new(&cx.repo.settings, &links);
        let summary = dashboard::pull_request_summary(stacks, pages, unclaimed, &render);
        actions::append_summary(&summary, &job.log);
        if !unclaimed.is_empty() {
            job.log.info(&format!("No stack claims {}.", list(unclaimed)));
        }

        let failed = stacks.iter().filter(|it| it.result.is_err()).map(|it| &it.stack);
        let failed = Vec::from_iter(failed);
        let cause = format!("the preview failed for {}", list(&failed));
        match (failed.is_empty(), strict) {
            (true, _) => {}
            (false, true) => return Err(Failure::failed(cause + ", and this step is strict")),
            (false, false) => job.log.warn(&cause),
        }
        Ok(Exit::Success)
    };
    job.in_context(Use::Read, work).await?
}
