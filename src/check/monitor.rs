//! A scenario compiled to an automaton, which every reading of a chart runs on.
//!
//! A state is a term: what is still owed. Playing a step leads to the term's derivative. Terms are made only when a trace
//! reaches them, so a `par` never becomes the product of its branches.

use crate::error::{Limit, Result, fail};
use crate::limits;
use crate::log::{Kind, Names};
use crate::scenario::{Branch, Message, Node, Scenario, steps_of};
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct State(u32);

const DONE: State = State(0);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    Done,
    Step(u32),
    /// Neither is done. Long sequences lean to the right, and are walked without recursion.
    Then(State, State),
    Alt(Vec<State>),
    Loop {
        min: u32,
        max: Option<u32>,
        round: State,
    },
    /// Each branch with the number of its shape, until it begins. Of those alike, the first must begin first.
    Par(Vec<(State, Option<u32>)>),
    /// Steps that are ordered only where they share a lifeline.
    ByLifelines(Vec<u32>),
    Never(Vec<u32>),
}

#[derive(Clone)]
pub(crate) struct Move {
    pub step: u32,
    pub next: State,
    /// The steps of the `never`s that it passes. None of their kinds may have come since the last move.
    pub forbidden: Vec<u32>,
}

/// What may happen in a state.
#[derive(Default)]
pub(crate) struct Options {
    /// In the order of writing.
    pub moves: Vec<Move>,
    /// For each way to end here, the steps that it forbids.
    pub ends: Vec<Vec<u32>>,
}

/// What orders the steps of a sequence.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ordering {
    Total,
    /// Shared lifelines do. With `after_premise`, all else waits for the premise too.
    ByLifelines {
        after_premise: bool,
    },
}

pub(crate) struct Monitor {
    /// By step.
    pub kinds: Vec<Kind>,
    lifelines: Vec<[u32; 2]>,
    /// The kinds of the steps that can be played. Every other kind is erased, unless a `never` looks out for it.
    pub own: HashSet<Kind>,
    pub watched: HashSet<Kind>,
    pub start: State,
    terms: Vec<Term>,
    states: HashMap<Term, State>,
    options: Vec<Option<Rc<Options>>>,
    /// The terms and moves made, and the parts in them.
    size: usize,
}

impl Monitor {
    /// `kinds` has the kind of each step. The scenario must be valid.
    pub fn new(scenario: &Scenario, kinds: &[Kind], ordering: Ordering) -> Self {
        let mut names = Names::default();
        let ends = |step: &Message| {
            let event = step.on_lifelines();
            let callee = names.intern(&*event.callee);
            [if event.caller.is_empty() { callee } else { names.intern(&*event.caller) }, callee]
        };
        let mut monitor = Monitor {
            kinds: kinds.to_vec(),
            lifelines: scenario.steps().take_while(|_| ordering != Ordering::Total).map(ends).collect(),
            own: HashSet::default(),
            watched: HashSet::default(),
            start: DONE,
            terms: vec![],
            states: HashMap::default(),
            options: vec![],
            size: 0,
        };
        monitor.state(Term::Done);
        monitor.start = monitor.sequence(&scenario.body, &mut 0, ordering);
        monitor
    }

    fn state(&mut self, term: Term) -> State {
        *self.states.entry(term).or_insert_with_key(|term| {
            self.size += match term {
                Term::Par(parts) => 1 + parts.len() / 8,
                Term::ByLifelines(steps) => 1 + steps.len() / 32,
                _ => 1,
            };
            self.terms.push(term.clone());
            self.options.push(None);
            State(self.terms.len() as u32 - 1)
        })
    }

    fn then(&mut self, first: State, rest: State) -> State {
        match (first, rest) {
            (DONE, only) | (only, DONE) => only,
            _ => self.state(Term::Then(first, rest)),
        }
    }

    /// `step` is the number of the first step, and is moved past the last.
    fn sequence(&mut self, nodes: &[Node], step: &mut u32, ordering: Ordering) -> State {
        let are_loose = |a: &Node, b: &Node| match (a, b, ordering) {
            (Node::Step(a), Node::Step(b), Ordering::ByLifelines { after_premise }) => {
                !after_premise || a.premise == b.premise
            }
            _ => false,
        };
        let part = |run: &[Node]| match run {
            [node] => self.node(node, step, ordering),
            _ => {
                let steps = self.take_steps(run.len(), step, true);
                self.state(Term::ByLifelines(steps))
            }
        };
        let parts: Vec<State> = nodes.chunk_by(are_loose).map(part).collect();
        parts.into_iter().rev().fold(DONE, |rest, first| self.then(first, rest))
    }

    fn take_steps(&mut self, count: usize, step: &mut u32, are_played: bool) -> Vec<u32> {
        let steps: Vec<u32> = (*step..).take(count).collect();
        *step += count as u32;
        let kinds = steps.iter().map(|&step| self.kinds[step as usize]);
        if are_played { &mut self.own } else { &mut self.watched }.extend(kinds);
        steps
    }

    fn node(&mut self, node: &Node, step: &mut u32, ordering: Ordering) -> State {
        let mut branch = |branch: &Branch| self.sequence(&branch.body, step, ordering);
        let term = match node {
            Node::Step(_) => Term::Step(self.take_steps(1, step, true)[0]),
            Node::Never(steps) => Term::Never(self.take_steps(steps.len(), step, false)),
            Node::Alt(branches) => Term::Alt(branches.iter().map(branch).collect()),
            Node::Opt(body) => Term::Alt(vec![branch(body), DONE]),
            Node::Loop { min, max, round } | Node::FanOut { min, max, round } => {
                Term::Loop { min: *min, max: *max, round: branch(round) }
            }
            Node::Par(branches) => {
                let shape = |nth: usize| {
                    let is_plain = steps_of(&branches[nth].body).all(|step| !step.premise);
                    let first = branches[..nth].iter().position(|other| is_plain && other.body == branches[nth].body);
                    Some(first.unwrap_or(nth) as u32)
                };
                let parts = branches.iter().enumerate().map(|(nth, own)| (branch(own), shape(nth)));
                Term::Par(parts.filter(|part| part.0 != DONE).collect())
            }
        };
        self.state(term)
    }

    pub fn options(&mut self, state: State) -> Result<Rc<Options>> {
        if let Some(known) = &self.options[state.0 as usize] {
            return Ok(known.clone());
        }
        let mut options = self.derive(state)?;
        options.ends.sort();
        options.ends.dedup();
        if options.ends.first().is_some_and(Vec::is_empty) {
            options.ends.truncate(1);
        }
        self.size += (options.moves.len() + options.ends.len()) / 4;
        self.check_size(0)?;
        Ok(self.options[state.0 as usize].insert(Rc::new(options)).clone())
    }

    fn check_size(&self, more: usize) -> Result<()> {
        if self.size + more > limits::MONITOR_STATES {
            fail!(Limit::MonitorStates);
        }
        Ok(())
    }

    fn derive(&mut self, state: State) -> Result<Options> {
        let free = |step: u32, next: State| Move { step, next, forbidden: vec![] };
        let mut all = Options::default();
        match self.terms[state.0 as usize].clone() {
            Term::Done => all.ends.push(vec![]),
            Term::Never(steps) => all.ends.push(steps),
            Term::Step(step) => all.moves.push(free(step, DONE)),
            Term::Then(..) => return self.derive_sequence(state),
            Term::Alt(branches) => {
                for branch in branches {
                    let own = self.options(branch)?;
                    all.moves.extend_from_slice(&own.moves);
                    all.ends.extend_from_slice(&own.ends);
                }
            }
            Term::Loop { min, max, round } => {
                let own = self.options(round)?;
                // Rounds that are empty can make up any number.
                let min = if own.ends.is_empty() { min } else { 0 };
                let rest = match max.map(|max| max - 1) {
                    Some(0) => DONE,
                    max => self.state(Term::Loop { min: min.saturating_sub(1), max, round }),
                };
                all.moves.extend(own.moves.iter().map(|own| free(own.step, self.then(own.next, rest))));
                all.ends.extend((min == 0).then(Vec::new));
            }
            Term::Par(parts) => {
                let (mut may_end, mut shapes) = (true, HashSet::default());
                for (nth, &(part, shape)) in parts.iter().enumerate() {
                    let own = self.options(part)?;
                    may_end &= !own.ends.is_empty();
                    let is_first_of_its_shape = shape.is_none_or(|shape| shapes.insert(shape));
                    for own in own.moves.iter().filter(|_| is_first_of_its_shape) {
                        let mut rest = parts.clone();
                        rest[nth] = (own.next, None);
                        rest.retain(|part| part.0 != DONE);
                        let next = if rest.is_empty() { DONE } else { self.state(Term::Par(rest)) };
                        all.moves.push(free(own.step, next));
                    }
                    self.check_size(0)?;
                }
                all.ends.extend(may_end.then(Vec::new));
            }
            Term::ByLifelines(steps) => {
                let mut busy = HashSet::default();
                for (nth, &step) in steps.iter().enumerate() {
                    let ends = self.lifelines[step as usize];
                    if ends.iter().all(|end| !busy.contains(end)) {
                        let rest = [&steps[..nth], &steps[nth + 1..]].concat();
                        all.moves
                            .push(free(step, if rest.is_empty() { DONE } else { self.state(Term::ByLifelines(rest)) }));
                    }
                    busy.extend(ends);
                }
            }
        }
        Ok(all)
    }

    /// Goes along the sequence for as long as its parts may be empty.
    fn derive_sequence(&mut self, mut state: State) -> Result<Options> {
        let mut all = Options { moves: vec![], ends: vec![vec![]] };
        while state != DONE && !all.ends.is_empty() {
            let (first, rest) = match self.terms[state.0 as usize] {
                Term::Then(first, rest) => (first, rest),
                _ => (state, DONE),
            };
            let own = self.options(first)?;
            self.check_size(all.moves.len() + all.ends.len() * (own.moves.len() + own.ends.len()))?;
            for passed in std::mem::take(&mut all.ends) {
                for own in &own.moves {
                    let forbidden = [&passed[..], &own.forbidden].concat();
                    all.moves.push(Move { step: own.step, next: self.then(own.next, rest), forbidden });
                }
                all.ends.extend(own.ends.iter().map(|end| [&passed[..], end].concat()));
            }
            state = rest;
        }
        Ok(all)
    }
}
