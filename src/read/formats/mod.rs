//! The table of formats. Each is detected by content, in the order listed.

mod access;
mod blocks;
mod chrome;
mod header;
mod held;
mod jaeger;
mod json;
mod json_walk;
mod logfmt;
mod otlp;
mod plain;
mod resources;
mod scalar;
mod span_tree;
mod spans;
mod spmf;
mod strace;
mod table;
mod texada;
mod trace_lines;
mod xes;
mod zipkin;

pub use spans::Spans;

use super::account::Notice;
use super::input::Input;
use super::records::Records;
use super::settings::ReadSettings;
use super::source::{Source, decode};
use crate::error::{Error, LogError, Result, SettingError, fail};
use crate::log::{Calendar, Place};
use std::rc::Rc;

/// As the time: events are ordered by the line on which they begin.
pub const LINE_ORDER: &str = "line";

/// The fields that play each part unless the settings say otherwise.
#[derive(Clone, Copy)]
pub struct Parts {
    pub trace: Option<&'static str>,
    pub event: Option<&'static str>,
    pub caller: Option<&'static str>,
    pub callee: Option<&'static str>,
    /// What orders the events of a trace, and what tells when they happened.
    pub time: Option<&'static str>,
    pub clock: Option<&'static str>,
}

impl Parts {
    const NONE: Parts = Parts { trace: None, event: None, caller: None, callee: None, time: None, clock: None };

    const fn of(trace: &'static str, event: &'static str) -> Parts {
        Parts { trace: Some(trace), event: Some(event), ..Parts::NONE }
    }
}

pub enum Layout {
    /// Each record is a whole trace, without fields.
    Sequences,
    /// The file names its own fields, so their parts are guessed.
    Free,
    Fixed(Parts),
    /// No record is ready before the file ends, so there is no sample, and the fields are listed here.
    Whole(Parts, &'static [&'static str]),
}

impl Layout {
    pub fn parts(&self) -> Parts {
        match self {
            Layout::Fixed(parts) | Layout::Whole(parts, _) => *parts,
            Layout::Sequences | Layout::Free => Parts::NONE,
        }
    }
}

pub struct Format {
    pub name: &'static str,
    pub title: &'static str,
    /// Judges the beginning of a file.
    pub detect: fn(&str) -> bool,
    pub read: fn(&mut Input, &mut Records) -> Result<()>,
    pub layout: Layout,
    /// Whether its events are statements or activities rather than calls.
    pub actions: bool,
    pub keys_are_per_file: bool,
}

impl Format {
    pub fn is_sequences(&self) -> bool {
        matches!(self.layout, Layout::Sequences)
    }

    pub fn own_key(&self) -> Option<&'static str> {
        self.layout.parts().trace
    }

    pub fn has_lines_of_prose(&self) -> bool {
        self.name == plain::FORMAT.name
    }

    /// Of the times that the reader gives as numbers.
    pub(super) fn calendar(&self) -> Calendar {
        if self.name == chrome::FORMAT.name { Calendar::Elapsed } else { Calendar::Dated }
    }
}

const FORMATS: &[&Format] = &[
    &xes::FORMAT,
    &otlp::SPANS,
    &otlp::LOGS,
    &jaeger::FORMAT,
    &zipkin::FORMAT,
    &chrome::FORMAT,
    &json::LINES,
    &json::DOCUMENT,
    &spmf::FORMAT,
    &access::W3C,
    &access::COMMON,
    &strace::LTRACE,
    &strace::STRACE,
    &logfmt::FORMAT,
    &table::TSV,
    &table::CSV,
    &plain::FORMAT,
    &plain::BY_PATTERN,
    &texada::FORMAT,
    &trace_lines::FORMAT,
];

/// The names that the `format` setting takes.
pub fn format_names() -> Vec<String> {
    FORMATS.iter().map(|format| format.name.to_owned()).collect()
}

/// The first lines that are not blank.
fn first_lines(head: &str) -> impl Iterator<Item = &str> + Clone {
    head.lines().map(str::trim_end).filter(|line| !line.is_empty()).take(200)
}

/// The share of the first lines that pass `test`.
fn share_of_lines(head: &str, test: impl Fn(&str) -> bool) -> f64 {
    first_lines(head).filter(|line| test(line)).count() as f64 / first_lines(head).count().max(1) as f64
}

/// The file's format, and how much of the file that judgement saw.
fn detect(source: &dyn Source, settings: &ReadSettings, forced: Option<&'static Format>) -> Result<(&'static Format, usize)> {
    let (mut input, file) = (Input::new(decode(source, settings.decoder()?, &|_| {})?.stream, Place::default()), source.name());
    let mut head = input.head()?;
    while head.trim().is_empty() && !input.ahead().is_empty() {
        input.advance(input.ahead().len().min(head.len() + 1));
        head = input.head()?;
    }
    if head.trim().is_empty() {
        match input.broken {
            Some(cause) => fail!(LogError::Unreadable { file, cause }),
            None => fail!(LogError::Empty { file }),
        }
    }
    let is_control = |byte: &u8| *byte < b' ' && !b"\t\n\r\x0c\x1b".contains(byte);
    if head.bytes().filter(is_control).count() * 40 > head.len() {
        let offset = input.ahead().iter().position(is_control).unwrap_or(0);
        fail!(LogError::Binary { file, offset });
    }
    if forced.is_none() && xes::is_other_xml(&head) {
        fail!(LogError::OtherXml { file });
    }
    let found = forced.or_else(|| FORMATS.iter().copied().find(|format| (format.detect)(&head)));
    Ok((found.unwrap_or(&trace_lines::FORMAT), head.len()))
}

type Choice = (&'static Format, Vec<Rc<dyn Source>>, Vec<Notice>);

/// The format that most of the files' text has, the files that have it, and notices about the others.
pub fn choose(sources: &[Rc<dyn Source>], settings: &ReadSettings) -> Result<Choice> {
    let forced = match settings.format.as_deref().map(str::to_lowercase) {
        _ if settings.pattern.is_some() => Some(&plain::BY_PATTERN),
        None => settings.separator.as_ref().map(|_| &texada::FORMAT),
        Some(name) => match FORMATS.iter().find(|format| format.name == name) {
            Some(format) => Some(*format),
            None => fail!(SettingError::NoSuchFormat { name, formats: format_names() }),
        },
    };
    sources
        .iter()
        .try_for_each(|source| source.open(0).map(drop).map_err(|error| Error::from(error).in_file(source.name())))?;
    let verdicts: Vec<_> = sources.iter().map(|source| detect(&**source, settings, forced)).collect();
    let weight = |format: &Format| {
        verdicts.iter().flatten().filter(|found| found.0.name == format.name).map(|found| found.1).sum::<usize>()
    };
    let Some(format) = FORMATS.iter().copied().filter(|format| weight(format) > 0).max_by_key(|format| weight(format))
    else {
        return Err(verdicts.into_iter().find_map(Result::err).unwrap_or(LogError::NoFile.into()));
    };
    let (mut usable, mut notices) = (Vec::new(), Vec::new());
    for (source, verdict) in sources.iter().zip(verdicts) {
        match verdict {
            // A short file of plain lines can pass for several formats, so only a clear difference leaves it out.
            Ok((other, size))
                if other.name == format.name
                    || (size < 2000 && other.name == trace_lines::FORMAT.name && format.name == "texada") =>
            {
                usable.push(source.clone())
            }
            Ok((other, _)) => {
                notices.push(Notice::OtherFormat { file: source.name(), format: other.title, others: format.title })
            }
            Err(cause) => notices.push(Notice::Unusable { file: source.name(), cause }),
        }
    }
    Ok((format, usable, notices))
}
