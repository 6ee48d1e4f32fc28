//! What a format's reader writes to: records of named fields. The same reader serves the sample and the whole log.

use super::account::{Account, Fate};
use super::assemble::Assembler;
use super::input::{Input, Line};
use super::settings::ReadSettings;
use crate::error::Result;
use crate::limits;
use crate::log::{NONE, Names, Place};
use std::borrow::Cow;

pub type Field = u32;

#[derive(Default, Clone)]
pub struct Record {
    /// The values, each followed by a space.
    text: Vec<u8>,
    values: Vec<(Field, usize, usize)>,
}

impl Record {
    #[inline]
    pub fn get(&self, field: Field) -> Option<&[u8]> {
        self.values.iter().find(|value| value.0 == field).map(|&(_, start, end)| &self.text[start..end])
    }

    pub fn fields(&self) -> impl Iterator<Item = (Field, &[u8])> {
        self.values.iter().map(|&(field, start, end)| (field, &self.text[start..end]))
    }
}

/// The first records, each with its raw text.
pub type Sample = Vec<(Record, Vec<u8>)>;

const SAMPLE_RECORDS: usize = 5_000;
const SAMPLE_BYTES: usize = 2 << 20;

pub struct Records<'a> {
    pub settings: &'a ReadSettings,
    pub fields: Names,
    /// Fields that the format itself says name the event, joined by `+`.
    pub classifier: Option<String>,
    pub account: Account,
    pub sample: Sample,
    sample_bytes: usize,
    /// Absent while sampling.
    pub assembler: Option<Assembler>,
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
    pub fn new(settings: &'a ReadSettings, fields: Names, assembler: Option<Assembler>) -> Self {
        let (account, record) = (Account::default(), Record::default());
        Records { settings, fields, classifier: None, account, sample: vec![], sample_bytes: 0, assembler, record }
    }

    #[inline]
    pub fn field(&mut self, name: impl AsRef<[u8]>) -> Field {
        if self.fields.len() < limits::FIELDS {
            self.fields.intern(name)
        } else {
            self.fields.find(name).unwrap_or(NONE)
        }
    }

    pub fn named<const N: usize>(&mut self, names: [&str; N]) -> [Field; N] {
        names.map(|name| self.field(name))
    }

    #[inline]
    pub fn wants(&self, field: Field) -> bool {
        field != NONE && self.assembler.as_ref().is_none_or(|assembler| assembler.wants(field))
    }

    /// An empty value is no value.
    #[inline(always)]
    pub fn set(&mut self, field: Field, value: impl AsRef<[u8]>) {
        if self.wants(field)
            && let value @ [_, ..] = value.as_ref().trim_ascii()
        {
            let start = self.record.text.len();
            self.record.text.extend_from_slice(value);
            self.record.text.push(b' ');
            self.record.values.push((field, start, start + value.len()));
        }
    }

    pub fn is_begun(&self) -> bool {
        !self.record.values.is_empty()
    }

    pub fn discard(&mut self) {
        self.record.text.clear();
        self.record.values.clear();
    }

    /// Ends the record. `raw` is its text in the file, if that is at hand; a regular expression for the key looks there.
    #[inline]
    pub fn emit(&mut self, place: Place, raw: Option<&[u8]>) -> Result<()> {
        let raw = raw.unwrap_or(&self.record.text);
        match &mut self.assembler {
            Some(assembler) => assembler.record(place, &self.record, raw, &mut self.account)?,
            None => {
                self.sample_bytes += raw.len();
                self.sample.push((self.record.clone(), raw.to_vec()));
            }
        }
        self.discard();
        Ok(())
    }

    /// A whole trace in one record.
    pub fn sequence<'w>(&mut self, place: Place, events: impl Iterator<Item = &'w [u8]>) -> Result<()> {
        self.assembler.as_mut().map_or(Ok(()), |assembler| assembler.sequence(place, events))
    }

    pub fn has_enough(&self) -> bool {
        self.sample.len() >= SAMPLE_RECORDS || self.sample_bytes >= SAMPLE_BYTES
    }

    pub fn skip(&mut self, reason: &'static str, place: Place, text: &[u8]) {
        self.discard();
        self.account.add(Fate::Skipped, reason, place, text);
    }

    pub fn layout(&mut self, reason: &'static str, place: Place, text: &[u8]) {
        self.account.add(Fate::Layout, reason, place, text);
    }

    /// Reports bytes that do not decode.
    #[inline]
    pub fn decode<'t>(&mut self, place: Place, bytes: &'t [u8]) -> Cow<'t, str> {
        let text = mended(bytes);
        if let Cow::Owned(text) = &text {
            self.account.add(Fate::Flawed, "has bytes that are not UTF-8, shown as \\xNN", place, text.as_bytes());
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
                self.layout("blank", line.place, b"");
            } else {
                let text = self.decode(line.place, line.text);
                read(self, &line, &text)?;
            }
        }
        Ok(())
    }

    /// Skips a line that could not be read, and says so if that is because the file stops in it.
    pub fn damaged(&mut self, reason: &'static str, line: &Line) {
        if !line.terminated {
            self.cut_off();
        }
        self.skip(reason, line.place, line.text);
    }

    pub fn cut_off(&mut self) {
        self.account.notice(
            "The file seems to be cut off: it ends in the middle of a record. Everything before that was read.",
        );
    }
}
