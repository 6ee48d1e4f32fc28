//! The spans of any tracing system. They are held until the last file has been read, and then become calls.

use super::blocks::Blocks;
use super::held::HeldFields;
use super::span_tree::{Stored, Tree, UNNAMED};
use super::{Family, Format, Layout, Parts};
use crate::error::{Reason, Result};
use crate::log::{Field, NONE, Names, Place, Value};
use crate::read::records::Records;
use foldhash::HashMap;
use std::hash::BuildHasher;

const FIELDS: [&str; 5] = ["trace", "caller", "service", "operation", "status"];
pub const NO_SERVICE: &str = "unknown_service";

/// What the formats of spans have in common.
pub const FORMAT: Format = Format {
    layout: Layout::Whole(
        Parts { caller: Some("caller"), callee: Some("service"), ..Parts::of("trace", "operation") },
        &FIELDS,
    ),
    family: Family::Spans,
    ..Format::CALLS
};

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Side {
    Client,
    Server,
    Producer,
    Consumer,
    #[default]
    Inner,
}

impl Side {
    /// By its name in any of the formats, or its number in OTLP.
    pub fn named(kind: &str) -> Side {
        let name = kind.rsplit(['_', '.']).next().unwrap_or(kind);
        let sides = [
            ("server", Side::Server),
            ("client", Side::Client),
            ("producer", Side::Producer),
            ("consumer", Side::Consumer),
        ];
        let is_meant = |(side, number): &((&str, Side), &str)| name == *number || name.eq_ignore_ascii_case(side.0);
        sides.into_iter().zip(["2", "3", "4", "5"]).find(is_meant).map_or(Side::Inner, |found| found.0.1)
    }
}

/// The other party of a span, by the attributes of the semantic conventions. An address is no name for a lifeline.
pub fn peer<'a>(records: &Records, side: Side, attributes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    // On the serving side, the same attributes name the server itself.
    if matches!(side, Side::Server | Side::Inner) || records.settings.is_first_edition() {
        return String::new();
    }
    let rank = |name| match name {
        "peer.service" | "service.peer.name" => Some(0),
        "db.system" | "db.system.name" | "db.type" | "messaging.system" => Some(1),
        "server.address" | "net.peer.name" | "peer.hostname" => Some(2),
        "rpc.service" => Some(3),
        _ => None,
    };
    let is_name = |value: &str| value.starts_with(char::is_alphabetic) && !value.contains("::");
    let named = attributes.filter_map(|(name, value)| Some((rank(name)?, value))).filter(|found| is_name(found.1));
    named.min().map_or_else(String::new, |found| found.1.into())
}

/// A span as its format gives it. Times are in nanoseconds.
pub struct Span<'a> {
    pub trace: &'a str,
    pub id: &'a str,
    pub parent: &'a str,
    /// From [`Spans::resource`]. It may be a stand-in, which [`Spans::replace_resources`] will resolve.
    pub resource: u32,
    /// The other party, as this span names it.
    pub remote: &'a str,
    pub name: &'a str,
    pub side: Side,
    pub start: i64,
    pub duration: i64,
    pub has_failed: bool,
    pub attributes: Vec<(Field, Value)>,
}

/// A service, and the attributes of the process that runs it.
type Resource = (u32, Vec<(Field, Value)>);

#[derive(Default)]
pub struct Spans {
    spans: Blocks<Stored>,
    attributes: HeldFields,
    resource_of_span: Vec<u32>,
    resources: Vec<Resource>,
    resource_numbers: HashMap<Resource, u32>,
    traces: Names,
    texts: Names,
    /// The first span whose resource may be a stand-in; what replaces each; the depth of the object that holds both.
    unresolved: usize,
    replacements: Option<(HashMap<u32, u32>, usize)>,
}

/// Ids are 64 bits in every format, written as hex or base64.
fn id_bits(id: &str) -> u64 {
    u64::from_str_radix(id, 16)
        .unwrap_or_else(|_| if id.is_empty() { 0 } else { foldhash::quality::FixedState::default().hash_one(id) })
}

impl Spans {
    pub fn resource(&mut self, service: &str, attributes: Vec<(Field, Value)>) -> u32 {
        *self.resource_numbers.entry((self.texts.intern(service), attributes)).or_insert_with_key(|resource| {
            self.resources.push(resource.clone());
            self.resources.len() as u32 - 1
        })
    }

    pub fn add(records: &mut Records, place: Place, span: Span) {
        if span.trace.is_empty() {
            return records.skip(Reason::NoTraceId, place, span.name.as_bytes());
        }
        let spans = &mut records.spans;
        let has_capitals = span.trace.len() == 32 && span.trace.bytes().any(|byte| byte.is_ascii_uppercase());
        spans.resource_of_span.push(span.resource);
        spans.attributes.push(span.attributes);
        spans.spans.push(Stored {
            id: id_bits(span.id),
            parent: id_bits(span.parent),
            start: span.start,
            duration: span.duration,
            place,
            trace: match has_capitals {
                true => spans.traces.intern(span.trace.to_ascii_lowercase()),
                false => spans.traces.intern(span.trace),
            },
            name: spans.texts.intern(if span.name.trim().is_empty() { UNNAMED } else { span.name }),
            remote: if span.remote.is_empty() { NONE } else { spans.texts.intern(span.remote) },
            side: span.side,
            has_failed: span.has_failed,
        });
    }

    /// Resolves the stand-ins of the spans in the object at `depth`, which may come before or after this call.
    pub fn replace_resources(&mut self, depth: usize, replacements: HashMap<u32, u32>) {
        self.replacements = Some((replacements, depth));
    }

    /// An object has ended, with `depth` objects around it.
    pub fn left(&mut self, depth: usize) {
        if let Some((replacements, _)) = self.replacements.take_if(|pending| depth <= pending.1) {
            for resource in &mut self.resource_of_span[self.unresolved..] {
                *resource = replacements.get(resource).copied().unwrap_or(*resource);
            }
            self.unresolved = self.resource_of_span.len();
        }
    }

    /// The spans so far keep the resources that they have.
    pub fn settle(&mut self) {
        self.unresolved = self.resource_of_span.len();
    }

    /// For each trace id, the one that it stands for. A service that knows only 64 bits passes on the low half of an id.
    fn whole_ids(&self) -> Vec<u32> {
        const SHORT: usize = 16;
        let low_bits = |id: &str| u64::from_str_radix(id.get(id.len().saturating_sub(SHORT)..)?, 16).ok();
        let has_short = self.traces.iter().any(|id| id.len() <= SHORT);
        let long = self.traces.iter().zip(0..).filter(|(id, _)| has_short && id.len() > SHORT);
        let by_low_bits: HashMap<u64, u32> = long.filter_map(|(id, number)| Some((low_bits(id)?, number))).collect();
        let whole = |id: &str| by_low_bits.get(&low_bits(id).filter(|_| id.len() <= SHORT)?).copied();
        self.traces.iter().zip(0..).map(|(id, number)| whole(id).unwrap_or(number)).collect()
    }

    /// Gives each trace's calls, depth first.
    pub fn emit(self, records: &mut Records) -> Result<()> {
        if self.spans.len() == 0 {
            return Ok(());
        }
        let [trace_field, caller_field, service_field, name_field, status_field] = records.named(FIELDS);
        let statuses = ["ok", "error"].map(|status| records.code(status_field, status));
        let resource = |span: u32| &self.resources[self.resource_of_span[span as usize] as usize];
        let whole_ids = self.whole_ids();
        let mut order: Vec<(u32, u32)> =
            (0..self.spans.len()).map(|span| (whole_ids[self.spans.get(span).trace as usize], span as u32)).collect();
        order.sort_unstable();
        let mut tree = Tree::new(&self.texts, records.settings.is_first_edition());
        for members in order.chunk_by(|a, b| a.0 == b.0) {
            tree.build(members.iter().map(|&(_, span)| (span, self.spans.get(span as usize), resource(span).0)));
            let trace = records.code(trace_field, self.traces.text(members[0].0));
            tree.walk(|call, parent| {
                records.set_coded(trace_field, trace);
                for (field, text) in
                    [(caller_field, call.caller), (service_field, call.callee), (name_field, call.span.name)]
                {
                    records.set(field, if text == NONE { b"" } else { self.texts.bytes(text) });
                }
                records.set_coded(status_field, statuses[usize::from(call.span.has_failed)]);
                // Where both sides of a call have a field, the server's value comes first and is kept.
                call.spans().for_each(|span| self.attributes.give(span as usize, records));
                for &(field, value) in call.spans().take(1).flat_map(|span| &resource(span).1) {
                    records.set_coded(field, value);
                }
                let extras = records.extras();
                extras.time = Some(call.span.start);
                extras.duration = Some(call.span.duration);
                extras.parent = parent;
                records.emit_row(call.span.place, None)
            })?;
        }
        if tree.repeats > 0 {
            records.account.add_many(Reason::SpanAgain, tree.repeats);
        }
        records.builder.iter_mut().for_each(|builder| builder.table.has_overlaps = tree.has_overlaps);
        Ok(())
    }
}
