//! The notification channels of this process, and what it tells them.

use std::path::Path;

use secrecy::{ExposeSecret, SecretString};

use super::{actions, log::Log};
use crate::{
    board::github::input,
    notify::{self, ChannelInputs, Message, Origin},
    progress::{Event, Progress},
    repo::git,
};

/// Without the action, the input `webhook-url` is the variable `SLUICEWAY_WEBHOOK_URL`.
pub fn inputs() -> ChannelInputs<impl Fn(&str) -> Option<String>> {
    ChannelInputs(|name: &str| {
        let own =
            || actions::variable(&format!("SLUICEWAY_{}", name.to_uppercase().replace('-', "_")));
        let value = input(&actions::variable, name).or_else(own)?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    })
}

/// A mask hides only what is printed after it, so this comes before all else.
pub fn mask() {
    for value in inputs().masks().iter().filter(|_| actions::is_active()) {
        Log::new().report(Event::Mask(value.expose_secret()));
    }
}

/// What no tool may get. It names each variable that a tool will miss for that.
pub fn withheld() -> Vec<SecretString> {
    let credentials = inputs().credentials();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if !name.starts_with("INPUT_")
            && !name.starts_with("SLUICEWAY_")
            && credentials.iter().any(|secret| value.contains(secret.expose_secret()))
        {
            Log::new().info(&format!("{name} holds a channel's address, so no tool gets it."));
        }
    }
    credentials
}

pub fn repository(root: &Path) -> String {
    let folder = || root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let known = actions::variable("GITHUB_REPOSITORY").or_else(|| git::remote_repository(root));
    known.unwrap_or_else(folder)
}

/// Whatever goes wrong is a warning.
pub fn tell(messages: &[Message], origin: impl FnOnce() -> Origin, log: &Log) {
    let warn = |problem: &String| log.warn(&format!("Notification channel not used: {problem}"));
    let channels = inputs().channels().into_iter();
    let channels = Vec::from_iter(channels.filter_map(|channel| channel.inspect_err(warn).ok()));
    if channels.is_empty() || messages.is_empty() {
        return;
    }
    for (channel, problems) in channels.iter().zip(notify::send(&channels, messages, &origin())) {
        for problem in problems {
            log.warn(&format!("Notification not sent: the {} address {problem}", channel.name));
        }
    }
}
