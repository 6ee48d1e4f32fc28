//! Walking a JSON file too large to hold. The walk only follows the outer brackets; each object that the format wants is
//! handed to serde where it lies. That also lets it carry on past a damaged object, and use a file that is cut off.

use crate::error::{Limit, Reason, Result, fail};
use crate::limits;
use crate::log::Place;
use crate::read::account::Notice;
use crate::read::input::Input;
use crate::read::records::Records;
use crate::read::text::mended;
use serde::Deserialize;

/// Where an object stands.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    /// The member that it is the value of, or whose array it is in.
    pub key: &'a [u8],
    /// How many objects are around it.
    pub depth: usize,
    pub in_array: bool,
    pub place: Place,
}

pub trait Visitor {
    fn wants(&mut self, location: Location, ahead: &[u8]) -> bool;
    /// Reads the object at the start of `ahead`, and returns its length. It may be asked again after an error.
    fn take(&mut self, records: &mut Records, location: Location, ahead: &[u8]) -> serde_json::Result<usize>;
    /// Called after each successful `take`, with the object's text.
    fn taken(&mut self, _: &mut Records, _: Place, _: &[u8]) -> Result<()> {
        Ok(())
    }
    /// An object that was not taken has ended, with `depth` objects around it.
    fn left(&mut self, _: &mut Records, _depth: usize) {}
}

/// The value at the start of `ahead`, and its length.
pub fn parse<'a, T: Deserialize<'a>>(ahead: &'a [u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(ahead).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_slice(b""))?;
    Ok((value, values.byte_offset()))
}

pub fn starts_as_json(head: &str) -> bool {
    let mut marks = head.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"'))
    )
}

/// Whether `head` is JSON with all these member names.
pub fn has_members(head: &str, names: &[&str]) -> bool {
    starts_as_json(head) && names.iter().all(|name| head.contains(&format!("\"{name}\"")))
}

/// Where the string that begins at `from` ends. No string goes past the end of a line.
fn string_end(text: &[u8], mut from: usize) -> Option<usize> {
    loop {
        from += 1 + memchr::memchr3(b'"', b'\\', b'\n', text.get(from + 1..)?)?;
        match text[from] {
            b'\\' => from += 1,
            end => return Some(from + usize::from(end == b'"')),
        }
    }
}

/// The length of a damaged object: to its closing bracket, or to a line that begins another. `None` if more is needed.
fn damaged_length(text: &[u8]) -> Result<Option<usize>> {
    let (mut at, mut depth) = (0, 0);
    while let Some(&byte) = text.get(at) {
        depth += i64::from(matches!(byte, b'{' | b'[')) - i64::from(matches!(byte, b'}' | b']'));
        check_nesting(depth as usize)?;
        at = if byte == b'"' { string_end(text, at).unwrap_or(text.len()) } else { at + 1 };
        if depth == 0 || text[at..].starts_with(b"\n{") {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// The object at the start of `text` with its length, and with quotes around what is no JSON number or loses digits as
/// one: Python's `NaN` and `Infinity`, and integers of over 19 digits.
pub fn with_odd_numbers_quoted(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let text = &text[..damaged_length(text).ok()??];
    let (mut quoted, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let length = match text[at] {
            b'"' => string_end(text, at)? - at,
            _ => text[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
                .count()
                .max(1),
        };
        let word = &text[at..at + length];
        let size = word.strip_prefix(b"-").unwrap_or(word);
        let is_odd = matches!(size, b"NaN" | b"Infinity") || (size.len() > 18 && size.iter().all(u8::is_ascii_digit));
        let quote: &[u8] = if is_odd { b"\"" } else { b"" };
        quoted.extend([quote, word, quote].concat());
        at += length;
    }
    Some((quoted, text.len()))
}

/// Refuses `text` if its brackets, within `outer` others, pass the limit.
#[inline]
pub fn check_depth(text: &[u8], outer: usize) -> Result<()> {
    // `[` and `{` differ in one bit. Counting in bytes lets the compiler take many at once.
    let count = |chunk: &[u8]| chunk.iter().fold(0u8, |count, byte| count + u8::from(byte | 0x20 == b'{'));
    let openings = || text.chunks(255).map(|chunk| usize::from(count(chunk))).sum::<usize>();
    if outer + text.len() <= limits::NESTING || outer + openings() <= limits::NESTING {
        return Ok(());
    }
    let (mut at, mut depth) = (0, outer);
    while let Some(&byte) = text.get(at) {
        depth = (depth + usize::from(matches!(byte, b'{' | b'['))).saturating_sub(matches!(byte, b'}' | b']').into());
        check_nesting(depth)?;
        at = if byte == b'"' { string_end(text, at).unwrap_or(text.len()) } else { at + 1 };
    }
    Ok(())
}

fn check_nesting(depth: usize) -> Result<()> {
    if depth > limits::NESTING {
        fail!(Limit::Nesting);
    }
    Ok(())
}

/// Returns false if the file ends within the object.
fn take(
    input: &mut Input,
    records: &mut Records,
    visitor: &mut impl Visitor,
    location: Location,
    outer: usize,
) -> Result<bool> {
    let length = loop {
        records.discard();
        match visitor.take(records, location, input.ahead()) {
            Ok(length) => {
                check_depth(&input.ahead()[..length], outer)?;
                visitor.taken(records, location.place, &input.ahead()[..length])?;
                break length;
            }
            Err(error) => match if error.is_eof() { None } else { damaged_length(input.ahead())? } {
                Some(length) => {
                    let text = &input.ahead()[..length];
                    records.discard();
                    let retry = mended(text).replace("\\x", "\\\\x");
                    if str::from_utf8(text).is_err() && visitor.take(records, location, retry.as_bytes()).is_ok() {
                        records.decode(location.place, text);
                        visitor.taken(records, location.place, retry.as_bytes())?;
                    } else {
                        records.skip(Reason::BadJson, location.place, text);
                    }
                    break length;
                }
                None if input.fill()? => {}
                None => {
                    records.skip(Reason::CutOff, location.place, input.ahead());
                    return Ok(false);
                }
            },
        }
    };
    input.advance(length);
    Ok(true)
}

/// `open_ended`: whether the format lets an outer array go unclosed.
pub fn walk(input: &mut Input, records: &mut Records, visitor: &mut impl Visitor, open_ended: bool) -> Result<()> {
    // Each open bracket, with the member name that led to it.
    let mut open: Vec<(u8, Vec<u8>)> = Vec::new();
    let (mut name, mut previous) = (Vec::new(), b',');
    while !records.has_enough() {
        let Some(at) = input.ahead().iter().position(|byte| !byte.is_ascii_whitespace()) else {
            input.advance(input.ahead().len());
            if input.fill()? { continue } else { break }
        };
        let starts_a_line = at > 0 && input.ahead()[at - 1] == b'\n';
        input.advance(at);
        let (byte, mut length) = (input.ahead()[0], 1);
        match byte {
            b'"' => match string_end(input.ahead(), 0) {
                Some(end) => {
                    input.ahead()[1..(end - 1).max(1)].clone_into(&mut name);
                    length = end;
                }
                None if input.fill()? => continue,
                None => break,
            },
            b'{' | b'[' => {
                if starts_a_line
                    && !open.is_empty()
                    && !b",[:".contains(&previous)
                    && open.iter().any(|open| open.0 == b'{')
                {
                    records.skip(Reason::BrokenDocument, input.place(), b"");
                    open.clear();
                    visitor.left(records, 0);
                }
                let in_array = open.last().is_some_and(|outer| outer.0 == b'[');
                let key = open.last().map_or(&[][..], |outer| if in_array { &outer.1 } else { &name });
                let location = Location {
                    key,
                    depth: open.iter().filter(|open| open.0 == b'{').count(),
                    in_array,
                    place: input.place(),
                };
                if input.ahead().len() < 1 << 16 {
                    input.fill()?;
                }
                if byte == b'{' && visitor.wants(location, input.ahead()) {
                    if !take(input, records, visitor, location, open.len())? {
                        records.account.notice(Notice::CutOff);
                        input.advance(input.ahead().len());
                    }
                    previous = b'}';
                    continue;
                }
                open.push((byte, key.to_vec()));
                check_nesting(open.len())?;
            }
            b'}' | b']' if open.pop().is_some_and(|open| open.0 == b'{') => {
                visitor.left(records, open.iter().filter(|open| open.0 == b'{').count())
            }
            _ => {}
        }
        previous = byte;
        input.advance(length);
    }
    if open.len() > usize::from(open_ended) && !records.has_enough() {
        records.account.notice(Notice::CutOff);
    }
    visitor.left(records, 0);
    Ok(())
}
