//! The best-supported paths from one point, as a tree small enough to draw.

use crate::log::{Kind, KindSet, Log};
use crate::macros::{apply, shared_type};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Which way a flow is read from its root.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq, Default)]
pub enum Direction {
    /// What comes next?
    #[default]
    After,
    /// What led here?
    Before,
}

/// The path from the root to a node is a path of the log with this support. The first node is the root.
pub(crate) struct FlowNode {
    pub parent: usize,
    pub kind: Option<Kind>,
    pub support: u32,
}

const MOST_NODES: usize = 34;
/// Children shown at each depth, so that the picture grows deep as well as wide.
const MOST_CHILDREN: [usize; 5] = [6, 3, 2, 2, 1];

pub(crate) fn flow(log: &Log, root: &[Kind], direction: Direction, min_support: u32) -> Vec<FlowNode> {
    let events = &log.traces.events;
    let beyond = |rests: &[Range<u32>], kind: Kind| -> Vec<Range<u32>> {
        let cut = |rest: &Range<u32>| {
            let mut matches = rest.clone().filter(|&at| events[at as usize] == kind);
            if direction == Direction::After {
                Some(matches.next()? + 1..rest.end)
            } else {
                Some(rest.start..matches.next_back()?)
            }
        };
        rests.iter().filter_map(cut).collect()
    };
    let whole =
        (0..log.traces.len()).map(|trace| log.traces.range(trace)).map(|range| range.start as u32..range.end as u32);
    let from_the_fixed_end =
        |step: usize| if direction == Direction::After { root[step] } else { root[root.len() - 1 - step] };
    let rests = (0..root.len()).fold(whole.collect(), |rests: Vec<_>, step| beyond(&rests, from_the_fixed_end(step)));

    let mut nodes = vec![FlowNode { parent: 0, kind: None, support: rests.len() as u32 }];
    let mut rests_of = vec![(rests, 0)];
    let (mut waiting, mut seen) = (BinaryHeap::new(), KindSet::new(log.kinds.len()));
    while nodes.len() < MOST_NODES {
        let (rests, depth) = &rests_of[nodes.len() - 1];
        if let Some(&most) = MOST_CHILDREN.get(*depth) {
            let mut supports = vec![0; log.kinds.len()];
            for rest in rests.iter() {
                seen.clear();
                events[rest.start as usize..rest.end as usize]
                    .iter()
                    .for_each(|&kind| supports[kind as usize] += u32::from(seen.insert(kind)));
            }
            let mut next: Vec<(u32, Kind)> =
                supports.into_iter().zip(0..).filter(|step| step.0 >= min_support).collect();
            next.sort_by_key(|step| Reverse(step.0));
            waiting.extend(next.iter().take(most).map(|&(support, kind)| (support, Reverse((nodes.len() - 1, kind)))));
        }
        let Some((support, Reverse((parent, kind)))) = waiting.pop() else { break };
        rests_of.push((beyond(&rests_of[parent].0, kind), rests_of[parent].1 + 1));
        nodes.push(FlowNode { parent, kind: Some(kind), support });
    }
    nodes
}
