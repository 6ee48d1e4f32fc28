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
        let sizes = [self.len() as u32, self.splits.len() as u32];
        [&sizes, &self.patterns.ends[..], &self.supports, self.splits.as_flattened(), &self.patterns.events].concat()
    }

    #[cfg(target_arch = "wasm32")]
    pub fn unpack(packed: &[u32]) -> Self {
        let (rows, splits, mut rest) = (packed[0] as usize, packed[1] as usize, &packed[2..]);
        let mut take = |length| rest.split_off(..length).unwrap_or_default();
        let (ends, supports, splits) =
            (take(rows).to_vec(), take(rows).to_vec(), take(2 * splits).as_chunks().0.to_vec());
        Found { patterns: Sequences { events: rest.to_vec(), ends }, supports, splits }
    }
}
