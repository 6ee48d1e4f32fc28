//! The oddest traces: those that break the surest and most telling rules, or have events that almost no other has.

use super::pick::TIGHT;
use super::{GrownRule, Pick, Premise, Standing, is_rare};
use crate::check::Checker;
use crate::log::{Kind, Log};
use crate::work::Meter;
use foldhash::HashMap;
use std::collections::BTreeMap;

pub const MOST_SUSPECTS: usize = 100;

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    /// A pick, and which of its premises.
    Breaks(usize, usize),
    Has(Kind),
}

#[derive(Clone)]
pub(crate) struct Suspicion {
    /// The log's trace.
    pub trace: usize,
    pub score: f64,
    /// The gravest first.
    pub reasons: Vec<Reason>,
}

pub async fn rank(log: &Log, mut checker: Checker<'_>, picks: &[Pick], meter: &Meter) -> Vec<Suspicion> {
    let merged = checker.merged;
    let mut charges: BTreeMap<usize, Vec<(f64, Reason)>> = BTreeMap::new();
    // Where some near-certain rule is broken, a looser rule's violations are mostly just other ways that things go.
    let is_tight = |rule: &GrownRule, premise: &Premise| {
        premise.support > rule.support && TIGHT.reached(rule.support, premise.support)
    };
    let any_tight =
        picks.iter().any(|Pick { rule, .. }| rule.standing == Standing::Strong && is_tight(rule, &rule.premises[0]));
    for (nth, Pick { rule, score, .. }) in
        picks.iter().enumerate().filter(|(_, pick)| pick.rule.standing == Standing::Strong)
    {
        let mut gravest: HashMap<usize, (f64, Reason)> = HashMap::default();
        // A premise misses the traces from which it is missing itself, so a few are asked.
        for (which, premise) in rule
            .premises
            .iter()
            .enumerate()
            .filter(|(_, premise)| if any_tight { is_tight(rule, premise) } else { premise.support > rule.support })
            .take(3)
        {
            let surprise = -libm::log2(f64::from(premise.support - rule.support) / f64::from(premise.support));
            for broken in checker.evidence(&rule.rule(which)).broken {
                gravest
                    .entry(merged.trace_at(broken.start))
                    .or_insert((score * surprise * surprise, Reason::Breaks(nth, which)));
            }
            meter.spend(std::mem::take(&mut checker.matcher.work)).await;
        }
        gravest.into_iter().for_each(|(trace, charge)| charges.entry(trace).or_default().push(charge));
    }
    let rare: Vec<Kind> = (0..log.names.len() as Kind)
        .filter(|&kind| is_rare(log.tallies[kind as usize].traces, log.traces.len()))
        .collect();
    // Where rare kinds are everywhere, as with the pages of a web site, they single out nothing.
    if rare.iter().map(|&kind| log.tallies[kind as usize].traces as usize).sum::<usize>() * 20 < log.traces.len() {
        for kind in rare {
            let mut traces: Vec<usize> = merged.index.positions(kind).iter().map(|&at| merged.trace_at(at)).collect();
            traces.dedup();
            let surprise = libm::log2(log.traces.len() as f64 / f64::from(log.tallies[kind as usize].traces));
            traces.into_iter().for_each(|trace| {
                charges.entry(trace).or_default().push((10.0 * surprise * surprise, Reason::Has(kind)))
            });
        }
    }

    let mut suspects = Vec::new();
    for (distinct, mut charges) in charges {
        charges.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (score, reasons) = (
            charges.iter().map(|charge| charge.0).sum(),
            charges.iter().map(|charge| charge.1).take(3).collect::<Vec<_>>(),
        );
        suspects.extend(merged.copies.get(distinct).iter().take(MOST_SUSPECTS).map(|&trace| Suspicion {
            trace: trace as usize,
            score,
            reasons: reasons.clone(),
        }));
    }
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.trace.cmp(&b.trace)));
    suspects.truncate(MOST_SUSPECTS);
    suspects
}
