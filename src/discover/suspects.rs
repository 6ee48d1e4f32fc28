//! The oddest traces: those that break the surest and most telling rules, or have events that almost no other has.

use super::{GrownRule, Pick, Premise};
use crate::check::{Checker, Fault, Standing, is_rare};
use crate::log::{Kind, Log, TraceCopy};
use crate::thresholds::{MOST_SUSPECTS, TIGHT};
use crate::work::Meter;
use foldhash::HashMap;
use std::collections::BTreeMap;

/// Positions are the merged log's.
#[derive(Clone, Copy)]
pub(crate) enum Reason {
    /// A pick, and which of its premises. The fault is found only for the traces that are listed.
    Breaks {
        pick: usize,
        premise: usize,
        anchor: u32,
        fault: Option<Fault>,
    },
    Has {
        kind: Kind,
        position: u32,
    },
}

impl Reason {
    pub fn position(&self) -> u32 {
        match *self {
            Reason::Breaks { anchor, fault, .. } => fault.map_or(anchor, |fault| fault.position()),
            Reason::Has { position, .. } => position,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Suspicion {
    pub copy: TraceCopy,
    pub score: f64,
    /// The gravest first.
    pub reasons: Vec<Reason>,
}

/// `unexcused` is given the anchors at which a rule is broken and its premise's support, and keeps those that count.
pub async fn rank(
    log: &Log,
    mut checker: Checker<'_>,
    picks: &[Pick],
    unexcused: impl Fn(Vec<u32>, u32) -> Vec<u32>,
    meter: &Meter,
) -> Vec<Suspicion> {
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
            for anchor in unexcused(checker.instances_of(&rule.rule(which)).broken, premise.support) {
                let reason = Reason::Breaks { pick: nth, premise: which, anchor, fault: None };
                gravest.entry(merged.trace_at(anchor)).or_insert((score * surprise * surprise, reason));
            }
            meter.spend(std::mem::take(&mut checker.matcher.work)).await;
        }
        gravest.into_iter().for_each(|(trace, charge)| charges.entry(trace).or_default().push(charge));
    }
    let rare: Vec<Kind> = (0..log.kinds.len() as Kind)
        .filter(|&kind| is_rare(log.tallies[kind as usize].traces, log.traces.len()))
        .collect();
    // Where rare kinds are everywhere, as with the pages of a web site, they single out nothing.
    if rare.iter().map(|&kind| log.tallies[kind as usize].traces as usize).sum::<usize>() * 20 < log.traces.len() {
        for kind in rare {
            let mut positions = merged.index.positions(kind).to_vec();
            positions.dedup_by_key(|at| merged.trace_at(*at));
            let surprise = libm::log2(log.traces.len() as f64 / f64::from(log.tallies[kind as usize].traces));
            for position in positions {
                let charge = (10.0 * surprise * surprise, Reason::Has { kind, position });
                charges.entry(merged.trace_at(position)).or_default().push(charge);
            }
        }
    }

    let mut suspects = Vec::new();
    for mut charges in charges.into_values() {
        charges.sort_by(|a, b| b.0.total_cmp(&a.0));
        let score = charges.iter().map(|charge| charge.0).sum();
        let reasons: Vec<Reason> = charges.iter().map(|charge| charge.1).take(3).collect();
        let copies = merged.copies_at(log, reasons[0].position()).take(MOST_SUSPECTS);
        suspects.extend(copies.map(|copy| Suspicion { copy, score, reasons: reasons.clone() }));
    }
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.copy.trace().cmp(&b.copy.trace())));
    suspects.truncate(MOST_SUSPECTS);
    for reason in suspects.iter_mut().flat_map(|suspect| &mut suspect.reasons) {
        if let Reason::Breaks { pick, premise, anchor, fault } = reason {
            let rule = picks[*pick].rule.rule(*premise);
            checker.take_up(&rule);
            *fault = checker.align(&rule, *anchor).fault;
            meter.spend(60 * rule.pattern.len()).await;
        }
    }
    suspects
}
