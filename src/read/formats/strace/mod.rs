//! strace and ltrace. A call may be cut in two by another thread's, and the tracer's own remarks may land anywhere.

mod line;
mod per_process;
mod resources;

pub use per_process::Process;

use super::{Format, LINE_ORDER, Layout, Parts, first_lines};
use crate::error::{Reason, Result};
use crate::log::{Column, Field, Names, Place, Row, SECOND};
use crate::read::account::Notice;
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::time::duration;
use line::{Body, Prefix, first_argument, result_of, split, time_taken};
use resources::{Resources, Use, descriptor, starts_a_thread};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub const STRACE: Format = Format {
    name: "strace",
    title: "system calls (strace)",
    detect,
    read: |input, records| read(input, records, false),
    layout: Layout::Fixed(Parts { time: Some(LINE_ORDER), clock: Some("time"), ..Parts::of("thread", "call") }),
    // Memory, polling, signals and clocks.
    background: "brk mmap mmap2 munmap mremap mprotect madvise futex sched_yield poll ppoll select pselect6 epoll_wait \
        epoll_pwait epoll_pwait2 restart_syscall rt_sigprocmask rt_sigreturn sigaltstack clock_gettime gettimeofday \
        getrandom getpid gettid",
    ..Format::CALLS_IN_FILES
};

pub const LTRACE: Format = Format {
    name: "ltrace",
    title: "library calls (ltrace)",
    detect: |head| detect(head) && is_of_a_library(head),
    read: |input, records| read(input, records, true),
    ..STRACE
};

fn detect(head: &str) -> bool {
    let is_traced = |line: &str| {
        let ends_as_one = result_of(line).is_some() || line.ends_with("...>");
        match split(line).1 {
            Body::Call(..) | Body::Resumed(..) => ends_as_one,
            Body::Remark => true,
            Body::Detail | Body::Other => false,
        }
    };
    let lines = || {
        head.lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty() && !matches!(split(line).1, Body::Detail))
            .take(200)
    };
    lines().filter(|line| is_traced(line)).count() * 10 >= lines().count() * 4
        && lines().any(|line| result_of(line).is_some())
}

fn is_of_a_library(head: &str) -> bool {
    const NEVER_SYSTEM_CALLS: &[&str] =
        &["malloc", "free", "strlen", "fopen", "puts", "printf", "getenv", "memcpy", "strcmp", "setlocale"];
    let is_library_call = |line| matches!(split(line).1, Body::Call(name, _) if NEVER_SYSTEM_CALLS.contains(&name) || name.starts_with("pthread_") || name.starts_with("__"));
    head.contains("+++ exited (status") || head.contains("<no return ...>") || first_lines(head).any(is_library_call)
}

/// A call that has begun. Its text is copied only if its end is on a later line.
struct Call<'a> {
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
    stamp: Cow<'a, str>,
    place: Place,
    resource: Option<Use>,
}

impl Call<'_> {
    fn into_owned(self) -> Call<'static> {
        let [name, arguments, stamp] = [self.name, self.arguments, self.stamp].map(|text| text.into_owned().into());
        Call { name, arguments, stamp, place: self.place, resource: self.resource }
    }
}

const FIELDS: [&str; 9] =
    ["thread", "call", "resource", "result", "time", "errno", "argument", "returned", "exit_code"];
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
    /// The sum of the pauses that `-r` gives.
    elapsed: i64,
    /// Calls on descriptors that their process inherited. They count only if it turns out to be the heir.
    on_inherited: Vec<(Row, Use)>,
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
            self.resources.adopt(thread, self.threads.intern(returned));
        }
        let changed = self.resources.finish(thread, &name, &arguments, returned);
        let uses = || resource.iter().chain(&changed);
        let mut resources = uses().filter(|used| !used.is_inherited).map(|used| self.resources.name(used.resource));
        let errno = if returned == "-1" { result.split(' ').nth(1).unwrap_or("error") } else { "" };
        let values = [
            self.threads.text(thread),
            &name,
            resources.next().unwrap_or(""),
            if errno.is_empty() { "ok" } else { errno },
            &stamp,
            errno,
            first_argument(&arguments),
            returned,
            if matches!(&*name, "exit" | "_exit" | "exit_group") { first_argument(&arguments) } else { "" },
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
            self.on_inherited.extend(uses().filter(|used| used.is_inherited).map(|&used| (row, used)));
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

    /// Its own stamp, or the time since the first call.
    fn stamp<'a>(&mut self, prefix: Prefix<'a>) -> Cow<'a, str> {
        let Some(pause) = duration(prefix.pause.as_bytes(), Some(SECOND)).filter(|_| prefix.stamp.is_empty()) else {
            return prefix.stamp.into();
        };
        self.elapsed = self.elapsed.saturating_add(pause);
        let (seconds, rest) = (self.elapsed / SECOND, self.elapsed % SECOND);
        format!("{:02}:{:02}:{:02}.{rest:09}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60).into()
    }

    /// `process` is that of the file, if each has its own.
    fn line(&mut self, records: &mut Records, place: Place, text: &str, process: Option<&str>) -> Result<()> {
        if let Some(child) = text
            .strip_suffix(" attached")
            .and_then(|text| text.rsplit_once("Process "))
            .filter(|_| self.unnamed.alias.is_none())
        {
            self.unnamed.children.push(child.1.to_owned());
        }
        let (mut prefix, body) = split(text);
        if let Some(process) = process {
            // Pauses in one file say nothing about the others.
            (prefix.thread, prefix.pause) = (process, "");
        }
        let stamp = self.stamp(prefix);
        match body {
            Body::Call(name, rest) => {
                let thread = self.thread(prefix.thread);
                let ended = result_of(rest);
                let arguments = ended.map_or(rest, |ended| ended.0);
                let resource = self.resources.begin(thread, name, arguments);
                let call = Call { name: name.into(), arguments: arguments.into(), stamp, place, resource };
                match ended {
                    Some((_, result)) => self.finish(records, thread, call, result),
                    None => self.resume(records, thread, call, rest),
                }
            }
            Body::Resumed(name, rest) => {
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
            Body::Detail => {
                records.account.add(Reason::TracerDetail, place, text.as_bytes());
                Ok(())
            }
            Body::Remark => {
                records.account.add(Reason::TracerRemark, place, text.as_bytes());
                Ok(())
            }
            Body::Other => {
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

impl Reader {
    fn new(records: &mut Records, has_handles: bool) -> Self {
        let fields = records.named(FIELDS);
        records.fields.pin(fields[2]);
        Reader {
            fields,
            resources: Resources::new(has_handles, records.settings.is_first_edition()),
            threads: Names::default(),
            open: BTreeMap::new(),
            interrupted: None,
            unnamed: Unnamed::default(),
            elapsed: 0,
            on_inherited: vec![],
        }
    }

    fn end(mut self, records: &mut Records, is_order_known: bool) -> Result<()> {
        for (thread, calls) in std::mem::take(&mut self.open) {
            calls.into_iter().try_for_each(|call| self.finish(records, thread, call, ""))?;
        }
        let (leaks, mut of_heirs) = (self.resources.settle(is_order_known), Column::default());
        for &(row, used) in self.on_inherited.iter().filter(|(_, used)| self.resources.is_of_heir(*used)) {
            of_heirs.set(row.index(), records.fields.intern(self.resources.name(used.resource).as_bytes()).0);
        }
        if of_heirs.len() > 0 {
            records.fields.fill(self.fields[2], &of_heirs);
        }
        if !leaks.is_empty() {
            let first = leaks.iter().take(LEAKS_NAMED).map(|&leak| self.resources.name(leak).to_owned()).collect();
            records.account.notice(Notice::NeverClosed { count: leaks.len(), first });
        }
        Ok(())
    }
}

fn read(input: &mut Input, records: &mut Records, has_handles: bool) -> Result<()> {
    let may_be_one_of_many = !has_handles && records.builder.is_some() && !records.settings.is_first_edition();
    if let Some(id) = records.one_of_several.as_deref().and_then(per_process::process_in).filter(|_| may_be_one_of_many)
        && first_lines(&input.head()?).all(|line| split(line).0.thread.is_empty())
    {
        let mut process = Process { id: id.into(), lines: vec![] };
        records.each_line(input, |_, line, text| {
            process.lines.push((line.place, text.trim_ascii_end().into()));
            Ok(())
        })?;
        records.processes.push(process);
        return Ok(());
    }
    let mut reader = Reader::new(records, has_handles);
    records.each_line(input, |records, line, text| reader.line(records, line.place, text.trim_ascii_end(), None))?;
    reader.end(records, true)
}

/// Reads the files of `strace -ff`, which were held back until the last.
pub fn emit_processes(records: &mut Records) -> Result<()> {
    let processes = std::mem::take(&mut records.processes);
    let Some(builder) = records.builder.as_mut().filter(|_| !processes.is_empty()) else { return Ok(()) };
    builder.table.files_are_merged = true;
    let ((order, is_known), mut reader) = (per_process::in_one_order(&processes), Reader::new(records, false));
    for (process, nth) in order {
        let Process { id, lines } = &processes[process];
        reader.line(records, lines[nth].0, &lines[nth].1, Some(id))?;
    }
    reader.end(records, is_known)
}
