//! The dashboard as it is now, and how much of it to believe.
//!
//! Anyone who can tick can also edit. So rows are taken from the last body that Sluiceway wrote,
//! and only ticks from the body that people see.

mod line;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

pub use line::{BoxLine, Line, merge_approves, offer};
use sluiceway_wire::{
    Digest, StackId,
    marker::{Marker, RowState},
    rules::{
        Approves, FindTrusted, LineEdit, LineState, SameCode, TickedEdit, Ticker, TickerSearch,
        WhoTicked,
    },
};

use crate::{
    board::{Board, Dashboard},
    dashboard::{self, Body, RowBlock},
    flow::error::Error,
    host::{Core, CoreError},
    repo::Checkout,
};

#[derive(Debug, Clone)]
pub struct DashboardSnapshot {
    pub dashboard: Dashboard,
    /// Each ticked box, with who ticked it once the history says.
    pub ticks: BTreeMap<Line, Option<Ticker>>,
    /// Each edit's body, parsed on first use.
    bodies: Vec<OnceLock<Option<Body>>>,
    /// The edits that are Sluiceway's own, by their place in the history.
    trusted: Vec<usize>,
    blank: Body,
}

impl DashboardSnapshot {
    pub async fn read(board: &dyn Board, core: &Core) -> Result<Option<Self>, Error> {
        match board.dashboard().await? {
            Some(dashboard) => Ok(Some(Self::of(board, core, dashboard).await?)),
            None => Ok(None),
        }
    }

    pub async fn of(board: &dyn Board, core: &Core, dashboard: Dashboard) -> Result<Self, Error> {
        let mut snapshot = Self::unread(dashboard);
        snapshot.find_trusted(core)?;
        while snapshot.trusted.is_empty() && snapshot.dashboard.older.is_some() {
            snapshot.read_older(board, core).await?;
        }
        let shown = Body::parse(&snapshot.dashboard.body);
        for line in Line::ticked_in(&shown) {
            let ticker = loop {
                let more = snapshot.dashboard.older.is_some();
                match snapshot.find_ticker(core, &line, &shown, 0, more)? {
                    TickerSearch::Ticker(ticker) => break Some(ticker),
                    TickerSearch::NotYet => break None,
                    TickerSearch::ReadOlder => snapshot.read_older(board, core).await?,
                }
            };
            snapshot.ticks.insert(line, ticker);
        }
        Ok(snapshot)
    }

    /// Before the first scan.
    pub fn none() -> Self {
        let (location, body) = Default::default();
        Self::unread(Dashboard { location, body, history: Vec::new(), older: None })
    }

    fn unread(dashboard: Dashboard) -> Self {
        let bodies = vec![OnceLock::new(); dashboard.history.len()];
        Self {
            dashboard,
            ticks: BTreeMap::new(),
            bodies,
            trusted: Vec::new(),
            blank: Body::default(),
        }
    }

    /// The last body that Sluiceway wrote. It has no root and no rows if that is lost.
    pub fn ours(&self) -> &Body {
        self.trusted.first().and_then(|&at| self.body(at)).unwrap_or(&self.blank)
    }

    /// The text that Sluiceway last wrote, with the rows ticked that people have ticked since.
    /// Writing the shown body back instead would turn a hand edit into our own words.
    pub fn ours_with_ticks(&self) -> Option<String> {
        let text = self.dashboard.history.get(*self.trusted.first()?)?.body.as_ref()?;
        let ticked = self.ours().rows.keys().filter(|stack| self.is_ticked(stack));
        let text = dashboard::tick(text, &ticked.cloned().collect::<Vec<_>>());
        let is_a_persons = |stack: &&StackId| {
            let ticker = self.take_back(stack).map(|(ticker, _)| ticker);
            matches!(ticker, Some(Ticker::Person { .. } | Ticker::Edited { by: Some(_) }))
        };
        let taken_back = self.ours().rows.keys().filter(is_a_persons);
        Some(dashboard::tick_take_back(&text, &Vec::from_iter(taken_back.cloned())))
    }

    /// Who ticked the box that takes the stack's tick back, and the tick that this box names.
    pub fn take_back(&self, stack: &StackId) -> Option<(Ticker, Digest)> {
        let ticker = self.ticks.get(&Line::TakeBack(stack.clone()))?.clone()?;
        Some((ticker, self.ours().rows.get(stack)?.take_back()?.0.tick))
    }

    /// Whether the row has a tick that a resolve would go on to judge.
    pub fn is_ticked(&self, stack: &StackId) -> bool {
        matches!(self.ticks.get(&Line::Row(stack.clone())), Some(Some(Ticker::Person { .. })))
    }

    pub fn is_newer_format(&self) -> bool {
        self.ours().root.as_ref().is_some_and(|root| !root.is_current())
    }

    pub fn scanned_commit(&self) -> Option<&str> {
        Some(&self.ours().root.as_ref()?.scan.as_ref()?.sha)
    }

    /// How `checkout` stands to the last scan.
    pub fn code(&self, checkout: &dyn Checkout) -> SameCode {
        SameCode {
            same_commit: self.scanned_commit() == Some(checkout.commit()),
            clean: checkout.is_clean() && self.ours().root.as_ref().is_some_and(|root| !root.dirty),
        }
    }

    /// The stacks whose newest record matters to their row.
    pub fn unsettled(&self) -> BTreeSet<StackId> {
        let markers = self.ours().rows.values().map(|row| &row.marker);
        let unsettled = markers.filter(|row| row.failed || row.state != Some(RowState::InSync));
        unsettled.map(|row| row.stack.clone()).collect()
    }

    /// Reads the history back to before the last scan, so that no lost tick is missed for its age.
    pub async fn read_past_last_scan(
        &mut self,
        board: &dyn Board,
        core: &Core,
    ) -> Result<(), Error> {
        // The last scan's mark, the one before, and one that is older than that scan's beginning.
        const MARKS: usize = 3;
        while self.dashboard.older.is_some() {
            let scans =
                self.trusted.iter().filter_map(|&at| self.body(at)?.root.as_ref()?.scan.as_ref());
            if BTreeSet::from_iter(scans.map(|scan| scan.at)).len() >= MARKS {
                break;
            }
            self.read_older(board, core).await?;
        }
        Ok(())
    }

    /// Asks the module who ticked `line` of `body`, which the edit at `from` left.
    pub fn find_ticker(
        &self,
        core: &Core,
        line: &Line,
        body: &Body,
        from: usize,
        more: bool,
    ) -> Result<TickerSearch, CoreError> {
        let mut wordings = BTreeMap::new();
        let mut seen = |at| match self.body(at).map(|body| line.find(body)) {
            None => LineState::Lost,
            Some(None) => LineState::Absent,
            Some(Some(BoxLine { ticked, approves, wording })) => {
                let next = wordings.len();
                LineState::Present {
                    ticked,
                    approves,
                    wording: *wordings.entry(wording).or_insert(next),
                }
            }
        };
        let edits = self.dashboard.history.iter().enumerate().skip(from).map(|(at, edit)| {
            LineEdit { id: edit.id.clone(), editor: edit.editor.clone(), line: seen(at) }
        });
        let approves = line.find(body).map_or(Approves::Nothing, |line| line.approves);
        core.call(&WhoTicked { approves, edits: edits.collect(), more })
    }

    /// Each edit, with its ticked lines that would deploy the stack.
    pub fn ticks_for(&self, stack: &StackId) -> Vec<TickedEdit> {
        let row = Line::Row(stack.clone());
        let ticked = |body: &Body| {
            let its =
                |line: &Line| matches!(line, Line::Merge(_)) || line.deploys(body).contains(&row);
            Line::ticked_in(body)
                .filter(its)
                .filter_map(|line| Some(line.find(body)?.approves))
                .collect()
        };
        let edits = self.dashboard.history.iter().enumerate().map(|(at, edit)| TickedEdit {
            id: edit.id.clone(),
            editor: edit.editor.clone(),
            ticked: self.body_with_a_tick(at).map(ticked).unwrap_or_default(),
        });
        edits.collect()
    }

    /// The stack's row in the oldest edit of Sluiceway's that has been read.
    pub fn oldest_row(&self, stack: &StackId) -> Option<&RowBlock> {
        self.body(*self.trusted.last()?)?.rows.get(stack)
    }

    pub async fn read_older(&mut self, board: &dyn Board, core: &Core) -> Result<(), Error> {
        board.read_older_edits(&mut self.dashboard).await?;
        if self.dashboard.history.len() == self.bodies.len() {
            self.dashboard.older = None;
        }
        self.bodies.resize(self.dashboard.history.len(), OnceLock::new());
        Ok(self.find_trusted(core)?)
    }

    fn find_trusted(&mut self, core: &Core) -> Result<(), CoreError> {
        let edits = self.dashboard.history.iter().map(|edit| {
            (edit.editor.clone(), edit.body.as_deref().and_then(Marker::root).is_some())
        });
        self.trusted = core.call(&FindTrusted { edits: edits.collect() })?;
        Ok(())
    }

    /// Most edits have no tick, and a large dashboard takes a while to parse.
    pub fn body_with_a_tick(&self, at: usize) -> Option<&Body> {
        let text = self.dashboard.history.get(at)?.body.as_ref()?;
        (text.contains("[x]") || text.contains("[X]")).then(|| self.body(at))?
    }

    pub fn body(&self, at: usize) -> Option<&Body> {
        let text = self.dashboard.history.get(at)?.body.as_deref();
        let parse = || text.filter(|text| !text.trim().is_empty()).map(Body::parse);
        self.bodies.get(at)?.get_or_init(parse).as_ref()
    }

    pub fn is_ours(&self, at: usize) -> bool {
        self.trusted.binary_search(&at).is_ok()
    }
}
