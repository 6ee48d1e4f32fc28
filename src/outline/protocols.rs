//! Telling apart protocols that interleave in one trace, each over kinds of its own.
//!
//! Kinds that take turns make a protocol's core. Another kind belongs to it if it comes at one place in the core's cycle.

use super::episodes::{by_count, returns};
use crate::log::{Kind, Sequences};
use crate::thresholds::*;
use foldhash::HashMap;

/// A sample whose kinds are numbered from the commonest. Rare ones are left out.
struct Numbered {
    traces: Sequences,
    kinds: Vec<(Kind, usize)>,
}

impl Numbered {
    fn cores(&self) -> Vec<Vec<usize>> {
        let size = self.kinds.len();
        // How often the second comes with the first since its own last time.
        let mut turns = vec![vec![0; size]; size];
        for trace in self.traces.iter() {
            let mut last = vec![0; size];
            for (at, kind) in trace.iter().map(|&kind| kind as usize).enumerate() {
                let own = std::mem::replace(&mut last[kind], at + 1);
                turns[kind].iter_mut().zip(&last).for_each(|(turns, &other)| *turns += u32::from(other > own));
            }
        }
        let leads = |first: usize, second: usize| {
            let (onwards, back) = (turns[second][first], turns[first][second]);
            let most = self.kinds[first].1.max(self.kinds[second].1) as u32;
            TAKING_TURNS.reached(onwards, most) && back >= STRONG_INSTANCES.max(onwards / 5)
        };
        let mut cores = joined((0..size).map(|kind| vec![kind]).collect(), |a, b| {
            a.iter().any(|&a| b.iter().any(|&b| leads(a, b) || leads(b, a)))
        });
        cores.retain(|core| core.len() > 1);
        cores
    }

    /// For each kind, how often it comes after each of the core's kinds; last, before any.
    fn phases(&self, core: &[usize]) -> Vec<Vec<f64>> {
        let mut phases = vec![vec![0.0; core.len() + 1]; self.kinds.len()];
        let mut places = vec![None; self.kinds.len()];
        core.iter().enumerate().for_each(|(place, &kind)| places[kind] = Some(place));
        for trace in self.traces.iter() {
            // A trace begins as it would go on after a whole cycle.
            let mut phase = trace.iter().rev().find_map(|&kind| places[kind as usize]).unwrap_or(core.len());
            for &kind in trace {
                match places[kind as usize] {
                    Some(place) => phase = place,
                    None => phases[kind as usize][phase] += 1.0,
                }
            }
        }
        phases
    }
}

/// Joins groups for as long as any two belong together.
fn joined(mut left: Vec<Vec<usize>>, belong: impl Fn(&[usize], &[usize]) -> bool) -> Vec<Vec<usize>> {
    let mut groups = Vec::new();
    while let Some(first) = left.pop() {
        let (mut members, mut done) = (vec![first], 0);
        while let Some(member) = members.get(done).cloned() {
            members.extend(left.extract_if(.., |other| belong(&member, other)));
            done += 1;
        }
        groups.push(members.concat());
    }
    groups
}

/// The commonest phase of some kinds together, and the share of them in each.
fn shares(phases: &[Vec<f64>], kinds: impl Iterator<Item = usize> + Clone) -> (usize, Vec<f64>) {
    let counts: Vec<f64> =
        (0..phases[0].len()).map(|phase| kinds.clone().map(|kind| phases[kind][phase]).sum()).collect();
    let total = counts.iter().sum::<f64>().max(1.0);
    let top = (0..counts.len()).max_by(|&a, &b| counts[a].total_cmp(&counts[b])).unwrap_or(0);
    (top, counts.into_iter().map(|count| count / total).collect())
}

/// The kinds of each protocol. Where all of the log is one cycle, there is one.
pub fn find(sample: &Sequences) -> Vec<Vec<Kind>> {
    if returns(sample) < PROTOCOL_RETURNS {
        return vec![];
    }
    let mut kinds = by_count(sample);
    kinds.truncate(PROTOCOL_KINDS);
    let numbers: HashMap<Kind, u32> = kinds.iter().map(|kind| kind.0).zip(0..).collect();
    let mut numbered = Numbered { traces: Sequences::default(), kinds };
    sample.iter().for_each(|trace| numbered.traces.push(trace.iter().filter_map(|kind| numbers.get(kind)).copied()));
    let cores = numbered.cores();
    let phases: Vec<_> = cores.iter().map(|core| numbered.phases(core)).collect();
    let has_a_place = |core: usize, other: usize| {
        let (top, shares) = shares(&phases[core], cores[other].iter().copied());
        // Two that are never in one trace do not interleave either.
        shares[top] + if top < cores[core].len() { shares[cores[core].len()] } else { 0.0 } >= ONE_PLACE
    };
    let singles = (0..cores.len()).map(|core| vec![core]).collect();
    let groups = joined(singles, |a, b| has_a_place(a[0], b[0]) && has_a_place(b[0], a[0]));
    let mut protocols: Vec<Vec<usize>> =
        groups.iter().map(|group| group.iter().flat_map(|&core| cores[core].clone()).collect()).collect();
    let usual: Vec<Vec<f64>> = phases.iter().map(|phases| shares(phases, 0..numbered.kinds.len()).1).collect();
    for kind in (0..numbered.kinds.len()).filter(|kind| cores.iter().all(|core| !core.contains(kind))) {
        let surprise = |core: usize| {
            let (top, own) = shares(&phases[core], std::iter::once(kind));
            let bits = -(numbered.kinds[kind].1 as f64) * libm::log2(usual[core][top]);
            (own[top] >= ONE_PLACE && usual[core][top] < 0.7 && bits > 2.0 * CHANCE_MARGIN_BITS).then_some((bits, core))
        };
        if let Some((_, core)) = (0..cores.len()).filter_map(surprise).max_by(|a, b| a.0.total_cmp(&b.0)) {
            groups
                .iter()
                .zip(&mut protocols)
                .filter(|(group, _)| group.contains(&core))
                .for_each(|(_, own)| own.push(kind));
        }
    }
    protocols.into_iter().map(|protocol| protocol.into_iter().map(|kind| numbered.kinds[kind].0).collect()).collect()
}
