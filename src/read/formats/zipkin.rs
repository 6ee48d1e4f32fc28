//! Zipkin's JSON: a list of spans, or a list of such lists. Version 1 names services in its annotations.

use super::Format;
use super::held::coded;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::spans::{self, Side, Span, Spans};
use crate::read::records::Records;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    name: "zipkin",
    title: "Zipkin spans",
    detect: |head| ["localEndpoint", "binaryAnnotations"].iter().any(|own| has_members(head, &["traceId", "id", own])),
    read: |input, records| walk(input, records, &mut Reader, false),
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
    key: Scalar<'a>,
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
    tags: Option<BTreeMap<String, Scalar<'a>>>,
}

struct Reader;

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
        let service = span.local_endpoint.as_ref().or(annotated).map_or("", |endpoint| endpoint.service_name.get());
        let old_tags = span.binary_annotations.iter().flatten().map(|note| (note.key.text(), &note.value));
        let tags = span.tags.iter().flatten().map(|(key, value)| (key.as_str(), value)).chain(old_tags);
        let span = Span {
            trace: span.trace_id.text(),
            id: span.id.text(),
            parent: span.parent_id.text(),
            resource: records.spans.resource(service, vec![]),
            remote: span.remote_endpoint.as_ref().map_or("", |endpoint| endpoint.service_name.get()),
            name: span.name.get(),
            side: Side::named(span.kind.get()),
            start: span.timestamp.times(1000),
            duration: span.duration.times(1000),
            has_failed: tags.clone().any(|(key, _)| key == "error"),
            attributes: tags.filter_map(|(key, value)| coded(records, key, value)).collect(),
        };
        Spans::add(records, location.place, span);
        Ok(length)
    }
}
