//! Records to traces: the one place that picks fields, groups by key and orders by time.

use super::account::{Account, Fate};
use super::key::Key;
use super::records::{Field, Record, mended};
use super::settings::DateOrder;
use super::template::Shaper;
use super::time::{Clock, SECOND};
use crate::error::{Result, fail};
use crate::limits;
use crate::log::{Blocks, Kind, Log, NONE, Names, Place, Places, Sequences};
use crate::words::{number, percent};

/// Which field plays which part.
#[derive(Clone)]
pub struct Roles {
    pub key: Key,
    /// Joined by spaces.
    pub event: Vec<Field>,
    pub caller: Option<Field>,
    pub callee: Option<Field>,
    pub time: Option<Field>,
    /// Has the same value in records that ran beside each other.
    pub parallel: Option<Field>,
    /// Fields that some kind is split by.
    pub splits: Vec<Field>,
    /// The key is looked for in a record that has no raw text but its values.
    pub needs_every_field: bool,
    pub templates: bool,
    /// Events are the paths of a web site.
    pub web: bool,
    /// A long pause ends a trace.
    pub visits: bool,
    /// The same key in two files is two traces.
    pub keys_are_per_file: bool,
}

/// Parts a raw kind: its label, caller, callee and split values. No text has this byte.
pub const PART: u8 = 0xff;
const VISIT_PAUSE: i64 = 30 * 60 * SECOND;
const NO_TIME: i64 = i64::MIN;

pub struct Assembler {
    roles: Roles,
    /// By field; empty if all are wanted.
    wanted: Vec<bool>,
    clock: Clock,
    shaper: Shaper,
    /// The file's name, and what it adds to each key.
    file: (String, String),
    kinds: Names,
    keys: Names,
    last_key: u32,
    /// For each kind, the parallel group that leads a running majority vote, and its lead.
    votes: Vec<(u32, u32)>,
    groups: Names,
    /// Per record: its key and kind; its place; its time if there is a field for it.
    rows: Blocks<[u32; 2]>,
    places: Blocks<Place>,
    times: Blocks<i64>,
    whole_traces: (Sequences, Vec<Place>),
    scratch: [Vec<u8>; 2],
}

impl Assembler {
    pub fn new(roles: Roles, order: DateOrder) -> Self {
        let key = if let Key::Field(field) = roles.key { Some(field) } else { None };
        let used = [key, roles.caller, roles.callee, roles.time, roles.parallel].into_iter().flatten();
        let mut wanted = vec![false; if roles.needs_every_field { 0 } else { 2 * limits::FIELDS }];
        for field in used.chain(roles.event.iter().chain(&roles.splits).copied()) {
            wanted.get_mut(field as usize).into_iter().for_each(|wanted| *wanted = true);
        }
        Assembler {
            roles,
            wanted,
            clock: Clock::new(order),
            shaper: Shaper::default(),
            file: Default::default(),
            kinds: Names::default(),
            keys: Names::default(),
            last_key: NONE,
            votes: vec![],
            groups: Names::default(),
            rows: Blocks::default(),
            places: Blocks::default(),
            times: Blocks::default(),
            whole_traces: Default::default(),
            scratch: Default::default(),
        }
    }

    #[inline]
    pub fn wants(&self, field: Field) -> bool {
        self.wanted.get(field as usize).is_none_or(|&wanted| wanted)
    }

    pub fn start_file(&mut self, name: String, one_of_several: bool) {
        let suffix = if one_of_several && self.roles.keys_are_per_file { format!(" in {name}") } else { String::new() };
        self.file = (name, suffix);
        self.clock.start_file();
    }

    fn check_size(&self) -> Result<()> {
        if self.kinds.len() > limits::KINDS {
            fail!(
                "The log has more than {} kinds of event. Is the event field an id? Choose another.",
                number(limits::KINDS)
            );
        }
        if self.rows.len() + self.whole_traces.0.events.len() > limits::EVENTS {
            fail!("The log has more than {} events, which is the limit here. Split it.", number(limits::EVENTS));
        }
        Ok(())
    }

    pub fn sequence<'w>(&mut self, place: Place, events: impl Iterator<Item = &'w [u8]>) -> Result<()> {
        let kinds = events.map(|event| self.kinds.intern(event));
        if matches!(self.roles.key, Key::Record) {
            self.whole_traces.0.push(kinds);
            self.whole_traces.1.push(place);
        } else {
            let key = self.keys.intern(&self.file.0);
            for kind in kinds {
                self.rows.push([key, kind]);
                self.places.push(place);
            }
        }
        self.check_size()
    }

    pub fn record(&mut self, place: Place, record: &Record, raw: &[u8], account: &mut Account) -> Result<()> {
        let Some(key) = self.roles.key.of(record, raw) else {
            account.add(Fate::Skipped, "has no trace key", place, raw);
            return Ok(());
        };
        let Some(kind) = self.kind(record) else {
            account.add(Fate::Skipped, "has no event", place, raw);
            return Ok(());
        };
        let key = match self.roles.key {
            Key::File => self.file.0.as_bytes(),
            _ if self.file.1.is_empty() => key,
            _ => {
                self.scratch[0].clear();
                self.scratch[0].extend(mended(key).as_bytes().iter().chain(self.file.1.as_bytes()));
                &self.scratch[0]
            }
        };
        if self.last_key == NONE || self.keys.bytes(self.last_key) != key {
            self.last_key = self.keys.intern(key);
        }
        self.rows.push([self.last_key, kind]);
        self.places.push(place);
        if let Some(field) = self.roles.time {
            let time = record.get(field).and_then(|text| self.clock.read(text));
            if time.is_none() {
                account.add(Fate::Flawed, "has no readable time, so it stays behind the event before it", place, raw);
            }
            self.times.push(time.unwrap_or(NO_TIME));
        }
        if let Some(field) = self.roles.parallel {
            let group = record.get(field).map_or(NONE, |group| self.groups.intern(group));
            self.votes.resize(self.kinds.len(), (NONE, 0));
            let (leader, lead) = &mut self.votes[kind as usize];
            (*leader, *lead) = if *lead == 0 || *leader == group { (group, *lead + 1) } else { (*leader, *lead - 1) };
        }
        self.check_size()
    }

    #[inline]
    fn kind(&mut self, record: &Record) -> Option<Kind> {
        let [joined, name] = &mut self.scratch;
        let without_query = |value| if self.roles.web { before_query(value) } else { value };
        let mut label = match self.roles.event[..] {
            // In a structured log the other fields may be all that a record has to say.
            [field] => record.get(field).map(without_query).or(self.roles.templates.then_some(b"(no message)"))?,
            _ => {
                joined.clear();
                for value in self.roles.event.iter().filter_map(|&field| record.get(field)) {
                    joined.extend_from_slice(without_query(value));
                    joined.push(b' ');
                }
                joined.split_last()?.1
            }
        };

        if self.roles.templates {
            label = self.shaper.shape(label);
        }
        if self.roles.caller.is_none() && self.roles.callee.is_none() && self.roles.splits.is_empty() {
            return Some(self.kinds.intern(label));
        }
        name.clear();
        name.extend_from_slice(label);
        for field in
            [self.roles.caller, self.roles.callee].into_iter().chain(self.roles.splits.iter().copied().map(Some))
        {
            name.push(PART);
            name.extend_from_slice(field.and_then(|field| record.get(field)).unwrap_or(b""));
        }
        Some(self.kinds.intern(name))
    }

    /// The log with its raw kinds and no tallies yet, and the clock that read its times.
    pub fn finish(self, account: &mut Account) -> (Log, Clock) {
        let Assembler { rows, places, times, keys, .. } = self;
        let parallel = self.votes.iter().map(|&(group, lead)| if lead > 0 { group } else { NONE }).collect();
        let log = Log { names: self.kinds, parallel, ..Log::default() };
        if rows.len() == 0 {
            return (
                Log { traces: self.whole_traces.0, places: Places::OfTraces(self.whole_traces.1), ..log },
                self.clock,
            );
        }

        let mut next = vec![0u32; keys.len() + 1];
        rows.iter().for_each(|[key, _]| next[key as usize + 1] += 1);
        (1..next.len()).for_each(|key| next[key] += next[key - 1]);
        let mut records = Sequences { events: vec![0; rows.len()], ends: next[1..].to_vec() };
        for ([key, _], record) in rows.iter().zip(0..) {
            records.events[next[key as usize] as usize] = record;
            next[key as usize] += 1;
        }
        let mut key_of_trace: Vec<u32> = (0..keys.len() as u32).collect();
        if times.len() > 0 {
            let is_reversed = is_newest_first(&records, &times);
            let ties = order_by_time(&mut records, &times, is_reversed);
            let neighbours = (records.events.len() - records.len()) as u64;
            if ties * 20 > neighbours {
                account.notice(format!(
                    "{} of neighbouring events have the same time. {}",
                    percent(ties, neighbours),
                    if is_reversed {
                        "The file has the newest first, so they are taken from the bottom up."
                    } else {
                        "They keep their order in the file."
                    }
                ));
            }
            if self.roles.visits {
                (records, key_of_trace) = split_into_visits(&records, &times);
            }
        }
        drop(times);
        let events = records.events.iter().map(|&record| rows.get(record as usize)[1]).collect();
        let places = Places::OfEvents { places, record_of: records.events };
        (
            Log { traces: Sequences { events, ends: records.ends }, trace_keys: keys, key_of_trace, places, ..log },
            self.clock,
        )
    }
}

fn before_query(path: &[u8]) -> &[u8] {
    &path[..memchr::memchr2(b'?', b'#', path).map_or(path.len(), |at| at.max(1))]
}

/// Whether time runs backwards in the file, as in many exports.
fn is_newest_first(records: &Sequences, times: &Blocks<i64>) -> bool {
    let (mut forward, mut backward) = (0, 0);
    for pair in records.iter().flat_map(|trace| trace.windows(2)).take(100_000) {
        let (first, second) = (times.get(pair[0] as usize), times.get(pair[1] as usize));
        forward += usize::from(first != NO_TIME && first < second);
        backward += usize::from(second != NO_TIME && second < first);
    }
    backward > 9 * forward + 2
}

/// Sorts each trace's records, stably. Returns how many neighbours have the same time.
fn order_by_time(records: &mut Sequences, times: &Blocks<i64>, is_reversed: bool) -> u64 {
    let time = |record: &u32| times.get(*record as usize);
    let mut ties = 0;
    for trace in 0..records.len() {
        let range = records.range(trace);
        let trace = &mut records.events[range];
        if is_reversed {
            trace.reverse();
        }
        if !trace.is_sorted_by_key(time) {
            let mut latest = NO_TIME;
            trace.sort_by_cached_key(|record| {
                latest = Some(time(record)).filter(|&time| time != NO_TIME).unwrap_or(latest);
                latest
            });
        }
        ties += trace.windows(2).filter(|pair| time(&pair[0]) == time(&pair[1])).count() as u64;
    }
    ties
}

/// The visits in the order in which they begin in the file, and each one's client.
fn split_into_visits(clients: &Sequences, times: &Blocks<i64>) -> (Sequences, Vec<u32>) {
    let together = |a: &u32, b: &u32| {
        let (a, b) = (times.get(*a as usize), times.get(*b as usize));
        a == NO_TIME || b.saturating_sub(a) <= VISIT_PAUSE
    };
    let mut visits: Vec<(&[u32], u32)> = clients
        .iter()
        .zip(0..)
        .flat_map(|(records, client)| records.chunk_by(together).map(move |visit| (visit, client)))
        .collect();
    visits.sort_by_cached_key(|(visit, _)| visit.iter().min().copied());
    let mut records = Sequences { events: Vec::with_capacity(clients.events.len()), ends: vec![] };
    visits.iter().for_each(|(visit, _)| records.push(visit.iter().copied()));
    (records, visits.iter().map(|visit| visit.1).collect())
}
