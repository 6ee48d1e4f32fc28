//! The calls within each call, and the calls with which cases begin.

use super::Sliced;
use crate::log::{Kind, NONE, Position, Sequences};
use crate::thresholds::{LEAST_EVENTS_OF_A_WRAPPER, STRONG_INSTANCES};
use std::collections::BTreeMap;

pub struct Calls {
    /// All three are by position.
    parents: Vec<u32>,
    children: Sequences,
    /// The call and all within it.
    sizes: Vec<u32>,
}

impl Calls {
    /// None if hardly any event happens within another of its trace.
    pub fn new(log: &Sliced) -> Option<Self> {
        let (table, events) = (&log.reading.table, log.log().traces.events.len());
        if table.parents.len() == 0 {
            return None;
        }
        // For each row, the position of itself or of the nearest caller that is not hidden.
        let mut nearest = vec![NONE; table.len()];
        (0..events).for_each(|at| nearest[log.slicing.row(Position(at)).index()] = at as u32);
        for row in table.rows() {
            if let (NONE, Some(parent)) = (nearest[row.index()], table.parent(row)) {
                nearest[row.index()] = nearest[parent.index()];
            }
        }
        let (mut parents, mut ends) = (Vec::with_capacity(events), vec![0; events]);
        for trace in (0..log.log().traces.len()).map(|trace| log.log().traces.range(trace)) {
            for at in trace.clone() {
                let parent = table.parent(log.slicing.row(Position(at))).map(|parent| nearest[parent.index()]);
                let parent = parent.filter(|&parent| (trace.start..at).contains(&(parent as usize)));
                parent.into_iter().for_each(|parent| ends[parent as usize] += 1);
                parents.push(parent.unwrap_or(NONE));
            }
        }
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        if total as usize * 20 < events {
            return None;
        }
        let (mut children, mut sizes) = (vec![0; total as usize], vec![1; events]);
        for (at, &parent) in parents.iter().enumerate().filter(|(_, parent)| **parent != NONE) {
            children[ends[parent as usize] as usize] = at as u32;
            ends[parent as usize] += 1;
        }
        for (at, &parent) in parents.iter().enumerate().rev().filter(|(_, parent)| **parent != NONE) {
            sizes[parent as usize] += sizes[at];
        }
        Some(Calls { parents, children: Sequences { events: children, ends }, sizes })
    }

    pub fn parent(&self, position: u32) -> Option<u32> {
        Some(self.parents[position as usize]).filter(|&parent| parent != NONE)
    }

    pub fn children(&self, position: u32) -> &[u32] {
        self.children.get(position as usize)
    }

    pub fn size(&self, calls: &[u32]) -> usize {
        calls.iter().map(|&call| self.sizes[call as usize] as usize).sum()
    }

    fn by_kind(&self, log: &Sliced, calls: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let mut groups: BTreeMap<Kind, Vec<u32>> = BTreeMap::new();
        calls.for_each(|call| groups.entry(log.slicing.kind(Position(call as usize))).or_default().push(call));
        groups.into_values().collect()
    }

    /// The calls that begin cases, by kind. A program's `main` is no case worth counting, so what it calls again and again
    /// begins cases too.
    pub fn beginnings(&self, log: &Sliced) -> Vec<Vec<u32>> {
        let mut groups = self.by_kind(log, (0..self.parents.len() as u32).filter(|&at| self.parent(at).is_none()));
        let is_few = |calls: &Vec<u32>| calls.len() < STRONG_INSTANCES as usize;
        let mut wrappers: Vec<Vec<u32>> = groups.iter().filter(|calls| is_few(calls)).cloned().collect();
        while let Some(wrapper) = wrappers.pop() {
            let least = LEAST_EVENTS_OF_A_WRAPPER.max(self.size(&wrapper) / 5);
            let inner = self.by_kind(log, wrapper.iter().flat_map(|&call| self.children(call)).copied());
            for calls in inner.into_iter().filter(|calls| self.size(calls) >= least.max(2 * calls.len())) {
                if is_few(&calls) { &mut wrappers } else { &mut groups }.push(calls);
            }
        }
        groups
    }
}
