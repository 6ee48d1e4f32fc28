//! Events without the key, on a thread or the like that is in the middle of a trace. That is their carrier.

use crate::log::{Kind, NONE};
use crate::thresholds::{CLEARLY_WITHIN, MOST_RETURNS};
use foldhash::{HashMap, HashSet};

/// Whether a carrier seldom goes back to a trace that it has left.
pub fn has_one_trace_at_a_time(keys: &[u32], carriers: &[u32]) -> bool {
    let (mut current, mut met) = (HashMap::default(), HashSet::default());
    let (mut changes, mut returns) = (0, 0);
    for (&key, &carrier) in keys.iter().zip(carriers).filter(|(key, carrier)| ![**key, **carrier].contains(&NONE)) {
        if current.insert(carrier, key) != Some(key) {
            changes += 1;
            returns += u64::from(!met.insert((carrier, key)));
        }
    }
    changes > 0 && !MOST_RETURNS.is_passed(returns, changes)
}

/// Gives a keyless event the key of its carrier's events before and after it, if those agree. Kinds that lie so only now
/// and then are left alone: they are background work, which falls within a trace by chance.
pub fn keyless(keys: &mut [u32], carriers: &[u32], kind: impl Fn(usize) -> Kind) {
    let mut waiting: HashMap<u32, (u32, Vec<u32>)> = HashMap::default();
    // By kind: its keyless events, and those of them that lie within a trace.
    let mut counts: HashMap<Kind, [u64; 2]> = HashMap::default();
    let mut within: Vec<(u32, u32)> = Vec::new();
    for (nth, (&key, &carrier)) in keys.iter().zip(carriers).enumerate().filter(|(_, (_, carrier))| **carrier != NONE) {
        let (last_key, events) = waiting.entry(carrier).or_insert((NONE, vec![]));
        if key == NONE {
            counts.entry(kind(nth)).or_default()[0] += 1;
            events.push(nth as u32);
            continue;
        }
        for event in events.drain(..).filter(|_| key == *last_key) {
            counts.entry(kind(event as usize)).or_default()[1] += 1;
            within.push((event, key));
        }
        *last_key = key;
    }
    for (event, key) in within {
        let [all, inside] = counts[&kind(event as usize)];
        if CLEARLY_WITHIN.is_passed(inside, all) {
            keys[event as usize] = key;
        }
    }
}
