/// A growing list that never moves, since a doubling vector would need three times its size in wasm memory.
#[derive(Default)]
pub struct Blocks<T>(Vec<Vec<T>>);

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
}
