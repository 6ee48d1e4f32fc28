//! Spans as the OpenTelemetry SDKs print them: JSON from Python and Go, and indented text from Node.js and .NET.

use super::Format;
use super::spans::{self, Side, Span, Spans, peer};
use crate::error::{Reason, Result};
use crate::log::{Place, Value};
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::time::{Stamp, is_number};
use serde_json::Value as Json;

pub const FORMAT: Format = Format {
    name: "otel-console",
    title: "spans from an OpenTelemetry SDK's console",
    detect: |head| {
        let clues: [&[&str]; 4] = [
            &["\"trace_id\": \"0x", "\"parent_id\""],
            &["\"SpanContext\":", "\"SpanKind\""],
            &["\n  traceId: '", "\n  duration: "],
            &["Activity.TraceId:", "Activity.DisplayName:"],
        ];
        clues.iter().any(|all| all.iter().all(|clue| head.contains(clue)))
    },
    read,
    ..spans::FORMAT
};

const FIRST_OF_DOTNET: &str = "Activity.TraceId:";

/// What Python, Go, Node.js and .NET call each part.
const TRACE: &[&str] = &["context.trace_id", "SpanContext.TraceID", "traceId", "Activity.TraceId"];
const ID: &[&str] = &["context.span_id", "SpanContext.SpanID", "id", "Activity.SpanId"];
const PARENT: &[&str] =
    &["parent_id", "Parent.SpanID", "parentId", "parentSpanContext.spanId", "Activity.ParentSpanId"];
const NAME: &[&str] = &["name", "Name", "Activity.DisplayName"];
const KIND: &[&str] = &["kind", "SpanKind", "Activity.Kind"];
const START: &[&str] = &["start_time", "StartTime", "timestamp", "Activity.StartTime"];
const END: &[&str] = &["end_time", "EndTime"];
const DURATION: &[&str] = &["duration", "Activity.Duration"];
const STATUS: &[&str] = &["status.status_code", "Status.Code", "status.code", "StatusCode"];
const ATTRIBUTES: &[&str] = &["attributes.", "Attributes.", "Activity.Tags."];

/// Each value with the path that leads to it.
type Flat = Vec<(String, String)>;

fn within(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn flatten_json(value: &Json, path: &str, flat: &mut Flat) {
    match value {
        // Go lists attributes as pairs.
        Json::Object(_) if value["Key"].is_string() => {
            flatten_json(&value["Value"]["Value"], &within(path, value["Key"].as_str().unwrap_or("")), flat)
        }
        Json::Object(members) => {
            members.iter().for_each(|(name, inner)| flatten_json(inner, &within(path, name), flat))
        }
        Json::Array(items) => items.iter().for_each(|item| flatten_json(item, path, flat)),
        Json::String(text) => flat.push((path.into(), text.clone())),
        Json::Null => {}
        other => flat.push((path.into(), other.to_string())),
    }
}

fn flatten_text(text: &str) -> Flat {
    let (mut flat, mut outer) = (Flat::new(), Vec::<(usize, String)>::new());
    let bare = |text: &str| text.trim_matches([' ', ',', '\'']).to_owned();
    for line in text.lines() {
        let Some((name, value)) = line.split_once(':') else { continue };
        let indent = line.len() - line.trim_start().len();
        outer.retain(|open| open.0 < indent);
        let path = within(outer.last().map_or("", |open| &open.1), &bare(name));
        match bare(value).as_str() {
            "" | "{" | "[" => outer.push((indent, path)),
            "undefined" | "{}" | "[]" => {}
            short if short.starts_with("{ ") => {
                let members = short.trim_matches(['{', '}']).split(", ").filter_map(|member| member.split_once(": "));
                flat.extend(members.map(|(name, value)| (within(&path, &bare(name)), bare(value))));
            }
            value => flat.push((path, value.into())),
        }
    }
    flat
}

/// Node.js counts in microseconds. The others write stamps, and .NET a duration as a time of day.
fn nanoseconds(text: &str) -> Option<i64> {
    match is_number(text.as_bytes()) {
        true => Some((text.parse::<f64>().ok()? * 1e3) as i64),
        false => Stamp::parse(text.as_bytes())?.instant(),
    }
}

fn add(records: &mut Records, place: Place, text: &str) {
    let mut flat = Flat::new();
    match serde_json::from_str(text) {
        Ok(json) => flatten_json(&json, "", &mut flat),
        Err(_) => flat = flatten_text(text),
    }
    let get = |names: &[&str]| flat.iter().find(|pair| names.contains(&&*pair.0)).map_or("", |pair| &pair.1);
    let id = |names| get(names).trim_start_matches("0x");
    let Some(start) = nanoseconds(get(START)).filter(|_| !id(ID).is_empty()) else {
        return records.account.add(Reason::NoSpan, place, text.as_bytes());
    };
    let attributes = || {
        flat.iter()
            .filter_map(|(path, value)| Some((ATTRIBUTES.iter().find_map(|start| path.strip_prefix(start))?, value)))
    };
    let service = flat.iter().find(|pair| pair.0.ends_with("service.name")).map_or(spans::NO_SERVICE, |pair| &pair.1);
    // Node.js numbers the kinds from 0, and Go from 1.
    let number = get(KIND).parse::<u8>().map(|number| number.saturating_add(u8::from(get(&["kind"]) == get(KIND))));
    let side = number.map_or_else(|_| Side::named(get(KIND)), |number| Side::named(&number.to_string()));
    let span = Span {
        trace: id(TRACE),
        id: id(ID),
        parent: id(PARENT),
        resource: records.spans.resource(service, vec![]),
        remote: &peer(records, side, attributes().map(|(name, value)| (name, value.as_str()))),
        name: get(NAME),
        side,
        start,
        duration: nanoseconds(get(END))
            .map(|end| end.saturating_sub(start))
            .or(nanoseconds(get(DURATION)))
            .unwrap_or(0),
        has_failed: get(STATUS) == "2" || get(STATUS).eq_ignore_ascii_case("error"),
        attributes: attributes()
            .map(|(name, value)| {
                let field = records.field(name);
                (field, records.code(field, value))
            })
            .filter(|coded| coded.1 != Value::NONE)
            .collect(),
    };
    Spans::add(records, place, span);
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut open: Option<(Place, String)> = None;
    records.each_line(input, |records, line, text| {
        let begins = text.starts_with('{') || text.starts_with(FIRST_OF_DOTNET);
        let is_of_a_span = text.starts_with([' ', '\t', '}'])
            || ["Activity.", "Status", "Instrumentation", "Resource"].iter().any(|start| text.starts_with(start));
        if let Some((place, whole)) = open.take_if(|(_, whole)| !is_of_a_span || begins || whole.ends_with("\n}")) {
            add(records, place, &whole);
        }
        match &mut open {
            Some((_, whole)) if whole.len() < crate::limits::RECORD_BYTES => whole.extend(["\n", text.trim_end()]),
            None if begins => open = Some((line.place, text.into())),
            _ => records.account.add(Reason::NoSpan, line.place, line.text),
        }
        Ok(())
    })?;
    open.into_iter().for_each(|(place, whole)| add(records, place, &whole));
    Ok(())
}
