//! A pattern as a set of its instances, and the steps that lengthen it. The pattern itself is only spelled out at the end:
//! it is any instance with the other kinds erased.

use crate::log::{Kind, Marks, Subject};
use crate::pattern::{Instance, Projection};

#[derive(Clone, Copy)]
pub struct Case {
    pub start: u32,
    pub end: u32,
    pub weight: u32,
    /// The free stretch around it: after the previous event of the pattern's kinds, and up to the next one or the trace's end.
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, PartialEq)]
pub enum Move {
    /// So many more of a kind at one end. A kind that the pattern has already comes one at a time.
    Extend { kind: Kind, forward: bool, times: u32 },
    /// A new kind, with the two steps on either side of each of its events, each as a kind and its number in the instance.
    Weave { kind: Kind, gaps: Vec<[(Kind, usize); 2]> },
}

impl Move {
    pub fn kind(&self) -> Kind {
        match *self {
            Move::Extend { kind, .. } | Move::Weave { kind, .. } => kind,
        }
    }

    pub fn events(&self) -> u32 {
        match self {
            Move::Extend { times, .. } => *times,
            Move::Weave { gaps, .. } => gaps.len() as u32,
        }
    }
}

/// A pattern's instances or a sample of them, saved for later.
#[derive(Clone)]
pub struct Snapshot(Vec<Case>, Vec<Kind>);

pub struct Cases<'a> {
    pub subject: &'a Subject,
    pub own: Projection,
    pub cases: Vec<Case>,
    tried: Marks,
    pub work: usize,
}

impl<'a> Cases<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        Cases {
            subject,
            own: Projection::new(subject),
            cases: vec![],
            tried: Marks::new(subject.corpus.kinds()),
            work: 0,
        }
    }

    pub fn load(&mut self, pattern: &[Kind], instances: impl Iterator<Item = (Instance, u32)>) {
        self.own.reset(pattern);
        self.cases.clear();
        for (Instance { start, end }, weight) in instances {
            let case = Case { start, end, weight, from: self.fence(start, false), to: self.fence(end, true) };
            self.cases.push(case);
        }
        self.work += 40 * self.cases.len() + pattern.len();
    }

    fn fence(&self, edge: u32, forward: bool) -> u32 {
        let (neighbour, trace) = (self.own.neighbour(self.subject, edge, forward), self.subject.bounds_at(edge));
        if forward { neighbour.unwrap_or(trace.end) } else { neighbour.map_or(trace.start, |at| at + 1) }
    }

    pub fn save(&self) -> Snapshot {
        Snapshot(self.cases.clone(), self.own.kinds().to_vec())
    }

    pub fn restore(&mut self, Snapshot(cases, kinds): &Snapshot) {
        self.cases.clone_from(cases);
        self.own.reset(kinds);
        self.work += cases.len() + kinds.len();
    }

    pub fn weight(&self) -> u32 {
        self.cases.iter().map(|case| case.weight).sum()
    }

    pub fn pattern(&mut self) -> Vec<Kind> {
        let marks = Instance { start: self.cases[0].start, end: self.cases[0].end }
            .landmarks(&self.subject.index, self.own.kinds());
        self.work += 20 * marks.len();
        marks.iter().map(|&at| self.subject.kind_at(at)).collect()
    }

    /// The positions beside `case` from which it could be extended, nearest first.
    pub fn beside(&self, case: Case, forward: bool) -> impl Iterator<Item = u32> + use<> {
        let trace = self.subject.bounds_at(case.start);
        let length = if forward {
            (case.to + 1).min(trace.end) - case.end - 1
        } else {
            case.start - case.from.saturating_sub(1).max(trace.start)
        };
        (1..=length).map(move |distance| if forward { case.end + distance } else { case.start - distance })
    }

    /// How `kind` lies in `case`, as a move.
    pub fn weaving(&mut self, case: Case, kind: Kind) -> Move {
        let (subject, index) = (self.subject, &self.subject.index);
        let step = |at: u32, forward: bool| {
            let step = self.own.neighbour(subject, at, forward).unwrap_or(at);
            (subject.kind_at(step), index.between(subject.kind_at(step), case.start, step).len())
        };
        let gaps: Vec<_> =
            index.between(kind, case.start, case.end).iter().map(|&at| [step(at, false), step(at, true)]).collect();
        self.work += 60 * gaps.len();
        Move::Weave { kind, gaps }
    }

    /// What `case` becomes by the move, if it can make it.
    pub fn moved(&self, case: Case, step: &Move) -> Option<Case> {
        let (subject, kind) = (self.subject, step.kind());
        if let Move::Extend { forward, .. } = *step
            && self.own.has(kind)
        {
            let at = if forward { case.to } else { case.from.checked_sub(1)? };
            let fits = subject.bounds_at(case.start).contains(&at) && subject.kind_at(at) == kind;
            return fits.then(|| {
                if forward {
                    Case { end: at, to: self.fence(at, true), ..case }
                } else {
                    Case { start: at, from: self.fence(at, false), ..case }
                }
            });
        }
        let positions = subject.index.positions(kind);
        let inside = positions.partition_point(|&at| at < case.start);
        // The positions of the kind that the longer instance takes.
        let (first, last) = match step {
            Move::Extend { forward: true, times, .. } => (inside, inside + *times as usize - 1),
            Move::Extend { times, .. } => (inside.checked_sub(*times as usize)?, inside - 1),
            Move::Weave { gaps, .. } => (inside, inside + gaps.len() - 1),
        };
        let (earliest, latest) = (*positions.get(first)?, *positions.get(last)?);
        let (before, after) = (
            first.checked_sub(1).map_or(0, |before| positions[before] + 1),
            positions.get(last + 1).copied().unwrap_or(u32::MAX),
        );
        let fits = after > case.end
            && match step {
                Move::Extend { forward: true, .. } => earliest > case.end && latest < case.to,
                Move::Extend { .. } => earliest >= case.from,
                Move::Weave { gaps, .. } => gaps.iter().zip(&positions[first..]).all(|(&[before, after], &at)| {
                    let step = |(kind, nth): (Kind, usize)| {
                        let positions = subject.index.positions(kind);
                        positions[positions.partition_point(|&at| at < case.start) + nth]
                    };
                    step(before) < at && at < step(after)
                }),
            };
        fits.then(|| Case {
            start: case.start.min(earliest),
            end: case.end.max(latest),
            from: case.from.max(before),
            to: case.to.min(after),
            ..case
        })
    }

    /// The weight that makes the move, unless more than `may_lose` fails to.
    pub fn survivors(&mut self, step: &Move, may_lose: u32) -> Option<u32> {
        let (mut kept, mut lost, mut failures) = (0, 0, 0);
        for (nth, &case) in self.cases.iter().enumerate() {
            self.work += 12 * step.events() as usize;
            if self.moved(case, step).is_some() {
                kept += case.weight;
            } else {
                (lost, failures) = (lost + case.weight, failures + 1);
                // Failing twice as often as allowed, for long enough, is taken as the answer.
                if lost > may_lose || (failures > 12 && failures * 5 > nth * 2 && lost * 3 > kept * 2) {
                    return None;
                }
            }
        }
        Some(kept)
    }

    pub fn apply(&mut self, step: &Move) {
        self.work += 12 * step.events() as usize * self.cases.len();
        let mut cases = std::mem::take(&mut self.cases);
        cases.retain_mut(|case| self.moved(*case, step).map(|moved| *case = moved).is_some());
        self.cases = cases;
        self.own.add(step.kind());
    }

    /// Takes some move that loses nothing, looking through all of them, at one end or inside. Returns whether there was one.
    pub fn close_once(&mut self, side: Option<bool>) -> bool {
        let room = |case: &&Case| match side {
            Some(true) => case.to - case.end,
            Some(false) => case.start - case.from,
            None => case.end - case.start,
        };
        // What fits all instances fits the tightest.
        let Some(&tightest) = self.cases.iter().min_by_key(room) else { return false };
        self.work += self.cases.len();
        self.tried.clear();
        let Some(forward) = side else { return self.close_inside(tightest) };
        for at in self.beside(tightest, forward) {
            let step = Move::Extend { kind: self.subject.kind_at(at), forward, times: 1 };
            self.work += 1;
            if self.tried.insert(step.kind()) && self.survivors(&step, 0).is_some() {
                self.apply(&step);
                return true;
            }
        }
        false
    }

    fn close_inside(&mut self, tightest: Case) -> bool {
        let (index, mut woven) = (&self.subject.index, false);
        self.work += (tightest.end - tightest.start) as usize;
        for at in tightest.start + 1..tightest.end {
            let kind = self.subject.kind_at(at);
            if self.own.has(kind) || !self.tried.insert(kind) {
                continue;
            }
            let count = |case: &Case| index.between(kind, case.start, case.end).len();
            let (events, mut work) = (count(&tightest), 0);
            let is_even = self.cases.iter().inspect(|_| work += 12).all(|case| count(case) == events);
            self.work += work;
            if let Some(step) =
                is_even.then(|| self.weaving(tightest, kind)).filter(|step| self.survivors(step, 0).is_some())
            {
                self.apply(&step);
                woven = true;
            }
        }
        woven
    }
}
