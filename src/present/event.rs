//! One event in full: its time, duration, outcome and fields.

use crate::log::{Calendar, DAY, EventTable, Field, Origin, Outcome, Row, SECOND, Times, Value};
use crate::macros::{apply, shared_type};
use crate::slice::Sliced;
use chrono::{Datelike, NaiveDate};

/// A field of an event.
#[apply(shared_type)]
#[derive(PartialEq, Eq)]
pub struct FieldValue {
    /// Its name, by which it can be a key or a filter.
    pub name: String,
    /// Its value, as the log has it.
    pub value: String,
}

/// All that is known about one event.
#[apply(shared_type)]
#[non_exhaustive]
pub struct EventDetail {
    /// Its kind.
    pub name: String,
    /// Its file.
    pub file: String,
    /// Its line there.
    pub line: u64,
    /// When it happened, in the log's own zone; or the value of the counter that orders it.
    pub time: Option<String>,
    /// How long after the trace's event before it, where both have true times.
    pub since_previous: Option<String>,
    /// How long it took.
    pub duration: Option<String>,
    /// Its level, status, exit code and errno, as far as it has them.
    pub outcome: Vec<FieldValue>,
    /// The label of the event that it happened within.
    pub parent: Option<String>,
    /// Its other fields, and the values that were masked out of its message.
    pub fields: Vec<FieldValue>,
    /// Fields that it may have, but whose values are too many or too long to be held. The raw line has them.
    pub not_kept: Vec<String>,
}

/// To three digits: `850 µs`, `1.25 s`, `2 h 5 min`.
pub(super) fn duration(nanoseconds: i64) -> String {
    const MINUTE: i64 = 60 * SECOND;
    let large = [(DAY, "d", 60 * MINUTE, "h"), (60 * MINUTE, "h", MINUTE, "min"), (MINUTE, "min", SECOND, "s")];
    if let Some((unit, name, part, part_name)) = large.into_iter().find(|units| nanoseconds >= units.0) {
        return match (nanoseconds / unit, nanoseconds % unit / part) {
            (whole, 0) => format!("{whole} {name}"),
            (whole, parts) => format!("{whole} {name} {parts} {part_name}"),
        };
    }
    let small = [(SECOND, "s"), (1_000_000, "ms"), (1_000, "µs"), (1, "ns")];
    let (unit, name) = small.into_iter().find(|unit| nanoseconds >= unit.0).unwrap_or(small[0]);
    let step = 10i64.pow(nanoseconds.max(1).ilog10().saturating_sub(2));
    format!("{} {name}", (nanoseconds / step * step) as f64 / unit as f64)
}

/// The decimals of a second, in groups of three and only as many as are needed.
fn decimals(time: i64) -> String {
    format!(".{:09}", time.rem_euclid(SECOND)).trim_end_matches("000").trim_end_matches('.').to_owned()
}

/// An event's time; without its date and zone if it is to be `brief`.
pub(super) fn time(times: &Times, row: Row, brief: bool) -> Option<String> {
    let &Times::Instants { calendar, zone, .. } = times else {
        return times.counter(row).map(|counter| format!("#{counter}"));
    };
    let local = times.as_written(times.instant(row)?).saturating_add(zone);
    let (date, seconds) = (NaiveDate::from_epoch_days(local.div_euclid(DAY) as i32)?, local.rem_euclid(DAY) / SECOND);
    let clock = format!("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60, decimals(local));
    let minutes = zone.abs() / SECOND / 60;
    let offset = format!(" {}{:02}:{:02}", if zone < 0 { '-' } else { '+' }, minutes / 60, minutes % 60);
    Some(match calendar {
        Calendar::Elapsed => {
            format!("{}{}{} s", if local < 0 { "-" } else { "" }, local.abs() / SECOND, decimals(local.abs()))
        }
        Calendar::TimeOfDay => clock,
        _ if brief => clock,
        Calendar::Yearless => {
            let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * date.month0() as usize..][..3];
            format!("{month} {} {clock}", date.day())
        }
        Calendar::Dated => format!("{date} {clock}{}", if zone == 0 { "" } else { &offset }),
    })
}

/// An event's outcome in a few words.
pub(super) fn outcome(table: &EventTable, row: Row) -> Option<String> {
    let part = |(outcome, _, value)| match outcome {
        Outcome::ExitCode => format!("exit {}", table.fields.text(value)),
        _ => table.fields.text(value).into_owned(),
    };
    Some(table.outcome(row).map(part).collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}

/// `trace` counts from 1, and `event` from 0.
pub(crate) fn detail(log: &Sliced, trace: usize, event: usize) -> Option<EventDetail> {
    let trace = trace.checked_sub(1).filter(|&trace| trace < log.log().traces.len())?;
    let (table, fields) = (&log.reading.table, &log.reading.table.fields);
    let position = log.slicing.trace(trace).nth(event)?;
    let row = log.slicing.row(position);
    let previous = event.checked_sub(1).and_then(|before| log.slicing.groups.get(trace).nth(before));
    let wait = previous.and_then(|previous| table.times.instant(row)?.checked_sub(table.times.instant(previous)?));
    let named = |field: Field, value: Value| FieldValue {
        name: fields.name(field).to_owned(),
        value: fields.text(value).into_owned(),
    };
    let is_other = |&field: &Field| {
        fields.origin(field) != Origin::Expression
            && Some(field) != log.reading.roles.time
            && table.outcomes.iter().all(|outcome| outcome.1 != field)
    };
    let (present, absent): (Vec<Field>, Vec<Field>) =
        fields.all().filter(is_other).partition(|&field| fields.get(field, row) != Value::NONE);
    let is_lost = |&field: &Field| {
        !fields.is_whole(field) && fields.origin(field) == Origin::Record && !log.reading.roles.event.contains(&field)
    };
    let values = |field: Field| {
        std::iter::once(fields.get(field, row))
            .chain(fields.further_at(field, row))
            .map(move |value| named(field, value))
    };
    Some(EventDetail {
        name: log.log().name(log.slicing.kind(position)).to_owned(),
        file: log.reading.files.name_of(log.place(position)),
        line: log.line(position),
        time: time(&table.times, row, false),
        since_previous: wait.filter(|&wait| wait >= 0).map(duration),
        duration: log.duration(row).map(duration),
        outcome: table.outcome(row).map(|(_, field, value)| named(field, value)).collect(),
        parent: table.parent(row).map(|parent| table.kinds.get(table.kind(parent)).label.to_owned()),
        fields: present.into_iter().flat_map(values).collect(),
        not_kept: absent.into_iter().filter(is_lost).map(|field| fields.name(field).to_owned()).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_have_three_digits_or_two_units() {
        let cases = [
            (0, "0 s"),
            (999, "999 ns"),
            (1_259_000, "1.25 ms"),
            (59 * SECOND, "59 s"),
            (61 * SECOND, "1 min 1 s"),
            (DAY, "1 d"),
        ];
        for (nanoseconds, words) in cases {
            assert_eq!(duration(nanoseconds), words);
        }
    }
}
