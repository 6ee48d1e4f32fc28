//! Whether a difference between two counts could be chance. `libm` gives the same bits everywhere.

use crate::macros::is_default;
use crate::thresholds::{CLEARLY_MORE, SIGNIFICANCE, TESTED_INSTANCES};
use serde::{Deserialize, Serialize};

fn log_choose(all: f64, some: f64) -> f64 {
    libm::lgamma(all + 1.0) - libm::lgamma(some + 1.0) - libm::lgamma(all - some + 1.0)
}

/// Fisher's exact test: the logarithm of the chance that the first group has so many of the two groups' cases, or more.
/// Each group is its cases and its size.
pub(crate) fn log_chance([cases, size]: [u32; 2], [other_cases, other_size]: [u32; 2]) -> f64 {
    let [mut own, size, mut others, other_size] =
        [cases.min(size), size, other_cases.min(other_size), other_size].map(f64::from);
    if own * other_size <= others * size {
        return 0.0;
    }
    let first = log_choose(size, own) + log_choose(other_size, others) - log_choose(size + other_size, own + others);
    let (mut term, mut sum) = (1.0, 1.0);
    while own < size && others > 0.0 && term > 1e-9 * sum {
        term *= (size - own) * others / ((own + 1.0) * (other_size - others + 1.0));
        (own, others, sum) = (own + 1.0, others - 1.0, sum + term);
    }
    (first + libm::log(sum)).min(0.0)
}

/// Whether chance cannot explain it, when so many things like it were looked at.
pub(crate) fn is_significant(group: [u32; 2], other: [u32; 2], looked_at: usize) -> bool {
    log_chance(group, other) + libm::log(looked_at.max(1) as f64) < libm::log(SIGNIFICANCE)
}

/// Whether the share is several times what it was, and not by chance.
pub(crate) fn is_clearly_more(now: [u32; 2], before: [u32; 2], looked_at: usize) -> bool {
    let share = |[part, whole]: [u32; 2]| f64::from(part) / f64::from(whole.max(1));
    share(now) >= CLEARLY_MORE * share(before) && is_significant(now, before, looked_at)
}

/// How a norm fared in the good run: its exceptions, and how often it was tried.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(default, skip_serializing_if = "is_default")]
    pub broken: u32,
    pub tried: u32,
}

impl Record {
    /// Whether these exceptions fail a check. One is enough where the good run tried the norm often and had none.
    pub fn is_exceeded_by(self, broken: u32, tried: u32) -> bool {
        let is_sure = self.broken == 0 && self.tried >= TESTED_INSTANCES;
        broken > 0 && (is_sure || is_clearly_more([broken, tried], [self.broken, self.tried], 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_is_that_of_counting_all_draws() {
        for (size, other_size) in [(3u32, 9u32), (6, 6), (8, 2)] {
            for (cases, other_cases) in (1..=size).flat_map(|own| (0..=other_size).map(move |other| (own, other))) {
                let draws = (0u32..1 << (size + other_size)).filter(|draw| draw.count_ones() == cases + other_cases);
                let as_many = draws.clone().filter(|draw| (draw & ((1 << size) - 1)).count_ones() >= cases).count();
                let chance = log_chance([cases, size], [other_cases, other_size]).exp();
                let is_more = cases * other_size > other_cases * size;
                let expected = if is_more { as_many as f64 / draws.count() as f64 } else { 1.0 };
                assert!((chance - expected).abs() < 1e-6, "{cases} of {size}, {other_cases} of {other_size}");
            }
        }
    }
}
