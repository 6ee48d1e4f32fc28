//! From raw kinds to the log's kinds: templates, then splitting, hiding and renaming.

use super::account::{AccountEntry, Fate};
use super::assemble::PART;
use super::settings::{ReadSettings, compile};
use super::template;
use crate::error::Result;
use crate::log::{EventName, Kind, Log, NONE, Names, Places};
use crate::macros::{apply, shared_type};
use crate::words::shorten;
use std::collections::{HashMap, HashSet};

/// A kind of event as it was read, before any hiding or renaming.
#[apply(shared_type)]
pub struct KindRow {
    /// Its name.
    pub name: String,
    /// How many events have it.
    pub events: u32,
    /// Whether it is hidden.
    pub hidden: bool,
}

const ASSET_ENDINGS: &[&str] = &[
    "avif", "bmp", "css", "eot", "gif", "ico", "jpeg", "jpg", "js", "map", "mjs", "otf", "png", "svg", "swf", "ttf",
    "webp", "woff", "woff2", "xbm",
];

fn is_asset(label: &str) -> bool {
    let path = label.split(' ').find(|word| word.starts_with('/')).unwrap_or(label);
    path == "/robots.txt"
        || path
            .rsplit_once('.')
            .is_some_and(|(_, ending)| ASSET_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Every kind as it was read.
#[derive(Default)]
pub(crate) struct ReadKinds {
    pub names: Names,
    pub events: Vec<u32>,
    /// Its kind in the log, or [`NONE`] if it is hidden.
    pub kinds: Vec<Kind>,
}

pub struct Relabel<'a> {
    pub settings: &'a ReadSettings,
    pub web: bool,
    /// If the labels are shapes of messages: the templates of an earlier log, to be kept where they fit.
    pub templates: Option<&'a [&'a str]>,
}

impl Relabel<'_> {
    /// Returns the kinds as they were read, and the account of what was hidden.
    pub fn apply(&self, log: &mut Log) -> Result<(ReadKinds, Vec<AccountEntry>)> {
        let (names, read_of_raw) = self.name_kinds(&std::mem::take(&mut log.names));
        let mut events = vec![0; names.len()];
        log.traces.events.iter().for_each(|&raw| events[read_of_raw[raw as usize] as usize] += 1);

        let ignored = self.settings.ignore.iter().map(|pattern| compile(pattern)).collect::<Result<Vec<_>>>()?;
        let by_name: HashSet<&str> = self.settings.hide.iter().map(String::as_str).collect();
        let hide_assets =
            self.web && !self.settings.keep_assets && !names.iter().all(|name| is_asset(EventName::parse(name).label));
        let mut hidden = [("is an image, script, style or font", 0), ("is of a kind that the settings hide", 0)];
        let mut kinds = Vec::with_capacity(names.len());
        for (name, &events) in names.iter().zip(&events) {
            let label = || EventName::parse(name).label;
            let chosen = by_name.contains(name)
                || ignored.iter().any(|regex| regex.is_match(name.as_bytes()) || regex.is_match(label().as_bytes()));
            if chosen || (hide_assets && is_asset(label())) {
                hidden[usize::from(chosen)].1 += u64::from(events);
                kinds.push(NONE);
            } else {
                kinds.push(log.names.intern(
                    self.settings.rename.get(name).map(|new| new.trim()).filter(|new| !new.is_empty()).unwrap_or(name),
                ));
            }
        }

        let kind_of_raw: Vec<Kind> = read_of_raw.iter().map(|&read| kinds[read as usize]).collect();
        let mut parallel = vec![NONE; if log.parallel.is_empty() { 0 } else { log.names.len() }];
        log.parallel
            .iter()
            .zip(&kind_of_raw)
            .filter(|(_, kind)| **kind != NONE)
            .for_each(|(&group, &kind)| parallel[kind as usize] = group);
        log.parallel = parallel;
        log.traces.events.iter_mut().for_each(|kind| *kind = kind_of_raw[*kind as usize]);
        if kinds.contains(&NONE) {
            drop_hidden(log);
        }
        log.tallies = log.traces.tally(log.names.len());
        let entry = |(reason, count): (&str, u64)| AccountEntry {
            fate: Fate::Hidden,
            reason: reason.to_owned(),
            count,
            examples: vec![],
        };
        Ok((ReadKinds { names, events, kinds }, hidden.into_iter().filter(|hidden| hidden.1 > 0).map(entry).collect()))
    }

    fn name_kinds(&self, raw: &Names) -> (Names, Vec<u32>) {
        let parts = |kind: usize| {
            raw.bytes(kind as u32).split(|&byte| byte == PART).map(|part| str::from_utf8(part).unwrap_or(""))
        };
        let shapes: Vec<&str> = (0..raw.len()).map(|kind| parts(kind).next().unwrap_or("")).collect();
        let templates = self.templates.map(|known| template::label(&shapes, known));
        let split_fields = split_fields(self.settings);
        let mut names = Names::default();
        let name_of = |kind: usize| {
            let mut parts = parts(kind).skip(1);
            let (caller, callee) = (parts.next().unwrap_or("").into(), parts.next().unwrap_or("").into());
            let event =
                EventName { caller, callee, label: templates.as_ref().map_or(shapes[kind], |labels| &labels[kind]) };
            if event.caller.is_empty() && event.callee.is_empty() && self.settings.split.is_empty() {
                return names.intern(event.label);
            }
            let name = event.to_string();
            let value = |field: &str| {
                parts.nth(split_fields.iter().position(|other| *other == field)?).filter(|value| !value.is_empty())
            };
            names.intern(match self.settings.split.get(&name).map(String::as_str) {
                Some("*") => EventName { label: shapes[kind], ..event }.to_string(),
                field => field.and_then(value).map_or(name.clone(), |value| format!("{name} [{value}]")),
            })
        };
        let read_of_raw = (0..raw.len()).map(name_of).collect();
        (names, read_of_raw)
    }
}

/// A notice of two kinds that are probably one, typed in two ways. Only the user can tell.
pub fn near_twins(names: &Names) -> Option<String> {
    let mut by_spelling = HashMap::new();
    names.iter().take(10_000).find_map(|name| {
        let twin = by_spelling.insert(name.trim_end_matches('.').to_lowercase(), name)?;
        Some(format!(
            "“{}” and “{}” differ only in letter case or a full stop, and count as two kinds. Merge them with --rename.",
            shorten(twin, 80),
            shorten(name, 80)
        ))
    })
}

/// The fields that kinds are split by, in the order in which raw kinds carry their values.
pub fn split_fields(settings: &ReadSettings) -> Vec<&str> {
    let mut fields: Vec<&str> = settings.split.values().map(String::as_str).filter(|field| *field != "*").collect();
    fields.sort_unstable();
    fields.dedup();
    fields
}

/// Removes the events of kind [`NONE`], and the traces that this empties.
fn drop_hidden(log: &mut Log) {
    let (mut kept, mut kept_traces, mut start) = (0, 0, 0);
    for trace in 0..log.traces.len() {
        let (before, end) = (kept, log.traces.ends[trace] as usize);
        for position in std::mem::replace(&mut start, end)..end {
            log.traces.events[kept] = log.traces.events[position];
            if let Places::OfEvents { record_of, .. } = &mut log.places {
                record_of[kept] = record_of[position];
            }
            kept += usize::from(log.traces.events[kept] != NONE);
        }
        log.traces.ends[kept_traces] = kept as u32;
        match &mut log.places {
            Places::OfTraces(places) => places[kept_traces] = places[trace],
            Places::OfEvents { .. } => log.key_of_trace[kept_traces] = log.key_of_trace[trace],
        }
        kept_traces += usize::from(kept > before);
    }
    log.traces.events.truncate(kept);
    log.traces.ends.truncate(kept_traces);
}
