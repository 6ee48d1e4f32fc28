//! Holding rules against a log: where each is kept, where it is broken, and how.

mod diagnose;
mod excerpt;
mod monitor;

pub use diagnose::FaultKind;
pub(crate) use diagnose::{Alignment, Fault};
pub(crate) use excerpt::excerpt;
pub use excerpt::{ExcerptRow, RowRole};
pub(crate) use monitor::{Attempt, LiveChart};
pub use monitor::{Switches, Verdict};

use crate::log::{Index, Log, MergedLog, Place};
use crate::pattern::{BoundRule, Instance, Matcher, Projection};

/// A premise that is not part of an instance of its rule. Positions are the merged's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Violation {
    pub premise: Instance,
    pub fault: Fault,
}

pub(crate) struct Evidence {
    pub holds: Vec<Instance>,
    pub broken: Vec<Instance>,
    pub support: u32,
    pub premise_support: u32,
}

pub(crate) struct Checker<'a> {
    pub merged: &'a MergedLog,
    pub matcher: Matcher,
    projection: Projection,
}

impl<'a> Checker<'a> {
    pub fn new(merged: &'a MergedLog) -> Self {
        Checker { merged, matcher: Matcher::default(), projection: Projection::new(merged) }
    }

    pub fn instances(&mut self, pattern: &[u32]) -> Vec<Instance> {
        self.matcher.instances(&self.merged.corpus.traces, &self.merged.index, pattern)
    }

    pub fn weigh(&self, instances: &[Instance]) -> u32 {
        instances.iter().map(|instance| self.merged.weight_at(instance.start)).sum()
    }

    pub fn evidence(&mut self, rule: &BoundRule) -> Evidence {
        let (holds, mut broken) = (self.instances(&rule.pattern), self.instances(&rule.premise()));
        let (support, premise_support) = (self.weigh(&holds), self.weigh(&broken));
        if let Some(&first) = rule.premise_steps.first() {
            let kind = rule.pattern[first as usize];
            let earlier = rule.pattern[..first as usize].iter().filter(|&&other| other == kind).count();
            let mut positions = self.merged.index.positions(kind);
            let marked = holds.iter().map(|instance| {
                positions = &positions[Index::count_below(positions, instance.start)..];
                positions[earlier]
            });
            let mut marked = marked.peekable();
            broken.retain(|premise| marked.next_if_eq(&premise.start).is_none());
        }
        Evidence { holds, broken, support, premise_support: premise_support.max(support) }
    }

    pub fn violations(&mut self, rule: &BoundRule, broken: &[Instance]) -> Vec<Violation> {
        self.projection.reset(&rule.pattern);
        let diagnose = |&premise: &Instance| {
            let fault = Alignment::new(self.merged, &self.projection, rule, premise.start).fault?;
            Some(Violation { premise, fault })
        };
        broken.iter().filter_map(diagnose).collect()
    }

    /// Lays `rule` on the trace with its first marked step, or its first step, at `anchor`.
    pub fn align(&mut self, rule: &BoundRule, anchor: u32) -> Alignment {
        self.projection.reset(&rule.pattern);
        Alignment::new(self.merged, &self.projection, rule, anchor)
    }
}

/// A position of the merged, in one of the log's traces that its merged trace stands for.
#[derive(Clone, Copy)]
pub(crate) struct TraceCopy {
    pub trace: usize,
    /// What to add to a position of the merged, wrapping, to get the log's.
    shift: u32,
}

impl TraceCopy {
    pub fn copies<'a>(log: &'a Log, merged: &'a MergedLog, position: u32) -> impl Iterator<Item = TraceCopy> + 'a {
        let start = merged.bounds_at(position).start;
        let copy = move |&trace: &u32| TraceCopy {
            trace: trace as usize,
            shift: (log.traces.range(trace as usize).start as u32).wrapping_sub(start),
        };
        merged.copies.get(merged.trace_at(position)).iter().map(copy)
    }

    pub fn in_log(self, position: u32) -> usize {
        position.wrapping_add(self.shift) as usize
    }

    pub fn place(self, log: &Log, position: u32) -> Place {
        log.place(self.trace, self.in_log(position))
    }
}
