//! Finding the trace key. A good key gathers records into traces in which each event tells what the next will be.

use super::key::{Key, NUMBERED_WORD, WORD};
use super::records::Sample;
use super::vocabulary;
use crate::log::{Kind, NONE, Names};
use crate::macros::{apply, shared_type};
use foldhash::HashMap;
use std::collections::BTreeMap;

/// A way to gather records into traces, and what it gives on the first records of the log.
#[apply(shared_type)]
pub struct KeyChoice {
    /// The value for the `traceBy` setting.
    pub trace_by: String,
    /// A short name for people.
    pub name: String,
    /// The traces that it makes.
    pub traces: u32,
    /// The records that have it.
    pub events: u32,
    /// The records looked at.
    pub sampled: u32,
}

pub struct Candidate {
    pub choice: KeyChoice,
    pub key: Key,
    /// Zero if its traces hold nothing to mine.
    pub score: f64,
}

/// Rates `key`, given the kind of each sampled record.
pub fn rate(sample: &Sample, kinds: &[Kind], mut key: Key, trace_by: &str, name: &str) -> Candidate {
    let (mut values, mut traces) = (Names::default(), Vec::<(Kind, usize, usize)>::new());
    let (mut pairs, mut after, mut alone) =
        (HashMap::<_, u32>::default(), HashMap::<_, u32>::default(), HashMap::<_, u32>::default());
    let (mut events, mut steps, mut bits_saved) = (0, 0.0, 0.0);
    for (nth, ((record, raw), &kind)) in sample.iter().zip(kinds).enumerate().filter(|(_, (_, kind))| **kind != NONE) {
        let Some(value) = key.of(record, raw) else { continue };
        events += 1;
        let trace = values.intern(value) as usize;
        traces.resize(values.len(), (NONE, nth, nth));
        traces[trace].2 = nth;
        // Each step is predicted from the steps before it, so a key gains nothing by cutting the log finely.
        let previous = std::mem::replace(&mut traces[trace].0, kind);
        if previous != NONE && previous != kind {
            let (pair, after, alone) = (
                pairs.entry((previous, kind)).or_default(),
                after.entry(previous).or_default(),
                alone.entry(kind).or_default(),
            );
            let blind = (f64::from(*alone) + 0.5) / (steps + 8.0);
            bits_saved += libm::log2((f64::from(*pair) + blind) / (f64::from(*after) + 1.0) / blind);
            (*pair, *after, *alone, steps) = (*pair + 1, *after + 1, *alone + 1, steps + 1.0);
        }
    }
    // An id comes and goes, whereas the values of an attribute last through the log.
    let lifetime = traces.iter().map(|trace| trace.2 - trace.1).sum::<usize>() as f64
        / (traces.len() * sample.len()).max(1) as f64;
    let plenty = (libm::log2(traces.len().max(1) as f64) / 4.0).min(1.0);
    let depth = (f64::from(events) / traces.len().max(1) as f64 - 1.0).clamp(0.0, 3.0) / 3.0;
    let score =
        (bits_saved.max(0.0) + steps / 10.0) * vocabulary::key_prior(name) * plenty * depth * (1.0 - 0.75 * lifetime);
    let (trace_by, name) = (trace_by.to_owned(), name.to_owned());
    Candidate {
        choice: KeyChoice { trace_by, name, traces: traces.len() as u32, events, sampled: sample.len() as u32 },
        key,
        score,
    }
}

const MOST_PATTERNS: usize = 14;

/// Ids within the text of records, as a name and a regular expression each: `order=7`, `instance: 9f3…`, `blk_12`.
pub fn patterns_within<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Vec<(String, String, Key)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_.@-".contains(c);
    let mut counts: BTreeMap<(&str, &str), (usize, Option<&str>, bool)> = BTreeMap::new();
    for text in texts.filter_map(|text| str::from_utf8(text).ok()) {
        let mut previous = ("", 0);
        for word in text.split(|c| !is_part(c)).filter(|word| !word.is_empty()).take(80) {
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            let (name, between) = (previous.0, &text[previous.1..start]);
            previous = (word, start + word.len());
            let letters = word.bytes().take_while(u8::is_ascii_alphabetic).count();
            let numbered = word.contains(|c: char| c.is_ascii_digit());
            // As in `order.go:14`.
            let is_source_line = between == ":" && name.contains('.');
            let named = name.len() > 1
                && name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(&byte))
                && name.starts_with(char::is_alphabetic)
                && !is_source_line;
            let own_name = letters > 1 && numbered && !word[..letters].bytes().all(|byte| byte.is_ascii_hexdigit());
            let by_name = named
                && (between.starts_with('=')
                    || (numbered
                        && matches!(
                            between,
                            " " | ": " | ":" | " #" | " = " | " '" | " \"" | "\": " | "\":" | "\": \"" | "\":\""
                        )));
            for form in
                [by_name.then_some((name, between)), own_name.then_some((&word[..letters], ""))].into_iter().flatten()
            {
                let (count, first, varies) = counts.entry(form).or_default();
                (*count, *varies) = (*count + 1, *varies || *first.get_or_insert(word) != word);
            }
        }
    }
    let mut forms: Vec<_> = counts.into_iter().filter(|(_, (count, _, varies))| *count >= 4 && *varies).collect();
    forms.sort_by_cached_key(|((name, _), (count, ..))| {
        std::cmp::Reverse((*count as f64 * vocabulary::key_prior(name)) as usize)
    });
    let write = |(name, between): (&str, &str)| {
        let (escaped, spacer) = (regex::escape(name), regex::escape(between));
        let pattern = match between {
            "" => format!(r"\b{escaped}[_-]*\d[\w-]*|\b{escaped}[_-][a-f]+\d[\w-]*"),
            _ => format!(r"\b{escaped}{spacer}{}", if between.starts_with('=') { WORD } else { NUMBERED_WORD }),
        };
        (name.to_owned(), pattern)
    };
    let anywhere =
        [("uuid", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"), ("address", r"\b\d{1,3}(?:\.\d{1,3}){3}\b")];
    let patterns = forms
        .into_iter()
        .take(MOST_PATTERNS)
        .map(|(form, _)| write(form))
        .chain(anywhere.map(|(name, pattern)| (name.into(), pattern.into())));
    patterns.filter_map(|(name, pattern)| Some((name, pattern.clone(), Key::pattern(&pattern).ok()?))).collect()
}
