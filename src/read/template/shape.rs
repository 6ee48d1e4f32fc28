//! Masking the parts of a message that are values on sight: numbers, ids, addresses, dates.

use super::prepare::{without_context, write_prepared};
use crate::read::web::{PATH_SIGNS, is_method};
use std::ops::Range;

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// Parts a word without being part of a value.
const BREAK: u8 = 4;
const SPACE: u8 = 8;
const STAR: u8 = 16;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | 128.. => LETTER,
            b'0'..=b'9' => DIGIT,
            b'=' | b',' | b';' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'"' | b'\'' | b'|' => {
                BREAK
            }
            ..=b' ' => SPACE,
            b'*' => STAR,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Words after these many are seldom the message's own, and would only multiply the shapes.
const MOST_WORDS: usize = 48;

/// Part of the value before or after them.
fn goes_with_a_number(word: &[u8]) -> bool {
    matches!(
        word,
        b"B" | b"KB"
            | b"kB"
            | b"MB"
            | b"GB"
            | b"TB"
            | b"KiB"
            | b"MiB"
            | b"GiB"
            | b"ns"
            | b"us"
            | b"ms"
            | b"s"
            | b"sec"
            | b"secs"
            | b"min"
            | b"AM"
            | b"PM"
            | b"UTC"
            | b"GMT"
    ) || is_calendar(word)
}

fn is_calendar(word: &[u8]) -> bool {
    matches!(
        word,
        b"Mon"
            | b"Tue"
            | b"Wed"
            | b"Thu"
            | b"Fri"
            | b"Sat"
            | b"Sun"
            | b"Jan"
            | b"Feb"
            | b"Mar"
            | b"Apr"
            | b"May"
            | b"Jun"
            | b"Jul"
            | b"Aug"
            | b"Sep"
            | b"Oct"
            | b"Nov"
            | b"Dec"
    )
}

/// A name such as `ssh2` or `step10`. Whether it varies is left to the clustering.
fn is_name_with_digits(part: &[u8]) -> bool {
    let first_digit = part.iter().position(u8::is_ascii_digit).unwrap_or(0);
    let digits = part[first_digit..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits <= 2
        && first_digit >= 2
        && part[first_digit - 1].is_ascii_alphabetic()
        && !part[first_digit + digits..].iter().any(u8::is_ascii_digit)
        && !part.iter().all(u8::is_ascii_hexdigit)
        && !part.contains(&b'/')
}

/// As `sensor-fbb94a` does.
fn ends_in_an_id(part: &[u8]) -> bool {
    let mut pieces = part.rsplit(|byte| b"-_".contains(byte));
    pieces.next().is_some_and(|last| last.len() >= 6 && last.iter().all(u8::is_ascii_hexdigit))
}

/// The length of a bracketed aside such as `(1.5 KB)`, `(db.example.org)` or `()`, which lines have or lack at whim.
#[inline]
fn aside_of_values(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"(")?;
    let inside = &rest[..rest.iter().take(80).position(|&byte| byte == b')')?];
    let is_value = |word: &[u8]| {
        word.first().is_none_or(u8::is_ascii_digit)
            || goes_with_a_number(word)
            || (word.iter().filter(|&&byte| byte == b'.').count() > 1 && !word.contains(&b'='))
    };
    (rest.get(inside.len() + 1).is_none_or(|&next| next == b' ') && inside.split(|&byte| byte == b' ').all(is_value))
        .then_some(inside.len() + 2)
}

/// A web request and nothing else: `/cart/12`, or `GET /cart/12`.
#[inline]
pub fn is_route(message: &[u8]) -> bool {
    let method = message.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let path = if method > 0 { message[method..].strip_prefix(b" ").unwrap_or(b"") } else { message };
    path.starts_with(b"/") && !path.contains(&b' ')
}

#[derive(Default)]
pub struct Shaper {
    pub is_first_edition: bool,
    shape: Vec<u8>,
    prepared: Vec<u8>,
}

fn is_id_in_route(step: &[u8]) -> bool {
    let digits = step.iter().filter(|byte| byte.is_ascii_digit()).count();
    digits > 2 || (digits > 0 && (digits == step.len() || (step.len() > 7 && step.iter().all(u8::is_ascii_hexdigit))))
}

/// Within a word, the path that it has after a request's method or a name such as `path=`.
fn route_in(word: &[u8], previous: &[u8]) -> Option<Range<usize>> {
    let named = PATH_SIGNS.into_iter().find(|name| word.starts_with(name.as_bytes()));
    let method = previous.rsplit(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or(b"");
    let start = named.map(str::len).or(is_method(method).then_some(0))?;
    let start = start + usize::from(word.get(start) == Some(&b'"'));
    let length = word[start..].iter().take_while(|byte| !b"\",".contains(byte)).count();
    let path = &word[start..start + length];
    // One that opens with an id, after any version, names somebody's own resource and no route.
    let first_step = path.split(|&byte| byte == b'/').find(|&step| !matches!(step, [] | [b'v', b'0'..=b'9'] | b"api"));
    ((path.starts_with(b"/") || path.starts_with(b"http")) && !first_step.is_some_and(is_id_in_route))
        .then_some(start..start + length)
}

impl Shaper {
    pub fn shape(&mut self, message: &[u8]) -> &[u8] {
        self.shape.clear();
        if self.is_first_edition {
            self.mask_words(message);
            let context =
                self.shape.starts_with(b"[").then(|| self.shape.iter().position(|&byte| byte == b' ')).flatten();
            return &self.shape[context
                .filter(|&space| self.shape[space - 1..].starts_with(b": *] "))
                .map_or(0, |space| space + 4)..];
        }
        let mut prepared = std::mem::take(&mut self.prepared);
        write_prepared(message, &mut prepared);
        self.mask_words(&prepared);
        self.prepared = prepared;
        without_context(&self.shape)
    }

    fn mask_words(&mut self, message: &[u8]) {
        if is_route(message) {
            return self.mask_route(message);
        }
        let mut previous: &[u8] = b"";
        let (mut at, mut words, mut after_value) = (0, 0, false);
        while at < message.len() && words < MOST_WORDS {
            if let Some(length) = aside_of_values(&message[at..]) {
                at += length;
                continue;
            }
            let (start, mut classes) = (at, 0);
            while let Some(class) = message.get(at).map(|&byte| CLASSES[byte as usize]).filter(|&class| class != SPACE)
            {
                classes |= class;
                at += 1;
            }
            let (word, written) = (&message[start..at], self.shape.len());
            at += 1;
            if word.is_empty() {
                continue;
            }
            if let Some(route) =
                route_in(word, std::mem::replace(&mut previous, word)).filter(|_| !self.is_first_edition)
            {
                self.shape.extend_from_slice(&word[..route.start]);
                self.mask_route(&word[route.clone()]);
                self.shape.extend(word.get(route.end).into_iter().chain(b" "));
                (words, after_value) = (words + 1, route.end == word.len());
                continue;
            }
            let is_value = match classes {
                DIGIT => {
                    self.shape.push(b'*');
                    true
                }
                LETTER
                    if !(word.len() <= 4 && if after_value { goes_with_a_number(word) } else { is_calendar(word) }) =>
                {
                    self.shape.extend_from_slice(word);
                    false
                }
                _ => self.mask_parts(word, after_value),
            };
            // A run of values is one value, since lists and sizes vary in length.
            if is_value && after_value && (self.is_first_edition || word[0] != b'(' || word.ends_with(b")")) {
                self.shape.truncate(written);
                let closing = word.last().filter(|last| b"\")]".contains(last) && !b"\"([".contains(&word[0]));
                closing.into_iter().for_each(|&closing| self.shape.insert(written - 1, closing));
            } else {
                self.shape.push(b' ');
                words += 1;
            }
            after_value = is_value || word[0] == b'/';
        }
        self.shape.pop();
        if self.shape.is_empty() {
            self.shape.push(b'*');
        }
    }

    /// Only the steps of the path that are ids are masked, and the query is dropped.
    fn mask_route(&mut self, route: &[u8]) {
        for step in route.split(|&byte| byte == b'?').take(1).flat_map(|path| path.split(|&byte| byte == b'/')) {
            // The ending tells a picture from a page.
            let dot = step.iter().rposition(|&byte| byte == b'.').filter(|_| !self.is_first_edition);
            let is_ending =
                |&dot: &usize| step.get(dot + 1).is_some_and(u8::is_ascii_alphabetic) && step.len() - dot <= 6;
            let (name, ending) = step.split_at(dot.filter(is_ending).unwrap_or(step.len()));
            self.shape.extend([if is_id_in_route(name) { b"*" } else { name }, ending, b"/"].into_iter().flatten());
        }
        self.shape.pop();
    }

    /// Writes the word with its values masked. Returns whether it is nothing but values and punctuation.
    fn mask_parts(&mut self, word: &[u8], after_value: bool) -> bool {
        let (mut at, mut letters, mut values) = (0, false, false);
        // Where the last mask ends, if only punctuation has followed it.
        let mut open_mask = None;
        while at < word.len() {
            let (start, mut classes) = (at, 0);
            while let Some(class) = word.get(at).map(|&byte| CLASSES[byte as usize]).filter(|&class| class != BREAK) {
                classes |= class;
                at += 1;
            }
            // A query string belongs to its path.
            if word[start..at].contains(&b'?') && word[start..at].contains(&b'/') {
                at = word[at..].iter().position(|&byte| byte == b'"').map_or(word.len(), |quote| at + quote);
                classes |= DIGIT;
            }
            let part = &word[start..at];
            let stop = usize::from(part.ends_with(b"."));
            let bare = &part[..part.len() - stop];
            let is_value = match classes & DIGIT {
                0 => {
                    bare.len() <= 4
                        && !letters
                        && if after_value || values { goes_with_a_number(bare) } else { is_calendar(bare) }
                }
                _ => {
                    classes & LETTER == 0
                        || !is_name_with_digits(part)
                        || (!self.is_first_edition && ends_in_an_id(bare))
                }
            };
            if is_value {
                match open_mask {
                    Some(end) => self.shape.truncate(end),
                    None => self.shape.push(b'*'),
                }
                (open_mask, values) = (Some(self.shape.len()), true);
                self.shape.extend_from_slice(&part[part.len() - stop..]);
            } else {
                self.shape.extend_from_slice(part);
                if classes & (LETTER | STAR) != 0 {
                    (open_mask, letters) = (None, true);
                }
            }
            self.shape.extend(word.get(at));
            at += 1;
        }
        values && !letters
    }
}
