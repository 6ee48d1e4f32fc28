//! Following descriptors (strace) or handles (ltrace) from the call that opens each to the call that closes it.

use foldhash::HashMap;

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

#[derive(Default)]
pub struct Resources {
    handles: bool,
    /// The rank and name of each live resource, by its table and its number or address.
    live: HashMap<(usize, String), (usize, String)>,
    /// Threads share their process's table of descriptors; a forked process has its own.
    table_of: HashMap<String, usize>,
    /// The table that the clone under way would give its child, which may speak before the call returns.
    offered: Option<usize>,
    tables: usize,
    opened: usize,
}

/// `3</etc/passwd>` is how `strace -y` writes 3.
fn descriptor(argument: &str) -> &str {
    argument.trim().split(['<', ')', ']', ' ']).next().unwrap_or("")
}

impl Resources {
    pub fn of_descriptors() -> Self {
        Resources::default()
    }

    pub fn of_handles() -> Self {
        Resources { handles: true, ..Resources::default() }
    }

    fn table(&mut self, thread: &str) -> usize {
        if self.handles {
            0
        } else {
            self.table_of
                .get(thread)
                .copied()
                .unwrap_or_else(|| *self.table_of.entry(thread.to_owned()).or_insert(self.offered.unwrap_or(0)))
        }
    }

    /// The resource that a call uses. This is settled as it begins, since another thread may reuse a number that it closes.
    pub fn begin(&mut self, thread: &str, name: &str, arguments: &str) -> Vec<String> {
        let table = self.table(thread);
        if name.starts_with("clone") || name.ends_with("fork") {
            self.tables += 1;
            self.offered = Some(if arguments.contains("CLONE_FILES") { table } else { self.tables });
        }
        let name = if self.handles { name.trim_end_matches("64") } else { name };
        let closes = if self.handles {
            name == "fdopen"
                || ["close", "free", "destroy", "release", "unref", "realloc"].iter().any(|word| name.contains(word))
        } else {
            name == "close"
        };
        let mut arguments = arguments.split(',').map(descriptor);
        let candidates: Vec<&str> = match name {
            // Without a prototype, ltrace shows whatever four registers hold, so only a closing call is held to its first.
            _ if self.handles && self.opens_a_handle(name) && !closes => vec![],
            _ if self.handles && TAKES_A_DESCRIPTOR.contains(&name) => arguments.take(1).collect(),
            _ if self.handles => {
                arguments.take(if closes { 1 } else { 4 }).filter(|value| value.starts_with("0x")).collect()
            }
            "mmap" | "mmap2" => arguments.nth(4).into_iter().collect(),
            _ if TAKES_NO_DESCRIPTOR.contains(&name) || OPENS.contains(&name) => vec![],
            _ => arguments.take(1).collect(),
        };
        let used =
            candidates.into_iter().map(|number| (table, number.to_owned())).find(|key| self.live.contains_key(key));
        used.and_then(|key| if closes { self.live.remove(&key) } else { self.live.get(&key).cloned() })
            .map(|used| used.1)
            .into_iter()
            .collect()
    }

    /// The resources that were opened and never closed, in the order of opening. The standard streams may stay open.
    pub fn leaks(&self) -> Vec<&str> {
        let mut leaks: Vec<&(usize, String)> = self
            .live
            .iter()
            .filter(|((_, number), _)| !matches!(number.as_str(), "0" | "1" | "2"))
            .map(|live| live.1)
            .collect();
        leaks.sort();
        leaks.into_iter().map(|leak| leak.1.as_str()).collect()
    }

    fn opens_a_handle(&self, name: &str) -> bool {
        ["open", "alloc", "create", "_new", "dup", "tmpfile"].iter().any(|word| name.contains(word))
    }

    /// The resources that a call has opened.
    pub fn finish(&mut self, thread: &str, name: &str, arguments: &str, result: &str) -> Vec<String> {
        let table = self.table(thread);
        let succeeded = result.starts_with(|c: char| c.is_ascii_digit());
        let numbers: Vec<&str> = match name {
            _ if !succeeded => vec![],
            _ if self.handles => {
                let opens = if result.starts_with("0x") {
                    self.opens_a_handle(name)
                } else {
                    OPENS.contains(&name.trim_end_matches("64"))
                };
                opens.then_some(result).into_iter().collect()
            }
            _ if OPENS.contains(&name) || (name.starts_with("fcntl") && arguments.contains("F_DUPFD")) => vec![result],
            _ if OPENS_TWO.contains(&name) => arguments
                .split_once('[')
                .into_iter()
                .flat_map(|pair| pair.1.split(", ").take(2).map(descriptor))
                .collect(),
            _ => vec![],
        };
        if succeeded && (name.starts_with("clone") || name.ends_with("fork")) && !self.table_of.contains_key(result) {
            self.tables += 1;
            self.table_of
                .insert(result.to_owned(), if arguments.contains("CLONE_FILES") { table } else { self.tables });
        }
        let path = arguments.split('"').nth(1).map_or(String::new(), |path| format!(" {path}"));
        let open = |number: &str| {
            self.opened += 1;
            let name =
                format!("{}{number}{path} (#{})", if number.starts_with("0x") { "" } else { "fd " }, self.opened);
            self.live.insert((table, number.to_owned()), (self.opened, name.clone()));
            name
        };
        numbers.into_iter().map(open).collect()
    }
}
