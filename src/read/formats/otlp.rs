//! OpenTelemetry's JSON encoding, and Tempo's variant of it.

use super::held::coded;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::spans::{self, Side, Span, Spans};
use super::{Format, Layout};
use crate::error::Result;
use crate::log::{Field, Place, Value};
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
    read: |input, records| walk(input, records, &mut Reader, false),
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
struct AnyValue<'a> {
    #[serde(borrow, rename = "stringValue", alias = "string_value")]
    #[serde(alias = "intValue", alias = "int_value", alias = "doubleValue", alias = "boolValue")]
    scalar: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Attribute<'a> {
    #[serde(borrow)]
    key: Scalar<'a>,
    value: AnyValue<'a>,
}

const SERVICE: &str = "service.name";
const NO_SERVICE: &str = "unknown_service";

fn attributes(list: &Option<Vec<Attribute>>, records: &mut Records) -> Vec<(Field, Value)> {
    let others = list.iter().flatten().filter(|attribute| attribute.key.text() != SERVICE);
    others.filter_map(|Attribute { key, value }| coded(records, key.text(), &value.scalar)).collect()
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Resource<'a> {
    #[serde(borrow)]
    attributes: Option<Vec<Attribute<'a>>>,
}

impl Resource<'_> {
    fn service(&self) -> std::borrow::Cow<'_, str> {
        let named = self.attributes.iter().flatten().find(|attribute| attribute.key.text() == SERVICE);
        named.map_or(NO_SERVICE.into(), |attribute| attribute.value.scalar.scalar())
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Status<'a> {
    #[serde(borrow)]
    code: Scalar<'a>,
    message: Scalar<'a>,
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
    attributes: Option<Vec<Attribute<'a>>>,
    status: Option<Status<'a>>,
}

struct Reader;

impl Visitor for Reader {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"resource" | b"spans")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"resource" {
            let (resource, length) = parse::<Resource>(ahead)?;
            let attributes = attributes(&resource.attributes, records);
            let spans = &mut records.spans;
            let replacement = (spans.resource(NO_SERVICE, vec![]), spans.resource(&resource.service(), attributes));
            spans.replace_resources(location.depth - 1, [replacement].into_iter().collect());
            return Ok(length);
        }
        let (span, length) = parse::<OtlpSpan>(ahead)?;
        let start = span.start_time_unix_nano.times(1);
        let status = span.status.unwrap_or_default();
        let mut attributes = attributes(&span.attributes, records);
        if !status.message.text().is_empty() {
            attributes.extend(coded(records, "status.message", &status.message));
        }
        let span = Span {
            trace: span.trace_id.text(),
            id: span.span_id.text(),
            parent: span.parent_span_id.text(),
            resource: records.spans.resource(NO_SERVICE, vec![]),
            remote: "",
            name: span.name.get(),
            side: match span.kind.text() {
                "2" => Side::Server,
                "3" => Side::Client,
                name => Side::named(name),
            },
            start,
            duration: span.end_time_unix_nano.times(1).saturating_sub(start),
            has_failed: matches!(status.code.text(), "2" | "STATUS_CODE_ERROR"),
            attributes,
        };
        Spans::add(records, location.place, span);
        Ok(length)
    }

    fn left(&mut self, records: &mut Records, depth: usize) {
        records.spans.left(depth);
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct LogRecord<'a> {
    #[serde(borrow)]
    trace_id: Scalar<'a>,
    time_unix_nano: Scalar<'a>,
    severity_text: Text,
    body: AnyValue<'a>,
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
            self.service = resource.service().into_owned();
            return Ok(length);
        }
        let (record, length) = parse::<LogRecord>(ahead)?;
        let own = [
            ("traceId", record.trace_id.scalar()),
            ("time", record.time_unix_nano.scalar()),
            ("level", record.severity_text.get().into()),
            ("service", self.service.as_str().into()),
            ("body", record.body.scalar.scalar()),
        ];
        let attributes =
            record.attributes.iter().flatten().map(|Attribute { key, value }| (key.text(), value.scalar.scalar()));
        for (name, value) in own.into_iter().chain(attributes) {
            let field = records.field(name);
            records.set(field, &*value);
        }
        Ok(length)
    }

    fn taken(&mut self, records: &mut Records, place: Place, text: &[u8]) -> Result<()> {
        if records.is_begun() { records.emit(place, Some(text)) } else { Ok(()) }
    }
}
