//! The spans of any tracing system. They are held until the last file has been read, and then become calls.

use super::blocks::Blocks;
use super::held::HeldFields;
use super::span_tree::{Stored, Tree};
use super::{Layout, Parts};
use crate::error::{Reason, Result};
use crate::log::{Field, NONE, Names, Place, Value};
use crate::read::FIRST_EDITION;
use crate::read::records::Records;
use foldhash::HashMap;
use std::hash::BuildHasher;

const FIELDS: [&str; 5] = ["trace", "caller", "service", "operation", "status"];
pub const LAYOUT: Layout = Layout::Whole(
    Parts { caller: Some("caller"), callee: Some("service"), ..Parts::of("trace", "operation") },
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
pub struct Span<'a> {
    pub trace: &'a str,
    pub id: &'a str,
    pub parent: &'a str,
    /// From [`Spans::resource`]. It may be a stand-in, which [`Spans::replace_resources`] will resolve.
    pub resource: u32,
    /// The service that a client says it calls.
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
            name: spans.texts.intern(if span.name.trim().is_empty() { "(unnamed)" } else { span.name }),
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

    /// Gives each trace's calls, depth first.
    pub fn emit(self, records: &mut Records) -> Result<()> {
        if self.spans.len() == 0 {
            return Ok(());
        }
        let [trace_field, caller_field, service_field, name_field, status_field] = records.named(FIELDS);
        let statuses = ["ok", "error"].map(|status| records.code(status_field, status));
        let resource = |span: u32| &self.resources[self.resource_of_span[span as usize] as usize];
        let mut order: Vec<(u32, u32)> =
            (0..self.spans.len()).map(|span| (self.spans.get(span).trace, span as u32)).collect();
        order.sort_unstable();
        let mut tree = Tree::new(&self.texts, records.settings.edition == FIRST_EDITION);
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
        records.builder.iter_mut().for_each(|builder| builder.table.has_overlaps = tree.has_overlaps);
        Ok(())
    }
}
