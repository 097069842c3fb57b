//! The dashboard as facts, for a terminal. It changes nothing.

use super::{error::Error, records::Records, redraw::Live};
use crate::{
    board::Board,
    dashboard::{Body, TrailLine},
    host::Core,
};

#[derive(Debug)]
pub struct Status {
    pub location: String,
    /// What Sluiceway wrote, with the ticks that count.
    pub body: Body,
    pub trail: Vec<TrailLine>,
}

pub async fn status(board: &dyn Board, core: &Core, trail_length: usize) -> Result<Status, Error> {
    let (live, records) = tokio::join!(Live::read(board, core), board.records(&[]));
    let live = live?.ok_or(Error::NoDashboard)?;
    if live.is_newer_format() {
        return Err(Error::NewerDashboard);
    }
    let mut body = live.ours().clone();
    body.rows.iter_mut().for_each(|(stack, row)| row.set_ticked(live.is_ticked(stack)));
    let trail = Records::from_iter(records?).trail(trail_length);
    Ok(Status { location: live.dashboard.location, body, trail })
}
