//! How a log departs from its norms, in words.

use super::event::duration;
use crate::log::{EventName, Position};
use crate::norms::{Departure, Measure, Place, Slip, Spot};
use crate::read::mask;
use crate::slice::Sliced;
use crate::words::{count, number, shorten, shorten_name};

/// Names in a list, past which the rest are counted.
const LISTED: usize = 3;
/// In a longer trace, the counts of a whole trace say little about one fault.
const COUNTED_EVENTS: usize = 500;

impl Sliced {
    /// A kind's label, or its whole name where another kind has that label too.
    pub(super) fn quoted(&self, name: &str) -> String {
        let label = EventName::parse(name).label;
        format!("“{}”", shorten_name(if self.is_shared_label(label) { name } else { label }, 90))
    }
}

fn joined(mut items: Vec<String>, last_word: &str) -> String {
    if items.len() > LISTED + 1 {
        let rest = items.split_off(LISTED).len();
        items.push(format!("{} more", number(rest)));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} {last_word} {last}", rest.join(", ")),
        None => String::new(),
    }
}

fn step(slip: Slip, events: Vec<String>, beside: Option<String>, place: Place) -> String {
    let is_within = place == Place::Within;
    let place = match &beside {
        Some(before) if place == Place::AfterFailed => format!("after {before} fails"),
        Some(call) if is_within => format!("first within {call}"),
        Some(before) => format!("after {before}"),
        None => "at the start".to_owned(),
    };
    let (several, either) = (events.len() > 1, joined(events, "or"));
    match (slip, beside) {
        (Slip::Missing | Slip::Ends, Some(call)) if is_within => format!("{either} is missing within {call}"),
        (Slip::Missing, _) => format!("{either} is missing {place}"),
        (Slip::Ends, _) if several => format!("it ends {place}, with none of {either}"),
        (Slip::Ends, _) => format!("it ends {place}, where {either} was due"),
        (Slip::Repeated, _) => format!("{either} happens again"),
        (Slip::Swapped, overtaken) => {
            format!("{either} comes before {}, and should come after it", overtaken.unwrap_or_default())
        }
        (Slip::Extra, _) => format!("an extra {either} comes {place}"),
        (Slip::Unexpected, _) => format!("{either} comes {place}, where it never did"),
    }
}

fn imbalance(log: &Sliced, sides: [&[Option<String>]; 2], [most, fewest]: [u32; 2]) -> String {
    let is_per_trace = sides.map(|side| side == [None]);
    let term = |term: &Option<String>| term.as_ref().map_or("once".into(), |name| log.quoted(name));
    let [more, fewer] = sides.map(|side| match side {
        [only] => term(only),
        _ => joined(side.iter().map(term).collect(), "and") + " together",
    });
    let times = |times: u32| if times == 1 { "once".to_owned() } else { format!("{times} times") };
    match is_per_trace {
        [true, _] if fewest == 1 && sides[1].len() == 1 => format!("{fewer} is missing"),
        [true, _] if fewest == 1 => format!("none of {} happens", joined(sides[1].iter().map(term).collect(), "or")),
        [true, _] => format!("{fewer} happens fewer than {}", times(fewest)),
        [_, true] => format!("{more} happens more than {}", times(most)),
        _ if most > 1 => format!("{more} happens more than {} for each {fewer}", times(most)),
        _ if fewest > 1 => format!("{fewer} happens fewer than {} for each {more}", times(fewest)),
        _ if sides[0].len() > 1 => format!("{more} happen more often than {fewer}"),
        _ => format!("{more} happens more often than {fewer}"),
    }
}

impl Departure {
    /// What all its places have in common. `run` is what the norms were learnt from.
    pub(super) fn words(&self, log: &Sliced, run: &str) -> String {
        let quoted = |names: &[String]| names.iter().map(|name| log.quoted(name)).collect::<Vec<_>>();
        let field_name = |field| log.reading.table.fields.name(field);
        match self {
            Departure::NewKind { event, .. } => format!("{} never happened in {run}", log.quoted(event)),
            Departure::MoreFrequent { event, counts: [before, now], is_keyless } => {
                let unit = if *is_keyless { "event" } else { "trace" };
                let [before, now] =
                    [before, now].map(|&[some, all]| format!("{} of {}", number(some), count(all, unit)));
                format!("{} is in {now}, against {before} in {run}", log.quoted(event))
            }
            Departure::NewLine { text } => format!("a line that is no event says “{}”", shorten(text, 120)),
            Departure::Value { event, field, value, usual, before: [some, all], .. } => {
                let has = format!("{} has {field} = {}", log.quoted(event), shorten(value, 60));
                match (some, &usual[..]) {
                    (0, []) => format!("{has}, which it never had in {run}"),
                    (0, _) => format!("{has}, where {run} had {}", joined(usual.clone(), "or")),
                    _ => format!("{has} far more often than in {run}, with {} of {}", number(*some), number(*all)),
                }
            }
            Departure::Step { slip, events, beside, place } => {
                step(*slip, quoted(events), (!beside.is_empty()).then(|| log.quoted(beside)), *place)
            }
            Departure::Imbalance { more, fewer, ratio } => imbalance(log, [more, fewer], *ratio),
            Departure::Untied { event, partners, field, comes_after, .. } => {
                let (partners, side) = (joined(quoted(partners), "or"), if *comes_after { "after" } else { "before" });
                format!("{} has no {partners} of the same {} {side} it", log.quoted(event), field_name(*field))
            }
            Departure::Inverted { event, .. } => {
                format!("{} takes two in the opposite order to elsewhere, which can deadlock", log.quoted(event))
            }
            Departure::Slow { event, measure, longest, .. } => {
                let at_most = if *longest > 0 { format!("the {} at most", duration(*longest)) } else { "ever".into() };
                match measure {
                    Measure::Duration => format!("{} takes far longer than {at_most} in {run}", log.quoted(event)),
                    Measure::Wait => format!("{} comes far later than {at_most} in {run}", log.quoted(event)),
                    Measure::Trace => format!("the trace takes far longer than {at_most} in {run}"),
                }
            }
        }
    }

    /// What is particular to one place.
    pub(super) fn detail(&self, log: &Sliced, spot: Spot) -> Option<String> {
        let position = if let Spot::Event(at) = spot { Some(Position(at as usize)) } else { None };
        match self {
            Departure::Slow { measure, .. } => measure.at(log, spot).map(duration),
            Departure::Untied { field, .. } | Departure::Inverted { field, .. } => {
                let row = if let Spot::Keyless(row) = spot { row } else { log.slicing.row(position?) };
                let fields = &log.reading.table.fields;
                Some(shorten(&mask(&fields.text(fields.get(*field, row))), 60).into_owned())
            }
            Departure::Imbalance { more, fewer, .. } if !more.contains(&None) && !fewer.contains(&None) => {
                let kinds = log.log().traces.get(log.slicing.trace_at(position?));
                let total = |side: &Vec<Option<String>>| {
                    let own: Vec<_> = side.iter().flatten().filter_map(|name| log.log().kinds.find(name)).collect();
                    number(kinds.iter().filter(|kind| own.contains(kind)).count())
                };
                (kinds.len() <= COUNTED_EVENTS).then(|| format!("{} against {}", total(more), total(fewer)))
            }
            _ => None,
        }
    }
}
