//! A stretch of a trace for people to read: the events that matter, with the rest folded.

use super::diagnose::Alignment;
use super::{FaultKind, TraceCopy};
use crate::log::{EventName, Log, Place};
use crate::macros::{apply, shared_type};
use crate::pattern::BoundRule;

/// What a row of an excerpt is to the rule.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum RowRole {
    /// An event of the premise.
    Premise,
    /// Another event of the rule.
    Consequence,
    /// The event that breaks the rule.
    Offending,
    /// Where a step should have been.
    Expected,
    /// An event beside the match.
    Context,
    /// Events that are not shown.
    Folded,
}

/// One event of an excerpt, or a gap in it.
#[apply(shared_type)]
pub struct ExcerptRow {
    /// What it is to the rule.
    pub role: RowRole,
    /// The event's label; empty for a fold.
    pub label: String,
    /// Its caller and callee, as far as they are known.
    pub ends: String,
    /// Its number in the trace, from 0.
    pub event: u32,
    /// How many events it stands for.
    pub count: u32,
    /// Its line in the file.
    pub line: u64,
}

const MOST_EVENTS: usize = 120;

impl ExcerptRow {
    pub(crate) fn new(role: RowRole, name: &str, event: usize, line: u64) -> Self {
        let EventName { caller, callee, label } = EventName::parse(name);
        let ends = if caller.is_empty() { callee.into_owned() } else { format!("{caller} → {callee}") };
        ExcerptRow {
            role,
            label: label.to_owned(),
            ends,
            event: event as u32,
            count: u32::from(role != RowRole::Expected),
            line,
        }
    }
}

pub(crate) fn excerpt<'a>(
    log: &Log,
    copy: TraceCopy,
    rule: &BoundRule,
    alignment: &Alignment,
    name: impl Fn(u32) -> &'a str,
    line_of: impl Fn(Place) -> u64,
) -> Vec<ExcerptRow> {
    let role = |step: u32| {
        if rule.premise_steps.binary_search(&step).is_ok() { RowRole::Premise } else { RowRole::Consequence }
    };
    let mut shown: Vec<(usize, RowRole)> =
        alignment.matched.iter().map(|&(at, step)| (copy.in_log(at), role(step))).collect();
    let fault = alignment.fault;
    if let Some((fault, at)) = fault
        .and_then(|fault| Some((fault, copy.in_log(fault.offender?))))
        .filter(|(_, at)| shown.iter().all(|row| row.0 != *at))
    {
        shown.push((at, if fault.kind == FaultKind::Missing { RowRole::Context } else { RowRole::Offending }));
        shown.sort_by_key(|row| row.0);
    }
    let centre = fault.map_or(0, |fault| shown.partition_point(|row| row.0 < copy.in_log(fault.position())));
    let first = centre.saturating_sub(MOST_EVENTS / 2);

    let trace = log.traces.range(copy.trace);
    let (mut rows, mut next) = (Vec::new(), trace.start);
    let fold = |rows: &mut Vec<ExcerptRow>, from: usize, to: usize| {
        rows.extend((from < to).then(|| ExcerptRow {
            count: (to - from) as u32,
            ..ExcerptRow::new(RowRole::Folded, "", from - trace.start, 0)
        }));
    };
    for &(position, role) in shown.iter().skip(first).take(MOST_EVENTS) {
        fold(&mut rows, next, position);
        let line = line_of(log.place(copy.trace, position));
        rows.push(ExcerptRow::new(role, name(log.traces.events[position]), position - trace.start, line));
        if let Some(fault) =
            fault.filter(|fault| fault.kind != FaultKind::Extra && copy.in_log(fault.reached) == position)
        {
            let expected = ExcerptRow::new(
                RowRole::Expected,
                name(rule.pattern[fault.step as usize]),
                position - trace.start,
                line,
            );
            rows.insert(rows.len() - usize::from(!fault.forward), expected);
        }
        next = position + 1;
    }
    fold(&mut rows, next, trace.end);
    rows
}
