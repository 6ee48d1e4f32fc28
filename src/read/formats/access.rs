//! Web access logs: the common and combined formats, and W3C's extended format.

use super::{Format, Layout, Parts, first_lines, share_of_lines};
use crate::error::{Reason, Result};
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::time::Stamp;

pub const COMMON: Format = Format {
    name: "access",
    title: "a web access log",
    detect: |head| {
        share_of_lines(head, |line| parse(line).is_some_and(|parts| Stamp::parse(parts[1].as_bytes()).is_some())) >= 0.5
    },
    read: read_common,
    layout: Layout::Fixed(Parts { time: Some("time"), clock: Some("time"), ..Parts::of("client", "path") }),
    actions: false,
    keys_are_per_file: false,
};

pub const W3C: Format = Format {
    name: "w3c",
    title: "a W3C web access log",
    detect: |head| {
        first_lines(head).any(|line| field_list(line).is_some_and(|names| names.to_lowercase().contains("cs-uri")))
    },
    read: read_w3c,
    ..COMMON
};

const FIELDS: [&str; 10] = ["client", "time", "method", "path", "status", "user", "host", "bytes", "referrer", "agent"];

/// As `str::split`, which takes longer to start than to find the end of a short part.
#[inline]
fn parts(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// `[host] client ident user [time] "method path protocol" status bytes "referrer" "agent"`, as [`FIELDS`].
fn parse(line: &str) -> Option<[&str; 10]> {
    let mut quotes = memchr::memchr_iter(b'"', line.as_bytes());
    let start = quotes.find(|&at| line[..at].ends_with("] "))?;
    let end = quotes.find(|&at| !line[..at].ends_with('\\'))?;
    let bracket = memchr::memrchr(b'[', &line.as_bytes()[..start])?;
    let (mut who, time) = (line[..bracket].split_ascii_whitespace().rev(), &line[bracket + 1..start - 2]);
    let (user, _ident, client) = (who.next()?, who.next()?, who.next()?);
    let (mut request, mut quoted) = (parts(&line[start + 1..end], b' '), parts(&line[end + 1..], b'"'));
    let (method, path) = (request.next()?, request.next().unwrap_or(""));
    let mut numbers = quoted.next()?.split_ascii_whitespace();
    let (status, bytes) = (numbers.next()?, numbers.next().unwrap_or(""));
    let [referrer, agent] = [quoted.next(), quoted.nth(1)].map(|text| text.filter(|text| *text != "-").unwrap_or(""));
    Some([client, time, method, path, status, user, who.next().unwrap_or(""), bytes, referrer, agent])
}

fn read_common(input: &mut Input, records: &mut Records) -> Result<()> {
    let fields = records.named(FIELDS);
    records.each_line(input, |records, line, text| {
        let Some(values) = parse(text) else {
            records.damaged(Reason::NotARequest, line);
            return Ok(());
        };
        records.set_parts(text.as_bytes(), fields.into_iter().zip(values.map(str::as_bytes)));
        records.emit(line.place, Some(text.as_bytes()))
    })
}

fn field_list(line: &str) -> Option<&str> {
    line.split_at_checked(8).filter(|(directive, _)| directive.eq_ignore_ascii_case("#Fields:")).map(|parts| parts.1)
}

fn read_w3c(input: &mut Input, records: &mut Records) -> Result<()> {
    let time = FIELDS[..7].iter().map(|name| records.field(name)).collect::<Vec<_>>()[1];
    let (mut columns, date) = (Vec::new(), records.field("date"));
    let mut day = String::new();
    records.each_line(input, |records, line, text| {
        if text.starts_with('#') {
            if let Some(names) = field_list(text) {
                let field = |name: &str| {
                    let name = name.to_lowercase();
                    let common = [
                        ("c-ip", "client"),
                        ("cs-method", "method"),
                        ("cs-uri-stem", "path"),
                        ("cs-uri", "path"),
                        ("sc-status", "status"),
                    ];
                    records.field(common.iter().find(|known| known.0 == name).map_or(name.as_str(), |known| known.1))
                };
                columns = names.split_ascii_whitespace().map(field).collect();
            } else if let Some(stamp) = text.strip_prefix("#Date:") {
                stamp.split_ascii_whitespace().next().unwrap_or("").clone_into(&mut day);
            }
            records.account.add(Reason::Directive, line.place, line.text);
            return Ok(());
        }
        let values: Vec<&str> = text.split_ascii_whitespace().collect();
        if values.len() < columns.len() || columns.is_empty() {
            records.damaged(Reason::TooFewValues, line);
            return Ok(());
        }
        let own_day = columns.iter().position(|&field| field == date).map_or(day.as_str(), |column| values[column]);
        for (&field, &value) in columns.iter().zip(&values).filter(|(_, value)| **value != "-") {
            if field == time { records.set(time, [own_day, value].join(" ")) } else { records.set(field, value) }
        }
        records.emit(line.place, Some(text.as_bytes()))
    })
}
