//! Jaeger's JSON, as its query service and its UI write it.

use super::Format;
use super::held::coded;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::spans::{self, Side, Span, Spans, peer};
use crate::log::{Field, Value};
use crate::read::records::Records;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    name: "jaeger",
    title: "Jaeger spans",
    detect: |head| has_members(head, &["spanID", "operationName"]),
    read: |input, records| walk(input, records, &mut Reader, false),
    ..spans::FORMAT
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Process<'a> {
    #[serde(rename = "serviceName")]
    service_name: Text,
    #[serde(borrow)]
    tags: Option<Vec<Pair<'a>>>,
}

impl Process<'_> {
    fn resource(&self, records: &mut Records) -> u32 {
        let attributes = attributes(&self.tags, records);
        records.spans.resource(self.service_name.get(), attributes)
    }
}

fn attributes(tags: &Option<Vec<Pair>>, records: &mut Records) -> Vec<(Field, Value)> {
    tags.iter().flatten().filter_map(|tag| coded(records, tag.key.text(), &tag.value)).collect()
}

fn find<'a>(pairs: &Option<Vec<Pair<'a>>>, key: &str) -> Option<&'a str> {
    pairs.iter().flatten().find(|pair| pair.key.text() == key).map(|pair| pair.value.text())
}

/// A tag, or a reference to another span.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Pair<'a> {
    #[serde(borrow, alias = "refType")]
    key: Scalar<'a>,
    #[serde(alias = "spanID")]
    value: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct JaegerSpan<'a> {
    #[serde(borrow, rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
    #[serde(rename = "parentSpanID")]
    parent_span_id: Scalar<'a>,
    #[serde(rename = "processID")]
    process_id: Scalar<'a>,
    process: Option<Process<'a>>,
    operation_name: Text,
    references: Option<Vec<Pair<'a>>>,
    tags: Option<Vec<Pair<'a>>>,
    start_time: Scalar<'a>,
    duration: Scalar<'a>,
}

struct Reader;

impl Visitor for Reader {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"processes" | b"spans")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"processes" {
            let (processes, length) = parse::<BTreeMap<String, Process>>(ahead)?;
            let replace =
                |(key, process): (&String, &Process)| (records.spans.resource(key, vec![]), process.resource(records));
            let replacements = processes.iter().map(replace).collect();
            records.spans.replace_resources(location.depth - 1, replacements);
            return Ok(length);
        }
        let (span, length) = parse::<JaegerSpan>(ahead)?;
        let parent = find(&span.references, "CHILD_OF").or_else(|| find(&span.references, "FOLLOWS_FROM"));
        let side = Side::named(find(&span.tags, "span.kind").unwrap_or(""));
        let tags = span.tags.iter().flatten().map(|tag| (tag.key.text(), tag.value.text()));
        let span = Span {
            trace: span.trace_id.text(),
            id: span.span_id.text(),
            parent: parent.unwrap_or(span.parent_span_id.text()),
            resource: match &span.process {
                Some(process) => process.resource(records),
                None => records.spans.resource(&span.process_id.scalar(), vec![]),
            },
            remote: &peer(records, side, tags),
            name: span.operation_name.get(),
            side,
            start: span.start_time.times(1000),
            duration: span.duration.times(1000),
            has_failed: find(&span.tags, "error") == Some("true")
                || find(&span.tags, "otel.status_code") == Some("ERROR"),
            attributes: attributes(&span.tags, records),
        };
        Spans::add(records, location.place, span);
        Ok(length)
    }

    fn left(&mut self, records: &mut Records, depth: usize) {
        records.spans.left(depth);
    }
}
