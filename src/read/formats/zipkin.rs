//! Zipkin's JSON: a list of spans, or a list of such lists. Version 1 names services in its annotations.

use super::Format;
use super::held::coded;
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::spans::{self, Side, Span, Spans, peer};
use crate::read::records::Records;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    name: "zipkin",
    title: "Zipkin spans",
    detect: |head| {
        let own: [&[&str]; 3] = [&["localEndpoint"], &["binaryAnnotations"], &["annotations", "endpoint"]];
        has_members(head, &["traceId", "id"]) && own.iter().any(|names| has_members(head, names))
    },
    read: |input, records| walk(input, records, &mut Reader, false),
    ..spans::FORMAT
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
    timestamp: Scalar<'a>,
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
        let notes = || span.annotations.iter().chain(&span.binary_annotations).flatten();
        let service =
            |endpoint: &Option<Endpoint>| endpoint.as_ref().map(|endpoint| endpoint.service_name.get().to_owned());
        let noted = |mark: &str| notes().find(|note| note.value.text() == mark || note.key.text() == mark);
        let is_first_edition = records.settings.is_first_edition();
        // In version 1, one record may have both sides of a call.
        let marks = [("cs", Side::Client), ("sr", Side::Server), ("ms", Side::Producer), ("mr", Side::Consumer)];
        let marked = marks.into_iter().filter_map(|(mark, side)| Some((side, noted(mark)?)));
        let mut sides: Vec<_> = marked
            .filter(|_| span.local_endpoint.is_none() && !is_first_edition)
            .map(|(side, note)| (side, Some(note)))
            .collect();
        if sides.is_empty() {
            sides.push((Side::named(span.kind.get()), noted("sr").or(notes().next())));
        }
        let old_tags = span.binary_annotations.iter().flatten().map(|note| (note.key.text(), &note.value));
        let tags = span.tags.iter().flatten().map(|(key, value)| (key.as_str(), value)).chain(old_tags);
        for (side, note) in sides {
            let own = service(&span.local_endpoint).or_else(|| service(&note?.endpoint)).unwrap_or_default();
            let addressed = || {
                service(
                    &noted(match side {
                        Side::Server => "ca",
                        Side::Client => "sa",
                        _ => "ma",
                    })?
                    .endpoint,
                )
            };
            let remote = service(&span.remote_endpoint).or_else(|| addressed().filter(|_| !is_first_edition));
            let remote = remote.filter(|remote| !remote.is_empty() && (*remote != own || side == Side::Client));
            let stamp =
                note.map(|note| &note.timestamp).filter(|_| span.timestamp.text().is_empty() && !is_first_edition);
            let span = Span {
                trace: span.trace_id.text(),
                id: span.id.text(),
                parent: span.parent_id.text(),
                resource: records.spans.resource(&own, vec![]),
                remote: &remote
                    .unwrap_or_else(|| peer(records, side, tags.clone().map(|(key, value)| (key, value.text())))),
                name: span.name.get(),
                side,
                start: stamp.unwrap_or(&span.timestamp).times(1000),
                duration: span.duration.times(1000),
                has_failed: tags.clone().any(|(key, _)| key == "error"),
                attributes: tags.clone().filter_map(|(key, value)| coded(records, key, value)).collect(),
            };
            Spans::add(records, location.place, span);
        }
        Ok(length)
    }
}
