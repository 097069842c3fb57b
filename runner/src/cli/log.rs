//! Where a command's progress and errors go: a job's log in a workflow, else the terminal.

use std::io::Write;

use console::Style;

use super::{
    Exit, Failure,
    actions::{self, ActionsLog},
    console::{Console, plain},
};
use crate::progress::{Event, Progress};

pub enum Log {
    Console(Console),
    Actions(ActionsLog),
}

impl Log {
    pub fn new() -> Self {
        if actions::is_active() { Self::Actions(ActionsLog) } else { Self::Console(Console::new()) }
    }

    /// Takes live lines off the screen, before a result is printed.
    pub fn finish(&self) {
        if let Self::Console(console) = self {
            console.finish();
        }
    }

    pub fn notice(&self, text: &str) {
        match self {
            Self::Console(console) => console.info(text),
            Self::Actions(log) => log.notice(text),
        }
    }

    pub fn failure(&self, Failure { exit, cause, hint }: &Failure) -> Exit {
        match self {
            Self::Actions(log) => {
                log.error(
                    &hint.as_ref().map_or(cause.clone(), |hint| format!("{cause}\nhint: {hint}")),
                );
            }
            Self::Console(_) => {
                let say = |style: Style, label, text| {
                    let label = style.bold().for_stderr().apply_to(label);
                    // With stderr closed there is nobody left to tell.
                    let _ = writeln!(std::io::stderr(), "{label} {}", plain(text).trim_end());
                };
                say(Style::new().red(), "error:", cause);
                hint.iter().for_each(|hint| say(Style::new().cyan(), "hint:", hint));
            }
        }
        *exit
    }
}

impl Progress for Log {
    fn report(&self, event: Event<'_>) {
        match self {
            Self::Console(console) => console.report(event),
            Self::Actions(log) => log.report(event),
        }
    }
}
