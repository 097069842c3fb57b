//! Preview pages, as neutral check runs on the scanned commit.

use std::collections::BTreeMap;

use http::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use sluiceway_wire::StackId;

use super::{
    api::{Api, encode},
    fault::Purpose,
    once::send_once,
};
use crate::{board::Result, dashboard::PreviewPage};

const WRITE: Purpose = Purpose { doing: "write a preview page", needs: "checks: write" };

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
}

/// Stops at the first page that fails: rows can link to the summary instead.
pub async fn write(api: &Api, commit: &str, pages: &[PreviewPage]) -> BTreeMap<StackId, u64> {
    let mut written = BTreeMap::new();
    if pages.is_empty() {
        return written;
    }
    let write_all = async {
        let existing = listed(api, commit, "").await?;
        for page in pages {
            written.insert(page.stack.clone(), write_one(api, commit, page, &existing).await?);
        }
        Result::Ok(())
    };
    if let Err(error) = write_all.await {
        let hint = error.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
        api.connection.progress.warn(&format!("{error}{hint}"));
    }
    written
}

async fn write_one(
    api: &Api,
    commit: &str,
    page: &PreviewPage,
    existing: &[CheckRun],
) -> Result<u64> {
    let name = format!("sluiceway / {}", page.stack);
    let output = json!({"title": page.title, "summary": page.summary, "text": page.text});
    // No waiting for a rate limit here: the dashboard is yet to be written.
    if let Some(CheckRun { id, .. }) = existing.iter().find(|run| run.name == name) {
        let (path, request) = (format!("/check-runs/{id}"), json!({"output": output}));
        api.try_write::<IgnoredAny>(WRITE, Method::PATCH, &path, &request).await?;
        return Ok(*id);
    }
    let request =
        json!({"name": name, "head_sha": commit, "conclusion": "neutral", "output": output});
    let send = || async { Ok(api.try_write(WRITE, Method::POST, "/check-runs", &request).await?) };
    let look = || async {
        Ok(listed(api, commit, &format!("&check_name={}", encode(&name))).await?.pop())
    };
    Ok(send_once(api.connection.pause, send, look).await?.id)
}

async fn listed(api: &Api, commit: &str, filter: &str) -> Result<Vec<CheckRun>> {
    #[derive(Deserialize)]
    struct Listing {
        check_runs: Vec<CheckRun>,
    }
    let path = format!("/commits/{}/check-runs?per_page=100{filter}", encode(commit));
    let pages: Vec<Listing> = api.pages(WRITE, &path).await?;
    Ok(pages.into_iter().flat_map(|page| page.check_runs).collect())
}
