//! Whether another event fits into a gap of a path, after Wang and Han's BIDE.
//!
//! The gap before step `i` reaches, in one trace, from the earliest match of the steps before it to the latest match of
//! the steps from it on. If that latest match is kept within the path's first match, whatever fits in all traces also fits
//! every longer path, so the whole branch can go.

use crate::log::{Corpus, Kind, Marks};
use std::ops::Range;

pub struct Closure {
    gaps: Vec<Range<usize>>,
    /// The gaps and kinds that fit in every trace so far, by gap.
    survivors: Vec<(usize, Kind)>,
    present: Marks,
    tallies: Vec<u32>,
    pub work: usize,
}

impl Closure {
    pub fn new(kinds: usize) -> Self {
        Closure { gaps: vec![], survivors: vec![], present: Marks::new(kinds), tallies: vec![0; kinds], work: 0 }
    }

    /// Appends the path's gaps in `trace`, as positions in the corpus.
    fn find_gaps(&mut self, corpus: &Corpus, path: &[Kind], trace: u32, to_the_end: bool) {
        let (events, range) = (&corpus.traces.events, corpus.traces.range(trace as usize));
        let (first, mut at) = (self.gaps.len(), range.start);
        for &kind in path {
            self.gaps.push(at..at);
            at += events[at..range.end].iter().position(|&event| event == kind).unwrap_or(0) + 1;
        }
        if to_the_end {
            at = range.end;
        }
        self.work += 2 * (at - range.start);
        for (gap, &kind) in self.gaps[first..].iter_mut().zip(path).rev() {
            at = events[..at].iter().rposition(|&event| event == kind).unwrap_or(0);
            gap.end = at;
        }
    }

    pub fn always_fits_another(
        &mut self,
        corpus: &Corpus,
        path: &[Kind],
        traces: impl Iterator<Item = u32>,
        to_the_end: bool,
    ) -> bool {
        self.survivors.clear();
        for (nth, trace) in traces.enumerate() {
            self.gaps.clear();
            self.find_gaps(corpus, path, trace, to_the_end);
            let Closure { gaps, survivors, present, work, .. } = self;
            let mut events_in = |gap: usize| {
                *work += gaps[gap].len();
                corpus.traces.events[gaps[gap].clone()].iter().copied()
            };
            if nth == 0 {
                for gap in 0..path.len() {
                    present.clear();
                    survivors.extend(events_in(gap).filter(|&kind| present.insert(kind)).map(|kind| (gap, kind)));
                }
            } else {
                let mut marked = usize::MAX;
                survivors.retain(|&(gap, kind)| {
                    if std::mem::replace(&mut marked, gap) != gap {
                        present.clear();
                        events_in(gap).for_each(|kind| _ = present.insert(kind));
                    }
                    present.contains(kind)
                });
            }
            if survivors.is_empty() {
                return false;
            }
        }
        true
    }

    /// Whether some kind fits the same gap in traces of weight `min_support`.
    pub fn often_fits_another(
        &mut self,
        corpus: &Corpus,
        path: &[Kind],
        traces: impl Iterator<Item = u32>,
        min_support: u32,
    ) -> bool {
        self.gaps.clear();
        let traces: Vec<u32> = traces.inspect(|&trace| self.find_gaps(corpus, path, trace, true)).collect();
        let mut tallied = Vec::new();
        (0..path.len()).any(|gap| {
            let frequent = traces.iter().zip(self.gaps.chunks(path.len())).any(|(&trace, gaps)| {
                self.present.clear();
                self.work += 2 * gaps[gap].len();
                corpus.traces.events[gaps[gap].clone()].iter().filter(|&&kind| self.present.insert(kind)).any(|&kind| {
                    let tally = &mut self.tallies[kind as usize];
                    tallied.extend((*tally == 0).then_some(kind));
                    *tally += corpus.weights[trace as usize];
                    *tally >= min_support
                })
            });
            tallied.drain(..).for_each(|kind| self.tallies[kind as usize] = 0);
            frequent
        })
    }
}
