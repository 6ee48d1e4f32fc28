//! What gathers records into traces.

use super::records::{Field, Record};
use super::settings::compile;
use crate::error::Result;
use memchr::memmem::Finder;
use regex::bytes::{CaptureLocations, Regex};

/// The endings of the expressions that are offered for ids such as `user=ann` and `order 17`.
pub const WORD: &str = r"([\w.@-]*\w)";
pub const NUMBERED_WORD: &str = r"([\w.@-]*\d(?:[\w.@-]*\w)?)";

#[derive(Clone)]
pub enum Key {
    /// Each record is a trace.
    Record,
    File,
    Field(Field),
    /// The first group, or the whole match, in the record's raw text.
    Pattern(Regex, CaptureLocations),
    /// The same for a name followed by [`WORD`] or [`NUMBERED_WORD`], where finding groups would cost a fifth of the reading.
    AfterName {
        name: Box<Finder<'static>>,
        needs_digit: bool,
    },
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

impl Key {
    pub fn pattern(pattern: &str) -> Result<Self> {
        for (ending, needs_digit) in [(WORD, false), (NUMBERED_WORD, true)] {
            let escaped = pattern.strip_prefix(r"\b").and_then(|rest| rest.strip_suffix(ending)).unwrap_or("");
            let name = escaped.replace('\\', "");
            if name.as_bytes().first().is_some_and(is_word) && regex::escape(&name) == escaped {
                return Ok(Key::AfterName { name: Box::new(Finder::new(&name).into_owned()), needs_digit });
            }
        }
        compile(pattern).map(|regex| Key::Pattern(regex.clone(), regex.capture_locations()))
    }

    pub fn looks_in_raw_text(&self) -> bool {
        matches!(self, Key::Pattern(..) | Key::AfterName { .. })
    }

    #[inline]
    pub fn of<'r>(&mut self, record: &'r Record, raw: &'r [u8]) -> Option<&'r [u8]> {
        match self {
            Key::Record | Key::File => Some(b""),
            Key::Field(field) => record.get(*field),
            Key::Pattern(regex, locations) => {
                let whole = regex.captures_read(locations, raw)?;
                let group = (1..locations.len()).find_map(|group| locations.get(group));
                Some(group.map_or(whole.as_bytes(), |(start, end)| &raw[start..end]))
            }
            Key::AfterName { name, needs_digit } => {
                let starts = std::iter::successors(name.find(raw), |&at| Some(at + 1 + name.find(&raw[at + 1..])?));
                starts.filter(|&at| !raw[..at].last().is_some_and(is_word)).find_map(|at| {
                    let rest = &raw[at + name.needle().len()..];
                    let word = &rest
                        [..rest.iter().take_while(|byte| is_word(byte) || matches!(byte, b'.' | b'@' | b'-')).count()];
                    Some(&word[..=word.iter().rposition(is_word)?])
                        .filter(|word| !*needs_digit || word.iter().any(u8::is_ascii_digit))
                })
            }
        }
    }
}
