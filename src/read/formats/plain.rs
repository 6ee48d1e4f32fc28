//! Plain text logs, such as syslog's and log4j's; and any lines at all, given a pattern with named groups.

use super::header::{Header, is_level};
use super::{Format, Layout, Parts, share_of_lines};
use crate::error::{Reason, Result, SettingError, fail};
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::settings::compile;
use crate::read::time::is_number;
use std::borrow::Cow;

pub const FORMAT: Format = Format {
    name: "plain",
    title: "a plain text log",
    detect,
    read,
    layout: Layout::Fixed(Parts {
        event: Some("message"),
        callee: Some("component"),
        time: Some("time"),
        clock: Some("time"),
        ..Parts::NONE
    }),
    actions: true,
    keys_are_per_file: false,
};

pub const BY_PATTERN: Format = Format {
    name: "pattern",
    title: "lines that match a pattern",
    detect: |_| false,
    read: read_by_pattern,
    layout: Layout::Free,
    ..FORMAT
};

fn without_colours(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or(piece, |parts| parts.1)))
        .collect()
}

fn detect(head: &str) -> bool {
    let reads_like_prose = |line: &str| {
        let words = || line.split_ascii_whitespace();
        let has_level = words()
            .flat_map(|word| word.split(':'))
            .take(2)
            .any(|word| word.len() > 3 && !word.contains(char::is_lowercase) && is_level(word));
        let has_values = words().any(|word| is_number(word.as_bytes()) || word.contains('=') || word.ends_with(':'));
        let has_words =
            words().filter(|word| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic())).count() >= 2;
        has_level && line.split_once(':').is_some_and(|(level, _)| is_level(level))
            || has_words && (has_level || has_values)
            || line.starts_with('[') && line.contains("] ")
    };
    let head = without_colours(head);
    Header::learn(&head).has_stamp()
        || (share_of_lines(&head, reads_like_prose) > 0.6
            && !head.lines().any(|line| matches!(line.trim(), "--" | "..")))
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let header = Header::learn(&without_colours(&input.head()?));
    let fields = records.named(["time", "level", "component", "pid", "thread", "host", "message"]);
    let mut started = false;
    records.each_line(input, |records, line, text| {
        let text = without_colours(text);
        let Some(found) = header.split(&text) else {
            match started {
                true if text.starts_with([' ', '\t']) => records.account.add(Reason::Continues, line.place, line.text),
                true => records.account.add(Reason::Headless, line.place, line.text),
                false => records.skip(Reason::BeforeFirstHeader, line.place, line.text),
            }
            return Ok(());
        };
        started = true;
        let values = [found.time, found.level, found.component, found.pid, found.thread, found.host, found.message];
        records.set_parts(text.as_bytes(), fields.into_iter().zip(values.map(str::as_bytes)));
        if !found.time.is_empty() {
            let start = found.time.as_ptr() as usize - text.as_ptr() as usize;
            records.extras().stamp = start..start + found.time.len();
        }
        records.emit(line.place, Some(text.as_bytes()))
    })
}

fn read_by_pattern(input: &mut Input, records: &mut Records) -> Result<()> {
    let regex = compile(records.settings.pattern.as_deref().unwrap_or(""))?;
    let groups: Vec<_> =
        regex.capture_names().enumerate().filter_map(|(group, name)| Some((group, records.field(name?)))).collect();
    if groups.is_empty() {
        fail!(SettingError::NoNamedGroups);
    }
    let mut locations = regex.capture_locations();
    records.each_line(input, |records, line, text| {
        if regex.captures_read(&mut locations, text.as_bytes()).is_none() {
            records.skip(Reason::NoMatch, line.place, line.text);
            return Ok(());
        }
        for &(group, field) in &groups {
            if let Some((start, end)) = locations.get(group) {
                records.set(field, &*crate::read::records::mended(&text.as_bytes()[start..end]));
            }
        }
        records.emit(line.place, Some(text.as_bytes()))
    })
}
