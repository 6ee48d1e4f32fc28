//! The fewest events to drop from a trace, and steps to skip, so that a flow allows it.
//!
//! All that `k` edits reach is found before `k + 1` are tried, so a trace that fits costs about its length, and whether it
//! fits is exact. Where it does not, attempts that have fallen far behind the furthest are given up.

use super::automaton::{Automaton, Edge, START, StateId};
use super::tree::Symbol;
use crate::log::NONE;

#[derive(Clone, Copy)]
pub enum Move {
    /// The next event plays a step.
    Play(Edge),
    /// A step has no event.
    Skip(Edge),
    /// The next event has no step.
    Extra,
}

/// How far from the best attempt the others may be.
#[derive(Clone, Copy)]
pub struct Beam {
    /// Events behind the furthest.
    pub lag: u32,
    /// Attempts with one number of edits.
    pub width: usize,
}

#[derive(Clone, Copy)]
struct Attempt {
    state: StateId,
    read: u32,
    before: u32,
    /// [`NONE`] after an extra event.
    edge: u32,
}

/// Places in a trace that are remembered for each state. Forgetting one costs only time.
const REMEMBERED: usize = 16;

#[derive(Default)]
pub struct Aligner {
    pub automaton: Automaton,
    /// The last alignment.
    pub moves: Vec<Move>,
    attempts: Vec<Attempt>,
    frontier: Vec<u32>,
    /// For each state, where it was reached, counted through all traces so that nothing need be cleared.
    reached: Vec<u64>,
    origin: u64,
}

impl Aligner {
    #[inline]
    fn try_out(&mut self, attempt: Attempt) {
        let slot = attempt.state as usize * REMEMBERED + attempt.read as usize % REMEMBERED;
        if slot >= self.reached.len() {
            self.reached.resize(2 * (slot + REMEMBERED), 0);
        }
        let place = self.origin + u64::from(attempt.read);
        if std::mem::replace(&mut self.reached[slot], place) != place {
            self.attempts.push(attempt);
        }
    }

    /// Returns the number of edits, and leaves the alignment in `moves`.
    pub fn align(&mut self, trace: &[Symbol], beam: Beam) -> u32 {
        self.origin += 1;
        self.attempts.clear();
        self.try_out(Attempt { state: START, read: 0, before: NONE, edge: NONE });
        let (mut best, mut furthest, mut first) = ((u32::MAX, 0), 0, 0);
        for edits in 0.. {
            let mut next = first;
            while let Some(&Attempt { state, read, .. }) = self.attempts.get(next) {
                let (edges, left) = self.automaton.moves(state);
                furthest = furthest.max(read);
                match trace.get(read as usize) {
                    None if edits + left < best.0 => best = (edits + left, next),
                    None => {}
                    Some(&symbol) => {
                        self.automaton.work += edges.len() / 2;
                        for edge in edges {
                            let Edge { symbol: played, to, .. } = self.automaton.edge(edge);
                            if played == symbol {
                                self.try_out(Attempt { state: to, read: read + 1, before: next as u32, edge });
                            }
                        }
                    }
                }
                next += 1;
            }
            if best.0 <= edits + 1 || first == next {
                break;
            }
            self.edit(first..next, furthest.saturating_sub(beam.lag)..trace.len() as u32, beam.width);
            first = next;
        }
        self.origin += trace.len() as u64;
        self.automaton.work += 2 * self.attempts.len();
        self.trace_back(best.1);
        best.0
    }

    /// Gives one more edit to the furthest of these attempts.
    fn edit(&mut self, attempts: std::ops::Range<usize>, reads: std::ops::Range<u32>, width: usize) {
        let mut frontier = std::mem::take(&mut self.frontier);
        frontier.clear();
        frontier.extend(attempts.filter(|&at| reads.contains(&self.attempts[at].read)).map(|at| at as u32));
        frontier.sort_unstable_by_key(|&at| (!self.attempts[at as usize].read, at));
        for &before in frontier.iter().take(width) {
            let Attempt { state, read, .. } = self.attempts[before as usize];
            self.try_out(Attempt { state, read: read + 1, before, edge: NONE });
            let edges = self.automaton.moves(state).0;
            self.automaton.work += edges.len();
            for edge in edges {
                self.try_out(Attempt { state: self.automaton.edge(edge).to, read, before, edge });
            }
        }
        self.automaton.work += frontier.len();
        self.frontier = frontier;
    }

    fn trace_back(&mut self, last: usize) {
        self.moves.clear();
        let mut attempt = self.attempts[last];
        while let Some(&before) = self.attempts.get(attempt.before as usize) {
            self.moves.push(match attempt.edge {
                NONE => Move::Extra,
                edge if before.read == attempt.read => Move::Skip(self.automaton.edge(edge)),
                edge => Move::Play(self.automaton.edge(edge)),
            });
            attempt = before;
        }
        self.moves.reverse();
        let automaton = &mut self.automaton;
        let (mut edges, mut left) = automaton.moves(self.attempts[last].state);
        while let Some(edge) = edges.next().filter(|_| left > 0).map(|edge| automaton.edge(edge)) {
            if automaton.moves(edge.to).1 < left {
                self.moves.push(Move::Skip(edge));
                (edges, left) = automaton.moves(edge.to);
            }
        }
    }
}
