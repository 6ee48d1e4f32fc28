//! Exact percentages, and the minimum support.

use crate::error::{Error, Result, SettingError, fail};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

const WHOLE: u64 = 100_000_000;

/// A percentage such as `99.5%`, held exactly to six decimals.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Share(u64);

impl Share {
    pub(crate) const fn per_mille(value: u64) -> Self {
        Share(value * (WHOLE / 1000))
    }

    /// Whether `part` is at least this share of `whole`.
    pub(crate) fn reached(self, part: u32, whole: u32) -> bool {
        u64::from(part) * WHOLE >= self.0 * u64::from(whole)
    }

    /// Whether `part` is more than this share of `whole`.
    pub(crate) fn is_passed(self, part: u64, whole: u64) -> bool {
        u128::from(part) * u128::from(WHOLE) > u128::from(self.0) * u128::from(whole)
    }

    /// This share of `whole`, rounded up.
    pub(crate) fn of(self, whole: u32) -> u32 {
        (u128::from(self.0) * u128::from(whole)).div_ceil(u128::from(WHOLE)).try_into().unwrap_or(u32::MAX)
    }

    fn parse_any(text: &str) -> Option<Self> {
        let digits = text.trim().trim_end_matches('%').trim_end().replace(',', ".");
        let (units, decimals) = digits.split_once('.').unwrap_or((&digits, ""));
        let valid = decimals.len() <= 6 && units.len() <= 9 && !(units.is_empty() && decimals.is_empty());
        format!("{units}{decimals:0<6}").parse().ok().filter(|_| valid).map(Share)
    }
}

impl FromStr for Share {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Share::parse_any(text) {
            Some(share) if !text.contains('%') && (1..=WHOLE / 100).contains(&share.0) => {
                fail!(SettingError::AmbiguousShare(text.into()))
            }
            Some(share) if share.0 <= WHOLE => Ok(share),
            _ => fail!(SettingError::BadShare(text.into())),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = format!("{}.{:06}", self.0 / 1_000_000, self.0 % 1_000_000);
        write!(out, "{}%", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// A minimum support: a count such as `20`, or a share of the number of traces such as `65%`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Support {
    /// So many instances, or for paths so many traces.
    Count(u32),
    /// Rounded up. For iterative patterns it may pass 100%.
    OfTraces(Share),
}

impl Support {
    pub(crate) fn count(self, traces: usize) -> u32 {
        match self {
            Support::Count(count) => count,
            Support::OfTraces(share) => share.of(traces as u32),
        }
        .max(1)
    }
}

impl FromStr for Support {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let support = match text.trim().ends_with('%') {
            true => Share::parse_any(text).filter(|share| share.0 > 0).map(Support::OfTraces),
            false => text.trim().parse().ok().filter(|&count| count > 0).map(Support::Count),
        };
        support.ok_or_else(|| SettingError::BadSupport(text.into()).into())
    }
}

impl fmt::Display for Support {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Support::Count(count) => count.fmt(out),
            Support::OfTraces(share) => share.fmt(out),
        }
    }
}

crate::macros::stored_as_text!(Share, Support);
