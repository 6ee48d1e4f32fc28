use super::Kind;

/// A set of kinds that is emptied in constant time.
pub(crate) struct KindSet {
    stamps: Vec<u64>,
    now: u64,
}

impl KindSet {
    pub fn new(kinds: usize) -> Self {
        KindSet { stamps: vec![0; kinds], now: 1 }
    }

    pub fn clear(&mut self) {
        self.now += 1;
    }

    /// Returns whether the kind is new to the set.
    #[inline]
    pub fn insert(&mut self, kind: Kind) -> bool {
        std::mem::replace(&mut self.stamps[kind as usize], self.now) != self.now
    }

    #[inline]
    pub fn contains(&self, kind: Kind) -> bool {
        self.stamps[kind as usize] == self.now
    }
}
