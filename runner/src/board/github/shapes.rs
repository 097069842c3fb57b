//! Parts that many of GitHub's replies share.

use serde::Deserialize;
use sluiceway_wire::rules::Editor;

/// The account that a workflow's token acts as, in REST's spelling.
pub const WORKFLOW_BOT: &str = "github-actions[bot]";

/// An account, from REST or GraphQL.
#[derive(Debug, Clone, Deserialize)]
pub struct Actor {
    #[serde(rename = "type", alias = "__typename")]
    kind: String,
    login: String,
}

impl Actor {
    /// With the `[bot]` that GraphQL leaves off.
    pub fn login(&self) -> String {
        let bare = self.kind == "Bot" && !self.login.ends_with("[bot]");
        if bare { format!("{}[bot]", self.login) } else { self.login.clone() }
    }
}

pub fn editor(actor: Option<&Actor>) -> Editor {
    match actor.map(|actor| (actor.kind.as_str(), actor.login())) {
        Some(("Bot", login)) if login == WORKFLOW_BOT => Editor::Sluiceway,
        Some(("User", login)) if login != "ghost" => Editor::Person(login),
        Some(("User", _)) | None => Editor::Nobody,
        Some(_) => Editor::NotAPerson,
    }
}

pub fn is_workflow(actor: Option<&Actor>) -> bool {
    editor(actor) == Editor::Sluiceway
}

/// One page of a GraphQL connection.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    #[serde(default)]
    pub total_count: usize,
    #[serde(default)]
    page_info: PageInfo,
    pub nodes: Vec<Option<T>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The cursor of the next page. The last page has an end cursor too.
    pub fn next(&self) -> Option<String> {
        self.page_info.end_cursor.clone().filter(|_| self.page_info.has_next_page)
    }

    pub fn items(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Debug, Deserialize)]
pub struct Named {
    pub name: String,
}

/// A query with the fragments that it uses, from the files in `queries/`.
macro_rules! query {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("queries/", $file, ".graphql"))),+)
    };
}
pub(super) use query;
