//! Zipkin's JSON: a list of spans, or a list of such lists. Version 1 names services in its annotations.

use super::Format;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::spans::{self, Scalar, Side, Span, Spans, Text};
use crate::error::Result;
use crate::read::input::Input;
use crate::read::records::Records;
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "zipkin",
    title: "Zipkin spans",
    detect: |head| ["localEndpoint", "binaryAnnotations"].iter().any(|own| has_members(head, &["traceId", "id", own])),
    read,
    layout: spans::LAYOUT,
    actions: false,
    keys_are_per_file: false,
};

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Endpoint {
    service_name: Text,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Annotation<'a> {
    #[serde(borrow)]
    value: Scalar<'a>,
    endpoint: Option<Endpoint>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct ZipkinSpan<'a> {
    #[serde(borrow)]
    trace_id: Scalar<'a>,
    id: Scalar<'a>,
    parent_id: Scalar<'a>,
    name: Text,
    kind: Text,
    timestamp: Scalar<'a>,
    duration: Scalar<'a>,
    local_endpoint: Option<Endpoint>,
    remote_endpoint: Option<Endpoint>,
    annotations: Option<Vec<Annotation<'a>>>,
    binary_annotations: Option<Vec<Annotation<'a>>>,
}

struct Reader(Spans);

impl Visitor for Reader {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        location.in_array || location.depth == 0
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        let (span, length) = parse::<ZipkinSpan>(ahead)?;
        let annotations = || span.annotations.iter().chain(&span.binary_annotations).flatten();
        let annotated = annotations()
            .find(|note| note.value.text() == "sr")
            .or(annotations().next())
            .and_then(|note| note.endpoint.as_ref());
        let span = Span {
            trace: span.trace_id.text(),
            id: span.id.text(),
            parent: span.parent_id.text(),
            service: span.local_endpoint.as_ref().or(annotated).map_or("", |endpoint| endpoint.service_name.get()),
            remote: span.remote_endpoint.as_ref().map_or("", |endpoint| endpoint.service_name.get()),
            name: span.name.get(),
            side: Side::named(span.kind.get()),
            start: span.timestamp.times(1000),
            duration: span.duration.times(1000),
        };
        self.0.add(records, location.place, span);
        Ok(length)
    }
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut reader = Reader(Spans::default());
    walk(input, records, &mut reader, false)?;
    reader.0.emit(records)
}
