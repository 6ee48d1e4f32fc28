//! One number for each event, in as few bytes as its neighbours allow.

/// Rows in a block. Times, places and ids differ little within so many.
const BLOCK: usize = 1 << 10;

struct Block {
    /// What is added to each stored number but 0. With a width of 0 it is every row's number.
    base: u64,
    width: usize,
    /// With padding, so that eight bytes can be loaded at any row.
    bytes: Box<[u8]>,
}

impl Block {
    fn of_one(base: u64) -> Self {
        Block { base, width: 0, bytes: Box::default() }
    }

    fn new(numbers: &[u64]) -> Self {
        if numbers.iter().all(|&number| number == numbers[0]) {
            return Block::of_one(numbers[0]);
        }
        let (mut base, mut most) = (u64::MAX, 0);
        for &number in numbers {
            base = base.min(number.wrapping_sub(1));
            most = most.max(number);
        }
        let width = (most - base).ilog2() as usize / 8 + 1;
        let mut bytes = vec![0; numbers.len() * width + 8];
        for (row, number) in numbers.iter().enumerate() {
            bytes[row * width..][..8].copy_from_slice(&number.saturating_sub(base).to_le_bytes());
        }
        Block { base, width, bytes: bytes.into() }
    }

    #[inline]
    fn get(&self, row: usize) -> u64 {
        let Some(&bytes) = self.bytes[row * self.width..].first_chunk() else { return self.base };
        let stored = u64::from_le_bytes(bytes) & (u64::MAX >> (64 - 8 * self.width));
        if stored == 0 { 0 } else { self.base + stored }
    }
}

/// 0 stands for no value, as does every row past the end. A stretch of equal numbers costs next to nothing.
#[derive(Default)]
pub(crate) struct Column {
    blocks: Vec<Block>,
    /// Always fewer than a block.
    last_rows: Vec<u64>,
}

impl Column {
    #[inline]
    pub fn len(&self) -> usize {
        self.blocks.len() * BLOCK + self.last_rows.len()
    }

    #[inline]
    pub fn push(&mut self, number: u64) {
        self.last_rows.push(number);
        if self.last_rows.len() == BLOCK {
            self.seal();
        }
    }

    #[cold]
    fn seal(&mut self) {
        self.blocks.push(Block::new(&self.last_rows));
        self.last_rows.clear();
    }

    /// Rows are set in ascending order, and those passed over have no value. Returns false if `row` is set already.
    #[inline]
    pub fn set(&mut self, row: usize, number: u64) -> bool {
        if self.len() != row {
            if self.len() > row {
                return false;
            }
            self.skip_to(row);
        }
        self.push(number);
        true
    }

    fn skip_to(&mut self, row: usize) {
        if row / BLOCK > self.blocks.len() {
            self.last_rows.resize(BLOCK, 0);
            self.seal();
            self.blocks.resize_with(row / BLOCK, || Block::of_one(0));
        }
        self.last_rows.resize(row % BLOCK, 0);
    }

    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        match self.blocks.get(row / BLOCK) {
            Some(block) => block.get(row % BLOCK),
            None => self.last_rows.get(row - self.blocks.len() * BLOCK).copied().unwrap_or(0),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let sealed = self.blocks.iter().flat_map(|block| (0..BLOCK).map(|row| block.get(row)));
        sealed.chain(self.last_rows.iter().copied())
    }
}

impl FromIterator<u64> for Column {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut column = Column::default();
        numbers.into_iter().for_each(|number| column.push(number));
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn holds_what_a_vector_would(runs in prop::collection::vec((0..3000usize, 1..1500usize, any::<u64>(), 0..65u32), 1..6)) {
            let (mut column, mut plain) = (Column::default(), Vec::new());
            for (gap, length, seed, bits) in runs {
                plain.resize(plain.len() + gap, 0);
                for nth in 0..length as u64 {
                    let number = seed ^ nth.wrapping_mul(0x9e37_79b9_7f4a_7c15).checked_shr(bits).unwrap_or(0);
                    prop_assert!(column.set(plain.len(), number) && !column.set(plain.len(), 1));
                    plain.push(number);
                }
            }
            prop_assert!(column.iter().eq(plain.iter().copied()));
            plain.resize(plain.len() + 2 * BLOCK, 0);
            prop_assert!(plain.iter().enumerate().all(|(row, &number)| column.get(row) == number));
        }
    }
}
