use crate::log::{Kind, KindSet, MergedLog};

/// A set of kinds, for walking a trace with all other kinds erased.
pub(crate) struct Projection {
    kinds: Vec<Kind>,
    members: KindSet,
    known: usize,
}

impl Projection {
    pub fn new(merged: &MergedLog) -> Self {
        let known = merged.corpus.kinds();
        Projection { kinds: vec![], members: KindSet::new(known), known }
    }

    pub fn reset(&mut self, pattern: &[Kind]) {
        self.kinds.clear();
        self.members.clear();
        pattern.iter().for_each(|&kind| self.add(kind));
    }

    pub fn add(&mut self, kind: Kind) {
        if (kind as usize) < self.known && self.members.insert(kind) {
            self.kinds.push(kind);
        }
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    #[inline]
    pub fn has(&self, kind: Kind) -> bool {
        self.members.contains(kind)
    }

    /// The nearest position of one of the kinds after or before `from`, within its trace.
    pub fn neighbour(&self, merged: &MergedLog, from: u32, forward: bool) -> Option<u32> {
        let trace = merged.bounds_at(from);
        let mut side = if forward { from + 1..trace.end } else { trace.start..from };
        // Scan only for as long as asking every kind's position list would take.
        for _ in 0..64 * self.kinds.len() {
            let position = if forward { side.next()? } else { side.next_back()? };
            if self.has(merged.kind_at(position)) {
                return Some(position);
            }
        }
        let lists = self.kinds.iter().map(|&kind| merged.index.between(kind, side.start, side.end));
        if forward { lists.filter_map(<[u32]>::first).min() } else { lists.filter_map(<[u32]>::last).max() }.copied()
    }
}
