//! When each event happened, or at least in which order.

use super::{Column, Row};

pub(crate) const SECOND: i64 = 1_000_000_000;
pub(crate) const DAY: i64 = 86_400 * SECOND;

/// How much of a date the stamps have. What they lack is made up, so that they can be subtracted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calendar {
    Dated,
    Yearless,
    TimeOfDay,
    /// Time since some start, as a profiler counts it.
    Elapsed,
}

#[derive(Default)]
pub(crate) enum Times {
    #[default]
    None,
    /// Nanoseconds in UTC. `zone` is the offset that the log's first stamp was written with.
    Instants { ranks: Column, calendar: Calendar, zone: i64 },
    /// A counter. It orders events, but the difference between two of its values is no time.
    Ordinals(Column),
}

const SIGN: u64 = 1 << 63;

impl Times {
    /// A number that orders as `time` does, and is not 0.
    #[inline]
    pub fn rank_of(time: i64) -> u64 {
        (time as u64 ^ SIGN).max(1)
    }

    #[inline]
    pub fn time_of(rank: u64) -> Option<i64> {
        (rank != 0).then_some((rank ^ SIGN) as i64)
    }

    /// The bits of a float, turned so that they order as it does.
    pub fn ordinal_of(number: f64) -> i64 {
        let bits = number.to_bits() as i64;
        if bits < 0 { -(bits & i64::MAX) } else { bits }
    }

    pub fn ranks(&self) -> Option<&Column> {
        match self {
            Times::None => None,
            Times::Instants { ranks, .. } | Times::Ordinals(ranks) => Some(ranks),
        }
    }

    #[inline]
    pub fn instant(&self, row: Row) -> Option<i64> {
        let Times::Instants { ranks, .. } = self else { return None };
        Times::time_of(ranks.get(row.index()))
    }

    pub fn counter(&self, row: Row) -> Option<f64> {
        let Times::Ordinals(ranks) = self else { return None };
        Times::time_of(ranks.get(row.index())).map(|bits| f64::from_bits(bits.unsigned_abs()) * bits.signum() as f64)
    }
}
