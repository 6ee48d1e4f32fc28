//! OpenTelemetry's JSON encoding, and Tempo's variant of it.

use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::spans::{self, Scalar, Side, Span, Spans, Text};
use super::{Format, Layout};
use crate::error::Result;
use crate::log::Place;
use crate::read::input::Input;
use crate::read::records::Records;
use serde::Deserialize;

pub const SPANS: Format = Format {
    name: "otlp",
    title: "OpenTelemetry spans",
    detect: |head| {
        let members: [&[&str]; 5] = [
            &["resourceSpans"],
            &["resource_spans"],
            &["resourceLogs"],
            &["resourceMetrics"],
            &["batches", "resource"],
        ];
        members.iter().any(|names| has_members(head, names))
    },
    read: read_spans,
    layout: spans::LAYOUT,
    actions: false,
    keys_are_per_file: false,
};

/// Read when a file has no spans.
pub const LOGS: Format = Format {
    name: "otlp-logs",
    title: "OpenTelemetry spans or log records",
    detect: |_| false,
    read: |input, records| walk(input, records, &mut Logs::default(), false),
    layout: Layout::Free,
    actions: true,
    keys_are_per_file: false,
};

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Value<'a> {
    #[serde(alias = "string_value")]
    string_value: Text,
    #[serde(borrow)]
    int_value: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Attribute<'a> {
    key: Text,
    #[serde(borrow)]
    value: Value<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Resource<'a> {
    #[serde(borrow)]
    attributes: Option<Vec<Attribute<'a>>>,
}

impl Resource<'_> {
    fn service(&self) -> &str {
        let named = self.attributes.iter().flatten().find(|attribute| attribute.key.get() == "service.name");
        named.map_or("unknown_service", |attribute| attribute.value.string_value.get())
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct OtlpSpan<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Scalar<'a>,
    #[serde(alias = "span_id")]
    span_id: Scalar<'a>,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Scalar<'a>,
    name: Text,
    kind: Scalar<'a>,
    #[serde(alias = "start_time_unix_nano")]
    start_time_unix_nano: Scalar<'a>,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Scalar<'a>,
}

struct Reader(Spans);

impl Visitor for Reader {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"resource" | b"spans")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"resource" {
            let (resource, length) = parse::<Resource>(ahead)?;
            self.0.name_services(location.depth - 1, [("unknown_service", resource.service())].into_iter());
            return Ok(length);
        }
        let (span, length) = parse::<OtlpSpan>(ahead)?;
        let start = span.start_time_unix_nano.times(1);
        let span = Span {
            trace: span.trace_id.text(),
            id: span.span_id.text(),
            parent: span.parent_span_id.text(),
            service: "unknown_service",
            remote: "",
            name: span.name.get(),
            side: match span.kind.text() {
                "2" => Side::Server,
                "3" => Side::Client,
                name => Side::named(name),
            },
            start,
            duration: span.end_time_unix_nano.times(1).saturating_sub(start),
        };
        self.0.add(records, location.place, span);
        Ok(length)
    }

    fn left(&mut self, depth: usize) {
        self.0.left(depth);
    }
}

fn read_spans(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut reader = Reader(Spans::default());
    walk(input, records, &mut reader, false)?;
    reader.0.emit(records)
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct LogRecord<'a> {
    #[serde(borrow)]
    trace_id: Scalar<'a>,
    time_unix_nano: Scalar<'a>,
    severity_text: Text,
    body: Value<'a>,
    attributes: Option<Vec<Attribute<'a>>>,
}

#[derive(Default)]
struct Logs {
    service: String,
}

impl Visitor for Logs {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"resource" | b"logRecords")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"resource" {
            let (resource, length) = parse::<Resource>(ahead)?;
            resource.service().clone_into(&mut self.service);
            return Ok(length);
        }
        let (record, length) = parse::<LogRecord>(ahead)?;
        let own = [
            ("traceId", record.trace_id.text()),
            ("time", record.time_unix_nano.text()),
            ("level", record.severity_text.get()),
            ("service", &self.service),
            ("body", record.body.string_value.get()),
        ];
        let attributes = record
            .attributes
            .iter()
            .flatten()
            .map(|Attribute { key, value }| (key.get(), value.string_value.get().max(value.int_value.text())));
        for (name, value) in own.into_iter().chain(attributes) {
            let field = records.field(name);
            records.set(field, value);
        }
        Ok(length)
    }

    fn taken(&mut self, records: &mut Records, place: Place, text: &[u8]) -> Result<()> {
        if records.is_begun() { records.emit(place, Some(text)) } else { Ok(()) }
    }
}
