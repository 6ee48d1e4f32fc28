//! How far a rule beats chance, where chance shuffles the events within each trace. `libm` gives the same bits everywhere.

use super::grow::sample;
use crate::log::{Kind, MergedLog};
use crate::pattern::Instance;
use crate::thresholds::{CHANCE_MARGIN_BITS, TELLING};
use std::f64::consts::LN_2;

/// Each distinct kind of a pattern, with how often the pattern has it.
pub fn uses(pattern: &[Kind]) -> Vec<(Kind, u32)> {
    let mut sorted = pattern.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
}

/// The logarithm of the expected number of instances in a shuffle of the trace around `position`.
fn log_expected(merged: &MergedLog, uses: &[(Kind, u32)], position: u32) -> f64 {
    let trace = merged.bounds_at(position);
    let falling = |from: f64, factors: f64| {
        if factors == 1.0 { libm::log(from) } else { libm::lgamma(from + 1.0) - libm::lgamma(from - factors + 1.0) }
    };
    let (mut events, mut length, mut ways) = (0.0, 0.0, 0.0);
    for &(kind, times) in uses {
        let count = merged.index.between(kind, trace.start, trace.end).len() as f64;
        if count < f64::from(times) {
            return f64::NEG_INFINITY;
        }
        (events, length, ways) = (events + count, length + f64::from(times), ways + falling(count, times.into()));
    }
    libm::log(events - length + 1.0) + ways - falling(events, length)
}

/// Whether the rule's log-likelihood ratio pays for naming its events, with a margin for all the rules that were tried.
pub fn beats_chance(
    merged: &MergedLog,
    pattern: &[Kind],
    support: u32,
    premise: &[Kind],
    premises: &[Instance],
) -> bool {
    let (pattern_uses, premise_uses) = (uses(pattern), uses(premise));
    let looked_at = sample(merged, premises, (4000 / pattern_uses.len() as u64).clamp(8, 200));
    let log_chance = |(instance, _): &(Instance, u32)| {
        log_expected(merged, &pattern_uses, instance.start) - log_expected(merged, &premise_uses, instance.start)
    };
    let chances: Vec<f64> = looked_at.iter().map(log_chance).collect();
    let peak = chances.iter().copied().fold(f64::MIN, f64::max);
    let weights = looked_at.iter().map(|(_, weight)| f64::from(*weight));
    let mean =
        chances.iter().zip(weights.clone()).map(|(chance, weight)| weight * libm::exp(chance - peak)).sum::<f64>()
            / weights.sum::<f64>();
    let log_chance = (peak + libm::log(mean)).min(-1e-9);

    let total = f64::from(premises.iter().map(|instance| merged.weight_at(instance.start)).sum::<u32>());
    let (held, broken) = (f64::from(support), total - f64::from(support));
    let for_broken =
        if broken > 0.0 { broken * (libm::log(broken / total) - libm::log1p(-libm::exp(log_chance))) } else { 0.0 };
    let bits = (held * (libm::log(held / total) - log_chance) + for_broken) / LN_2;
    // With enough instances, holding in 99% of cases "beats" a chance of 98%, and tells nobody anything.
    let is_telling = libm::exp(log_chance) < TELLING * held / total;
    is_telling && bits >= pattern.len() as f64 * libm::log2(merged.corpus.kinds() as f64) + CHANCE_MARGIN_BITS
}
