//! One number for each event, in as few bytes as its neighbours allow.

/// Rows in a block. Times, places and ids differ little within so many.
const BLOCK: usize = 1 << 10;

#[derive(Default)]
struct Block {
    /// What is added to each stored number but 0. With a width of 0 it is every stored number.
    base: u64,
    width: usize,
    /// With padding, so that eight bytes can be loaded at any row.
    bytes: Box<[u8]>,
    /// The rows that are stored, ascending. Empty if all are.
    rows: Box<[u16]>,
}

impl Block {
    fn new(numbers: &[u64], rows: &[u16]) -> Self {
        if numbers.iter().all(|&number| number == numbers[0]) {
            return Block { base: numbers[0], rows: rows.into(), ..Block::default() };
        }
        let base = numbers.iter().map(|number| number.wrapping_sub(1)).min().unwrap_or(0);
        let width = numbers.iter().fold(0, |bits, number| bits | number.saturating_sub(base)).ilog2() as usize / 8 + 1;
        let is_sparse = numbers.len() * (width + 2) < BLOCK * width;
        let mut bytes = vec![0; if is_sparse { numbers.len() } else { BLOCK } * width + 8];
        let mut store = |slot: usize, number: &u64| {
            bytes[slot * width..][..8].copy_from_slice(&number.saturating_sub(base).to_le_bytes())
        };
        match is_sparse || rows.is_empty() {
            true => numbers.iter().enumerate().for_each(|(slot, number)| store(slot, number)),
            false => rows.iter().zip(numbers).for_each(|(&row, number)| store(row.into(), number)),
        }
        Block { base, width, bytes: bytes.into(), rows: if is_sparse { rows.into() } else { Box::default() } }
    }

    #[inline]
    fn get(&self, row: usize) -> u64 {
        let Some(slot) = slot_of(row, &self.rows) else { return 0 };
        let Some(&bytes) = self.bytes[slot * self.width..].first_chunk() else { return self.base };
        let stored = u64::from_le_bytes(bytes) & (u64::MAX >> (64 - 8 * self.width));
        if stored == 0 { 0 } else { self.base + stored }
    }
}

#[inline]
fn slot_of(row: usize, rows: &[u16]) -> Option<usize> {
    if rows.is_empty() { Some(row) } else { rows.binary_search(&(row as u16)).ok() }
}

/// 0 stands for no value, as does every row past the end. Equal numbers, and rows without any, cost next to nothing.
#[derive(Default)]
pub(crate) struct Column {
    blocks: Vec<Block>,
    len: usize,
    /// The numbers since the last block, and their rows within theirs. Those are listed only once a row is passed over.
    last_numbers: Vec<u64>,
    last_rows: Vec<u16>,
}

impl Column {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, number: u64) {
        if self.last_numbers.len() != self.len % BLOCK {
            self.list_row();
        }
        self.last_numbers.push(number);
        self.len += 1;
        if self.len.is_multiple_of(BLOCK) {
            self.seal();
        }
    }

    fn list_row(&mut self) {
        self.last_rows.extend(self.last_rows.len() as u16..self.last_numbers.len() as u16);
        self.last_rows.push((self.len % BLOCK) as u16);
    }

    #[cold]
    fn seal(&mut self) {
        self.blocks.push(Block::new(&self.last_numbers, &self.last_rows));
        self.last_numbers.clear();
        self.last_rows.clear();
    }

    /// Rows are set in ascending order, and those passed over have no value. Returns false if `row` is set already.
    #[inline]
    pub fn set(&mut self, row: usize, number: u64) -> bool {
        if row < self.len {
            return false;
        }
        if row / BLOCK > self.blocks.len() {
            self.skip_to_block(row / BLOCK);
        }
        self.len = row;
        self.push(number);
        true
    }

    #[cold]
    fn skip_to_block(&mut self, block: usize) {
        if !self.last_numbers.is_empty() {
            self.last_rows.extend(self.last_rows.len() as u16..self.last_numbers.len() as u16);
            self.seal();
        }
        self.blocks.resize_with(block, Block::default);
    }

    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        match self.blocks.get(row / BLOCK) {
            Some(block) => block.get(row % BLOCK),
            None if row >= self.len => 0,
            None => slot_of(row % BLOCK, &self.last_rows).map_or(0, |slot| self.last_numbers[slot]),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let sealed = self.blocks.iter().flat_map(|block| (0..BLOCK).map(|row| block.get(row)));
        sealed.chain((self.blocks.len() * BLOCK..self.len).map(|row| self.get(row)))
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
        fn holds_what_a_vector_would(runs in prop::collection::vec((prop_oneof![0..9usize, 0..3000usize], prop_oneof![1..9usize, 1..1500usize], any::<u64>(), 0..65u32), 1..12)) {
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
