//! What is done to a message before its words are masked, and to its shape afterwards.

use crate::read::vocabulary::{self, key_prior, rank};
use std::ops::Range;

/// No word of English is this long and has only the letters a to f.
pub const LEAST_HEXADECIMAL_ID: usize = 8;

/// Writes each word that is a hexadecimal id as zeros.
pub fn blank_hexadecimal_ids(text: &mut [u8]) {
    for word in text.split_mut(|byte| !byte.is_ascii_alphanumeric()) {
        if word.len() >= LEAST_HEXADECIMAL_ID && word.iter().all(u8::is_ascii_hexdigit) {
            word.fill(b'0');
        }
    }
}

/// Where a statement of SQL begins. In small letters it must open the message or follow its heading.
pub fn sql_start(message: &[u8]) -> Option<usize> {
    const VERBS: [(&str, &str); 4] =
        [("SELECT ", " FROM "), ("INSERT ", "INTO "), ("UPDATE ", " SET "), ("DELETE ", "FROM ")];
    let starts = (0..message.len()).filter(|&at| at == 0 || b" \t:\"(".contains(&message[at - 1]));
    starts.filter(|&at| b"SIUDsiud".contains(&message[at])).find(|&at| {
        let (before, rest) = (message[..at].trim_ascii_end(), &message[at..]);
        VERBS.iter().any(|(verb, partner)| {
            let is_announced = || before.is_empty() || before.ends_with(b":") || before.ends_with(b"Query");
            let has_partner = || rest.windows(partner.len()).any(|part| part.eq_ignore_ascii_case(partner.as_bytes()));
            (rest.starts_with(verb.as_bytes()) || (rest.starts_with(verb.to_lowercase().as_bytes()) && is_announced()))
                && has_partner()
        })
    })
}

/// Without its literals, its rows of values, and the parameters that an ORM lists after it.
fn write_statement(statement: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    for (nth, piece) in statement.split(|&byte| byte == b'\'').enumerate() {
        out.extend_from_slice(if nth % 2 == 0 { piece } else { b"0" });
    }
    let find = |mark: &[u8]| out[start..].windows(mark.len()).position(|part| part.eq_ignore_ascii_case(mark));
    let ends = [find(b" VALUES").map(|at| at + " VALUES".len()), find(b" [[\""), find(b" /*")];
    out.truncate(ends.into_iter().flatten().min().map_or(out.len(), |end| start + end));
}

/// An object within the message, as JSON, Ruby or Python write one.
fn object_in(message: &[u8]) -> Option<Range<usize>> {
    let start = memchr::memchr_iter(b'{', message)
        .find(|&at| matches!(message[at + 1..].trim_ascii_start(), [b'"' | b'\'' | b':', ..]))?;
    let mut depth = 0;
    let closes = |&at: &usize| {
        depth += if message[start + at] == b'{' { 1 } else { -1 };
        depth == 0
    };
    Some(
        start
            ..memchr::memchr2_iter(b'{', b'}', &message[start..])
                .find(closes)
                .map_or(message.len(), |at| start + at + 1),
    )
}

/// The first member that says what the object is about.
fn telling_member(object: &[u8]) -> Option<(&[u8], &[u8])> {
    let pieces: Vec<&[u8]> = object.split(|byte| b"\"'".contains(byte)).take(40).collect();
    let tells = |name: &[u8]| str::from_utf8(name).is_ok_and(|name| rank(vocabulary::TELLING, name).is_some());
    let is_word =
        |value: &[u8]| value.len() < 40 && value.iter().all(|byte| byte.is_ascii_alphabetic() || b"._-".contains(byte));
    let members = pieces.windows(3).skip(1).step_by(2).filter(|member| matches!(member[1].trim_ascii(), b":" | b"=>"));
    members.map(|member| (member[0], member[2])).find(|(name, value)| tells(name) && is_word(value))
}

/// Bars part words, and so does the border between Chinese or Japanese script and what is set within it.
fn write_spaced(text: &[u8], out: &mut Vec<u8>) {
    let mut in_script = false;
    for &byte in text {
        let is_border = match byte {
            0x80..0xc0 | b' ' => false,
            0xe3..=0xef => out.last().is_some_and(u8::is_ascii_digit),
            _ => byte == b'|' || out.ends_with(b"|") || (in_script && byte.is_ascii_alphanumeric()),
        };
        out.extend((is_border && !out.ends_with(b" ")).then_some(b' '));
        out.push(byte);
        in_script = if (0x80..0xc0).contains(&byte) { in_script } else { (0xe3..=0xef).contains(&byte) };
    }
}

/// A request as web servers log it may go on with its referrer and its browser, which say nothing of what happened.
fn without_referrer(message: &[u8]) -> &[u8] {
    let quotes = || memchr::memchr_iter(b'"', message);
    let ends_request = |&at: &usize| at >= 8 && message[at - 8..].starts_with(b"HTTP/");
    let referrer = quotes().find(ends_request).and_then(|end| quotes().find(|&at| at > end));
    &message[..referrer.filter(|_| message.ends_with(b"\"")).unwrap_or(message.len())]
}

pub fn write_prepared(mut message: &[u8], out: &mut Vec<u8>) {
    out.clear();
    let statement = sql_start(message).and_then(|start| message.split_off(start..));
    // Further lines are a stack trace or a dump.
    message = &message[..memchr::memchr(b'\n', message).filter(|_| statement.is_none()).unwrap_or(message.len())];
    message = without_referrer(message);
    while let Some(object) = object_in(message) {
        write_spaced(&message[..object.start], out);
        match telling_member(&message[object.clone()]) {
            Some((name, value)) => out.extend([b"{", name, b"=", value, b"}"].concat()),
            None => out.extend_from_slice(b"{0}"),
        }
        message = &message[object.end..];
    }
    write_spaced(message, out);
    statement.into_iter().for_each(|statement| write_statement(statement, out));
    blank_hexadecimal_ids(out);
}

/// Whether it only names an id, as `order=*`, `[*]` and `[request: *]` do.
fn is_context(words: &str) -> bool {
    let words = words.trim_end_matches([':', ',']);
    let is_bracketed =
        ["[]", "()", "{}"].iter().any(|pair| words.starts_with(&pair[..1]) && words.ends_with(&pair[1..]));
    match words.strip_suffix("=*") {
        Some(name) => !name.contains([' ', '=']) && key_prior(name) > 1.0,
        None if words.bytes().all(|byte| b"[]{}".contains(&byte)) => is_bracketed,
        None => is_bracketed && words[..words.len() - 1].ends_with('*') && words.matches(['[', '(', '{']).count() == 1,
    }
}

/// The part of a shape that is left without the ids at its ends, which many lines of a log repeat.
pub fn without_context(shape: &[u8]) -> &[u8] {
    let Ok(mut text) = str::from_utf8(shape) else { return shape };
    let says_something =
        |rest: &str| rest.split(' ').any(|word| !word.contains(['=', '*']) && word.contains(char::is_alphabetic));
    loop {
        let first = text.match_indices(' ').take(2).map(|(at, _)| (&text[..at], &text[at + 1..]));
        let last = text
            .rmatch_indices(' ')
            .take(2)
            .map(|(at, _)| (&text[at + 1..], text[..at].trim_end_matches([',', ' ', '|', '-'])));
        match first.chain(last).find(|(end, rest)| is_context(end) && says_something(rest)) {
            Some((_, rest)) => text = rest,
            None => return text.as_bytes(),
        }
    }
}
