//! What a person may do in the repository, now.

use serde::Deserialize;
use sluiceway_wire::rules::Access;

use super::{
    api::{Api, encode},
    fault::Purpose,
};
use crate::board::BoardError;

const LOOK_UP: Purpose = Purpose { doing: "look up a ticker's access", needs: "contents: read" };

#[derive(Deserialize)]
struct Grant {
    user: Option<Collaborator>,
}

#[derive(Deserialize)]
struct Collaborator {
    permissions: Option<Permissions>,
}

/// The role's name can be any custom one, so only these decide.
#[derive(Deserialize)]
struct Permissions {
    push: bool,
    #[serde(default)]
    maintain: bool,
    admin: bool,
}

pub async fn access(api: &Api, login: &str) -> Access {
    match api.get(LOOK_UP, &format!("/collaborators/{}/permission", encode(login))).await {
        Ok(Grant { user }) => match user.and_then(|user| user.permissions) {
            Some(Permissions { push: false, .. }) => Access::None,
            Some(Permissions { admin: true, .. }) => Access::Admin,
            Some(Permissions { maintain: true, .. }) => Access::Maintain,
            Some(_) => Access::Write,
            None => Access::Unverified,
        },
        Err(fault) if fault.is(404) && fault.message.ends_with("is not a user") => Access::None,
        Err(fault) => {
            api.connection.progress.warn(&BoardError::from(fault).to_string());
            Access::Unverified
        }
    }
}
