//! Small changes to a flow: some at random, and some aimed at where traces do not fit it.

use super::induce::induce;
use super::misfits::{Misfits, passes};
use super::sample::Weighted;
use super::tree::{self, Flow, Part, Symbol, line};
use fastrand::Rng;
use std::ops::Range;

/// Some neighbouring parts of a flow.
struct Site<'a> {
    flow: &'a mut Flow,
    parts: Range<usize>,
    /// The number of the first step in `flow`.
    first_step: usize,
}

impl Site<'_> {
    fn steps(&self) -> Range<usize> {
        let first = self.first_step + tree::steps(&self.flow[..self.parts.start]);
        first..first + tree::steps(&self.flow[self.parts.clone()])
    }

    fn replace(self, change: impl FnOnce(Flow) -> Flow) {
        let old = self.flow.drain(self.parts.clone()).collect();
        self.flow.splice(self.parts.start..self.parts.start, change(old));
    }
}

pub struct Editor<'a> {
    pub rng: &'a mut Rng,
    pub sample: &'a Weighted,
    pub misfits: &'a Misfits,
    pub symbols: usize,
    pub work: usize,
}

impl Editor<'_> {
    /// The same on every machine, which a `usize` would not be.
    fn below(&mut self, bound: usize) -> usize {
        self.rng.u32(..bound.max(1) as u32) as usize
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// Parts around a step, at any depth.
    fn site<'f>(&mut self, mut flow: &'f mut Flow, step: usize) -> Site<'f> {
        let mut first_step = 0;
        loop {
            let (mut at, mut first) = (0, first_step);
            while at + 1 < flow.len() && first + flow[at].steps() <= step {
                first += flow[at].steps();
                at += 1;
            }
            let inner = flow.get(at).map_or(0, |part| tree::depth(std::slice::from_ref(part)));
            if inner == 0 || self.one_in(inner.min(4) + 1) {
                let mut parts = at..flow.len().min(at + 1);
                while self.rng.bool() && parts.len() < flow.len() {
                    match parts.end == flow.len() || (parts.start > 0 && self.rng.bool()) {
                        true => parts.start -= 1 + self.below(parts.start.min(2)),
                        false => parts.end += 1 + self.below((flow.len() - parts.end).min(3)),
                    }
                }
                return Site { flow, parts, first_step };
            }
            let (branches, mut nth) = (flow[at].branches_mut(), 0);
            while nth + 1 < branches.len() && first + tree::steps(&branches[nth]) <= step {
                first += tree::steps(&branches[nth]);
                nth += 1;
            }
            (flow, first_step) = (&mut branches[nth], first);
        }
    }

    /// A changed copy of `flow`. It may be untidy, or the same.
    pub fn edit(&mut self, flow: &Flow) -> Flow {
        let (mut edited, steps) = (flow.clone(), tree::steps(flow));
        self.work += 40 * steps + 100;
        let deviations = &self.misfits.deviations;
        let Some(&(.., total)) = deviations.last().filter(|_| self.rng.bool()) else {
            let step = self.below(steps);
            self.reshape(&mut edited, step);
            return edited;
        };
        let drawn = self.rng.f64() * total;
        let (trace, at, _) = deviations[deviations.partition_point(|deviation| deviation.2 < drawn)];
        let trace = &self.misfits.traces[trace];
        let near = match trace[at..].iter().find(|placed| !placed.is_extra) {
            Some(next) if self.rng.bool() => next.step,
            _ => trace[at].step,
        };
        match self.below(10) {
            0..=4 if trace[at].is_extra => {
                let start = at - trace[..at].iter().rev().take_while(|placed| placed.is_extra).count();
                let run = trace[start..].iter().take_while(|placed| placed.is_extra).filter_map(|placed| placed.symbol);
                let mut run: Vec<Symbol> =
                    if self.rng.bool() { run.collect() } else { trace[at].symbol.into_iter().collect() };
                run.dedup();
                if run.iter().all(|&symbol| (symbol as usize) < self.symbols) {
                    if self.one_in(4) {
                        remove(&mut edited, &run);
                    }
                    let site = self.site(&mut edited, near);
                    self.insert(site, line(&run));
                }
            }
            0..=2 => self.site(&mut edited, near).replace(|old| vec![Part::Opt(old)]),
            5 | 6 => {
                let site = self.site(&mut edited, near);
                let own = passes(trace, &site.steps()).find(|pass| pass.0.end > at).map(|pass| self.known(pass.1));
                site.replace(|old| vec![Part::Alt([old].into_iter().chain(own.map(|own| line(&own))).collect())]);
            }
            _ => self.reshape(&mut edited, near),
        }
        edited
    }

    fn known(&self, mut events: Vec<Symbol>) -> Vec<Symbol> {
        events.retain(|&symbol| (symbol as usize) < self.symbols);
        events
    }

    /// Puts `new` before, after, instead of or beside the site.
    fn insert(&mut self, site: Site, mut new: Flow) {
        if self.one_in(5) {
            new = vec![Part::Loop(new)];
        }
        let way = self.below(10);
        if way < 7 && !self.one_in(4) {
            new = vec![Part::Opt(new)];
        }
        site.replace(|old| match way {
            0 | 1 => [old, new].concat(),
            2 | 3 => [new, old].concat(),
            4 | 5 => vec![Part::Par(vec![old, new])],
            6 => vec![Part::Loop(vec![Part::Alt(vec![old, new])])],
            _ => vec![Part::Alt(vec![old, new])],
        });
    }

    fn reshape(&mut self, flow: &mut Flow, step: usize) {
        let steps = tree::steps(flow);
        let site = self.site(flow, step);
        match self.below(24) {
            0 => site.replace(|old| vec![Part::Opt(old)]),
            1 => site.replace(|old| vec![Part::Loop(old)]),
            2 | 3 => site.replace(|_| vec![]),
            4..=7 => site.replace(|old| self.regroup(old)),
            8..=12 => site.replace(|old| self.change_fragment(old)),
            13..=17 => self.shift(site),
            18 if self.one_in(2) => self.mine_again(site),
            way => {
                let mut moved = site.flow[site.parts.clone()].to_vec();
                if way < 23 {
                    site.replace(|_| vec![]);
                }
                if let ([Part::Opt(inner)], true) = (&mut moved[..], self.rng.bool()) {
                    moved = std::mem::take(inner);
                }
                let target = if self.rng.bool() { self.below(steps) } else { (step + self.below(7)).saturating_sub(3) };
                let site = self.site(flow, target);
                self.insert(site, moved);
            }
        }
    }

    /// Two halves in another relation.
    fn regroup(&mut self, mut first: Flow) -> Flow {
        let second = first.split_off((1 + self.below(first.len().saturating_sub(1))).min(first.len()));
        let rounds = |body: Flow| Part::Opt(vec![Part::Loop(body)]);
        match self.below(7) {
            0 | 1 => vec![Part::Alt(vec![first, second])],
            2 | 3 => vec![Part::Par(vec![first, second])],
            4 => [second, first].concat(),
            5 => vec![Part::Loop(vec![Part::Alt(vec![first, second])])],
            _ => [first.clone(), vec![rounds([plain(second), first].concat())]].concat(),
        }
    }

    /// Opens a fragment among `parts`, makes it another kind, or takes a branch out of it.
    fn change_fragment(&mut self, mut parts: Flow) -> Flow {
        let start = self.below(parts.len());
        let Some(at) = (start..parts.len()).chain(0..start).find(|&at| !parts[at].branches().is_empty()) else {
            return parts;
        };
        let mut part = parts.remove(at);
        let nth = self.below(part.branches().len());
        let own = std::mem::take(&mut part.branches_mut()[nth]);
        let rest: Vec<Flow> = part.branches().iter().filter(|branch| !branch.is_empty()).cloned().collect();
        let changed = match (part, self.below(7)) {
            (Part::Loop(_), 0) => [own.clone(), vec![Part::Opt(own)]].concat(),
            (Part::Loop(_), 1) => [own.clone(), vec![Part::Loop(own)]].concat(),
            (Part::Loop(_), 2) if own.len() > 1 => {
                let (first, second) = own.split_at(1 + self.below(own.len() - 1));
                [first.to_vec(), vec![Part::Opt(vec![Part::Loop([plain(second.to_vec()), first.to_vec()].concat())])]]
                    .concat()
            }
            (Part::Opt(_) | Part::Loop(_), _) | (_, 0) => own,
            (Part::Alt(_), 1 | 2) => vec![Part::Alt(rest)],
            (Part::Alt(_), 3) => vec![Part::Par(vec![own, vec![Part::Alt(rest)]])],
            (Part::Alt(_), 4) => vec![Part::Opt(own), Part::Alt(rest)],
            (Part::Alt(_), 5) => vec![Part::Alt(rest), Part::Opt(own)],
            (Part::Alt(_), _) => vec![Part::Opt(own), Part::Opt(vec![Part::Alt(rest)])],
            (_, 1) => vec![Part::Par(rest)],
            (_, 2) => vec![Part::Alt(vec![own, vec![Part::Par(rest)]])],
            (_, 3 | 4) => [own, vec![Part::Par(rest)]].concat(),
            _ => [vec![Part::Par(rest)], own].concat(),
        };
        parts.splice(at..at, changed);
        parts
    }

    /// Moves parts across a fragment's upper or lower border.
    fn shift(&mut self, Site { flow, parts, .. }: Site) {
        let near = parts.start.saturating_sub(1)..flow.len().min(parts.end + 1);
        let start = near.start + self.below(near.len());
        let Some(at) = (start..near.end).chain(near.start..start).find(|&at| !flow[at].branches().is_empty()) else {
            return;
        };
        let (is_upper, nth) = (self.rng.bool(), self.below(flow[at].branches().len()));
        let many = if self.one_in(3) { 1 + self.below(8) } else { 1 };
        if self.one_in(3) {
            let branch = &mut flow[at].branches_mut()[nth];
            let taken =
                if is_upper { 0..many.min(branch.len()) } else { branch.len().saturating_sub(many)..branch.len() };
            let mut moved: Flow = branch.drain(taken).collect();
            if self.one_in(3) {
                moved = vec![Part::Opt(moved)];
            }
            let to = at + usize::from(!is_upper);
            flow.splice(to..to, moved);
            return;
        }
        let taken = if is_upper { at.saturating_sub(many)..at } else { at + 1..flow.len().min(at + 1 + many) };
        let (mut moved, at): (Flow, _) = (flow.drain(taken.clone()).collect(), at.min(taken.start));
        if self.rng.bool() {
            moved = plain(moved);
        }
        // All branches but one is how a choice comes to end a trace early.
        let way = if let Part::Alt(_) = flow[at] { self.below(3) } else { 0 };
        for (own, branch) in flow[at].branches_mut().iter_mut().enumerate() {
            if [own == nth, own != nth, true][way] {
                let to = if is_upper { 0 } else { branch.len() };
                branch.splice(to..to, moved.clone());
            }
        }
    }

    /// Replaces the site by a flow for what the traces do there.
    fn mine_again(&mut self, site: Site) {
        let (steps, mut log) = (site.steps(), Weighted::default());
        for (trace, &weight) in self.misfits.traces.iter().zip(&self.sample.weights) {
            passes(trace, &steps).for_each(|pass| log.push(self.known(pass.1), weight));
        }
        let (new, work) = induce(&log, [0.01, 0.05, 0.1, 0.2, 0.4][self.below(5)]);
        self.work += work + 4 * self.sample.traces.events.len();
        site.replace(|old| if tree::may_be_empty(&old) { vec![Part::Opt(new)] } else { new });
    }
}

/// No longer optional.
fn plain(flow: Flow) -> Flow {
    flow.into_iter().flat_map(|part| if let Part::Opt(inner) = part { inner } else { vec![part] }).collect()
}

fn remove(flow: &mut Flow, symbols: &[Symbol]) {
    flow.retain(|part| !matches!(part, Part::Step(symbol) if symbols.contains(symbol)));
    flow.iter_mut().flat_map(Part::branches_mut).for_each(|branch| remove(branch, symbols));
}
