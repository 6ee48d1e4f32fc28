//! HAR, as browsers save their network panel: each entry is a request to a host, within a page.

use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::{Format, Layout, Parts};
use crate::error::Result;
use crate::log::Place;
use crate::read::records::Records;
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "har",
    title: "a browser's requests (HAR)",
    detect: |head| {
        has_members(head, &["log", "startedDateTime"]) && (head.contains("\"entries\"") || head.contains("\"pages\""))
    },
    read: |input, records| walk(input, records, &mut Entries, false),
    layout: Layout::Fixed(Parts { callee: Some("host"), ..Parts::of("page", "path").timed("time") }),
    is_web: true,
    ..Format::CALLS_IN_FILES
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Exchange<'a> {
    #[serde(borrow)]
    method: Scalar<'a>,
    url: Text,
    status: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow)]
    pageref: Scalar<'a>,
    started_date_time: Text,
    time: Scalar<'a>,
    request: Exchange<'a>,
    response: Exchange<'a>,
}

struct Entries;

impl Visitor for Entries {
    fn wants(&mut self, location: Location, _: &[u8]) -> bool {
        location.key == b"entries" && location.depth == 2
    }

    fn take(&mut self, records: &mut Records, _: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        let (entry, length) = parse::<Entry>(ahead)?;
        let url = entry.request.url.get();
        // A `data:` address is its own content.
        let (host, path) = match url.split_once("://").filter(|parts| !parts.0.contains(':')) {
            Some((_, rest)) => rest.find('/').map_or((rest, "/"), |at| rest.split_at(at)),
            None => ("", url.split([';', ',']).next().unwrap_or("")),
        };
        let page = Some(entry.pageref.text()).filter(|page| !page.is_empty()).unwrap_or("(no page)");
        let values = [
            page,
            entry.started_date_time.get(),
            entry.request.method.text(),
            host.rsplit('@').next().unwrap_or(host),
            path,
            entry.response.status.text(),
        ];
        let fields = records.named(["page", "time", "method", "host", "path", "status"]);
        fields.into_iter().zip(values).for_each(|(field, value)| records.set(field, value));
        records.extras().duration = entry.time.number().map(|_| entry.time.times(1_000_000));
        Ok(length)
    }

    fn taken(&mut self, records: &mut Records, place: Place, _: &[u8]) -> Result<()> {
        records.emit(place, None)
    }
}
