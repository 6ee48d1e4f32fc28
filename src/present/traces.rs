//! The distinct traces of a log by frequency, and finding one trace by its key.

use crate::error::{Result, RuleError};
use crate::macros::{apply, shared_type};
use crate::scenario::short_names;
use crate::slice::Sliced;
use crate::thresholds::NAMES_SUGGESTED;

/// One of a log's traces.
#[apply(shared_type)]
#[derive(PartialEq)]
#[non_exhaustive]
pub struct TraceName {
    /// Its number, from 1.
    pub trace: usize,
    /// Its key.
    pub name: String,
    /// The number of the [`DistinctTrace`] that it is a copy of.
    pub distinct: usize,
    /// Its place among those copies, from 0.
    pub copy: usize,
    /// How many there are.
    pub copies: usize,
}

/// The traces that have the same kinds in the same order.
#[apply(shared_type)]
#[non_exhaustive]
pub struct DistinctTrace {
    /// The first of them. They are numbered from 0, the commonest first.
    pub first: TraceName,
    /// The number of its events.
    pub length: usize,
    /// The short name of its first event.
    pub begins: String,
    /// Those of the kinds that set it apart from the commonest trace that begins alike; else its next events.
    pub events: Vec<String>,
    /// The kinds that the commonest has and it lacks.
    pub lacks: Vec<String>,
    /// Whether `events` and `lacks` are such a difference.
    pub is_difference: bool,
}

const SHOWN_EVENTS: usize = 8;
/// Distinct traces among which one that begins alike is looked for.
const COMPARED: usize = 200;

pub fn copy(log: &Sliced, distinct: usize, copy: usize) -> Option<TraceName> {
    let all = &log.merged().copies;
    let copies = (distinct < all.len()).then(|| all.get(distinct))?;
    let trace = *copies.get(copy)? as usize;
    Some(TraceName { trace: trace + 1, name: log.trace_name(trace), distinct, copy, copies: copies.len() })
}

pub fn name(log: &Sliced, trace: usize) -> Option<TraceName> {
    let all = &log.merged().copies;
    let at = all.events.iter().position(|&own| own as usize + 1 == trace)?;
    let distinct = all.ends.partition_point(|&end| end as usize <= at);
    copy(log, distinct, at - all.range(distinct).start)
}

pub fn distinct(log: &Sliced, offset: usize, limit: usize) -> Vec<DistinctTrace> {
    let traces = &log.merged().corpus.traces;
    let names = |kinds: &[u32]| {
        let kinds = kinds.iter().take(SHOWN_EVENTS).map(|&kind| log.log().kinds.get(kind));
        short_names(kinds).into_iter().map(String::from).collect::<Vec<_>>()
    };
    let beyond = |own: &[u32], other: &[u32]| {
        let mut known: foldhash::HashSet<u32> = other.iter().copied().collect();
        own.iter().copied().filter(|&kind| known.insert(kind)).collect::<Vec<_>>()
    };
    let row = |nth: usize| {
        let own = traces.get(nth);
        let usual = traces.iter().take(nth.min(COMPARED)).find(|other| other[0] == own[0]).unwrap_or(own);
        let (more, lacks) = (beyond(own, usual), beyond(usual, own));
        let is_difference = more.len() + lacks.len() > 0;
        Some(DistinctTrace {
            first: copy(log, nth, 0)?,
            length: own.len(),
            begins: names(&own[..1]).concat(),
            events: names(if is_difference { &more } else { &own[1..] }),
            lacks: names(&lacks),
            is_difference,
        })
    };
    (offset..traces.len()).take(limit).filter_map(row).collect()
}

/// The traces, from 1, that have this key. Failing that: trace `#N`, or those whose key has this text.
pub fn find(log: &Sliced, key: &str) -> Result<Vec<usize>> {
    let (key, count) = (key.trim(), log.log().traces.len());
    let (lower, mut exact, mut near) = (key.to_lowercase(), Vec::new(), Vec::new());
    for trace in 0..count {
        let name = log.trace_name(trace).to_lowercase();
        exact.extend((name == lower).then_some(trace + 1));
        near.extend((name.contains(&lower)).then_some(trace + 1));
    }
    let is_numbered = log.trace_name(0) == log.trace_number(0);
    let number = key.strip_prefix('#').or(is_numbered.then_some(key)).and_then(|digits| digits.parse().ok());
    match (number.filter(|number| (1..=count).contains(number)), near.len()) {
        _ if !exact.is_empty() => Ok(exact),
        (Some(number), _) => Ok(vec![number]),
        (None, 1) => Ok(near),
        (None, matches) => {
            let examples = near.into_iter().chain((1..=count).filter(|_| matches == 0)).take(NAMES_SUGGESTED);
            let examples = examples.map(|trace| log.trace_name(trace - 1)).collect();
            Err(RuleError::NoSuchTrace { key: key.into(), matches, examples }.into())
        }
    }
}
