//! Chrome's trace events. A slice is a `B` with its `E`, or an `X`; it is called by the slice around it.

use super::blocks::Blocks;
use super::held::{HeldFields, coded};
use super::json_walk::{Location, Visitor, has_members, parse, walk};
use super::scalar::{Scalar, Text};
use super::{Format, Layout, Parts};
use crate::error::{Reason, Result};
use crate::log::{Names, Place, Row, is_file_or_host};
use crate::read::FIRST_EDITION;
use crate::read::input::Input;
use crate::read::records::Records;
use foldhash::HashMap;
use serde::Deserialize;
use std::collections::BTreeMap;

const FIELDS: [&str; 4] = ["thread", "caller", "callee", "name"];

pub const FORMAT: Format = Format {
    name: "chrome",
    title: "Chrome trace events",
    detect: |head| has_members(head, &["traceEvents"]) || has_members(head, &["ph", "ts"]),
    read,
    layout: Layout::Whole(
        Parts { caller: Some("caller"), callee: Some("callee"), ..Parts::of("thread", "name") },
        &FIELDS,
    ),
    actions: false,
    keys_are_per_file: true,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    ph: Scalar<'a>,
    pid: Scalar<'a>,
    tid: Scalar<'a>,
    ts: Scalar<'a>,
    dur: Scalar<'a>,
    tdur: Scalar<'a>,
    name: Text,
    cat: Scalar<'a>,
    args: Scalar<'a>,
}

#[derive(Clone, Copy, Default)]
struct Slice {
    start: f64,
    /// For a `B` infinite, and for an `E` not a number.
    end: f64,
    place: Place,
    thread: u32,
    name: u32,
}

#[derive(Default)]
struct Reader {
    slices: Blocks<Slice>,
    fields: HeldFields,
    threads: Names,
    names: Names,
}

impl Visitor for Reader {
    fn wants(&mut self, location: Location, ahead: &[u8]) -> bool {
        let is_bare_event = || {
            location.depth == 0
                && ahead
                    .split(|&byte| byte == b'\n' || byte == b'[')
                    .next()
                    .is_some_and(|line| memchr::memmem::find(line, b"\"ph\"").is_some())
        };
        if location.in_array { location.depth == 0 || location.key == b"traceEvents" } else { is_bare_event() }
    }

    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        let (event, length) = parse::<Event>(ahead)?;
        let start = event.ts.number().unwrap_or(0.0);
        let end = match event.ph.text() {
            "X" if start == 0.0 && event.name.get().starts_with("Total ") => None,
            "X" => Some(start + event.dur.number().or(event.tdur.number()).unwrap_or(0.0)),
            "B" => Some(f64::INFINITY),
            "E" => Some(f64::NAN),
            _ => None,
        };
        match end {
            Some(end) => {
                let thread =
                    self.threads.intern(["process ", event.pid.text(), ", thread ", event.tid.text()].concat());
                let name = self
                    .names
                    .intern(Some(event.name.get()).filter(|name| !name.trim().is_empty()).unwrap_or("(unnamed)"));
                let arguments: BTreeMap<&str, Scalar> = match event.args.text() {
                    "" | "{}" => BTreeMap::new(),
                    json => serde_json::from_str(json).unwrap_or_default(),
                };
                let category = (!event.cat.text().is_empty()).then(|| coded(records, "category", &event.cat)).flatten();
                let arguments =
                    arguments.iter().filter_map(|(key, value)| coded(records, &["args.", key].concat(), value));
                self.fields.push(category.into_iter().chain(arguments));
                self.slices.push(Slice { start, end, place: location.place, thread, name });
            }
            None => records.account.add(Reason::NoSlice, location.place, &ahead[..length]),
        }
        Ok(length)
    }
}

/// The class in `Class::method` or `Class.method`; else the whole name.
fn lifeline(name: &str, files_are_methods: bool) -> &str {
    let dotted = name.rsplit_once('.').filter(|_| files_are_methods || !is_file_or_host(name));
    let class = name.rsplit_once("::").or(dotted).map(|parts| parts.0);
    class.filter(|class| !class.is_empty() && !name.contains([' ', '/'])).unwrap_or(name)
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut reader = Reader::default();
    walk(input, records, &mut reader, true)?;
    let Reader { slices, fields: held, threads, names } = reader;
    let lifelines: Vec<&str> =
        names.iter().map(|name| lifeline(name, records.settings.edition == FIRST_EDITION)).collect();
    let nanoseconds = |microseconds: f64| (microseconds * 1000.0).round() as i64;
    let fields = records.named(FIELDS);
    let slice = |nth: &u32| slices.get(*nth as usize);
    let mut order: Vec<u32> = (0..slices.len() as u32).collect();
    order.sort_by(|a, b| slice(a).thread.cmp(&slice(b).thread).then(slice(a).start.total_cmp(&slice(b).start)));
    for thread in order.chunk_by_mut(|a, b| slice(a).thread == slice(b).thread) {
        let (mut open, mut ends) = (Vec::new(), HashMap::default());
        for nth in thread.iter() {
            match slice(nth).end {
                f64::INFINITY => open.push(*nth),
                end if end.is_nan() => ends.extend(open.pop().map(|begin| (begin, slice(nth).start))),
                _ => {}
            }
        }
        // At equal times the longer is the parent.
        let end = |nth: &u32| ends.get(nth).copied().unwrap_or(slice(nth).end);
        thread.sort_by(|a, b| slice(a).start.total_cmp(&slice(b).start).then_with(|| end(b).total_cmp(&end(a))));
        let mut around: Vec<(u32, Option<Row>)> = Vec::new();
        for nth in thread.iter().filter(|nth| !slice(nth).end.is_nan()) {
            let Slice { start, place, thread, name, .. } = slice(nth);
            let is_over = |(outer, _): &mut (u32, _)| {
                end(outer) <= start
                    && !(slice(outer).start == start && slice(outer).end == f64::INFINITY && end(nth) == start)
            };
            while around.pop_if(is_over).is_some() {}
            let caller = around.last().map_or("", |(outer, _)| lifelines[slice(outer).name as usize]);
            let values = [threads.text(thread), caller, lifelines[name as usize], names.text(name)];
            fields.into_iter().zip(values).for_each(|(field, value)| records.set(field, value));
            held.give(*nth as usize, records);
            let parent = around.last().and_then(|outer| outer.1);
            let extras = records.extras();
            extras.time = Some(nanoseconds(start));
            extras.duration = end(nth).is_finite().then(|| nanoseconds(end(nth) - start));
            extras.parent = parent;
            around.push((*nth, records.emit_row(place, None)?.or(parent)));
        }
    }
    Ok(())
}
