//! Jaeger's JSON, as its query service and its UI write it.

use super::Format;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::spans::{self, Scalar, Side, Span, Spans, Text};
use crate::error::Result;
use crate::read::input::Input;
use crate::read::records::Records;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    name: "jaeger",
    title: "Jaeger spans",
    detect: |head| has_members(head, &["spanID", "operationName"]),
    read,
    layout: spans::LAYOUT,
    actions: false,
    keys_are_per_file: false,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Process {
    #[serde(rename = "serviceName")]
    service_name: Text,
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
    process_id: Text,
    process: Option<Process>,
    operation_name: Text,
    references: Option<Vec<Pair<'a>>>,
    tags: Option<Vec<Pair<'a>>>,
    start_time: Scalar<'a>,
    duration: Scalar<'a>,
}

struct Reader(Spans);

impl Visitor for Reader {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"processes" | b"spans")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"processes" {
            let (processes, length) = parse::<BTreeMap<String, Process>>(ahead)?;
            self.0.name_services(
                location.depth - 1,
                processes.iter().map(|(key, process)| (key.as_str(), process.service_name.get())),
            );
            return Ok(length);
        }
        let (span, length) = parse::<JaegerSpan>(ahead)?;
        let find = |pairs: &Option<Vec<Pair<'_>>>, key: &str| {
            pairs.iter().flatten().find(|pair| pair.key.text() == key).map(|pair| pair.value.text().to_owned())
        };
        let parent = find(&span.references, "CHILD_OF").or_else(|| find(&span.references, "FOLLOWS_FROM"));
        let span = Span {
            trace: span.trace_id.text(),
            id: span.span_id.text(),
            parent: parent.as_deref().unwrap_or(span.parent_span_id.text()),
            service: span.process.as_ref().map_or(&span.process_id, |process| &process.service_name).get(),
            remote: "",
            name: span.operation_name.get(),
            side: Side::named(&find(&span.tags, "span.kind").unwrap_or_default()),
            start: span.start_time.times(1000),
            duration: span.duration.times(1000),
        };
        self.0.add(records, location.place, span);
        Ok(length)
    }

    fn left(&mut self, depth: usize) {
        self.0.left(depth);
    }
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut reader = Reader(Spans::default());
    walk(input, records, &mut reader, false)?;
    reader.0.emit(records)
}
