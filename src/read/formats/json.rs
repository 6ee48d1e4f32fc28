//! JSON records: one per line, or the objects of an array. Nested members become fields such as `user.id`.

use super::json_walk::{Location, Visitor, check_depth, starts_as_json, walk};
use super::{Format, Layout, first_lines, share_of_lines};
use crate::error::{Reason, Result};
use crate::log::Place;
use crate::read::input::Input;
use crate::read::records::Records;
use serde::de::{self, DeserializeSeed, IgnoredAny};
use serde_json::de::{SliceRead, StrRead};
use std::borrow::Cow;

pub const LINES: Format = Format {
    name: "jsonl",
    title: "JSON Lines",
    detect: |head| {
        share_of_lines(head, |line| object_in(line).is_some_and(|(_, object)| object.ends_with('}'))) >= 0.5
            && !is_one_document(head)
    },
    read: read_lines,
    layout: Layout::Free,
    actions: true,
    keys_are_per_file: false,
};

pub const DOCUMENT: Format = Format {
    name: "json",
    title: "JSON records",
    detect: starts_as_json,
    read: |input, records| walk(input, records, &mut Objects::default(), false),
    ..LINES
};

fn is_one_document(head: &str) -> bool {
    starts_as_json(head)
        && (head.trim_start().starts_with('[')
            || first_lines(head).nth(1).is_none()
            || first_lines(head).next().is_some_and(|line| line.ends_with(['[', '{'])))
}

/// The object on a line, and what stands before it: at most a container's name, a stamp and a stream.
fn object_in(line: &str) -> Option<(&str, &str)> {
    let (prefix, object) = line.split_at(line.bytes().position(|byte| byte == b'{')?);
    (object[1..].trim_start().starts_with('"') && prefix.split_ascii_whitespace().count() <= 3)
        .then_some((prefix, object.trim_end()))
}

#[derive(serde::Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// Writes a value into the record, under the path that leads to it.
struct Flatten<'a, 'r> {
    records: &'a mut Records<'r>,
    path: &'a mut String,
}

impl Flatten<'_, '_> {
    fn set<E>(self, value: &str) -> std::result::Result<(), E> {
        let field = self.records.field(&**self.path);
        self.records.set(field, value);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Flatten<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> std::result::Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Flatten<'_, '_> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("any value")
    }

    fn visit_str<E>(self, value: &str) -> std::result::Result<(), E> {
        // Docker keeps each line that a container wrote as the text of `log`.
        if self.path == "log" && value.starts_with('{') && serde_json::from_str::<IgnoredAny>(value).is_ok() {
            let inner = Flatten { records: self.records, path: &mut String::new() };
            if inner.deserialize(&mut serde_json::Deserializer::from_str(value)).is_ok() {
                return Ok(());
            }
        }
        self.set(value)
    }

    fn visit_bool<E>(self, value: bool) -> std::result::Result<(), E> {
        self.set(if value { "true" } else { "false" })
    }

    fn visit_u64<E>(self, value: u64) -> std::result::Result<(), E> {
        self.set(itoa::Buffer::new().format(value))
    }

    fn visit_i64<E>(self, value: i64) -> std::result::Result<(), E> {
        self.set(itoa::Buffer::new().format(value))
    }

    fn visit_f64<E>(self, value: f64) -> std::result::Result<(), E> {
        let field = self.records.field(&**self.path);
        if self.records.wants(field) {
            // The same digits as `to_string` gives, several times as fast.
            let mut buffer = ryu::Buffer::new();
            match buffer.format(value) {
                _ if value != 0.0 && !(1e-5..1e16).contains(&value.abs()) => self.records.set(field, value.to_string()),
                digits => self.records.set(field, digits.strip_suffix(".0").unwrap_or(digits)),
            }
        }
        Ok(())
    }

    fn visit_unit<E>(self) -> std::result::Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut members: A) -> std::result::Result<(), A::Error> {
        let outer = self.path.len();
        while let Some(Name(name)) = members.next_key()? {
            self.path.push_str(if outer == 0 { "" } else { "." });
            self.path.push_str(&name);
            members.next_value_seed(Flatten { records: self.records, path: self.path })?;
            self.path.truncate(outer);
        }
        Ok(())
    }
}

/// Returns the length of the object at the start of `text`.
fn flatten<'t>(
    records: &mut Records,
    text: impl serde_json::de::Read<'t>,
    path: &mut String,
) -> serde_json::Result<usize> {
    let mut deserializer = serde_json::Deserializer::new(text);
    path.clear();
    Flatten { records, path }.deserialize(&mut deserializer)?;
    Ok(deserializer.into_iter::<IgnoredAny>().byte_offset())
}

fn read_lines(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut path = String::new();
    records.each_line(input, |records, line, text| {
        let text = if text.len() > line.text.len() { Cow::from(text.replace("\\x", "\\\\x")) } else { text.into() };
        check_depth(text.as_bytes(), 0)?;
        let Some((prefix, object)) =
            object_in(&text).filter(|(_, object)| flatten(records, StrRead::new(object), &mut path).is_ok())
        else {
            records.damaged(Reason::NotAnObject, line);
            return Ok(());
        };
        if let Some((name, _)) = prefix.split_once('|') {
            let field = records.field("container");
            records.set(field, name);
        }
        records.emit(line.place, Some(object.as_bytes()))
    })
}

/// The objects of the outermost arrays, or the outermost objects themselves.
#[derive(Default)]
struct Objects {
    /// Whether the file is one object wrapped around its records, as judged at its first object.
    wrapped: Option<bool>,
    path: String,
}

impl Visitor for Objects {
    fn wants(&mut self, location: Location, ahead: &[u8]) -> bool {
        let is_wrapper = || {
            let marks: Vec<u8> =
                ahead.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(1 << 16).collect();
            let is_alone = super::json_walk::parse::<IgnoredAny>(ahead)
                .map_or(true, |(_, length)| ahead[length..].trim_ascii().is_empty());
            is_alone && marks.windows(3).any(|marks| marks == b":[{")
        };
        location.in_array || (location.depth == 0 && !*self.wrapped.get_or_insert_with(is_wrapper))
    }

    fn take(&mut self, records: &mut Records, _: Location, ahead: &[u8]) -> serde_json::Result<usize> {
        flatten(records, SliceRead::new(ahead), &mut self.path)
    }

    fn taken(&mut self, records: &mut Records, place: Place, text: &[u8]) -> Result<()> {
        records.emit(place, Some(text))
    }
}
