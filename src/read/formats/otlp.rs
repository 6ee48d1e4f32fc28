//! OpenTelemetry's JSON encoding, and Tempo's variant of it.

use super::held::coded;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::spans::{self, NO_SERVICE, Side, Span, Spans, peer};
use super::{Format, Layout};
use crate::error::Result;
use crate::log::{Field, Place, Value};
use crate::read::records::Records;
use serde::Deserialize;

pub const SPANS: Format = Format {
    name: "otlp",
    title: "OpenTelemetry spans",
    detect: |head| {
        let members: [&[&str]; 7] = [
            &["resource", "scopeSpans"],
            &["resource", "scopeLogs"],
            &["resourceSpans"],
            &["resource_spans"],
            &["resourceLogs"],
            &["resourceMetrics"],
            &["batches", "resource"],
        ];
        members.iter().any(|names| has_members(head, names))
    },
    read: |input, records| walk(input, records, &mut Reader::default(), false),
    ..spans::FORMAT
};

/// Read when a file has no spans.
pub const LOGS: Format = Format {
    name: "otlp-logs",
    title: "OpenTelemetry spans or log records",
    detect: |_| false,
    read: |input, records| walk(input, records, &mut Logs::default(), false),
    layout: Layout::Free,
    ..Format::RECORDS
};

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct AnyValue<'a> {
    #[serde(borrow, rename = "stringValue", alias = "string_value")]
    #[serde(alias = "intValue", alias = "int_value", alias = "doubleValue", alias = "boolValue")]
    scalar: Scalar<'a>,
    #[serde(alias = "kvlist_value")]
    kvlist_value: Option<Members<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Members<'a> {
    #[serde(borrow)]
    values: Vec<Attribute<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Attribute<'a> {
    #[serde(borrow)]
    key: Scalar<'a>,
    value: AnyValue<'a>,
}

const SERVICE: &str = "service.name";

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

#[derive(Default)]
struct Reader {
    /// How many objects are around the entry that holds the last span and its resource.
    entry_depth: usize,
}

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
        self.entry_depth = location.depth.saturating_sub(2);
        let side = Side::named(span.kind.text());
        let texts =
            span.attributes.iter().flatten().map(|attribute| (attribute.key.text(), attribute.value.scalar.text()));
        let span = Span {
            trace: span.trace_id.text(),
            id: span.span_id.text(),
            parent: span.parent_span_id.text(),
            resource: records.spans.resource(NO_SERVICE, vec![]),
            remote: &peer(records, side, texts),
            name: span.name.get(),
            side,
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
        if depth <= self.entry_depth {
            records.spans.settle();
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct LogRecord<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Scalar<'a>,
    #[serde(alias = "time_unix_nano")]
    time_unix_nano: Scalar<'a>,
    #[serde(alias = "observed_time_unix_nano")]
    observed_time_unix_nano: Scalar<'a>,
    #[serde(alias = "severity_text")]
    severity_text: Text,
    #[serde(alias = "event_name")]
    event_name: Text,
    body: AnyValue<'a>,
    attributes: Option<Vec<Attribute<'a>>>,
}

fn set_members(records: &mut Records, prefix: &str, members: &[Attribute]) {
    for Attribute { key, value } in members {
        let name = [prefix, key.text()].concat();
        let field = records.field(&name);
        records.set(field, &*value.scalar.scalar());
        value.kvlist_value.iter().for_each(|inner| set_members(records, &format!("{name}."), &inner.values));
    }
}

#[derive(Default)]
struct Logs {
    service: Option<String>,
    entry_depth: usize,
}

impl Visitor for Logs {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        matches!(location.key, b"resource" | b"logRecords" | b"log_records")
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        if location.key == b"resource" {
            let (resource, length) = parse::<Resource>(ahead)?;
            (self.service, self.entry_depth) = (Some(resource.service().into_owned()), location.depth - 1);
            return Ok(length);
        }
        let (record, length) = parse::<LogRecord>(ahead)?;
        let time = Some(record.time_unix_nano.scalar()).filter(|time| !matches!(&**time, "" | "0"));
        // One record may have a name and the next only a body, so either is the event.
        let body = Some(record.body.scalar.scalar()).filter(|body| !body.is_empty());
        let own = [
            ("traceId", record.trace_id.scalar()),
            ("time", time.unwrap_or(record.observed_time_unix_nano.scalar())),
            ("level", record.severity_text.get().into()),
            ("service", self.service.as_deref().unwrap_or(NO_SERVICE).into()),
            ("eventName", record.event_name.get().into()),
            ("body", body.unwrap_or(record.event_name.get().into())),
        ];
        for (name, value) in own {
            let field = records.field(name);
            records.set(field, &*value);
        }
        record.body.kvlist_value.iter().for_each(|body| set_members(records, "body.", &body.values));
        set_members(records, "", record.attributes.as_deref().unwrap_or(&[]));
        Ok(length)
    }

    fn left(&mut self, _: &mut Records, depth: usize) {
        self.service.take_if(|_| depth <= self.entry_depth);
    }

    fn taken(&mut self, records: &mut Records, place: Place, text: &[u8]) -> Result<()> {
        if records.is_begun() { records.emit(place, Some(text)) } else { Ok(()) }
    }
}
