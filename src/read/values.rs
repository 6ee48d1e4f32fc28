//! The values within a message, as fields: `order=7` and `order 7` give `order`; `blk_12` gives `blk`; a UUID gives `uuid`.

use super::records::Record;
use super::time::duration;
use crate::log::{Field, Fields, NONE, Names, Origin, Row, Value};
use crate::thresholds::{VALUE_NAMES, VALUES_IN_A_MESSAGE};
use std::ops::Range;
use wide::u8x16;

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// A sign within a value.
const JOINER: u8 = 4;
/// A sign between a name and its value.
const SPACER: u8 = 8;
const IN_VALUE: u8 = LETTER | DIGIT | JOINER;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            b'0'..=b'9' => DIGIT,
            b'_' | b'.' | b'@' | b'-' => JOINER,
            b' ' | b':' | b'#' | b'=' | b'\'' | b'"' | b'/' => SPACER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Where the run of bytes of these classes that ends at `end` begins, and all the classes in it.
#[inline]
fn run_before(text: &[u8], end: usize, classes: u8) -> (usize, u8) {
    let (mut start, mut met) = (end, 0);
    while start > 0 && CLASSES[text[start - 1] as usize] & classes != 0 {
        start -= 1;
        met |= CLASSES[text[start] as usize];
    }
    (start, met)
}

/// The next digit or `=`.
#[inline]
fn next_clue(text: &[u8], mut at: usize) -> Option<usize> {
    while let Some(&block) = text[at..].first_chunk() {
        let block = u8x16::from_array(block);
        let digits = (block - u8x16::splat(b'0')).saturating_sub(u8x16::splat(9)).simd_eq(u8x16::splat(0));
        let found = (digits | block.simd_eq(u8x16::splat(b'='))).to_bitmask();
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += 16;
    }
    Some(at + text[at..].iter().position(|&byte| byte == b'=' || byte.is_ascii_digit())?)
}

/// Each word that has a digit or follows `=`.
#[inline]
fn values(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let clue = next_clue(text, at)?;
            let start = match text[clue..] {
                [b'=', b'"' | b'\'', ..] => clue + 2,
                [b'=', ..] => clue + 1,
                _ => run_before(text, clue, IN_VALUE).0,
            };
            at = start.max(clue);
            at += text[at..].iter().take_while(|&&byte| CLASSES[byte as usize] & IN_VALUE != 0).count();
            let signs = text[start..at].iter().rev().take_while(|byte| matches!(byte, b'.' | b'@' | b'-')).count();
            if start < at - signs {
                return Some(start..at - signs);
            }
        }
    })
}

/// The word before the value that begins at `start`, if it could be its name.
#[inline]
fn name_before(text: &[u8], start: usize) -> Option<&[u8]> {
    let end = run_before(text, start, SPACER).0;
    let (first, classes) = run_before(text, end, IN_VALUE);
    let name = &text[first..end];
    // As in `order.go:14`.
    let is_source_line = || &text[end..start] == b":" && name.contains(&b'.');
    let is_name = (1..=4).contains(&(start - end))
        && (2..=40).contains(&name.len())
        && classes & DIGIT == 0
        && name[0].is_ascii_alphabetic()
        && !name.ends_with(b".");
    (is_name && !is_source_line()).then_some(name)
}

/// The letters that an id such as `blk_12` or `req-9f3` begins with.
#[inline]
fn prefix(value: &[u8]) -> Option<&[u8]> {
    let (letters, rest) = value.split_at(value.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let is_own = letters.len() > 1 && !letters.iter().all(u8::is_ascii_hexdigit);
    let number = &rest[rest.iter().take_while(|byte| matches!(byte, b'_' | b'-')).count()..];
    (is_own && number.iter().take_while(|byte| byte.is_ascii_hexdigit()).any(u8::is_ascii_digit)).then_some(letters)
}

#[inline]
fn uuid_in(value: &[u8]) -> Option<&[u8]> {
    let fits = |(at, byte): (usize, &u8)| matches!(at, 8 | 13 | 18 | 23) == (*byte == b'-');
    let is_uuid = |part: &&[u8]| {
        part[8] == b'-' && part.iter().enumerate().all(fits) && part.iter().all(|b| *b == b'-' || b.is_ascii_hexdigit())
    };
    value.windows(36).find(is_uuid)
}

#[inline]
fn is_address(value: &[u8]) -> bool {
    (7..=15).contains(&value.len())
        && value[1..4].contains(&b'.')
        && str::from_utf8(value).is_ok_and(|text| text.parse::<std::net::Ipv4Addr>().is_ok())
}

/// Whether a value with this name, after this text, says how long the event took.
#[inline]
fn tells_duration(name: &[u8], before: &[u8]) -> bool {
    let is = |word: &str| name.eq_ignore_ascii_case(word.as_bytes());
    let is_past = || {
        let before = String::from_utf8_lossy(before).to_lowercase();
        before.contains("ed ")
            && !["retry", "will ", "again", "next", "schedul"].iter().any(|word| before.contains(word))
    };
    ["took", "elapsed", "duration", "latency"].into_iter().any(is) || (is("in") && is_past())
}

/// The names that values within messages have had, and the field of each.
#[derive(Default, Clone)]
pub struct ValueNames {
    names: Names,
    fields: Vec<Field>,
    /// Fields that records have of their own. A value of the same name is kept apart, as `message.NAME`.
    own: Vec<Field>,
    unnamed: Vec<Field>,
}

impl ValueNames {
    pub fn beside(own: Vec<Field>) -> Self {
        ValueNames { own, ..ValueNames::default() }
    }

    /// [`NONE`] once there are too many.
    #[inline]
    pub fn field(&mut self, name: &[u8], fields: &mut Fields) -> Field {
        match self.names.find(name) {
            Some(known) => self.fields[known as usize],
            None if self.names.len() >= VALUE_NAMES => NONE,
            None => {
                let is_taken = fields.names.find(name).is_some_and(|field| self.own.contains(&field));
                let field =
                    fields.add(&[if is_taken { b"message." } else { &b""[..] }, name].concat(), Origin::Message);
                self.names.intern(name);
                self.fields.push(field);
                field
            }
        }
    }

    /// The field of a message's `nth` value that has no name.
    pub fn unnamed(&mut self, nth: usize, fields: &mut Fields) -> Field {
        while self.unnamed.len() <= nth {
            let name = format!("value {}", self.unnamed.len() + 1);
            self.unnamed.push(fields.add(name.as_bytes(), Origin::Unnamed));
        }
        self.unnamed[nth]
    }

    /// Gives `row` the values in `texts`. Returns the duration that one of them states.
    #[inline]
    pub fn keep(&mut self, row: Row, texts: [&[u8]; 2], record: &Record, fields: &mut Fields) -> Option<i64> {
        let (mut unnamed, mut lasted) = (0, None);
        for text in texts {
            for range in values(text).take(VALUES_IN_A_MESSAGE) {
                let value = &text[range.clone()];
                let name = name_before(text, range.start);
                if lasted.is_none() && name.is_some_and(|name| tells_duration(name, &text[..range.start])) {
                    lasted = duration(&text[range.start..], None);
                }
                let is_labelled = name.is_some() && text[range.start - 1] != b' ';
                if !is_labelled && record.fields().any(|(_, whole)| whole.len() < text.len() && whole == value) {
                    continue;
                }
                let (mut code, mut is_kept) = (Value::NONE, false);
                let own_name = prefix(value).or(is_address(value).then_some(b"address"));
                for name in [name, own_name].into_iter().flatten() {
                    let field = self.field(name, fields);
                    if code == Value::NONE {
                        code = fields.code(field, value);
                    }
                    is_kept |= !fields.takes(field) || fields.set(field, row, code);
                }
                if let Some(uuid) = uuid_in(value) {
                    let field = self.field(b"uuid", fields);
                    let code = fields.code(field, uuid);
                    is_kept |= fields.set(field, row, code);
                }
                if !is_kept {
                    let field = self.unnamed(unnamed, fields);
                    let code = fields.code(field, value);
                    fields.set(field, row, code);
                    unnamed += 1;
                }
            }
        }
        lasted
    }
}
