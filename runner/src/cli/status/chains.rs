//! What waits on what, as a tree: a stack stands under the one that must deploy before it.

use std::collections::{BTreeMap, BTreeSet};

use sluiceway_wire::{StackId, marker::RowState};

use super::Facts;

/// Past this depth a chain goes on straight down, so that it stays on the screen.
const DEEPEST: usize = 12;

pub struct Branch<'a> {
    pub twigs: String,
    pub stack: &'a StackId,
    /// What else it waits for.
    pub also: Vec<&'a StackId>,
}

/// Each stack that waits or is waited for, once, after all that it waits for.
pub fn branches<'a>(facts: &Facts<'a>) -> Vec<Branch<'a>> {
    let waits = waits(facts);
    let mut blocks: BTreeMap<&StackId, Vec<&StackId>> = BTreeMap::new();
    for (stack, firsts) in &waits {
        firsts.iter().for_each(|first| blocks.entry(first).or_default().push(stack));
    }
    let mut unmet: BTreeMap<&StackId, usize> = waits.iter().map(|(s, it)| (*s, it.len())).collect();

    let roots = blocks.keys().rev().filter(|stack| !waits.contains_key(*stack));
    let mut todo: Vec<_> =
        roots.map(|stack| (*stack, None, String::new(), String::new())).collect();
    let mut branches = Vec::new();
    while let Some((stack, parent, twigs, indent)) = todo.pop() {
        let also = waits.get(stack).into_iter().flatten().filter(|it| Some(**it) != parent);
        branches.push(Branch { twigs, stack, also: also.copied().collect() });

        let ready = blocks.get(stack).into_iter().flatten().rev().filter(|next| {
            unmet.get_mut(*next).is_some_and(|unmet| {
                *unmet -= 1;
                *unmet == 0
            })
        });
        for (from_end, next) in ready.enumerate() {
            let (twig, trunk) =
                if from_end == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let trunk = if indent.chars().count() < 3 * DEEPEST { trunk } else { "" };
            todo.push((next, Some(stack), format!("{indent}{twig}"), format!("{indent}{trunk}")));
        }
    }
    branches
}

/// A stack in sync, drifted or failed holds nothing back, unless it is ticked too.
fn waits<'a>(facts: &Facts<'a>) -> BTreeMap<&'a StackId, BTreeSet<&'a StackId>> {
    use RowState::{Deploying, Drift, Pending, Queued};
    let rows = &facts.body.rows;
    let holds_back = |stack: &&StackId| {
        let row = rows.get(stack);
        row.is_some_and(|it| {
            it.ticked || matches!(it.marker.state, Some(Pending | Deploying | Queued))
        })
    };
    rows.iter()
        .filter(|(_, row)| matches!(row.marker.state, Some(Pending | Drift | Queued)))
        .map(|(stack, row)| {
            let firsts =
                facts.dependencies.get(stack).into_iter().flatten().chain(&row.marker.behind);
            (stack, firsts.filter(holds_back).collect::<BTreeSet<_>>())
        })
        .filter(|(_, firsts)| !firsts.is_empty())
        .collect()
}
