//! The near-certain rules beyond the overview, which guard a log when another is checked against it.

use super::chance::beats_chance;
use super::{GrownRule, Overview, Premise, Standing};
use crate::check::Checker;
use crate::error::Result;
use crate::log::{Log, MergedLog};
use crate::mine::{Pairing, Spec, Target, choose_support};
use crate::pattern::Share;
use crate::work::Meter;
use foldhash::HashSet;
use std::cmp::Reverse;

pub(crate) const NEAR_CERTAIN: Share = Share::per_mille(999);
const BUDGET: u64 = 150_000_000;
const MOST_GUARDS: usize = 2_000;
/// In all guards together. A chain of n steps has n guards of n steps each.
const GUARD_EVENTS: usize = 200_000;

/// Each guard has one premise. They are the rules met while growing, and those that the exact search finds within a budget.
pub(crate) async fn guards(
    log: &Log,
    merged: &MergedLog,
    overview: &Overview,
    meter: &Meter,
) -> Result<Vec<GrownRule>> {
    // A rule that held n times may be expected to fail once in n, and false alarms add up over all guards.
    let least_support = |per_mille: u64| Share::per_mille(per_mille).of(log.traces.len() as u32).clamp(20, 1000);
    let shown = overview.picks.iter().map(|pick| &pick.rule).filter(|rule| rule.standing != Standing::Chance);
    let grown = overview.grown.iter().filter(|rule| {
        rule.standing == Standing::Strong && rule.support >= least_support(50) && rule.premises[0].kinds.len() == 1
    });
    let mut guards = Vec::new();
    for candidate in shown.chain(grown) {
        // A premise is blind to the loss of its own event, so each pattern gets two.
        let sure = candidate.premises.iter().filter(|premise| NEAR_CERTAIN.reached(candidate.support, premise.support));
        guards.extend(sure.take(2).map(|premise| GrownRule {
            premises: vec![premise.clone()],
            pattern: candidate.pattern.clone(),
            ..*candidate
        }));
    }
    guards.extend(mined(log, &mut Checker::new(merged), least_support(400), meter).await?);

    let mut seen = HashSet::default();
    guards.retain(|guard| !guard.is_unrolled(merged) && seen.insert(guard.rule(0)));
    guards.truncate(MOST_GUARDS);
    let mut room = GUARD_EVENTS;
    guards.retain(|guard| room.checked_sub(guard.pattern.len()).map(|left| room = left).is_some());
    Ok(guards)
}

/// The near-certain rules with premises of up to two events that beat chance.
async fn mined(log: &Log, checker: &mut Checker<'_>, least_support: u32, meter: &Meter) -> Result<Vec<GrownRule>> {
    let specs = [Spec::patterns(Target::Generators, 2), Spec::patterns(Target::Closed, u32::MAX)];
    let (merged, mut found) =
        (checker.merged, choose_support(log, &specs, least_support, 20_000, BUDGET, meter).await?.found.into_iter());
    let mut pairing =
        Pairing::new(found.next().unwrap_or_default(), |kind| merged.count(kind), NEAR_CERTAIN, Share::default());
    pairing.closed = found.next().unwrap_or_default();
    pairing.pair(BUDGET);
    let (mut rules, mut guards) = (pairing.unsubsumed(meter).await, Vec::new());
    rules.sort_by_key(|rule| Reverse(pairing.closed.supports[rule.closed as usize]));
    let deadline = meter.spent() + 2 * BUDGET;
    for rule in rules.into_iter().take(MOST_GUARDS).take_while(|_| meter.spent() < deadline) {
        let (pattern, support) =
            (pairing.closed.patterns.get(rule.closed as usize), pairing.closed.supports[rule.closed as usize]);
        let kinds = pairing.generators.patterns.get(rule.generator as usize);
        if beats_chance(merged, pattern, support, kinds, &checker.instances(kinds)) {
            let premise =
                Premise { kinds: kinds.to_vec(), support: pairing.generators.supports[rule.generator as usize] };
            guards.push(GrownRule {
                pattern: pattern.to_vec(),
                support,
                premises: vec![premise],
                standing: Standing::Strong,
            });
        }
        meter.spend(std::mem::take(&mut checker.matcher.work) + 20_000).await;
    }
    Ok(guards)
}
