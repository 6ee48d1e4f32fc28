//! What a format's reader writes to: records of named fields. The same reader serves the sample and the whole log.

use super::account::{Account, Notice};
use super::builder::Builder;
use super::formats::Spans;
use super::input::{Input, Line};
use super::settings::ReadSettings;
use crate::error::{Reason, Result};
use crate::log::{Field, Fields, NONE, Origin, Place, Row, Value};
use crate::thresholds::{SAMPLE_BYTES, SAMPLE_RECORDS};
use std::borrow::Cow;
use std::ops::Range;

#[derive(Default, Clone)]
pub struct Record {
    /// The values, each followed by a space.
    text: Vec<u8>,
    values: Vec<(Field, usize, usize)>,
    /// Values that were coded earlier, and whose text nothing needs.
    pub coded: Vec<(Field, Value)>,
    pub extras: Extras,
}

/// What some formats know of a record beside its fields.
#[derive(Default, Clone)]
pub struct Extras {
    /// In nanoseconds, as is the duration.
    pub time: Option<i64>,
    pub duration: Option<i64>,
    pub parent: Option<Row>,
    /// Where the stamp is in the record's raw text. Its digits are no values.
    pub stamp: Range<usize>,
    /// The record as the file has it, where that is not the raw text that a key is looked for in.
    pub original: Option<String>,
}

impl Record {
    #[inline]
    pub fn get(&self, field: Field) -> Option<&[u8]> {
        self.values.iter().find(|value| value.0 == field).map(|&(_, start, end)| &self.text[start..end])
    }

    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = (Field, &[u8])> {
        self.values.iter().map(|&(field, start, end)| (field, &self.text[start..end]))
    }
}

pub struct Records<'a> {
    pub settings: &'a ReadSettings,
    pub fields: Fields,
    /// Fields that the format itself says name the event, joined by `+`.
    pub classifier: Option<String>,
    pub account: Account,
    /// The first records, while sampling.
    pub sample: Vec<Record>,
    sample_bytes: usize,
    /// Absent while sampling.
    pub builder: Option<Builder>,
    /// The spans of all files, which become events only after the last.
    pub spans: Spans,
    record: Record,
}

/// Text with each byte that does not decode written as `\xNN`, so that different bytes stay different.
#[inline]
pub fn mended(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
    })
}

impl<'a> Records<'a> {
    pub fn new(settings: &'a ReadSettings, fields: Fields, builder: Option<Builder>) -> Self {
        Records {
            settings,
            fields,
            classifier: None,
            account: Account::default(),
            sample: vec![],
            sample_bytes: 0,
            builder,
            spans: Spans::default(),
            record: Record::default(),
        }
    }

    #[inline]
    pub fn field(&mut self, name: impl AsRef<[u8]>) -> Field {
        self.fields.add(name.as_ref(), Origin::Record)
    }

    pub fn field_unless_known(&mut self, name: &str) -> Field {
        super::vocabulary::find(&self.fields, name).unwrap_or_else(|| self.field(name))
    }

    pub fn named<const N: usize>(&mut self, names: [&str; N]) -> [Field; N] {
        names.map(|name| self.field(name))
    }

    #[inline]
    pub fn wants(&self, field: Field) -> bool {
        self.fields.takes(field) || (field != NONE && self.needs_text(field))
    }

    #[inline]
    fn needs_text(&self, field: Field) -> bool {
        self.builder.as_ref().is_none_or(|builder| builder.needs_text(field))
    }

    /// An empty value is no value.
    #[inline(always)]
    pub fn set(&mut self, field: Field, value: impl AsRef<[u8]>) {
        let value = value.as_ref().trim_ascii();
        if !value.is_empty() && self.wants(field) {
            let start = self.record.text.len();
            self.record.text.extend_from_slice(value);
            self.record.text.push(b' ');
            self.record.values.push((field, start, start + value.len()));
        }
    }

    /// As [`Self::set`] for values that are mostly parts of `line`, which is then copied once for them all.
    #[inline(always)]
    pub fn set_parts<'v>(&mut self, line: &[u8], values: impl Iterator<Item = (Field, &'v [u8])>) {
        let copy = self.record.text.len();
        self.record.text.extend_from_slice(line);
        for (field, value) in values {
            let value = value.trim_ascii();
            let start = value.as_ptr().addr().wrapping_sub(line.as_ptr().addr());
            if start > line.len() || start + value.len() > line.len() {
                self.set(field, value);
            } else if !value.is_empty() && field != NONE {
                self.record.values.push((field, copy + start, copy + start + value.len()));
            }
        }
    }

    /// The code of a value that is to be set later, for readers that must hold their records back.
    #[inline]
    pub fn code(&mut self, field: Field, value: &str) -> Value {
        match value.as_bytes().trim_ascii() {
            [] => Value::NONE,
            _ if field == NONE => Value::NONE,
            value if self.needs_text(field) => self.fields.intern(value),
            value => self.fields.code(field, value),
        }
    }

    #[inline]
    pub fn set_coded(&mut self, field: Field, value: Value) {
        if value == Value::NONE {
        } else if self.needs_text(field) {
            let Record { text, values, .. } = &mut self.record;
            let start = text.len();
            text.extend_from_slice(self.fields.text(value).as_bytes());
            values.push((field, start, text.len()));
            text.push(b' ');
        } else {
            self.record.coded.push((field, value));
        }
    }

    #[inline]
    pub fn extras(&mut self) -> &mut Extras {
        &mut self.record.extras
    }

    pub fn is_begun(&self) -> bool {
        !self.record.values.is_empty()
    }

    #[inline]
    pub fn discard(&mut self) {
        self.record.text.clear();
        self.record.values.clear();
        self.record.coded.clear();
        self.record.extras = Extras::default();
    }

    /// Ends the record, and returns its row if it became an event. `raw` is its text in the file, if that is at hand; a
    /// regular expression for the key looks there.
    #[inline]
    pub fn emit_row(&mut self, place: Place, raw: Option<&[u8]>) -> Result<Option<Row>> {
        let raw = raw.unwrap_or(&self.record.text);
        let row = match &mut self.builder {
            Some(builder) => builder.record(place, &self.record, raw, &mut self.fields, &mut self.account)?,
            None => {
                self.sample_bytes += raw.len();
                self.sample.push(self.record.clone());
                None
            }
        };
        self.discard();
        Ok(row)
    }

    #[inline]
    pub fn emit(&mut self, place: Place, raw: Option<&[u8]>) -> Result<()> {
        self.emit_row(place, raw).map(drop)
    }

    /// A whole trace in one record.
    pub fn sequence<'w>(&mut self, place: Place, events: impl Iterator<Item = &'w [u8]>) -> Result<()> {
        self.builder.as_mut().map_or(Ok(()), |builder| builder.sequence(place, events))
    }

    pub fn has_enough(&self) -> bool {
        self.sample.len() >= SAMPLE_RECORDS || self.sample_bytes >= SAMPLE_BYTES
    }

    pub fn skip(&mut self, reason: Reason, place: Place, text: &[u8]) {
        self.discard();
        self.account.add(reason, place, text);
    }

    /// Reports bytes that do not decode.
    #[inline]
    pub fn decode<'t>(&mut self, place: Place, bytes: &'t [u8]) -> Cow<'t, str> {
        let text = mended(bytes);
        if let Cow::Owned(text) = &text {
            self.account.add(Reason::NotUtf8, place, text.as_bytes());
            self.account.notice(Notice::NotUtf8);
        }
        text
    }

    /// Shows `read` each line that is not blank, with its text decoded.
    #[inline]
    pub fn each_line(
        &mut self,
        input: &mut Input,
        mut read: impl FnMut(&mut Self, &Line, &str) -> Result<()>,
    ) -> Result<()> {
        while !self.has_enough()
            && let Some(line) = input.next_line()?
        {
            if line.text.trim_ascii().is_empty() {
                self.account.add(Reason::Blank, line.place, b"");
            } else {
                let text = self.decode(line.place, line.text);
                read(self, &line, &text)?;
            }
        }
        Ok(())
    }

    /// Skips a line that could not be read, and says so if that is because the file stops in it.
    pub fn damaged(&mut self, reason: Reason, line: &Line) {
        if !line.terminated {
            self.account.notice(Notice::CutOff);
        }
        self.skip(reason, line.place, line.text);
    }
}
