//! Following descriptors (strace) or handles (ltrace) from the call that opens each to the call that closes it.

use foldhash::HashMap;
use std::rc::Rc;

const OPENS: &[&str] = &[
    "open",
    "openat",
    "openat2",
    "creat",
    "socket",
    "accept",
    "accept4",
    "dup",
    "dup2",
    "dup3",
    "epoll_create",
    "epoll_create1",
    "eventfd",
    "eventfd2",
    "inotify_init",
    "inotify_init1",
    "memfd_create",
    "timerfd_create",
    "pidfd_open",
    "io_uring_setup",
];
const OPENS_TWO: &[&str] = &["pipe", "pipe2", "socketpair"];
/// Calls whose first argument is a small number and no descriptor.
const TAKES_NO_DESCRIPTOR: &[&str] = &[
    "alarm",
    "exit",
    "exit_group",
    "epoll_create",
    "eventfd",
    "eventfd2",
    "getgroups",
    "getpgid",
    "kill",
    "nice",
    "prlimit64",
    "pselect6",
    "sched_getaffinity",
    "select",
    "setgid",
    "setpgid",
    "setuid",
    "tgkill",
    "umask",
    "wait4",
    "waitpid",
];

/// Library calls whose first argument is a descriptor.
const TAKES_A_DESCRIPTOR: &[&str] = &[
    "bind",
    "close",
    "connect",
    "fcntl",
    "fdopen",
    "fstat",
    "fsync",
    "ftruncate",
    "ioctl",
    "listen",
    "lseek",
    "pread",
    "pwrite",
    "read",
    "recv",
    "send",
    "write",
];

/// A descriptor or a handle, within a table of them.
type Slot = (usize, u64);

#[derive(Default)]
pub struct Resources {
    handles: bool,
    /// The rank and name of each live resource.
    live: HashMap<Slot, (usize, Rc<str>)>,
    /// By thread. Threads share their process's table of descriptors; a forked process has its own.
    table_of: HashMap<u32, usize>,
    /// The table that the clone under way would give its child, which may speak before the call returns.
    offered: Option<usize>,
    tables: usize,
    opened: usize,
}

/// `3</etc/passwd>` is how `strace -y` writes 3.
pub fn descriptor(argument: &str) -> &str {
    let argument = argument.trim_ascii_start();
    &argument[..argument.bytes().position(|byte| b"<)] ,".contains(&byte)).unwrap_or(argument.len())]
}

/// Addresses and descriptors are kept apart by the top bit.
fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|address| address | 1 << 63),
        None => text.parse().ok(),
    }
}

pub fn starts_a_thread(call: &str) -> bool {
    call.starts_with("clone") || call.ends_with("fork")
}

fn opens_a_handle(call: &str) -> bool {
    ["open", "alloc", "create", "_new", "dup", "tmpfile"].iter().any(|word| call.contains(word))
}

impl Resources {
    pub fn of_descriptors() -> Self {
        Resources::default()
    }

    pub fn of_handles() -> Self {
        Resources { handles: true, ..Resources::default() }
    }

    fn table(&mut self, thread: u32) -> usize {
        if self.handles { 0 } else { *self.table_of.entry(thread).or_insert(self.offered.unwrap_or(0)) }
    }

    fn table_of_child(&mut self, parents: usize, arguments: &str) -> usize {
        self.tables += 1;
        if arguments.contains("CLONE_FILES") { parents } else { self.tables }
    }

    /// The resource that a call uses. This is settled as it begins, since another thread may reuse a number that it closes.
    pub fn begin(&mut self, thread: u32, name: &str, arguments: &str) -> Option<Rc<str>> {
        let table = self.table(thread);
        if starts_a_thread(name) {
            self.offered = Some(self.table_of_child(table, arguments));
        }
        if self.live.is_empty() {
            return None;
        }
        let name = if self.handles { name.trim_end_matches("64") } else { name };
        let closes = if self.handles {
            name == "fdopen"
                || ["close", "free", "destroy", "release", "unref", "realloc"].iter().any(|word| name.contains(word))
        } else {
            name == "close"
        };
        let takes_addresses = self.handles && !TAKES_A_DESCRIPTOR.contains(&name);
        let positions = match name {
            // Without a prototype, ltrace shows whatever four registers hold, so only a closing call is held to its first.
            _ if self.handles && !closes && opens_a_handle(name) => return None,
            _ if takes_addresses && !closes => 0..4,
            _ if self.handles => 0..1,
            "mmap" | "mmap2" => 4..5,
            _ if TAKES_NO_DESCRIPTOR.contains(&name) || OPENS.contains(&name) => return None,
            _ => 0..1,
        };
        let candidates = arguments.split(',').take(positions.end).skip(positions.start).map(descriptor);
        let slot = candidates
            .filter(|text| !takes_addresses || text.starts_with("0x"))
            .filter_map(|text| Some((table, number(text)?)))
            .find(|slot| self.live.contains_key(slot))?;
        if closes { self.live.remove(&slot) } else { self.live.get(&slot).cloned() }.map(|used| used.1)
    }

    /// The resources that were opened and never closed, in the order of opening. The standard streams may stay open.
    pub fn leaks(&self) -> Vec<&str> {
        let mut leaks: Vec<_> = self.live.iter().filter(|((_, number), _)| *number > 2).map(|live| live.1).collect();
        leaks.sort();
        leaks.into_iter().map(|leak| &*leak.1).collect()
    }

    /// A call of `parent` has started the thread `child`.
    pub fn adopt(&mut self, parent: u32, child: u32, arguments: &str) {
        if !self.table_of.contains_key(&child) {
            let parents = self.table(parent);
            let table = self.table_of_child(parents, arguments);
            self.table_of.insert(child, table);
        }
    }

    /// The resources that a call has opened.
    pub fn finish(&mut self, thread: u32, name: &str, arguments: &str, result: &str) -> Vec<Rc<str>> {
        let numbers: Vec<&str> = match name {
            _ if !result.starts_with(|c: char| c.is_ascii_digit()) => return vec![],
            _ if self.handles && result.starts_with("0x") && opens_a_handle(name) => vec![result],
            _ if self.handles && !result.starts_with("0x") && OPENS.contains(&name.trim_end_matches("64")) => {
                vec![result]
            }
            _ if self.handles => return vec![],
            _ if OPENS.contains(&name) || (name.starts_with("fcntl") && arguments.contains("F_DUPFD")) => vec![result],
            _ if OPENS_TWO.contains(&name) => arguments
                .split_once('[')
                .into_iter()
                .flat_map(|pair| pair.1.split(", ").take(2).map(descriptor))
                .collect(),
            _ => return vec![],
        };
        let table = self.table(thread);
        let path = arguments.split('"').nth(1).map_or(String::new(), |path| format!(" {path}"));
        let open = |text: &str| {
            self.opened += 1;
            let kind = if text.starts_with("0x") { "" } else { "fd " };
            let name: Rc<str> = format!("{kind}{text}{path} (#{})", self.opened).into();
            self.live.extend(number(text).map(|number| ((table, number), (self.opened, name.clone()))));
            name
        };
        numbers.into_iter().map(open).collect()
    }
}
