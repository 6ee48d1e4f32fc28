//! How well a key would gather events into traces: in a good trace, each event tells what the next will be.

use super::{Kind, NONE};
use foldhash::HashMap;
use std::hash::Hash;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rating {
    pub traces: u32,
    /// The events that have the key.
    pub events: u32,
    pub sampled: u32,
    /// What knowing the event before saves, in all.
    pub bits: f64,
    /// The share of the sample that its usual trace spans.
    pub lifetime: f64,
    /// Zero if its traces hold nothing to mine.
    pub score: f64,
}

struct Trace {
    last_kind: Kind,
    events: u32,
    first: u32,
    last: u32,
}

impl Rating {
    /// Rates a key by a sample of events, each with its value of the key if it has one.
    pub fn of<K: Hash + Eq>(sample: impl Iterator<Item = (Option<K>, Kind)>) -> Self {
        let mut traces: HashMap<K, Trace> = HashMap::default();
        let mut pairs: HashMap<(Kind, Kind), u32> = HashMap::default();
        let mut as_first: HashMap<Kind, u32> = HashMap::default();
        let mut as_second: HashMap<Kind, u32> = HashMap::default();
        let (mut sampled, mut events) = (0, 0);
        let (mut steps, mut bits_saved) = (0.0, 0.0);
        for (key, kind) in sample {
            sampled += 1;
            let Some(key) = key else { continue };
            events += 1;
            let trace =
                traces.entry(key).or_insert(Trace { last_kind: NONE, events: 0, first: sampled, last: sampled });
            (trace.last, trace.events) = (sampled, trace.events + 1);
            // Each step is predicted from the steps before it, so a key gains nothing by cutting the log finely.
            let previous = std::mem::replace(&mut trace.last_kind, kind);
            if previous != NONE && previous != kind {
                let pair = pairs.entry((previous, kind)).or_default();
                let first = as_first.entry(previous).or_default();
                let second = as_second.entry(kind).or_default();
                let blind = (f64::from(*second) + 0.5) / (steps + 8.0);
                bits_saved += libm::log2((f64::from(*pair) + blind) / (f64::from(*first) + 1.0) / blind);
                [pair, first, second].into_iter().for_each(|count| *count += 1);
                steps += 1.0;
            }
        }
        let count = traces.len().max(1) as f64;
        // An id comes and goes, whereas the values of an attribute last through the log.
        let spans: u64 = traces.values().map(|trace| u64::from(trace.last - trace.first)).sum();
        let lifetime = spans as f64 / (count * f64::from(sampled.max(1)));
        let plenty = (libm::log2(count) / 4.0).min(1.0);
        let depth = (f64::from(events) / count - 1.0).clamp(0.0, 3.0) / 3.0;
        // A default such as 0 gathers all the events that have no id of their own.
        let largest =
            f64::from(traces.values().map(|trace| trace.events).max().unwrap_or(0)) / f64::from(events.max(1));
        let evenness = 1.0 - (largest - (2.0 / count).max(0.3)).max(0.0);
        let score = evenness * (bits_saved.max(0.0) + steps / 10.0) * plenty * depth * (1.0 - 0.75 * lifetime);
        Rating { traces: traces.len() as u32, events, sampled, bits: bits_saved, lifetime, score }
    }
}
