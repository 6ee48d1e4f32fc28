//! Laying every run on its flow, and noting which step, branch or oddity each of its events belongs to.

use super::labels::Labels;
use super::overlaps::Overlaps;
use super::piece::{Arm, Oddity, Operator, Piece, SetId, Spot, Step};
use super::runs::{Runs, Variants};
use crate::log::NONE;
use crate::model::tree::{Part, Symbol};
use crate::model::{Aligner, Beam, Move};
use crate::thresholds::{COUNTING_BEAMS, FREE_COUNTING, KEPT_STATES, LONGEST_TRIED_TRACE};
use crate::work::Meter;
use foldhash::HashMap;
use std::collections::{BTreeMap, VecDeque};

/// A step that an alignment plays or skips.
#[derive(Clone, Copy)]
struct Hit {
    step: usize,
    restarts: u16,
    is_played: bool,
    /// The event's place in the run. For a skip: that of the event before, or [`NONE`].
    at: u32,
}

/// What a variant adds to a set: the place of an event, and that of the event before.
#[derive(Clone, Copy)]
struct Entry {
    set: SetId,
    at: u32,
    before: u32,
}

/// A pass through a choice: its run, and the position of the event before it or [`NONE`].
pub type Pass = (u32, u32);

pub struct Tally {
    pub body: Vec<Piece>,
    /// By the step's [`Step::played`]; without one where the flow has no step.
    pub oddities: BTreeMap<(Option<SetId>, Oddity), SetId>,
    pub passes: HashMap<SetId, Vec<Pass>>,
}

struct Counter<'a> {
    sets: &'a mut Vec<Vec<Spot>>,
    labels: &'a Labels,
    variants: &'a Variants,
    overlaps: &'a Overlaps,
    /// For each step in the order of writing: its set and its symbol.
    steps: Vec<(SetId, Symbol)>,
    oddities: BTreeMap<(Option<SetId>, Oddity), SetId>,
    passes: HashMap<SetId, Vec<Pass>>,
    entries: Vec<Entry>,
}

impl Counter<'_> {
    fn new_set(&mut self) -> SetId {
        self.sets.push(vec![]);
        self.sets.len() - 1
    }

    fn new_choice(&mut self) -> SetId {
        self.passes.insert(self.sets.len(), vec![]);
        self.new_set()
    }

    fn pieces(&mut self, flow: &[Part]) -> Vec<Piece> {
        let piece = |part: &Part| {
            let operator = match part {
                &Part::Step(symbol) => {
                    let (label, played) = (self.variants.labels[symbol as usize], self.new_set());
                    self.steps.push((played, symbol));
                    let (kind, failure) = (self.labels.kind(label), self.labels.failure(label));
                    return Piece::Step(Step { kind, failure, played, ..Step::default() });
                }
                Part::Alt(_) => Operator::Alt,
                Part::Opt(_) => Operator::Opt(self.new_choice()),
                Part::Loop(round) => Operator::Loop { rounds: [u32::MAX, 0], at_once: self.overlaps.in_rounds(round) },
                Part::Par(branches) => {
                    let overlaps_any =
                        |nth: usize| branches[..nth].iter().any(|other| self.overlaps.between(other, &branches[nth]));
                    Operator::Par { at_once: (1..branches.len()).any(overlaps_any) }
                }
            };
            let arm = |branch: &Vec<Part>| {
                let taken = if matches!(operator, Operator::Alt | Operator::Opt(_)) {
                    self.new_choice()
                } else {
                    self.new_set()
                };
                Arm { taken, body: self.pieces(branch), decider: None }
            };
            Piece::Fragment(operator, part.branches().iter().map(arm).collect())
        };
        flow.iter().map(piece).collect()
    }

    fn odd(&mut self, step: Option<usize>, oddity: Oddity, at: u32) {
        let key = (step.map(|step| self.steps[step].0), oddity);
        let set = self.oddities.get(&key).copied().unwrap_or_else(|| self.new_set());
        self.oddities.insert(key, set);
        self.entries.push(Entry { set, at, before: NONE });
    }

    /// Notes the steps and oddities of one alignment. A skipped step and an extra event of its kind are one oddity.
    fn note_moves(&mut self, run: &[Symbol], moves: &[Move]) -> Vec<Hit> {
        let (labels, variants) = (self.labels, self.variants);
        let label = |symbol: Symbol| variants.labels[symbol as usize];
        let (mut hits, mut skips, mut extras, mut read) = (Vec::<Hit>::new(), Vec::new(), Vec::new(), 0u32);
        for moved in moves {
            match moved {
                Move::Extra => extras.push((read, hits.last().map(|hit| hit.step))),
                Move::Play(edge) => {
                    self.entries.push(Entry { set: self.steps[usize::from(edge.step)].0, at: read, before: NONE });
                    hits.push(Hit { step: edge.step.into(), restarts: edge.restarts, is_played: true, at: read });
                }
                Move::Skip(edge) => {
                    skips.push(hits.len());
                    hits.push(Hit {
                        step: edge.step.into(),
                        restarts: edge.restarts,
                        is_played: false,
                        at: read.wrapping_sub(1),
                    });
                }
            }
            read += u32::from(!matches!(moved, Move::Skip(_)));
        }
        let mut skipped: HashMap<u32, VecDeque<usize>> = HashMap::default();
        skips.iter().for_each(|&hit| {
            skipped.entry(labels.kind(label(self.steps[hits[hit].step].1))).or_default().push_back(hit)
        });
        for (at, after) in extras {
            let own = label(run[at as usize]);
            let kind = labels.kind(own);
            match (skipped.get_mut(&kind).and_then(VecDeque::pop_front).map(|hit| hits[hit].step), after, hits.first())
            {
                (Some(step), ..) if label(self.steps[step].1) == own => self.odd(Some(step), Oddity::OutOfOrder, at),
                (Some(step), ..) => self.odd(Some(step), Oddity::Outcome(labels.failure(own)), at),
                (_, Some(step), _) => self.odd(Some(step), Oddity::After(kind), at),
                (_, _, Some(first)) => self.odd(Some(first.step), Oddity::Before(kind), at),
                _ => self.odd(None, Oddity::Within(kind), at),
            }
        }
        let mut missing: Vec<usize> = skipped.into_values().flatten().collect();
        missing.sort_unstable();
        for gap in missing.chunk_by(|a, b| a + 1 == *b) {
            let (oddity, marked) = match (gap[0] == 0, gap[gap.len() - 1] + 1 == hits.len()) {
                (_, true) => (Oddity::EndsBefore { is_last: gap.len() == 1 }, &gap[..1]),
                (true, _) => (Oddity::BeginsLater { is_alone: gap.len() == 1 }, &gap[..1]),
                _ => (Oddity::Missing, gap),
            };
            marked.iter().for_each(|&hit| self.odd(Some(hits[hit].step), oddity, hits[hit].at));
        }
        hits
    }

    /// Notes the branches of one pass through `flow`, whose first step and loop have the numbers in `first`.
    fn note_pass(
        &mut self,
        (flow, pieces): (&[Part], &mut [Piece]),
        mut first: [usize; 2],
        mut hits: &[Hit],
        before: &mut u32,
    ) {
        for (part, piece) in flow.iter().zip(pieces) {
            let next = after(std::slice::from_ref(part), first);
            let own = hits.split_off(..hits.partition_point(|hit| hit.step < next[0])).unwrap_or_default();
            if let Piece::Fragment(operator, arms) = piece {
                if let (Operator::Opt(set), []) = (*operator, own) {
                    self.entries.push(Entry { set, at: *before, before: *before });
                }
                first[1] += usize::from(matches!(part, Part::Loop(_)));
                for (branch, arm) in part.branches().iter().zip(arms) {
                    let next = after(branch, first);
                    let within: Vec<Hit> =
                        own.iter().copied().filter(|hit| (first[0]..next[0]).contains(&hit.step)).collect();
                    // A run that does nothing of a choice's branch has not taken it, though that may be the nearest.
                    if let Some(hit) = within.iter().find(|hit| hit.is_played || *operator != Operator::Alt) {
                        self.entries.push(Entry { set: arm.taken, at: hit.at, before: *before });
                    }
                    let is_loop = matches!(operator, Operator::Loop { .. });
                    let mut count = 0;
                    for round in within.chunk_by(|_, next| !is_loop || usize::from(next.restarts) != first[1]) {
                        self.note_pass((branch, &mut arm.body), first, round, &mut { *before });
                        *before = if is_loop { round[round.len() - 1].at } else { *before };
                        count += 1;
                    }
                    match operator {
                        Operator::Loop { rounds, .. } if count > 0 => {
                            *rounds = [rounds[0].min(count), rounds[1].max(count)]
                        }
                        Operator::Par { .. } if count == 0 => {
                            self.note_pass((branch, &mut arm.body), first, &[], &mut { *before })
                        }
                        _ => {}
                    }
                    first = next;
                }
            }
            *before = own.last().map_or(*before, |hit| hit.at);
            first = next;
        }
    }
}

/// The numbers of the step and the loop that come after `flow`.
fn after(flow: &[Part], mut numbers: [usize; 2]) -> [usize; 2] {
    crate::model::tree::visit(flow, &mut |part| {
        numbers[0] += usize::from(matches!(part, Part::Step(_)));
        numbers[1] += usize::from(matches!(part, Part::Loop(_)));
    });
    numbers
}

/// Each variant is aligned once, but none after `most_events`. The spots go into new `sets`.
pub async fn tally(
    (runs, variants, labels): (&Runs, &Variants, &Labels),
    (flow, overlaps): (&[Part], &Overlaps),
    most_events: u64,
    sets: &mut Vec<Vec<Spot>>,
    meter: &Meter,
) -> Tally {
    let (steps, oddities, passes, entries) = Default::default();
    let mut counter = Counter { sets, labels, variants, overlaps, steps, oddities, passes, entries };
    let (mut body, mut aligner, mut ends) = (counter.pieces(flow), Aligner::default(), Vec::new());
    aligner.automaton.load(flow);
    let (begun, mut events) = (meter.spent(), 0);
    for (run, _) in variants.distinct.iter() {
        if events > most_events {
            ends.push(counter.entries.len() as u32);
            continue;
        }
        if aligner.automaton.states() > KEPT_STATES {
            aligner.automaton.forget_states();
        }
        events += run.len() as u64;
        let spent = (meter.spent() - begun).saturating_sub(FREE_COUNTING);
        let is_affordable = |beam: &(u32, usize, u64)| {
            spent <= beam.2.saturating_mul(events) && (run.len() <= LONGEST_TRIED_TRACE || beam.0 < 8)
        };
        let (lag, width, _) = COUNTING_BEAMS.into_iter().find(is_affordable).unwrap_or(COUNTING_BEAMS[2]);
        aligner.align(run, Beam { lag, width });
        let hits = counter.note_moves(run, &aligner.moves);
        counter.note_pass((flow, &mut body), [0; 2], &hits, &mut { NONE });
        ends.push(counter.entries.len() as u32);
        meter.spend(std::mem::take(&mut aligner.automaton.work) + 20 * run.len()).await;
    }
    for (nth, (run, anchor)) in runs.positions.iter().zip(&runs.anchors).enumerate() {
        let entries = &counter.entries[crate::log::range(&ends, variants.variant_of[nth] as usize)];
        for &Entry { set, at, before } in entries {
            counter.sets[set]
                .push(Spot { position: run.get(at as usize).copied().unwrap_or(anchor.position), ..*anchor });
            if let Some(passes) = counter.passes.get_mut(&set) {
                passes.push((nth as u32, run.get(before as usize).copied().unwrap_or(NONE)));
            }
        }
        meter.spend(6 * entries.len()).await;
    }
    Tally { body, oddities: counter.oddities, passes: counter.passes }
}
