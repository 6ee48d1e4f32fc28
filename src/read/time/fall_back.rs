//! The end of summer time, in stamps that state no offset: one hour of the night comes twice.

use crate::log::{Calendar, Column, DAY, HOUR, SECOND, Times};
use chrono::{Datelike, NaiveDate, Weekday};

/// Threads write a little out of order, but not by so much.
const LEAST_STEP_BACK: i64 = 60 * SECOND;
/// In a file that is in the order of time, fewer than one record in this many steps back.
const ORDERLY: usize = 20;

/// Whether clocks are put back somewhere at the end of this local hour: on a weekend night, in either autumn.
fn could_repeat(hour: i64, calendar: Calendar) -> bool {
    NaiveDate::from_epoch_days(hour.div_euclid(DAY) as i32).is_some_and(|date| {
        matches!(hour.rem_euclid(DAY) / HOUR, 23 | 0..=3)
            && matches!(date.month(), 3 | 4 | 9..=11)
            && (calendar == Calendar::Yearless || matches!(date.weekday(), Weekday::Sat | Weekday::Sun))
    })
}

/// Moves the second round of each such hour, and all after it, an hour on. Returns the instants of the changes.
pub fn undo_fall_backs(ranks: &mut Column, zone: i64, calendar: Calendar, file_starts: &[usize]) -> Vec<i64> {
    let hour_of = |time: i64| time.saturating_sub(time.saturating_add(zone).rem_euclid(HOUR));
    // Each repeated hour, with the rows from its second round to the end of their file.
    let mut repeats = Vec::new();
    for (file, &start) in file_starts.iter().enumerate() {
        let end = file_starts.get(file + 1).copied().unwrap_or(ranks.len());
        let (mut previous, mut steps_back, known) = (i64::MIN, 0, repeats.len());
        for (row, time) in (start..end).filter_map(|row| Some((row, Times::time_of(ranks.get(row))?))) {
            if time.saturating_add(LEAST_STEP_BACK) < previous {
                steps_back += 1;
                if hour_of(time) == hour_of(previous) && could_repeat(hour_of(time).saturating_add(zone), calendar) {
                    repeats.push((hour_of(time), row..end));
                }
            }
            previous = time;
        }
        if steps_back * ORDERLY > end - start || steps_back > 2 * (repeats.len() - known) || steps_back > ORDERLY {
            repeats.truncate(known);
        }
    }
    let mut hours: Vec<i64> = repeats.iter().map(|repeat| repeat.0).collect();
    hours.sort_unstable();
    hours.dedup();
    if !hours.is_empty() {
        let moved = |(row, rank): (usize, u64)| {
            let time = Times::time_of(rank)?;
            let passed = hours.partition_point(|&hour| hour + HOUR <= time);
            let is_in_one = hours.get(passed) == Some(&hour_of(time));
            let is_second =
                is_in_one && repeats.iter().any(|(hour, rows)| *hour == hours[passed] && rows.contains(&row));
            Some(Times::rank_of(time.saturating_add(HOUR * (passed + usize::from(is_second)) as i64)))
        };
        *ranks = ranks.iter().enumerate().map(|entry| moved(entry).unwrap_or(0)).collect();
    }
    hours.iter().zip(1..).map(|(hour, nth)| hour + nth * HOUR).collect()
}
