//! How good a flow is for a sample: it should allow what happened, allow little else, and be small.
//!
//! Fitness and precision are process mining's: the share of a trace that needs no edit, and the share of the events
//! allowed after a beginning that some trace takes. Traces that fit whole count extra. Each choice that a trace must make
//! costs a little, so that a slip in one trace of hundreds does not become a branch.

use super::align::{Aligner, Beam, Move};
use super::automaton::{START, StateId};
use super::sample::Weighted;
use super::tree::{self, Part, Symbol};
use crate::log::NONE;
use crate::thresholds::*;
use std::ops::Range;

/// On the sample.
#[derive(Clone, Copy, Default)]
pub struct Quality {
    pub f_score: f64,
    /// The share of the traces that fit whole.
    pub whole: f64,
}

/// A beginning that some mended trace has.
struct Prefix {
    symbol: Symbol,
    first_child: u32,
    sibling: u32,
    /// Where the flow may be after it.
    states: Range<u32>,
    /// Symbols that the flow allows next, and those that traces take.
    allowed: u32,
    taken: u32,
    bits: f32,
    /// The weight of the traces that go on from it.
    weight: f64,
}

#[derive(Default)]
struct Totals {
    weight: f64,
    fitness: f64,
    whole: f64,
    allowed: f64,
    taken: f64,
    bits: f64,
    edits: f64,
}

pub struct Scorer<'a> {
    pub sample: &'a Weighted,
    pub aligner: Aligner,
    taste: Taste,
    symbols: usize,
    total: f64,
    /// What a branch costs, however few traces come to it.
    branch_cost: f64,
    step_cost: f64,
    prefixes: Vec<Prefix>,
    states: Vec<StateId>,
    logarithms: Vec<f32>,
    /// After each trace, the last flow's score so far.
    pub course: Vec<f64>,
    /// The last flow's.
    pub quality: Quality,
}

pub const SEARCH_BEAM: Beam = Beam { lag: 4, width: 12 };

impl<'a> Scorer<'a> {
    pub fn new(sample: &'a Weighted, symbols: usize, taste: Taste) -> Self {
        let total = sample.total();
        let is_few = total < STRONG_INSTANCES.into();
        let (most, traces_for_a_step) = if is_few { (1.0, 0.0) } else { (LONE_BRANCH, TRACES_FOR_A_STEP) };
        Scorer {
            sample,
            aligner: Aligner::default(),
            taste,
            symbols,
            total,
            branch_cost: (LEAST_TRACES_OF_A_BRANCH / total).clamp(taste.least_share / 10.0, taste.least_share * most),
            step_cost: f64::max(
                STEP_COST * taste.choice,
                taste.whole * (traces_for_a_step / total).min(taste.least_share),
            ),
            prefixes: vec![],
            states: vec![],
            logarithms: (0..=crate::limits::SCENARIO_STEPS + 1).map(|n| libm::log2f(n.max(1) as f32)).collect(),
            course: vec![],
            quality: Quality::default(),
        }
    }

    fn size_cost(&self, flow: &[Part]) -> f64 {
        let (mut steps, mut branches, mut frames) = (0, 0, 0);
        tree::visit(flow, &mut |part| match part {
            Part::Step(_) => steps += 1,
            Part::Alt(all) => branches += all.len() - 1,
            Part::Opt(_) | Part::Loop(_) => branches += 1,
            Part::Par(all) => frames += all.len() - 1,
        });
        let copies = usize::saturating_sub(steps, self.symbols);
        let drawn = (steps + frames) as f64 * self.step_cost + copies as f64 * COPY_COST * self.taste.choice;
        drawn + self.taste.whole * branches as f64 * self.branch_cost
    }

    /// Adds the prefix whose states are the last in `states`, from `first` on.
    fn add_prefix(&mut self, symbol: Symbol, sibling: u32, first: usize) -> u32 {
        let automaton = &mut self.aligner.automaton;
        let (mut seen, mut allowed, mut may_end) = ([0u64; crate::limits::SCENARIO_STEPS / 64], 0, false);
        for &state in &self.states[first..] {
            let (edges, left) = automaton.moves(state);
            may_end |= left == 0;
            automaton.work += 4 + edges.len();
            for edge in edges {
                let next = automaton.edge(edge).symbol as usize;
                allowed += u32::from(seen[next / 64] >> (next % 64) & 1 == 0);
                seen[next / 64] |= 1 << (next % 64);
            }
        }
        let (states, bits) =
            (first as u32..self.states.len() as u32, self.logarithms[allowed as usize + usize::from(may_end)]);
        self.prefixes.push(Prefix { symbol, first_child: NONE, sibling, states, allowed, taken: 0, bits, weight: 0.0 });
        self.prefixes.len() as u32 - 1
    }

    fn child(&mut self, parent: usize, symbol: Symbol, totals: &mut Totals) -> usize {
        let mut child = self.prefixes[parent].first_child;
        while let Some(prefix) = self.prefixes.get(child as usize) {
            if prefix.symbol == symbol {
                return child as usize;
            }
            child = prefix.sibling;
        }
        let first = self.states.len();
        for at in self.prefixes[parent].states.clone() {
            for edge in self.aligner.automaton.moves(self.states[at as usize]).0 {
                let edge = self.aligner.automaton.edge(edge);
                if edge.symbol == symbol && !self.states[first..].contains(&edge.to) {
                    self.states.push(edge.to);
                }
            }
        }
        // Like steps in several branches of a `par` could make this grow without bound.
        self.states.truncate(first + 4 * SEARCH_BEAM.width);
        child = self.add_prefix(symbol, self.prefixes[parent].first_child, first);
        let parent = &mut self.prefixes[parent];
        parent.first_child = child;
        parent.taken += 1;
        totals.taken += parent.weight;
        child as usize
    }

    /// Counts the choices along the last alignment.
    fn follow(&mut self, weight: f64, totals: &mut Totals) {
        let mut at = 0;
        for nth in 0..self.aligner.moves.len() {
            let (Move::Play(edge) | Move::Skip(edge)) = self.aligner.moves[nth] else { continue };
            let next = self.child(at, edge.symbol, totals);
            let prefix = &mut self.prefixes[at];
            prefix.weight += weight;
            totals.allowed += weight * f64::from(prefix.allowed);
            totals.taken += weight * f64::from(prefix.taken);
            totals.bits += weight * f64::from(prefix.bits);
            at = next;
        }
        totals.bits += weight * f64::from(self.prefixes[at].bits);
        self.aligner.automaton.work += 2 * self.aligner.moves.len();
    }

    /// Higher is better. Gives up as soon as the flow is clearly more than `slack` behind a `rival`, which is
    /// another's [`Scorer::course`].
    pub fn score(&mut self, flow: &[Part], rival: &[f64], slack: f64) -> Option<f64> {
        self.aligner.automaton.load(flow);
        self.prefixes.clear();
        self.course.clear();
        self.states.clear();
        self.states.push(START);
        self.add_prefix(NONE, NONE, 0);
        let (shortest, size_cost) = (self.aligner.automaton.moves(START).1 as usize, self.size_cost(flow));
        let (mut totals, Taste { whole: worth, choice, edit, .. }) = (Totals::default(), self.taste);
        for (nth, (trace, weight)) in self.sample.iter().enumerate() {
            let edits = self.aligner.align(trace, SEARCH_BEAM);
            totals.weight += weight;
            totals.fitness += weight * (1.0 - f64::from(edits) / (trace.len() + shortest).max(1) as f64).max(0.0);
            totals.whole += if edits == 0 { weight } else { 0.0 };
            totals.edits += weight * f64::from(edits);
            self.follow(weight, &mut totals);
            let fitness = totals.fitness / totals.weight;
            let precision = if totals.allowed > 0.0 { totals.taken / totals.allowed } else { 1.0 };
            let f_score = 2.0 * fitness * precision / (fitness + precision).max(f64::MIN_POSITIVE);
            let whole = totals.whole / totals.weight;
            self.quality = Quality { f_score, whole };
            let score = libm::log(f_score.max(0.001)) + worth * whole
                - (choice * totals.bits + edit * totals.edits) / totals.weight
                - size_cost;
            self.course.push(score);
            let unseen = 1.0 - totals.weight / self.total;
            let doubt = RACE_MARGIN * unseen / (1.0 - unseen).max(0.3) / ((nth + 1) as f64).sqrt();
            if rival.get(nth).is_some_and(|rival| score + doubt + slack < *rival) {
                return None;
            }
        }
        self.course.last().copied()
    }
}
