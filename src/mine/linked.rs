//! The corpus as the searches walk it, and the scan that they all share: which kinds come next, and where.

use crate::log::{Corpus, Index, Kind, NONE};

/// An event with links to its neighbours of the same kind.
#[derive(Clone, Copy)]
pub struct Link {
    pub kind: Kind,
    /// One past the previous position of this kind, or 0.
    pub after_previous: u32,
    /// The next position of this kind in the same trace, or [`NONE`].
    pub next: u32,
}

/// Shared by all threads. Costs 24 bytes an event.
pub struct LinkedCorpus {
    pub corpus: Corpus,
    pub index: Index,
    pub links: Vec<Link>,
}

impl LinkedCorpus {
    pub fn new(corpus: Corpus) -> Self {
        let mut links: Vec<Link> = Vec::with_capacity(corpus.traces.events.len());
        let mut after_latest = vec![0u32; corpus.kinds()];
        for trace in corpus.traces.iter() {
            let start = links.len() as u32;
            for &kind in trace {
                let position = links.len() as u32;
                let after_previous = std::mem::replace(&mut after_latest[kind as usize], position + 1);
                if after_previous > start {
                    links[after_previous as usize - 1].next = position;
                }
                links.push(Link { kind, after_previous, next: NONE });
            }
        }
        LinkedCorpus { index: Index::new(&corpus.traces, corpus.kinds()), corpus, links }
    }

    pub fn weight_at(&self, position: u32) -> u32 {
        self.corpus.weights[self.index.trace_of[position as usize] as usize]
    }

    pub fn trace_around(&self, position: u32) -> std::ops::Range<usize> {
        self.corpus.traces.range(self.index.trace_of[position as usize] as usize)
    }
}

/// The positions `from..to` of one trace. A kind counts at its first position there, unless it was seen from `since` on.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub since: u32,
    pub from: u32,
    pub to: u32,
    pub weight: u32,
}

/// Both of its passes are free of branches, which on real logs are a coin toss.
pub struct Census {
    pub min_support: u32,
    /// Per kind; all zero between calls.
    tally: Vec<u32>,
    /// The kinds with a tally, and room for one more.
    tallied: Vec<Kind>,
    /// For each watched kind its number, else [`NONE`].
    numbers: Vec<u32>,
    found: Vec<(u32, u32)>,
    pub work: usize,
}

impl Census {
    pub fn new(kinds: usize, min_support: u32) -> Self {
        let (tally, numbers, tallied) = (vec![0; kinds], vec![NONE; kinds], vec![0; kinds + 1]);
        Census { min_support, tally, tallied, numbers, found: vec![], work: 0 }
    }

    /// The frequent kinds in ascending order, with their supports.
    pub fn frequent(&mut self, links: &[Link], stretches: impl ExactSizeIterator<Item = Stretch>) -> Vec<(Kind, u32)> {
        // Listing the kinds met costs more than reading all the tallies, unless there are very many.
        let listing = self.tally.len() > 8 * stretches.len();
        let mut tallied = 0;
        for Stretch { since, from, to, weight } in stretches {
            self.work += (to - from) as usize + 4;
            for link in &links[from as usize..to as usize] {
                let weight = if link.after_previous <= since { weight } else { 0 };
                let tally = &mut self.tally[link.kind as usize];
                if listing {
                    self.tallied[tallied] = link.kind;
                    tallied += usize::from((*tally == 0) & (weight != 0));
                }
                *tally += weight;
            }
        }
        let take = |kind: Kind| {
            Some((kind, std::mem::take(&mut self.tally[kind as usize]))).filter(|kind| kind.1 >= self.min_support)
        };
        let mut kinds: Vec<(Kind, u32)> = match listing {
            true => self.tallied[..tallied].iter().copied().filter_map(take).collect(),
            false => (0..self.numbers.len() as u32).filter_map(take).collect(),
        };
        kinds.sort_unstable();
        kinds
    }

    /// Numbers `kinds` from `first`, for [`Self::watched`].
    pub fn watch(&mut self, kinds: &[(Kind, u32)], first: usize) {
        kinds.iter().zip(first as u32..).for_each(|(&(kind, _), number)| self.numbers[kind as usize] = number);
    }

    pub fn unwatch(&mut self, kinds: &[(Kind, u32)]) {
        kinds.iter().for_each(|&(kind, _)| self.numbers[kind as usize] = NONE);
    }

    /// The position and number of each watched kind that counts in `stretch`.
    #[inline]
    pub fn watched(&mut self, links: &[Link], Stretch { since, from, to, .. }: Stretch) -> &[(u32, u32)] {
        let links = &links[from as usize..to as usize];
        if self.found.len() < links.len() {
            self.found.resize(links.len(), (0, 0));
        }
        let mut found = 0;
        for (position, link) in (from..).zip(links) {
            let number = self.numbers[link.kind as usize];
            self.found[found] = (position, number);
            found += usize::from((link.after_previous <= since) & (number != NONE));
        }
        self.work += links.len() + 4;
        &self.found[..found]
    }

    /// For each of `kinds`, what `make` makes of each stretch that has it, given the stretch's number and the position.
    pub fn deliver<T>(
        &mut self,
        links: &[Link],
        stretches: impl ExactSizeIterator<Item = Stretch>,
        kinds: &[(Kind, u32)],
        make: impl Fn(usize, u32) -> T,
    ) -> Vec<Vec<T>> {
        let mut lists: Vec<Vec<T>> =
            kinds.iter().map(|kind| Vec::with_capacity(stretches.len().min(kind.1 as usize))).collect();
        self.watch(kinds, 0);
        for (nth, stretch) in stretches.enumerate().take_while(|_| !kinds.is_empty()) {
            for &(position, number) in self.watched(links, stretch) {
                lists[number as usize].push(make(nth, position));
            }
        }
        self.unwatch(kinds);
        lists
    }
}
