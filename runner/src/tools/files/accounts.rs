//! The host's users and groups.

use std::fs;

#[derive(Clone, Copy)]
pub(super) enum Accounts {
    Users,
    Groups,
}

impl Accounts {
    /// A number is an id as it stands.
    pub fn id(self, name: &str) -> Option<u32> {
        // The largest id means "no change" to `chown`.
        let number = name.parse().ok().filter(|&id| id != u32::MAX);
        number.or_else(|| {
            fs::read_to_string(self.file()).ok()?.lines().find_map(|line| {
                let mut fields = line.split(':');
                (fields.next()? == name).then(|| fields.nth(1)?.parse().ok())?
            })
        })
    }

    pub fn file(self) -> &'static str {
        match self {
            Self::Users => "/etc/passwd",
            Self::Groups => "/etc/group",
        }
    }
}
