//! A log in memory: kinds, traces as flat arrays, and where each event came from.

mod corpus;
mod index;
mod kind_set;
mod name;
mod names;
mod place;

pub(crate) use corpus::{Corpus, Counting, MergedLog};
pub(crate) use index::Index;
pub(crate) use kind_set::KindSet;
pub use name::EventName;
pub(crate) use name::{json_string, quote};
pub(crate) use names::Names;
pub(crate) use place::{Blocks, Place, Places};

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The number of a kind of event within one log or corpus.
pub(crate) type Kind = u32;
/// No kind, position or index.
pub(crate) const NONE: u32 = u32::MAX;

/// Lists of numbers as one array, to hand to another worker: their lengths, and then the lists.
#[cfg(target_arch = "wasm32")]
pub(crate) fn pack<const N: usize>(lists: [&[u32]; N]) -> Vec<u32> {
    let lengths = lists.map(|list| list.len() as u32);
    std::iter::once(&lengths[..]).chain(lists).collect::<Vec<_>>().concat()
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn unpack<const N: usize>(packed: &[u32]) -> [Vec<u32>; N] {
    let (lengths, mut rest) = packed.split_at(N);
    std::array::from_fn(|nth| rest.split_off(..lengths[nth] as usize).unwrap_or_default().to_vec())
}

/// Lists of kinds, end to end: traces, or patterns.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sequences {
    pub events: Vec<Kind>,
    /// One past the last event of each list, ascending.
    pub ends: Vec<u32>,
}

impl Sequences {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn range(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }

    pub fn get(&self, index: usize) -> &[Kind] {
        &self.events[self.range(index)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Kind]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn push(&mut self, events: impl IntoIterator<Item = Kind>) {
        self.events.extend(events);
        self.ends.push(self.events.len() as u32);
    }

    /// For each kind: how often it occurs, and in how many lists.
    pub fn tally(&self, kinds: usize) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); kinds];
        let mut last_list = vec![NONE; kinds];
        for (list, events) in self.iter().enumerate() {
            for &kind in events {
                let tally = &mut tallies[kind as usize];
                tally.events += 1;
                tally.traces += u32::from(last_list[kind as usize] != list as u32);
                last_list[kind as usize] = list as u32;
            }
        }
        tallies
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub events: u32,
    pub traces: u32,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Each kind's text, as [`EventName`] writes it.
    pub names: Names,
    pub tallies: Vec<Tally>,
    /// In the order in which they begin in the files. None is empty.
    pub traces: Sequences,
    /// The key of each trace; empty where the format has no keys.
    pub trace_keys: Names,
    /// For each trace, its key's number.
    pub key_of_trace: Vec<u32>,
    pub places: Places,
    /// For each kind, the group of kinds that it mostly runs beside, or [`NONE`]. Empty where nothing is concurrent.
    pub parallel: Vec<u32>,
    /// Whether events are statements or activities rather than calls.
    pub actions: bool,
}

impl Log {
    pub fn name(&self, kind: Kind) -> &str {
        self.names.text(kind)
    }

    pub fn trace_name(&self, trace: usize) -> String {
        match self.key_of_trace.get(trace) {
            Some(&key) => self.trace_keys.text(key).to_owned(),
            None => format!("trace {}", trace + 1),
        }
    }

    pub fn place(&self, trace: usize, position: usize) -> Place {
        self.places.get(trace, position)
    }
}
