//! XES event logs (IEEE 1849). A trace's events keep the document's order, as the standard has it.

use super::{Format, Layout, Parts};
use crate::error::{Limit, Reason, Result, fail};
use crate::limits;
use crate::log::Field;
use crate::log::{Names, Place};
use crate::read::account::Notice;
use crate::read::input::Input;
use crate::read::records::Records;
use quick_xml::events::attributes::Attributes;
use quick_xml::parser::{ElementParser, Parser};
use std::borrow::Cow;

pub const FORMAT: Format = Format {
    name: "xes",
    title: "an XES event log",
    detect: |head| {
        head.trim_start().starts_with('<')
            && ["<log>", "<log ", "<log\n", "<log\r", "<log\t", ":log "].iter().any(|tag| head.contains(tag))
    },
    read,
    layout: Layout::Fixed(Parts { clock: Some("time:timestamp"), ..Parts::of("trace", "concept:name") }),
    actions: true,
    keys_are_per_file: true,
};

pub fn is_other_xml(head: &str) -> bool {
    let start = head.trim_start().chars().take(10).collect::<String>().to_lowercase();
    ["<?xml", "<!doctype", "<html", "<svg"].iter().any(|opening| start.starts_with(opening)) && !(FORMAT.detect)(head)
}

/// Moves to the next tag, and returns its length. The tag is parsed where it lies, so that no byte is copied and bytes
/// that do not decode cost only their own value.
fn next_tag(input: &mut Input) -> Result<Option<usize>> {
    loop {
        let text = memchr::memchr(b'<', input.ahead()).unwrap_or(input.ahead().len());
        input.advance(text);
        let ahead = input.ahead();
        let closing: Option<&[u8]> = [(&b"<!--"[..], &b"-->"[..]), (b"<![CDATA[", b"]]>")]
            .into_iter()
            .find(|marks| ahead.get(1) == Some(&b'!') && ahead.starts_with(marks.0))
            .map(|marks| marks.1);
        let length = match closing {
            Some(closing) => memchr::memmem::find(ahead, closing).map(|at| at + closing.len()),
            None => ElementParser::default().feed(ahead).map(|at| at + 1),
        };
        if length.is_some() || !input.fill()? {
            return Ok(length);
        }
    }
}

/// The values of two attributes of a tag, still escaped.
fn attributes<'a>(tag: &'a str, from: usize, names: [&str; 2]) -> [Option<Cow<'a, str>>; 2] {
    let mut values = [None, None];
    for attribute in Attributes::new(tag, from).with_checks(false).map_while(|attribute| attribute.ok()) {
        if let Some(slot) = names.iter().position(|name| *name == attribute.key.0) {
            values[slot] = Some(attribute.value);
        }
    }
    values
}

fn unescaped(value: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(value).unwrap_or(value.into())
}

/// A classifier's keys are parted by spaces, and quoted if they have any. Some writers leave the quotes out.
fn classifier_fields(keys: &str, records: &Records) -> Option<String> {
    let whole = [keys.trim()];
    let split: Vec<&str> = keys
        .split('\'')
        .enumerate()
        .flat_map(|(nth, part)| if nth % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect();
    let varies = |key: &&str| {
        let field = records.fields.names.find(key);
        let mut values = records.sample.iter().filter_map(|record| record.get(field?));
        values.next().is_some_and(|first| *key != "lifecycle:transition" || values.any(|other| other != first))
    };
    [&whole[..], &split]
        .into_iter()
        .map(|keys| keys.iter().copied().filter(varies).collect::<Vec<_>>().join("+"))
        .find(|fields| !fields.is_empty())
}

#[derive(Default)]
struct Reader {
    depth: usize,
    /// The depth of the open trace and of the open event.
    trace_depth: Option<usize>,
    event: Option<(usize, Place)>,
    trace_names: Names,
    trace_name: Option<String>,
    /// The open trace's other attributes, which its first event takes.
    of_trace: Vec<(String, String)>,
    /// The open trace's key, fixed at its first event.
    key: Option<u32>,
    classifier: Option<String>,
    first_key: Option<String>,
    closed: bool,
}

impl Reader {
    fn open(&mut self, records: &mut Records, tag: &str, place: Place) {
        let length = tag.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(tag.len());
        let parent = self.depth.checked_sub(1);
        match &tag[tag[..length].bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1)..length] {
            _ if self.event.is_some() => {
                if self.event.map(|event| event.0) == parent
                    && let [Some(key), Some(value)] = attributes(tag, length, ["key", "value"])
                {
                    let field = records.field(&*key);
                    if records.wants(field) {
                        records.set(field, &*unescaped(&value));
                    }
                    self.first_key.get_or_insert_with(|| key.into_owned());
                }
            }
            "event" => self.event = Some((self.depth, place)),
            "trace" => {
                (self.trace_depth, self.trace_name, self.key) = (Some(self.depth), None, None);
                self.of_trace.clear();
            }
            "classifier" if self.classifier.is_none() => {
                let [keys, scope] = attributes(tag, length, ["keys", "scope"]);
                self.classifier =
                    keys.filter(|_| scope.as_deref() != Some("trace")).map(|keys| unescaped(&keys).into_owned());
            }
            _ if self.trace_depth == parent => match attributes(tag, length, ["key", "value"]) {
                [Some(key), Some(value)] if key == "concept:name" => {
                    self.trace_name = Some(unescaped(&value).into_owned())
                }
                [Some(key), Some(value)] if parent.is_some() => {
                    self.of_trace.push((format!("case:{key}"), unescaped(&value).into_owned()))
                }
                _ => {}
            },
            _ => {}
        }
        self.depth += 1;
    }

    fn close(&mut self, records: &mut Records, trace: Field) -> Result<()> {
        self.depth = self.depth.saturating_sub(1);
        self.closed = self.depth == 0;
        self.trace_depth.take_if(|depth| *depth == self.depth);
        let Some((_, place)) = self.event.take_if(|event| event.0 == self.depth) else { return Ok(()) };
        if self.trace_depth.is_some() {
            // Traces are apart even if their names are missing or alike.
            let key = *self.key.get_or_insert_with(|| {
                let (name, nth) =
                    (self.trace_name.take().filter(|name| !name.trim().is_empty()), self.trace_names.len() + 1);
                let unique = name.clone().filter(|name| self.trace_names.find(name).is_none());
                self.trace_names
                    .intern(unique.unwrap_or_else(|| format!("{} #{nth}", name.as_deref().unwrap_or("trace"))))
            });
            records.set(trace, self.trace_names.bytes(key));
            for (name, value) in self.of_trace.drain(..) {
                let field = records.field(name);
                records.set(field, value);
            }
        }
        records.emit(place, None)
    }
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let (trace, mut reader) = (records.field("trace"), Reader::default());
    while !records.has_enough()
        && let Some(length) = next_tag(input)?
    {
        let inside = &input.ahead()[1..length - 1];
        match inside.first() {
            Some(b'/') => reader.close(records, trace)?,
            Some(b'!' | b'?') | None => {}
            Some(_) => {
                let tag = records.decode(input.place(), inside);
                reader.open(records, tag.strip_suffix('/').unwrap_or(&tag), input.place());
                if inside.ends_with(b"/") {
                    reader.close(records, trace)?;
                }
            }
        }
        if reader.depth > limits::NESTING {
            fail!(Limit::Nesting);
        }
        input.advance(length);
    }
    if !reader.closed && !records.has_enough() {
        records.account.notice(Notice::CutOff);
        reader.event.into_iter().for_each(|(_, place)| records.skip(Reason::CutOff, place, b"<event>"));
    }
    let unnamed = reader.first_key.filter(|_| records.fields.names.find("concept:name").is_none());
    records.classifier =
        records.classifier.take().or(reader.classifier.and_then(|keys| classifier_fields(&keys, records))).or(unnamed);
    Ok(())
}
