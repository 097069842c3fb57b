use crate::{board::BoardError, host::CoreError, repo::CheckoutError};

/// Why a flow could not go on. A refusal or a failed preview is a result, and not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Core(#[from] CoreError),
    #[error(transparent)]
    Checkout(#[from] CheckoutError),
    #[error("there is no dashboard yet")]
    NoDashboard,
    #[error("the dashboard was written by a newer Sluiceway, so it was left as it is")]
    NewerDashboard,
    #[error("the dashboard kept changing while it was being written")]
    Contended,
    #[error("there is no record {0}")]
    NoRecord(u64),
    #[error("the list of records does not show record {0}, so another run may be deploying")]
    NotListed(u64),
    #[error("{stack} cannot be ticked: {why}")]
    NotTickable { stack: String, why: String },
    #[error("could not check whether {0} may tick, so their box was cleared")]
    Unverified(String),
    #[error("{0}")]
    Previews(&'static str),
    #[error("the run was stopped")]
    Stopped,
}

impl Error {
    /// What to do next.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::Board(error) => error.hint.as_deref(),
            Self::NoDashboard => Some("run `sluiceway scan` first"),
            Self::NewerDashboard => Some("upgrade Sluiceway"),
            Self::Contended => Some("run it again, and look whether a box needs ticking again"),
            Self::NoRecord(_) => Some("take the id from the `matrix` output of this run's resolve"),
            Self::NotTickable { .. } => Some("`sluiceway status` shows the rows that have a box"),
            Self::Unverified(_) | Self::NotListed(_) => Some("tick it again"),
            Self::Previews(_) => Some("the log above has the cause of each"),
            Self::Core(_) | Self::Checkout(_) | Self::Stopped => None,
        }
    }
}
