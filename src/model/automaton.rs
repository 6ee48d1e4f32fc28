//! A flow as an automaton without empty moves. States are made only when a trace reaches them, so a `par` never becomes
//! the product of its branches.

use super::tree::{Part, Symbol};
use crate::limits::SCENARIO_STEPS;
use foldhash::HashMap;
use std::ops::Range;

/// A step's number, in the order in which the steps are written.
pub type StepId = u16;
/// A loop's number, in the same order and from 1. 0 is no loop.
pub type LoopId = u16;
pub type StateId = u32;

pub const START: StateId = 0;

const WORDS: usize = SCENARIO_STEPS / 64;

/// A set of steps. As a state: the last step that was played, and within a `par` the last of each branch.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Steps([u64; WORDS]);

impl Steps {
    fn only(step: StepId) -> Self {
        let mut steps = Steps::default();
        steps.0[usize::from(step) / 64] = 1 << (step % 64);
        steps
    }

    fn with(self, other: Steps) -> Self {
        Steps(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn without(self, other: Steps) -> Self {
        Steps(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    fn meets(self, other: Steps) -> bool {
        self.without(other) != self
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Step,
    Seq,
    Alt,
    Par,
    Opt,
    Loop(LoopId),
}

/// Nodes stand in the order in which they are written: a node's first child is the next, and `end` is its next sibling.
#[derive(Clone, Copy)]
struct Node {
    operator: Operator,
    end: u32,
    within: Steps,
    first: Steps,
    /// The fewest steps that lead through it.
    shortest: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub symbol: Symbol,
    pub step: StepId,
    /// The loop of which it begins a further round.
    pub restarts: LoopId,
    pub to: StateId,
}

struct State {
    last: Steps,
    /// Its edges, and the fewest steps to the end; once it has been reached.
    explored: Option<(Range<u32>, u32)>,
}

#[derive(Default)]
pub struct Automaton {
    nodes: Vec<Node>,
    symbols: Vec<Symbol>,
    loops: LoopId,
    states: Vec<State>,
    numbers: HashMap<Steps, StateId>,
    edges: Vec<Edge>,
    pub work: usize,
}

impl Automaton {
    /// Becomes the automaton of `flow`, which has at most [`SCENARIO_STEPS`] steps.
    pub fn load(&mut self, flow: &[Part]) {
        self.nodes.clear();
        self.symbols.clear();
        self.loops = 0;
        self.add_flow(flow);
        self.work += 4 * self.nodes.len();
        self.forget_states();
    }

    pub fn forget_states(&mut self) {
        self.states.clear();
        self.numbers.clear();
        self.edges.clear();
        self.state(Steps::default());
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    fn add_flow(&mut self, flow: &[Part]) {
        match flow {
            [part] => self.add_part(part),
            _ => self.add_node(Operator::Seq, |this| flow.iter().for_each(|part| this.add_part(part))),
        }
    }

    fn add_part(&mut self, part: &Part) {
        let operator = match *part {
            Part::Step(symbol) => {
                let (own, end) = (Steps::only(self.symbols.len() as StepId), self.nodes.len() as u32 + 1);
                self.symbols.push(symbol);
                return self.nodes.push(Node { operator: Operator::Step, end, within: own, first: own, shortest: 1 });
            }
            Part::Alt(_) => Operator::Alt,
            Part::Par(_) => Operator::Par,
            Part::Opt(_) => Operator::Opt,
            Part::Loop(_) => {
                self.loops += 1;
                Operator::Loop(self.loops)
            }
        };
        self.add_node(operator, |this| part.branches().iter().for_each(|branch| this.add_flow(branch)));
    }

    fn add_node(&mut self, operator: Operator, add_children: impl FnOnce(&mut Self)) {
        let at = self.nodes.len();
        let shortest = if operator == Operator::Alt { u32::MAX } else { 0 };
        let mut node = Node { operator, end: 0, within: Steps::default(), first: Steps::default(), shortest };
        self.nodes.push(node);
        add_children(self);
        node.end = self.nodes.len() as u32;
        let mut next = at + 1;
        while let Some(child) = self.nodes.get(next) {
            node.within = node.within.with(child.within);
            if operator != Operator::Seq || node.shortest == 0 {
                node.first = node.first.with(child.first);
            }
            node.shortest = match operator {
                Operator::Alt => node.shortest.min(child.shortest),
                Operator::Opt => 0,
                _ => node.shortest + child.shortest,
            };
            next = child.end as usize;
        }
        self.nodes[at] = node;
    }

    fn state(&mut self, last: Steps) -> StateId {
        *self.numbers.entry(last).or_insert_with(|| {
            self.states.push(State { last, explored: None });
            self.states.len() as StateId - 1
        })
    }

    /// Adds an edge for each of `steps`, to the state that has it beside `kept`.
    fn offer(&mut self, steps: Steps, kept: Steps, restarts: LoopId) {
        for (word, mut bits) in steps.0.into_iter().enumerate() {
            while bits != 0 {
                let step = (word * 64) as StepId + bits.trailing_zeros() as StepId;
                bits &= bits - 1;
                let to = self.state(kept.with(Steps::only(step)));
                self.edges.push(Edge { symbol: self.symbols[usize::from(step)], step, restarts, to });
                self.work += 6;
            }
        }
    }

    /// Adds the edges within a node, and returns the fewest steps that finish it.
    fn explore(&mut self, at: usize, last: Steps) -> u32 {
        let node = self.nodes[at];
        if !node.within.meets(last) {
            self.offer(node.first, last, 0);
            return node.shortest;
        }
        let (mut next, mut left, mut has_begun) = (at + 1, 0, false);
        let outside = last.without(node.within);
        while next < node.end as usize {
            let Node { end, within, first, shortest, .. } = self.nodes[next];
            if node.operator == Operator::Par || within.meets(last) {
                left += self.explore(next, last);
                has_begun = true;
            } else if has_begun && node.operator == Operator::Seq {
                if left == 0 {
                    self.offer(first, outside, 0);
                }
                left += shortest;
            }
            next = end as usize;
            self.work += 1;
        }
        if let (Operator::Loop(number), 0) = (node.operator, left) {
            self.offer(node.first, outside, number);
        }
        left
    }

    /// The numbers of a state's edges, and the fewest steps from it to the end.
    #[inline]
    pub fn moves(&mut self, state: StateId) -> (Range<u32>, u32) {
        if let Some(explored) = &self.states[state as usize].explored {
            return explored.clone();
        }
        let first = self.edges.len() as u32;
        let left = self.explore(0, self.states[state as usize].last);
        self.states[state as usize].explored.insert((first..self.edges.len() as u32, left)).clone()
    }

    #[inline]
    pub fn edge(&self, number: u32) -> Edge {
        self.edges[number as usize]
    }
}
