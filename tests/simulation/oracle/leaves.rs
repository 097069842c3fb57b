//! Who gave leave for what, and whether they have had an answer.

use sluiceway_wire::rules::Editor;

use super::Oracle;
use crate::{
    cloud::Change,
    job::Who,
    page::{Item, Kind, Page},
    setup::{BOT, stack_named},
    world::World,
};

/// A box, from the edit that ticked it.
pub struct Tick {
    pub kind: Kind,
    /// All that the box stood for. A ticked box that comes to stand for more is another tick.
    pub meaning: String,
    pub by: String,
    pub made_at: usize,
    pub was_overwritten: bool,
    /// The step at which it was last on the dashboard, once it is gone.
    pub gone_at: Option<usize>,
}

/// Leave to deploy one stack once.
pub struct Leave {
    pub stack: usize,
    pub by: String,
    pub given_at: usize,
    pub source: Source,
    pub what: What,
    /// The dependencies that had changes waiting then, and have not been dealt with since.
    pub waits_for: Vec<usize>,
    pub spent: bool,
    /// It deployed, was withdrawn, or its ticker can see why it did not.
    pub answered: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    Tick(usize),
    /// The scan of a push, at this commit.
    OnMerge(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum What {
    /// `None` if the row showed a change that no preview found.
    Change(Option<Change>),
    Pull {
        at: usize,
        head: String,
    },
}

impl World {
    pub fn judge_a_save(&mut self, name: &str, editor: &Editor, page: Page) {
        let ours = *editor == Editor::Sluiceway;
        let ticked = page.items.iter().filter(|item| item.is_ticked());
        let ticked: Vec<_> = ticked.map(|item| (item, meaning(item, &page))).collect();

        for at in 0..self.oracle.ticks.len() {
            let tick = &self.oracle.ticks[at];
            if tick.gone_at.is_none() && ticked.iter().all(|(_, now)| *now != tick.meaning) {
                self.oracle.ticks[at].gone_at = Some(self.step());
                if !ours {
                    self.withdraw(at);
                }
            }
        }
        for (item, meaning) in ticked {
            match self.oracle.ticks.iter_mut().rfind(|tick| tick.meaning == meaning) {
                Some(Tick { gone_at: None, .. }) => {}
                Some(tick) if ours => {
                    (tick.gone_at, tick.was_overwritten) = (None, true);
                    self.count("ticks that a write went over");
                }
                // A box that Sluiceway ticks gives no leave.
                _ if ours => {}
                _ => self.add_tick(name, item, meaning, &page),
            }
        }
        if ours {
            self.read_answers(&page);
            self.oracle.written = page.clone();
        }
        self.oracle.shown = page;
    }

    /// A person took the tick away, and with it any earlier one of the same box.
    fn withdraw(&mut self, tick: usize) {
        let Oracle { ticks, leaves, .. } = &mut self.oracle;
        for leave in leaves {
            leave.answered |= matches!(leave.source, Source::Tick(at) if ticks[at].meaning == ticks[tick].meaning);
        }
    }

    /// Nobody can answer a tick that is erased from the history.
    pub fn judge_an_erasure(&mut self, body: &str) {
        let page = Page::read(body);
        for item in page.items.iter().filter(|item| item.is_ticked()) {
            let meaning = meaning(item, &page);
            let tick = self.oracle.ticks.iter().position(|tick| tick.meaning == meaning);
            tick.into_iter().for_each(|tick| self.withdraw(tick));
        }
    }

    fn add_tick(&mut self, by: &str, item: &Item, meaning: String, page: &Page) {
        let shown = |stack| {
            let label = page.find(Kind::Row(stack)).and_then(|row| row.label);
            (stack, What::Change(label.and_then(|label| self.changes.get(label).copied())))
        };
        let approved: Vec<_> = match item.kind {
            Kind::Row(stack) => vec![shown(stack)],
            Kind::Confirm(_) => named_by(item).map(shown).collect(),
            Kind::Merge(at) => {
                vec![(self.pulls[at].stack, What::Pull { at, head: item.key("head").to_owned() })]
            }
            Kind::Offer(_) | Kind::Rescan | Kind::TakeBack(_) => Vec::new(),
        };
        let source = Source::Tick(self.oracle.ticks.len());
        let (kind, made_at) = (item.kind, self.step());
        self.oracle.ticks.push(Tick {
            kind,
            meaning,
            by: by.to_owned(),
            made_at,
            was_overwritten: false,
            gone_at: None,
        });
        for (stack, what) in approved {
            let waiting = |&other: &usize| {
                matches!(self.oracle.written.state(other), "pending" | "deploying" | "queued")
                    && self.change(other, self.tip(), false).is_pending()
                    && !self.went_out_last(other)
            };
            let waits_for = self.setup.stacks[stack].depends_on.iter().copied().filter(waiting);
            let leave = Leave {
                stack,
                by: by.to_owned(),
                given_at: self.step(),
                source,
                what,
                waits_for: waits_for.collect(),
                spent: false,
                answered: by == BOT,
            };
            self.oracle.leaves.push(leave);
            self.count("ticks of a stack");
        }
    }

    /// What a dashboard that Sluiceway wrote tells those whose tick is no longer on it.
    fn read_answers(&mut self, page: &Page) {
        let says_why =
            |kind| page.find(kind).is_none_or(|it| it.says_tick_again || it.ticked.is_none());
        let has_a_gap = self.edits.iter().any(|edit| edit.body.is_none());
        let oracle = &mut self.oracle;
        let given = Vec::from_iter(oracle.leaves.iter().filter_map(|leave| match leave.source {
            Source::Tick(at) => Some((leave.stack, leave.by.clone(), oracle.ticks[at].gone_at)),
            Source::OnMerge(_) => None,
        }));
        for leave in &mut oracle.leaves {
            // A dependency with nothing waiting, or whose preview fails, holds nothing back.
            leave.waits_for.retain(|&other| {
                page.find(Kind::Row(other)).is_some_and(|row| match row.key("state") {
                    "preview-failed" => row.first_line.contains("no preview since its deploy"),
                    state => !matches!(state, "in-sync" | "drift"),
                })
            });
            let approvers =
                page.find(Kind::Row(leave.stack)).map_or("", |row| row.key("approvers"));
            leave.answered |= approvers == leave.by;
            let Source::Tick(at) = leave.source else { continue };
            let Tick { kind, gone_at: Some(_), .. } = oracle.ticks[at] else { continue };
            // With a gap in the history, the approver whom the row names may be this ticker.
            leave.answered |= has_a_gap && !approvers.is_empty();
            // Of two ticks that stand at once only one counts, and the row says whose. So it is if
            // someone rewords a row that another has ticked.
            leave.answered |= given.iter().any(|(stack, by, gone_at)| {
                (*stack, &**by) == (leave.stack, approvers)
                    && *gone_at >= Some(oracle.ticks[at].made_at)
            });
            leave.answered |= match kind {
                Kind::Confirm(drifted) => {
                    says_why(Kind::Row(leave.stack))
                        || (page.find(kind).is_none() && says_why(Kind::Offer(drifted)))
                }
                _ => says_why(kind),
            };
        }
    }

    pub fn judge_a_comment(&mut self, text: &str) {
        let named = |kind: Kind| text.contains(&format!("**{kind}**"));
        self.answer(|leave| match leave.what {
            What::Pull { at, .. } => named(Kind::Merge(at)),
            What::Change(_) => named(Kind::Row(leave.stack)),
        });
    }

    /// Invariant 1, for a merge.
    pub fn judge_a_merge(&mut self, by: &Who, at: usize, head: &str) {
        let merged = What::Pull { at, head: head.to_owned() };
        let allows = |leave: &Leave| {
            leave.what == merged
                && self.setup.may_tick(&leave.by, leave.stack)
                && self.stood_for(by, leave)
        };
        if !self.oracle.leaves.iter().any(allows) {
            self.broke(1, format_args!("nobody who may has ticked {}", Kind::Merge(at)));
        }
    }

    /// Whether this job can have found the leave in force.
    pub(super) fn stood_for(&self, job: &Who, leave: &Leave) -> bool {
        match leave.source {
            Source::Tick(at) => self.oracle.ticks[at].gone_at.is_none_or(|gone| gone > job.since),
            Source::OnMerge(_) => leave.given_at > job.since,
        }
    }

    pub(super) fn answer(&mut self, which: impl Fn(&Leave) -> bool) {
        self.oracle.leaves.iter_mut().filter(|leave| which(leave)).for_each(|l| l.answered = true);
    }
}

fn named_by(confirm: &Item) -> impl Iterator<Item = usize> {
    confirm.key("stacks").split(',').filter_map(stack_named)
}

fn meaning(item: &Item, page: &Page) -> String {
    let row = |stack| {
        let row = page.find(Kind::Row(stack));
        format!("{:?}", row.map(|row| (stack, row.label, row.key("hash"))))
    };
    match item.kind {
        Kind::Row(stack) => row(stack),
        Kind::Confirm(_) => {
            named_by(item).map(row).fold(item.first_line.clone(), |all, row| all + &row)
        }
        _ => format!("{} {}", item.kind, item.key("head").to_owned() + item.key("tick")),
    }
}
