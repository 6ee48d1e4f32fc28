//! strace and ltrace. A call may be cut in two by another thread's, and the tracer's own remarks may land anywhere.

use super::resources::Resources;
use super::{Format, Layout, Parts, first_lines, share_of_lines};
use crate::error::Result;
use crate::log::Place;
use crate::read::input::Input;
use crate::read::records::{Field, Records};
use crate::words::count;
use std::collections::BTreeMap;

pub const STRACE: Format = Format {
    name: "strace",
    title: "system calls (strace)",
    detect,
    read: |input, records| read(input, records, Resources::of_descriptors()),
    layout: Layout::Fixed(Parts { time: Some("line"), ..Parts::of("thread", "call") }),
    actions: false,
    keys_are_per_file: true,
};

pub const LTRACE: Format = Format {
    name: "ltrace",
    title: "library calls (ltrace)",
    detect: |head| detect(head) && is_of_a_library(head),
    read: |input, records| read(input, records, Resources::of_handles()),
    ..STRACE
};

fn detect(head: &str) -> bool {
    let is_traced = |line: &str| {
        let ends_as_one = result_of(line).is_some() || line.ends_with("...>");
        match split(line).1 {
            Body::Call(..) | Body::Resumed(..) => ends_as_one,
            Body::Remark => true,
            Body::Other => false,
        }
    };
    share_of_lines(head, is_traced) >= 0.4 && first_lines(head).any(|line| result_of(line).is_some())
}

fn is_of_a_library(head: &str) -> bool {
    const NEVER_SYSTEM_CALLS: &[&str] =
        &["malloc", "free", "strlen", "fopen", "puts", "printf", "getenv", "memcpy", "strcmp", "setlocale"];
    let is_library_call = |line| matches!(split(line).1, Body::Call(name, _) if NEVER_SYSTEM_CALLS.contains(&name) || name.starts_with("pthread_") || name.starts_with("__"));
    head.contains("+++ exited (status") || head.contains("<no return ...>") || first_lines(head).any(is_library_call)
}

enum Body<'a> {
    /// The name, and everything after the opening bracket.
    Call(&'a str, &'a str),
    Resumed(&'a str, &'a str),
    Remark,
    Other,
}

/// The thread, which is empty where the line names none, and the rest.
fn split(line: &str) -> (&str, Body<'_>) {
    let (mut thread, mut rest) = ("", line.trim_ascii_start());
    if let Some((pid, after)) = rest.strip_prefix("[pid").and_then(|rest| rest.split_once(']')) {
        (thread, rest) = (pid.trim(), after.trim_ascii_start());
    }
    // A pid, then stamps and instruction pointers.
    while let Some((word, after)) =
        rest.split_once(' ').filter(|_| rest.starts_with(|c: char| c.is_ascii_digit() || c == '['))
    {
        let id = word.split('<').next().unwrap_or("");
        if thread.is_empty() && id.len() < 9 && id.bytes().all(|byte| byte.is_ascii_digit()) {
            thread = id;
        }
        rest = after.trim_ascii_start();
    }
    let thread = thread.split('<').next().unwrap_or("");
    if let Some((name, after)) = rest.strip_prefix("<... ").and_then(|rest| rest.split_once(" resumed>")) {
        return (thread, Body::Resumed(name, after));
    }
    if ["+++", "---", "strace: ", "Process "].iter().any(|mark| rest.starts_with(mark)) {
        return (thread, Body::Remark);
    }
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.@:->+".contains(byte)).count();
    // ltrace writes `caller.so->call` and `call@library.so`.
    let name = rest[..length].rsplit("->").next().and_then(|name| name.split('@').next()).unwrap_or("");
    match rest[length..].strip_prefix('(') {
        Some(after) if !name.is_empty() => (thread, Body::Call(name, after)),
        _ => (thread, Body::Other),
    }
}

/// The arguments and the result, if the call ends in `text`.
fn result_of(text: &str) -> Option<(&str, &str)> {
    let ends = text.rmatch_indices("= ").map(|(at, _)| (text[..at].trim_ascii_end(), &text[at + 2..]));
    ends.filter(|_| !text.ends_with("...>")).find_map(|(before, result)| Some((before.strip_suffix(')')?, result)))
}

/// A call whose end is yet to come.
struct Open {
    name: String,
    arguments: String,
    place: Place,
    resources: Vec<String>,
}

struct Reader {
    fields: [Field; 5],
    resources: Resources,
    /// By thread, innermost last.
    open: BTreeMap<String, Vec<Open>>,
    /// The thread whose line was cut short by other output.
    interrupted: Option<String>,
    /// strace names no thread while there is only one.
    unnamed: Unnamed,
}

#[derive(Default)]
struct Unnamed {
    /// The id that the first thread turned out to have.
    alias: Option<String>,
    seen: bool,
    children: Vec<String>,
}

fn by_resource(records: &Records) -> bool {
    records.settings.trace_by.as_deref() == Some("resource")
}

const MAIN: &str = "main";

impl Reader {
    fn thread(&mut self, id: &str) -> String {
        let unnamed = &mut self.unnamed;
        unnamed.seen |= id.is_empty();
        if unnamed.seen
            && unnamed.alias.is_none()
            && !id.is_empty()
            && !unnamed.children.iter().any(|child| child == id)
        {
            unnamed.alias = Some(id.to_owned());
        }
        if id.is_empty() || unnamed.alias.as_deref() == Some(id) { MAIN.to_owned() } else { id.to_owned() }
    }

    fn begin(&mut self, records: &Records, thread: &str, name: &str, arguments: &str, place: Place) -> Open {
        let resources =
            if records.wants(self.fields[2]) { self.resources.begin(thread, name, arguments) } else { vec![] };
        Open { name: name.to_owned(), arguments: arguments.to_owned(), place, resources }
    }

    fn finish(&mut self, records: &mut Records, thread: &str, mut call: Open, result: &str) -> Result<()> {
        let [thread_field, call_field, resource_field, result_field, line_field] = self.fields;
        let value = result.split([' ', '<']).next().unwrap_or("");
        if self.unnamed.alias.is_none()
            && self.unnamed.seen
            && (call.name.starts_with("clone") || call.name.ends_with("fork"))
        {
            self.unnamed.children.push(value.to_owned());
        }
        if records.wants(resource_field) {
            call.resources.extend(self.resources.finish(thread, &call.name, &call.arguments, value));
        }
        // Only a reading by resource counts a call once for each resource that it opens.
        for nth in 0..if by_resource(records) { call.resources.len().max(1) } else { 1 } {
            records.set(thread_field, thread);
            records.set(call_field, &call.name);
            records.set(resource_field, call.resources.get(nth).map_or("", String::as_str));
            records.set(result_field, if value == "-1" { result.split(' ').nth(1).unwrap_or("error") } else { "ok" });
            records.set(line_field, itoa::Buffer::new().format(call.place.line()));
            records.emit(call.place, None)?;
        }
        Ok(())
    }

    /// Goes on with the thread's open call, and ends it if `text` does.
    fn resume(&mut self, records: &mut Records, thread: String, mut call: Open, text: &str) -> Result<()> {
        let Some((arguments, result)) = result_of(text) else {
            self.interrupted = (!text.ends_with("...>")).then(|| thread.clone());
            let calls = self.open.entry(thread.clone()).or_default();
            calls.push(call);
            // Calls that never return must not pile up.
            return if calls.len() > 64 {
                let oldest = calls.remove(0);
                self.finish(records, &thread, oldest, "")
            } else {
                Ok(())
            };
        };
        call.arguments.push_str(arguments);
        self.finish(records, &thread, call, result)
    }

    fn line(&mut self, records: &mut Records, place: Place, text: &str) -> Result<()> {
        if let Some(child) = text
            .strip_suffix(" attached")
            .and_then(|text| text.rsplit_once("Process "))
            .filter(|_| self.unnamed.alias.is_none())
        {
            self.unnamed.children.push(child.1.to_owned());
        }
        match split(text) {
            (id, Body::Call(name, rest)) => {
                let thread = self.thread(id);
                let ended = result_of(rest);
                let call = self.begin(records, &thread, name, ended.map_or(rest, |ended| ended.0), place);
                match ended {
                    Some((_, result)) => self.finish(records, &thread, call, result),
                    None => self.resume(records, thread, call, rest),
                }
            }
            (id, Body::Resumed(name, rest)) => {
                let thread = self.thread(id);
                let take = |calls: &mut Vec<Open>| {
                    Some(calls.remove(calls.iter().rposition(|call| name.starts_with(&call.name))?))
                };
                // Once the other threads are gone, the one that is left is no longer named.
                let own = self.open.get_mut(&thread).and_then(take).map(|call| (thread, call));
                let found = own.or_else(|| {
                    self.open
                        .iter_mut()
                        .filter(|_| id.is_empty())
                        .find_map(|(thread, calls)| Some((thread.clone(), take(calls)?)))
                });
                records.layout("ends a call that began on an earlier line", place, text.as_bytes());
                found.map_or(Ok(()), |(thread, call)| self.resume(records, thread, call, rest))
            }
            (_, Body::Remark) => {
                records.layout("is a signal, an exit or a remark by the tracer", place, text.as_bytes());
                Ok(())
            }
            (_, Body::Other) => {
                let cut = self.interrupted.take().and_then(|thread| Some((self.open.get_mut(&thread)?.pop()?, thread)));
                let Some((call, thread)) = cut else {
                    records.skip("is not a call; it may be the traced program's own output", place, text.as_bytes());
                    return Ok(());
                };
                records.layout("goes on with a call that other output cut short", place, text.as_bytes());
                self.resume(records, thread, call, text)
            }
        }
    }
}

fn read(input: &mut Input, records: &mut Records, resources: Resources) -> Result<()> {
    let fields = records.named(["thread", "call", "resource", "result", "line"]);
    let mut reader =
        Reader { fields, resources, open: BTreeMap::new(), interrupted: None, unnamed: Unnamed::default() };
    records.each_line(input, |records, line, text| reader.line(records, line.place, text.trim_ascii_end()))?;
    for (thread, calls) in std::mem::take(&mut reader.open) {
        calls.into_iter().try_for_each(|call| reader.finish(records, &thread, call, ""))?;
    }
    let leaks = reader.resources.leaks();
    if by_resource(records) && !leaks.is_empty() {
        let (first, more) = (leaks[..leaks.len().min(20)].join("; "), if leaks.len() > 20 { "; and more" } else { "" });
        records.account.notice(format!("{} opened and never closed: {first}{more}.", count(leaks.len(), "resource")));
    }
    Ok(())
}
