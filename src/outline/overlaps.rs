//! Which calls run at the same time, by their real times.

use crate::log::{Position, busy_until};
use crate::model::tree::{self, Flow, Part, Symbol};
use crate::slice::Sliced;
use crate::thresholds::{CONCURRENT, OVERLAP_SAMPLE, OVERLAP_SIBLINGS};
use foldhash::{HashMap, HashSet};

/// When a call starts, and the time before which another must start to overlap it.
pub fn busy(log: &Sliced, position: u32) -> Option<(i64, i64)> {
    let row = log.slicing.row(Position(position as usize));
    let start = log.reading.table.times.instant(row)?;
    Some((start, busy_until(start, log.duration(row)?)))
}

/// The pairs of symbols that overlap in a good share of the runs which have both. A symbol may be paired with itself.
#[derive(Default)]
pub struct Overlaps(HashSet<[Symbol; 2]>);

impl Overlaps {
    pub fn new<'a>(
        log: &Sliced,
        runs: impl Iterator<Item = &'a [u32]>,
        count: usize,
        symbol: impl Fn(u32) -> Symbol,
    ) -> Self {
        let mut tallies: HashMap<[Symbol; 2], (u32, u32)> = HashMap::default();
        let mut pairs: HashMap<[Symbol; 2], bool> = HashMap::default();
        for run in runs.step_by(count.div_ceil(OVERLAP_SAMPLE).max(1)).take_while(|_| log.reading.table.has_overlaps) {
            let calls: Vec<_> =
                run.iter().take(OVERLAP_SIBLINGS).filter_map(|&at| Some((symbol(at), busy(log, at)?))).collect();
            for (nth, &(one, (start, end))) in calls.iter().enumerate() {
                for &(other, (other_start, other_end)) in &calls[..nth] {
                    *pairs.entry([one.min(other), one.max(other)]).or_default() |=
                        start < other_end && other_start < end;
                }
            }
            for (pair, overlap) in pairs.drain() {
                let tally = tallies.entry(pair).or_default();
                *tally = (tally.0 + u32::from(overlap), tally.1 + 1);
            }
        }
        Overlaps(
            tallies
                .into_iter()
                .filter(|&(_, (part, whole))| CONCURRENT.reached(part, whole))
                .map(|found| found.0)
                .collect(),
        )
    }

    pub fn between(&self, one: &[Part], other: &[Part]) -> bool {
        !self.0.is_empty() && {
            let others = tree::symbols(other);
            tree::symbols(one).iter().any(|&a| others.iter().any(|&b| self.0.contains(&[a.min(b), a.max(b)])))
        }
    }

    /// Whether the rounds of a loop overlap each other.
    pub fn in_rounds(&self, round: &[Part]) -> bool {
        tree::symbols(round).first().is_some_and(|&first| self.0.contains(&[first; 2]))
    }

    /// With a `par` around the parts that overlap.
    pub fn apply(&self, mut flow: Flow) -> Flow {
        for branch in flow.iter_mut().flat_map(Part::branches_mut) {
            *branch = self.apply(std::mem::take(branch));
        }
        let mut start = 0;
        while start < flow.len() {
            let (mut end, mut at) = (start + 1, start);
            while at < end {
                end = (end..flow.len())
                    .rfind(|&later| self.between(&flow[at..=at], &flow[later..=later]))
                    .map_or(end, |last| last + 1);
                at += 1;
            }
            if end > start + 1 {
                let mut branches: Vec<Flow> = Vec::new();
                for part in flow.drain(start..end) {
                    match branches.iter_mut().find(|branch| !self.between(branch, std::slice::from_ref(&part))) {
                        Some(branch) => branch.push(part),
                        None => branches.push(vec![part]),
                    }
                }
                flow.insert(start, Part::Par(branches));
            }
            start += 1;
        }
        flow
    }
}
