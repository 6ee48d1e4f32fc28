//! What is known of one step from its events: its usual time, its failures, and whether its caller waits for it.

use super::labels::Labels;
use super::piece::{Spot, Time};
use crate::log::{Position, Value};
use crate::slice::Calls;
use crate::slice::Sliced;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub fn median(mut values: Vec<i64>) -> Option<i64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

/// How long the events take, or else how long after the event `before` each they come.
pub fn usual_time(log: &Sliced, spots: &[Spot], before: impl Fn(&Spot) -> Option<u32>) -> Option<Time> {
    let (row, times) = (|at: u32| log.slicing.row(Position(at as usize)), &log.reading.table.times);
    let durations: Vec<i64> = spots.iter().filter_map(|spot| log.duration(row(spot.position))).collect();
    if 2 * durations.len() >= spots.len() {
        return median(durations).map(Time::Lasts);
    }
    let wait = |spot: &Spot| times.instant(row(spot.position))?.checked_sub(times.instant(row(before(spot)?))?);
    median(spots.iter().filter_map(wait).collect()).filter(|&wait| wait > 0).map(Time::SincePrevious)
}

/// Whether a call goes on after its caller has returned. Clocks differ a little, so it must be by much of its length.
pub fn outlasts_caller(log: &Sliced, calls: &Calls, call: u32) -> bool {
    let span = |at: u32| {
        let row = log.slicing.row(Position(at as usize));
        Some((log.reading.table.times.instant(row)?, log.duration(row)?))
    };
    let spans = span(call).zip(calls.parent(call).and_then(span));
    spans.is_some_and(|(own, caller)| own.0.saturating_add(own.1 / 2) > caller.0.saturating_add(caller.1))
}

/// The events that failed, by their failure, the commonest first.
pub fn failures(labels: &Labels, spots: &[Spot]) -> Vec<(Value, Vec<Spot>)> {
    let mut failed: BTreeMap<Value, Vec<Spot>> = BTreeMap::new();
    let all = spots.iter().map(|spot| (labels.failure(labels.at(spot.position)), *spot));
    all.filter(|found| found.0 != Value::NONE)
        .for_each(|(failure, spot)| failed.entry(failure).or_default().push(spot));
    let mut failed: Vec<_> = failed.into_iter().collect();
    failed.sort_by_key(|(_, spots)| Reverse(spots.len()));
    failed
}
