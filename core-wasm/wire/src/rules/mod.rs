//! The questions that decide whether a deploy goes: the runner brings facts, the module answers.
//!
//! In the order of a tick's life: [`FindTicker`], [`Grant`], [`Start`] for a queued record,
//! [`Admit`], [`Judge`].

mod grant;
mod people;
mod records;
mod ticker;
mod verdict;

pub use grant::*;
pub use people::*;
pub use records::*;
pub use ticker::*;
pub use verdict::*;
