use crate::limits;
use crate::log::{Kind, Sequences};

/// What a miner has found: patterns with their supports.
#[derive(Debug, Clone, Default)]
pub(crate) struct Found {
    pub patterns: Sequences,
    pub supports: Vec<u32>,
    /// For path rules only: how many events are the premise, and the premise's support.
    pub splits: Vec<[u32; 2]>,
}

impl Found {
    pub fn len(&self) -> usize {
        self.supports.len()
    }

    pub fn push(&mut self, pattern: impl IntoIterator<Item = Kind>, support: u32) {
        self.patterns.push(pattern);
        self.supports.push(support);
    }

    pub fn append(&mut self, other: &Found) {
        let shift = self.patterns.events.len() as u32;
        self.patterns.events.extend(&other.patterns.events);
        self.patterns.ends.extend(other.patterns.ends.iter().map(|end| end + shift));
        self.supports.extend(&other.supports);
        self.splits.extend(&other.splits);
    }

    pub fn is_full(&self) -> bool {
        self.len() >= limits::RESULTS || self.patterns.events.len() >= limits::RESULT_EVENTS
    }

    /// As one array, to hand to another worker.
    #[cfg(target_arch = "wasm32")]
    pub fn pack(&self) -> Vec<u32> {
        crate::log::pack([&self.patterns.events, &self.patterns.ends, &self.supports, self.splits.as_flattened()])
    }

    #[cfg(target_arch = "wasm32")]
    pub fn unpack(packed: &[u32]) -> Self {
        let [events, ends, supports, splits] = crate::log::unpack(packed);
        Found { patterns: Sequences { events, ends }, supports, splits: splits.as_chunks().0.to_vec() }
    }
}
