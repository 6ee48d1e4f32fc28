use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

/// Distinct texts, numbered in the order of their first appearance.
#[derive(Default, Clone)]
pub(crate) struct Names {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: RandomState,
}

#[inline]
fn hash(hasher: &RandomState, text: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(text);
    hasher.finish()
}

#[inline]
fn slice<'a>(bytes: &'a [u8], ends: &[usize], id: u32) -> &'a [u8] {
    &bytes[id.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[id as usize]]
}

/// `a == b`, without the call to `memcmp` that would cost a short text more than the comparison.
#[inline]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        text.first_chunk().zip(text.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            length @ 1..4 => [0, length / 2, length - 1].iter().all(|&at| a[at] == b[at]),
            4..8 => ends::<4>(a) == ends(b),
            8..16 => ends::<8>(a) == ends(b),
            16..=32 => ends::<16>(a) == ends(b),
            _ => a == b,
        }
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn bytes(&self, id: u32) -> &[u8] {
        slice(&self.bytes, &self.ends, id)
    }

    /// Readers mend bytes that do not decode before they name anything with them.
    pub fn text(&self, id: u32) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or("\u{fffd}")
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.text(id))
    }

    #[inline]
    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<u32> {
        let text = text.as_ref();
        self.table.iter_hash(hash(&self.hasher, text)).copied().find(|&id| same(self.bytes(id), text))
    }

    #[inline]
    pub fn intern(&mut self, text: impl AsRef<[u8]>) -> u32 {
        self.find(&text).unwrap_or_else(|| self.add(text.as_ref()))
    }

    #[cold]
    fn add(&mut self, text: &[u8]) -> u32 {
        let id = self.len() as u32;
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
        let Names { bytes, ends, table, hasher } = self;
        table.insert_unique(hash(hasher, text), id, |&id| hash(hasher, slice(bytes, ends, id)));
        id
    }
}
