//! strace and ltrace. A call may be cut in two by another thread's, and the tracer's own remarks may land anywhere.

use super::resources::{Resources, descriptor, starts_a_thread};
use super::{Format, LINE_ORDER, Layout, Parts, first_lines, share_of_lines};
use crate::error::{Reason, Result};
use crate::log::{Field, Names, Place, SECOND};
use crate::read::account::Notice;
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::time::{duration, is_epoch};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

pub const STRACE: Format = Format {
    name: "strace",
    title: "system calls (strace)",
    detect,
    read: |input, records| read(input, records, Resources::of_descriptors()),
    layout: Layout::Fixed(Parts { time: Some(LINE_ORDER), clock: Some("time"), ..Parts::of("thread", "call") }),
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

/// What stands before a call. Each is empty where the line has none.
#[derive(Clone, Copy)]
struct Prefix<'a> {
    thread: &'a str,
    stamp: &'a str,
}

fn split(line: &str) -> (Prefix<'_>, Body<'_>) {
    let (mut thread, mut stamp) = ("", "");
    let mut rest = line.trim_ascii_start();
    if let Some((pid, after)) = rest.strip_prefix("[pid").and_then(|rest| rest.split_once(']')) {
        (thread, rest) = (pid.trim(), after.trim_ascii_start());
    }
    // A pid, then stamps and instruction pointers.
    while rest.starts_with(|c: char| c.is_ascii_digit() || c == '[')
        && let Some(length) = rest.bytes().position(|byte| byte == b' ')
    {
        let word = &rest[..length];
        let digits = word.bytes().take_while(u8::is_ascii_digit).count();
        match word.as_bytes().get(digits) {
            None | Some(b'<') if thread.is_empty() && digits < 9 => thread = &word[..digits],
            Some(b':') => stamp = word,
            _ if is_epoch(word.as_bytes()) => stamp = word,
            _ => {}
        }
        rest = rest[length..].trim_ascii_start();
    }
    let prefix = Prefix { thread: descriptor(thread), stamp };
    if let Some((name, after)) = rest.strip_prefix("<... ").and_then(|rest| rest.split_once(" resumed>")) {
        return (prefix, Body::Resumed(name, after));
    }
    if ["+++", "---", "strace: ", "Process "].iter().any(|mark| rest.starts_with(mark)) {
        return (prefix, Body::Remark);
    }
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.@:->+".contains(byte)).count();
    // ltrace writes `caller.so->call` and `call@library.so`.
    let mut name = &rest[..length];
    if name.bytes().any(|byte| byte == b'>' || byte == b'@') {
        name = name.rsplit("->").next().and_then(|name| name.split('@').next()).unwrap_or("");
    }
    match rest[length..].strip_prefix('(') {
        Some(after) if !name.is_empty() => (prefix, Body::Call(name, after)),
        _ => (prefix, Body::Other),
    }
}

/// The arguments and the result, if the call ends in `text`.
fn result_of(text: &str) -> Option<(&str, &str)> {
    let signs = memchr::memrchr_iter(b'=', text.as_bytes());
    let ends = signs.filter_map(|at| Some((text[..at].trim_ascii_end(), text[at..].strip_prefix("= ")?)));
    ends.filter(|_| !text.ends_with("...>")).find_map(|(before, result)| Some((before.strip_suffix(')')?, result)))
}

/// A call that has begun. Its text is copied only if its end is on a later line.
struct Call<'a> {
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
    stamp: Cow<'a, str>,
    place: Place,
    resource: Option<Rc<str>>,
}

impl Call<'_> {
    fn into_owned(self) -> Call<'static> {
        let [name, arguments, stamp] = [self.name, self.arguments, self.stamp].map(|text| text.into_owned().into());
        Call { name, arguments, stamp, place: self.place, resource: self.resource }
    }
}

const FIELDS: [&str; 8] = ["thread", "call", "resource", "result", "time", "errno", "argument", "returned"];
const MAIN: &str = "main";
/// Calls that never return must not pile up.
const MOST_OPEN_CALLS: usize = 64;
const LEAKS_NAMED: usize = 20;

struct Reader {
    fields: [Field; FIELDS.len()],
    resources: Resources,
    threads: Names,
    /// By thread, innermost last.
    open: BTreeMap<u32, Vec<Call<'static>>>,
    /// The thread whose line was cut short by other output.
    interrupted: Option<u32>,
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

impl Reader {
    fn thread(&mut self, id: &str) -> u32 {
        let unnamed = &mut self.unnamed;
        unnamed.seen |= id.is_empty();
        if unnamed.seen
            && unnamed.alias.is_none()
            && !id.is_empty()
            && !unnamed.children.iter().any(|child| child == id)
        {
            unnamed.alias = Some(id.to_owned());
        }
        self.threads.intern(if id.is_empty() || unnamed.alias.as_deref() == Some(id) { MAIN } else { id })
    }

    fn finish(&mut self, records: &mut Records, thread: u32, call: Call, result: &str) -> Result<()> {
        let Call { name, arguments, stamp, place, resource } = call;
        let returned = descriptor(result);
        if starts_a_thread(&name) {
            if self.unnamed.alias.is_none() && self.unnamed.seen {
                self.unnamed.children.push(returned.to_owned());
            }
            self.resources.adopt(thread, self.threads.intern(returned), &arguments);
        }
        let opened = self.resources.finish(thread, &name, &arguments, returned);
        let mut resources = resource.iter().chain(&opened);
        let errno = if returned == "-1" { result.split(' ').nth(1).unwrap_or("error") } else { "" };
        let values = [
            self.threads.text(thread),
            &name,
            resources.next().map_or("", |resource| resource),
            if errno.is_empty() { "ok" } else { errno },
            &stamp,
            errno,
            first_argument(&arguments),
            returned,
        ];
        self.fields.into_iter().zip(values).for_each(|(field, value)| records.set(field, value));
        let has_start = records.settings.trace_start.is_some();
        let extras = records.extras();
        extras.duration = time_taken(result);
        extras.original = has_start.then(|| format!("{name}({arguments}) = {result}"));
        if let Some(row) = records.emit_row(place, None)? {
            for resource in resources {
                let value = records.fields.intern(resource.as_bytes());
                records.fields.set_further(self.fields[2], row, value);
            }
        }
        Ok(())
    }

    /// Goes on with the thread's open call, and ends it if `text` does.
    fn resume(&mut self, records: &mut Records, thread: u32, mut call: Call, text: &str) -> Result<()> {
        if let Some((arguments, result)) = result_of(text) {
            call.arguments.to_mut().push_str(arguments);
            return self.finish(records, thread, call, result);
        }
        self.interrupted = (!text.ends_with("...>")).then_some(thread);
        let calls = self.open.entry(thread).or_default();
        calls.push(call.into_owned());
        if calls.len() > MOST_OPEN_CALLS {
            let oldest = calls.remove(0);
            self.finish(records, thread, oldest, "")?;
        }
        Ok(())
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
            (prefix, Body::Call(name, rest)) => {
                let thread = self.thread(prefix.thread);
                let ended = result_of(rest);
                let arguments = ended.map_or(rest, |ended| ended.0);
                let resource = self.resources.begin(thread, name, arguments);
                let call = Call {
                    name: name.into(),
                    arguments: arguments.into(),
                    stamp: prefix.stamp.into(),
                    place,
                    resource,
                };
                match ended {
                    Some((_, result)) => self.finish(records, thread, call, result),
                    None => self.resume(records, thread, call, rest),
                }
            }
            (prefix, Body::Resumed(name, rest)) => {
                let thread = self.thread(prefix.thread);
                let take = |calls: &mut Vec<Call<'static>>| {
                    Some(calls.remove(calls.iter().rposition(|call| name.starts_with(&*call.name))?))
                };
                // Once the other threads are gone, the one that is left is no longer named.
                let own = self.open.get_mut(&thread).and_then(take).map(|call| (thread, call));
                let found = own.or_else(|| {
                    let mut others = self.open.iter_mut().take_while(|_| prefix.thread.is_empty());
                    others.find_map(|(&thread, calls)| Some((thread, take(calls)?)))
                });
                records.account.add(Reason::CallEnd, place, text.as_bytes());
                found.map_or(Ok(()), |(thread, call)| self.resume(records, thread, call, rest))
            }
            (_, Body::Remark) => {
                records.account.add(Reason::TracerRemark, place, text.as_bytes());
                Ok(())
            }
            (_, Body::Other) => {
                let cut = self.interrupted.take().and_then(|thread| Some((self.open.get_mut(&thread)?.pop()?, thread)));
                let Some((call, thread)) = cut else {
                    records.skip(Reason::NotACall, place, text.as_bytes());
                    return Ok(());
                };
                records.account.add(Reason::CallRest, place, text.as_bytes());
                self.resume(records, thread, call, text)
            }
        }
    }
}

/// What a call works on, if that is a number, an address or a path.
fn first_argument(arguments: &str) -> &str {
    match arguments.as_bytes().first() {
        Some(b'"') => arguments[1..].split('"').next().unwrap_or(""),
        Some(b'0'..=b'9') => descriptor(arguments),
        _ if arguments.starts_with("AT_FDCWD") => arguments.split('"').nth(1).unwrap_or(""),
        _ => "",
    }
}

/// With `-T` a result ends in the call's seconds: `<0.000012>`.
fn time_taken(result: &str) -> Option<i64> {
    let inside = result.as_bytes().strip_suffix(b">")?;
    let opening = inside.iter().rposition(|&byte| byte == b'<').filter(|&at| inside[..at].ends_with(b" "))?;
    duration(&inside[opening + 1..], Some(SECOND))
}

fn read(input: &mut Input, records: &mut Records, resources: Resources) -> Result<()> {
    let mut reader = Reader {
        fields: records.named(FIELDS),
        resources,
        threads: Names::default(),
        open: BTreeMap::new(),
        interrupted: None,
        unnamed: Unnamed::default(),
    };
    records.fields.pin(reader.fields[2]);
    records.each_line(input, |records, line, text| reader.line(records, line.place, text.trim_ascii_end()))?;
    for (thread, calls) in std::mem::take(&mut reader.open) {
        calls.into_iter().try_for_each(|call| reader.finish(records, thread, call, ""))?;
    }
    let leaks = reader.resources.leaks();
    if !leaks.is_empty() {
        let first = leaks.iter().take(LEAKS_NAMED).map(|&leak| leak.to_owned()).collect();
        records.account.notice(Notice::NeverClosed { count: leaks.len(), first });
    }
    Ok(())
}
