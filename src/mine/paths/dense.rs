//! The search over at most 64 kinds. Each position carries the set of kinds still to come as one word, and adding those
//! words column by column counts all next events at once, without reading the suffixes.

use super::Suffix;
use super::trail::Trail;
use crate::log::{Corpus, Kind};
use crate::mine::Sink;
use crate::work::Meter;
use foldhash::HashMap;
use std::ops::Range;
use wide::u8x16;

pub const MOST_KINDS: usize = 64;
const OTHER: u8 = MOST_KINDS as u8;

/// Suffixes of traces with only the frequent kinds left in them.
#[derive(Default)]
pub struct Dense {
    kinds: Vec<(Kind, u32)>,
    /// Indices into `kinds`. [`OTHER`] stands before and after each suffix, and pads the end for 16-byte loads.
    events: Vec<u8>,
    /// For each position, the kinds from there to the end of its suffix.
    ahead: Vec<u64>,
    suffixes: Vec<Suffix>,
    /// For each position, the first from which the same events follow. Empty unless suffixes are merged.
    twins: Vec<u32>,
    /// For each kind of the corpus, its index; all [`OTHER`] between calls.
    numbers: Vec<u8>,
}

impl Dense {
    /// Returns the work done.
    pub(super) fn fill(
        &mut self,
        corpus: &Corpus,
        kinds: &[(Kind, u32)],
        suffixes: impl Iterator<Item = Suffix> + Clone,
    ) -> usize {
        let events_of = |suffix: Suffix| {
            &corpus.traces.events[suffix.from as usize..corpus.traces.ends[suffix.trace as usize] as usize]
        };
        let room = suffixes.clone().map(|suffix| events_of(suffix).len() + 1).sum::<usize>() + 17;
        self.events.resize(room.max(self.events.len()), OTHER);
        self.numbers.resize(corpus.kinds(), OTHER);
        kinds.iter().zip(0..).for_each(|(&(kind, _), number)| self.numbers[kind as usize] = number);
        kinds.clone_into(&mut self.kinds);
        self.suffixes.clear();
        let mut length = 1;
        for suffix in suffixes {
            self.suffixes.push(Suffix { from: length as u32, ..suffix });
            for &kind in events_of(suffix) {
                let number = self.numbers[kind as usize];
                self.events[length] = number;
                length += usize::from(number != OTHER);
            }
            self.events[length] = OTHER;
            length += 1;
        }
        kinds.iter().for_each(|&(kind, _)| self.numbers[kind as usize] = OTHER);
        self.ahead.resize(length.max(self.ahead.len()), 0);
        let mut seen = 0u64;
        for (ahead, &number) in self.ahead[..length].iter_mut().zip(&self.events[..length]).rev() {
            seen = (seen | 1 << (number % 64)) & (u64::from(number >> 6).wrapping_sub(1));
            *ahead = seen;
        }
        room + length
    }

    /// Where traces often end alike, lets the search treat equal suffixes as one. That forgets which traces they were.
    pub fn merge_equal_suffixes(&mut self) {
        const MOST_POSITIONS: usize = 1 << 18;
        if self.ahead.len() > MOST_POSITIONS {
            return;
        }
        let (mut known, mut twin) = (HashMap::default(), 0);
        let mut twins = vec![0; self.ahead.len()];
        for at in (0..twins.len()).rev() {
            twin =
                *known.entry((self.events[at], if self.events[at] == OTHER { 0 } else { twin })).or_insert(at as u32);
            twins[at] = twin;
        }
        if known.len() * 5 < twins.len() * 2 {
            self.twins = twins;
        }
    }

    /// The next position of a kind that is known to lie ahead.
    #[inline]
    fn find(&self, number: u8x16, mut from: usize) -> usize {
        loop {
            let block: [u8; 16] = self.events[from..from + 16].try_into().unwrap_or_default();
            match u8x16::from_array(block).simd_eq(number).to_bitmask() {
                0 => from += 16,
                hits => return from + hits.trailing_zeros() as usize,
            }
        }
    }
}

/// Sixty-four counters side by side: word `b` holds bit `b` of each.
struct Columns {
    planes: [u64; 32],
    used: usize,
}

impl Columns {
    fn up_to(most: u32) -> Self {
        Columns { planes: [0; 32], used: (most.ilog2() as usize + 1).max(3) }
    }

    /// Adds 2^`plane` to the counters in `columns`.
    #[inline]
    fn add(&mut self, mut columns: u64, plane: usize) {
        for bits in &mut self.planes[plane..self.used] {
            (*bits, columns) = (*bits ^ columns, *bits & columns);
        }
    }

    /// Starts the counters at one for each word that has their bit, adding eight at a time through carry-save adders.
    #[inline]
    fn count(&mut self, words: &[u64]) {
        let carry = |sum: &mut u64, a: u64, b: u64| {
            let carry = (*sum & a) | ((*sum ^ a) & b);
            *sum ^= a ^ b;
            carry
        };
        let (mut ones, mut twos, mut fours) = (0, 0, 0);
        let (blocks, rest) = words.as_chunks::<8>();
        let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        for &[a, b, c, d, e, f, g, h] in blocks.iter().chain([&last]) {
            let pairs =
                [carry(&mut ones, a, b), carry(&mut ones, c, d), carry(&mut ones, e, f), carry(&mut ones, g, h)];
            let quads = [carry(&mut twos, pairs[0], pairs[1]), carry(&mut twos, pairs[2], pairs[3])];
            self.add(carry(&mut fours, quads[0], quads[1]), 3);
        }
        self.planes[..3].copy_from_slice(&[ones, twos, fours]);
    }

    fn at_least(&self, least: u32) -> u64 {
        let compare = |reached: u64, (bits, plane): (&u64, u32)| {
            if least >> plane & 1 == 1 { reached & bits } else { reached | bits }
        };
        self.planes[..self.used].iter().zip(0..).fold(u64::MAX, compare)
    }

    fn get(&self, column: u32) -> u32 {
        self.planes[..self.used].iter().rev().fold(0, |count, bits| count << 1 | (bits >> column & 1) as u32)
    }
}

struct Branch {
    depth: usize,
    number: u8,
    support: u32,
    /// The parent's suffixes, within the search's stacks.
    parent: Range<usize>,
}

#[derive(Default)]
pub struct DenseSearch {
    /// The suffixes of every path from the first to the current one, and the kinds ahead in each.
    suffixes: Vec<Suffix>,
    ahead: Vec<u64>,
    branches: Vec<Branch>,
    next: Vec<(Kind, u32)>,
    /// For each position, the suffix that was last written for it, while suffixes are being merged.
    written: Vec<usize>,
}

impl DenseSearch {
    /// Searches the paths that go on from the trail with the kinds numbered `first`.
    pub async fn run(
        &mut self,
        corpus: &Corpus,
        dense: &Dense,
        first: Range<usize>,
        trail: &mut Trail,
        sink: &Sink,
        meter: &Meter,
    ) {
        let all = 0..dense.suffixes.len();
        self.reserve(all.end);
        self.suffixes[all.clone()].copy_from_slice(&dense.suffixes);
        self.ahead
            .iter_mut()
            .zip(&dense.suffixes)
            .for_each(|(ahead, suffix)| *ahead = dense.ahead[suffix.from as usize]);
        let depth = trail.depth();
        self.branches.extend(first.rev().map(|number| Branch {
            depth,
            number: number as u8,
            support: dense.kinds[number].1,
            parent: all.clone(),
        }));
        while let Some(branch) = self.branches.pop() {
            let work = 3 * branch.parent.len();
            self.visit(corpus, dense, branch, trail, sink);
            meter.spend(work + trail.take_work()).await;
        }
    }

    fn reserve(&mut self, length: usize) {
        if self.suffixes.len() < length {
            self.suffixes.resize(length, Suffix::default());
            self.ahead.resize(length, 0);
        }
    }

    fn visit(&mut self, corpus: &Corpus, dense: &Dense, branch: Branch, trail: &mut Trail, sink: &Sink) {
        if !trail.enter(corpus, branch.depth, (dense.kinds[branch.number as usize].0, branch.support), sink) {
            return;
        }
        let own = self.project(dense, &branch);
        let suffixes = &self.suffixes[own.clone()];
        let traces = suffixes.iter().map(|suffix| suffix.trace);
        let before = suffixes
            .iter()
            .map(|suffix| dense.kinds.get(dense.events[suffix.from as usize - 2] as usize).map(|step| step.0));
        if trail.is_shadowed(before) || trail.is_hopeless(corpus, traces.clone()) {
            return;
        }

        let mut columns = Columns::up_to(branch.support);
        let ahead = &self.ahead[own.clone()];
        columns.count(ahead);
        for (suffix, &ahead) in suffixes.iter().zip(ahead).filter(|(suffix, _)| suffix.weight > 1) {
            let mut surplus = suffix.weight - 1;
            while surplus != 0 {
                columns.add(ahead, surplus.trailing_zeros() as usize);
                surplus &= surplus - 1;
            }
        }

        self.next.clear();
        let (mut frequent, mut numbers) = (columns.at_least(trail.min_support), [0; MOST_KINDS]);
        while frequent != 0 {
            let number = frequent.trailing_zeros();
            numbers[self.next.len()] = number as u8;
            self.next.push((dense.kinds[number as usize].0, columns.get(number)));
            frequent &= frequent - 1;
        }
        for nth in trail.report(corpus, traces, &self.next, sink).rev() {
            self.branches.push(Branch {
                depth: branch.depth + 1,
                number: numbers[nth],
                support: self.next[nth].1,
                parent: own.clone(),
            });
        }
    }

    /// Writes the suffixes after the branch's kind behind those of its parent.
    fn project(&mut self, dense: &Dense, branch: &Branch) -> Range<usize> {
        let parent = branch.parent.clone();
        self.reserve(parent.end + parent.len());
        let (earlier, suffixes) = self.suffixes.split_at_mut(parent.end);
        let (earlier_ahead, ahead) = self.ahead.split_at_mut(parent.end);
        let mut kept = 0;
        for (&suffix, &ahead) in earlier[parent.start..].iter().zip(&earlier_ahead[parent.start..]) {
            suffixes[kept] = suffix;
            kept += (ahead >> (branch.number % 64) & 1) as usize;
        }
        let number = u8x16::splat(branch.number);
        for (suffix, ahead) in suffixes[..kept].iter_mut().zip(&mut *ahead) {
            let from = dense.find(number, suffix.from as usize) + 1;
            (suffix.from, *ahead) = (from as u32, dense.ahead[from]);
        }
        if !dense.twins.is_empty() {
            self.written.resize(dense.twins.len(), 0);
            let separate = std::mem::take(&mut kept);
            for nth in 0..separate {
                let suffix = Suffix { from: dense.twins[suffixes[nth].from as usize], ..suffixes[nth] };
                let written = &mut self.written[suffix.from as usize];
                if *written < kept && suffixes[*written].from == suffix.from {
                    suffixes[*written].weight += suffix.weight;
                } else {
                    (*written, suffixes[kept], ahead[kept]) = (kept, suffix, ahead[nth]);
                    kept += 1;
                }
            }
        }
        parent.end..parent.end + kept
    }
}
