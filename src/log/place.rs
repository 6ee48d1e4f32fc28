/// Where a record starts. Lines and bytes are counted through all files of the log, after decompression.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(u64);

const OFFSET_BITS: u32 = crate::limits::BYTES.ilog2();

impl Place {
    pub fn new(line: u64, offset: u64) -> Self {
        Place(line << OFFSET_BITS | offset & ((1 << OFFSET_BITS) - 1))
    }

    pub fn line(self) -> u64 {
        self.0 >> OFFSET_BITS
    }

    pub fn offset(self) -> u64 {
        self.0 & ((1 << OFFSET_BITS) - 1)
    }
}

/// A growing list that never moves, since a doubling vector would need three times its size in wasm memory.
#[derive(Default)]
pub(crate) struct Blocks<T>(Vec<Vec<T>>);

const BLOCK: usize = 1 << 16;

impl<T: Copy> Blocks<T> {
    #[inline]
    pub fn push(&mut self, value: T) {
        match self.0.last_mut() {
            Some(block) if block.len() < BLOCK => block.push(value),
            _ => {
                let mut block = Vec::with_capacity(BLOCK);
                block.push(value);
                self.0.push(block);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * BLOCK + last.len())
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.0[index / BLOCK][index % BLOCK]
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().flatten().copied()
    }
}

pub(crate) enum Places {
    /// Each trace is one record.
    OfTraces(Vec<Place>),
    /// Each event is a record. `record_of` maps a position in the log to its place in reading order.
    OfEvents { places: Blocks<Place>, record_of: Vec<u32> },
}

impl Default for Places {
    fn default() -> Self {
        Places::OfTraces(Vec::new())
    }
}

impl Places {
    pub fn get(&self, trace: usize, position: usize) -> Place {
        match self {
            Places::OfTraces(places) => places[trace],
            Places::OfEvents { places, record_of } => places.get(record_of[position] as usize),
        }
    }
}
