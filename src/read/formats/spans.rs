//! From the spans of any tracing system to calls between services, in the order of the call tree.

use super::{Layout, Parts};
use crate::error::Result;
use crate::log::{Blocks, NONE, Names, Place};
use crate::read::records::Records;
use foldhash::HashMap;
use std::hash::BuildHasher;

const FIELDS: [&str; 5] = ["trace", "caller", "service", "operation", "parallel"];
pub const LAYOUT: Layout = Layout::Whole(
    Parts {
        caller: Some("caller"),
        callee: Some("service"),
        parallel: Some("parallel"),
        ..Parts::of("trace", "operation")
    },
    &FIELDS,
);

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Side {
    Client,
    Server,
    #[default]
    Inner,
}

impl Side {
    pub fn named(kind: &str) -> Side {
        match kind.to_ascii_lowercase().trim_start_matches("span_kind_") {
            "client" => Side::Client,
            "server" => Side::Server,
            _ => Side::Inner,
        }
    }
}

/// A span as its format gives it. Times are in nanoseconds.
#[derive(Default)]
pub struct Span<'a> {
    pub trace: &'a str,
    pub id: &'a str,
    pub parent: &'a str,
    /// The service, or the key under which [`Spans::name_services`] will give it.
    pub service: &'a str,
    /// The service that a client says it calls.
    pub remote: &'a str,
    pub name: &'a str,
    pub side: Side,
    pub start: i64,
    pub duration: i64,
}

/// What is kept of a span until the file ends.
#[derive(Clone, Copy, Default)]
struct Stored {
    id: u64,
    parent: u64,
    start: i64,
    place: Place,
    duration: f32,
    trace: u32,
    name: u32,
    remote: u32,
    side: Side,
}

#[derive(Default)]
pub struct Spans {
    spans: Blocks<Stored>,
    services: Vec<u32>,
    traces: Names,
    texts: Names,
    /// The first span whose service is still a key; the services by key; the depth of the object that holds both.
    unresolved: usize,
    names: Option<(HashMap<u32, u32>, usize)>,
}

/// Ids are 64 bits in every format, written as hex or base64.
fn id_bits(id: &str) -> u64 {
    u64::from_str_radix(id, 16)
        .unwrap_or_else(|_| if id.is_empty() { 0 } else { foldhash::quality::FixedState::default().hash_one(id) })
}

/// One call: a span, or a client span together with its server span.
struct Call {
    span: Stored,
    caller: Option<u32>,
    callee: u32,
    children: Vec<usize>,
}

impl Spans {
    pub fn add(&mut self, records: &mut Records, place: Place, span: Span) {
        if span.trace.is_empty() {
            return records.skip("has no trace id", place, span.name.as_bytes());
        }
        self.services.push(self.texts.intern(span.service));
        self.spans.push(Stored {
            id: id_bits(span.id),
            parent: id_bits(span.parent),
            start: span.start,
            place,
            duration: span.duration as f32,
            trace: self.traces.intern(if span.trace.len() == 32 {
                span.trace.to_ascii_lowercase()
            } else {
                span.trace.to_owned()
            }),
            name: self.texts.intern(if span.name.trim().is_empty() { "(unnamed)" } else { span.name }),
            remote: if span.remote.is_empty() { NONE } else { self.texts.intern(span.remote) },
            side: span.side,
        });
    }

    /// Names the services of the spans in the object at `depth`, which may come before or after them.
    pub fn name_services<'a>(&mut self, depth: usize, names: impl Iterator<Item = (&'a str, &'a str)>) {
        self.names =
            Some((names.map(|(key, name)| (self.texts.intern(key), self.texts.intern(name))).collect(), depth));
    }

    pub fn left(&mut self, depth: usize) {
        if let Some((names, _)) = self.names.take_if(|names| depth <= names.1) {
            self.services[self.unresolved..].iter_mut().for_each(|key| *key = names.get(key).copied().unwrap_or(*key));
            self.unresolved = self.services.len();
        }
    }

    pub fn emit(self, records: &mut Records) -> Result<()> {
        let fields = records.named(FIELDS);
        let mut order: Vec<u32> = (0..self.spans.len() as u32).collect();
        let trace_of = |span: &u32| self.spans.get(*span as usize).trace;
        order.sort_by_key(trace_of);
        for members in order.chunk_by(|a, b| trace_of(a) == trace_of(b)) {
            let (calls, roots) = self.calls(members);
            let mut stack = self.in_order(&calls, roots, None);
            while let Some((call, group)) = stack.pop() {
                let Call { span, caller, callee, children } = &calls[call];
                let text = |text: Option<u32>| text.map_or(&b""[..], |text| self.texts.bytes(text));
                let values = [
                    self.traces.bytes(span.trace),
                    text(*caller),
                    text(Some(*callee)),
                    text(Some(span.name)),
                    text(group),
                ];
                fields.into_iter().zip(values).for_each(|(field, value)| records.set(field, value));
                records.emit(span.place, None)?;
                stack.extend(self.in_order(&calls, children.clone(), group));
            }
        }
        Ok(())
    }

    /// The calls of one trace, and those among them that have no parent.
    fn calls(&self, members: &[u32]) -> (Vec<Call>, Vec<usize>) {
        let call = |&span: &u32| Call {
            span: self.spans.get(span as usize),
            caller: None,
            callee: self.services[span as usize],
            children: vec![],
        };
        let mut calls: Vec<Call> = members.iter().map(call).collect();
        // In Zipkin a client and its server may share an id. Children then belong to the server.
        let (mut by_id, mut clients) = (HashMap::default(), HashMap::default());
        for (nth, Call { span, .. }) in calls.iter().enumerate() {
            if span.side == Side::Client {
                clients.insert(span.id, nth);
                by_id.entry(span.id).or_insert(nth);
            } else {
                by_id.insert(span.id, nth);
            }
        }
        let parent_of = |call: &Call| {
            let shared = clients.get(&call.span.id).filter(|_| call.span.side == Side::Server);
            shared.or(by_id.get(&call.span.parent).filter(|_| call.span.parent != 0)).copied()
        };
        let mut parents: Vec<Option<usize>> = calls.iter().map(parent_of).collect();
        break_cycles(&mut parents);

        let mut roots = Vec::new();
        for (nth, &parent) in parents.iter().enumerate() {
            calls[nth].caller = parent.map(|parent| calls[parent].callee);
            parent.map_or(&mut roots, |parent| &mut calls[parent].children).push(nth);
        }
        for client in 0..calls.len() {
            let (own, remote) = (calls[client].callee, calls[client].span.remote);
            let server = calls[client].children.iter().position(|&child| calls[child].span.side == Side::Server);
            match server {
                _ if calls[client].span.side != Side::Client => {}
                Some(server) => {
                    let server = calls[client].children.remove(server);
                    let (name, callee, children) =
                        (calls[server].span.name, calls[server].callee, std::mem::take(&mut calls[server].children));
                    let call = &mut calls[client];
                    (call.span.name, call.caller, call.callee) = (name, Some(own), callee);
                    call.children.extend(children);
                }
                None if remote != NONE => (calls[client].caller, calls[client].callee) = (Some(own), remote),
                None => {}
            }
        }
        (calls, roots)
    }

    /// Siblings, last first, each with its parallel group. Those that overlap in time are sorted by name.
    fn in_order(&self, calls: &[Call], mut siblings: Vec<usize>, inherited: Option<u32>) -> Vec<(usize, Option<u32>)> {
        siblings.sort_by_key(|&call| calls[call].span.start);
        let (mut ordered, mut rest) = (Vec::new(), &mut siblings[..]);
        while !rest.is_empty() {
            // The last twentieth of a span may overlap the next through rounding alone.
            let mut busy_until = i64::MIN;
            let overlaps = |(nth, &call): (usize, &usize)| {
                let Stored { start, duration, .. } = calls[call].span;
                let overlaps = nth == 0 || start < busy_until;
                busy_until = busy_until.max(start.saturating_add((duration * 0.95) as i64));
                overlaps
            };
            let length = rest.iter().enumerate().map(overlaps).take_while(|&overlaps| overlaps).count();
            let (together, later) = rest.split_at_mut(length);
            together
                .sort_by_key(|&call| (self.texts.bytes(calls[call].callee), self.texts.bytes(calls[call].span.name)));
            let group = inherited.or((length > 1).then_some(calls[together[0]].span.name));
            ordered.extend(together.iter().map(|&call| (call, group)));
            rest = later;
        }
        ordered.reverse();
        ordered
    }
}

/// Makes a root of one span in each ring of parents.
fn break_cycles(parents: &mut [Option<usize>]) {
    let mut reached_from = vec![usize::MAX; parents.len()];
    for start in 0..parents.len() {
        let mut at = Some(start);
        while let Some(span) = at.filter(|&span| reached_from[span] == usize::MAX) {
            reached_from[span] = start;
            parents[span].take_if(|parent| reached_from[*parent] == start);
            at = parents[span];
        }
    }
}

/// A JSON value that may be written as text or as a number.
#[derive(serde::Deserialize, Default)]
#[serde(transparent)]
pub struct Scalar<'a>(#[serde(borrow)] Option<&'a serde_json::value::RawValue>);

impl<'a> Scalar<'a> {
    pub fn text(&self) -> &'a str {
        self.0.map_or("", |raw| raw.get().trim_matches('"'))
    }

    pub fn number(&self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// Exact, where a float would round nanoseconds.
    pub fn times(&self, unit: i64) -> i64 {
        self.text()
            .parse::<i64>()
            .map_or_else(|_| (self.number().unwrap_or(0.0) * unit as f64) as i64, |whole| whole.saturating_mul(unit))
    }
}

/// A JSON string that may be null or absent.
#[derive(serde::Deserialize, Default)]
#[serde(transparent)]
pub struct Text(Option<String>);

impl Text {
    pub fn get(&self) -> &str {
        self.0.as_deref().unwrap_or("")
    }
}
