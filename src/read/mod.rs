//! Reading logs. A format's reader only yields records; everything after that is shared.

mod account;
mod assemble;
mod candidates;
mod files;
mod formats;
mod guess;
mod input;
mod key;
mod records;
mod relabel;
mod settings;
mod source;
mod template;
mod time;
mod vocabulary;

pub use account::{AccountEntry, Fate};
pub use candidates::KeyChoice;
pub(crate) use files::Files;
pub use files::RawLine;
pub use formats::format_names;
pub use relabel::KindRow;
pub use settings::{DateOrder, ReadSettings};
pub use source::{Memory, Source};

use crate::error::{Error, Result, fail};
use crate::log::{Log, Names, Place};
use crate::macros::{apply, shared_type};
use crate::words::{count, number};
use assemble::{Assembler, Roles};
use formats::{Format, Layout};
use guess::Guesser;
use input::Input;
use records::Records;
use relabel::{ReadKinds, Relabel};
use std::rc::Rc;
use time::Clock;

/// How the files were understood.
#[apply(shared_type)]
pub struct Summary {
    /// The format's name.
    pub format: String,
    /// The format in words.
    pub format_title: String,
    /// The files that were read.
    pub files: Vec<String>,
    /// Their lines.
    pub lines: u64,
    /// The number of traces.
    pub traces: usize,
    /// The number of events.
    pub events: usize,
    /// The number of distinct kinds.
    pub labels: usize,
    /// Records that could not be used.
    pub skipped: u64,
    /// Events that were read and then hidden.
    pub hidden: u64,
    /// A short name for the trace key.
    pub key: String,
    /// Whether the traces are visits to a web site.
    pub visits: bool,
    /// The settings with every guess written in.
    pub settings: ReadSettings,
    /// The fields that the records have.
    pub fields: Vec<String>,
    /// The key in use, then the other candidates.
    pub keys: Vec<KeyChoice>,
    /// Every line that did not simply become an event.
    pub account: Vec<AccountEntry>,
    /// What the user should know about this reading.
    pub notices: Vec<String>,
}

pub(crate) struct Reading {
    pub log: Log,
    pub files: Files,
    pub kinds: ReadKinds,
    pub summary: Summary,
}

struct Reader<'a> {
    format: &'static Format,
    sources: Vec<Rc<dyn Source>>,
    settings: &'a ReadSettings,
    progress: &'a dyn Fn(u64),
}

/// One pass over all files.
struct Pass<'a> {
    log: Log,
    files: Files,
    records: Records<'a>,
    clock: Clock,
}

impl<'a> Reader<'a> {
    fn feed(&self, records: &mut Records, progress: &dyn Fn(u64)) -> Result<Files> {
        let mut starts = vec![Place::default()];
        for source in &self.sources {
            let name = source.name();
            let mut input = Input::new(source::decode(&**source, progress)?.stream, starts[starts.len() - 1]);
            records
                .assembler
                .iter_mut()
                .for_each(|assembler| assembler.start_file(name.clone(), self.sources.len() > 1));
            (self.format.read)(&mut input, records).map_err(|error| Error(format!("{name}: {error}")))?;
            if let Some(cause) = &input.broken {
                records
                    .account
                    .notice(format!("{name} is cut off or damaged ({cause}). Everything before that was read."));
            }
            starts.push(Place::new(input.line + u64::from(input.is_within_line()), input.offset));
        }
        Ok(Files { sources: self.sources.clone(), starts })
    }

    fn sample(&self) -> Result<Records<'a>> {
        let mut records = Records::new(self.settings, Names::default(), None);
        match &self.format.layout {
            Layout::Sequences => {}
            Layout::Whole(_, fields) => fields.iter().for_each(|name| _ = records.field(name)),
            Layout::Free | Layout::Fixed(_) => _ = self.feed(&mut records, &|_| {})?,
        }
        Ok(records)
    }

    fn pass(&self, roles: &Roles, fields: &Names, order: DateOrder) -> Result<Pass<'a>> {
        let mut records = Records::new(self.settings, fields.clone(), Some(Assembler::new(roles.clone(), order)));
        let files = self.feed(&mut records, self.progress)?;
        let (log, clock) =
            records.assembler.take().ok_or(Error("The reader lost its records.".into()))?.finish(&mut records.account);
        Ok(Pass { log, files, records, clock })
    }

    /// Only the whole column can tell `1/2` from `2/1`, so a wrong or open guess costs another pass.
    fn pass_with_right_dates(&self, roles: &Roles, sampled: &Records) -> Result<Pass<'a>> {
        let mut clock = Clock::new(DateOrder::Dmy);
        sampled.sample.iter().filter_map(|(record, _)| record.get(roles.time?)).for_each(|text| _ = clock.read(text));
        let first_guess =
            self.settings.date_order.or(clock.fitting_orders().first().copied()).unwrap_or(DateOrder::Dmy);
        let mut pass = self.pass(roles, &sampled.fields, first_guess)?;
        let Some(example) = pass.clock.first_open.clone().filter(|_| self.settings.date_order.is_none()) else {
            return Ok(pass);
        };
        let orders = pass.clock.fitting_orders();
        if orders.first().is_some_and(|&order| order != first_guess) {
            drop(pass);
            pass = self.pass(roles, &sampled.fields, orders[0])?;
        }
        let mut settled = !orders.is_empty();
        for &other in orders.iter().skip(1) {
            let other = self.pass(roles, &sampled.fields, other)?.log.traces;
            settled &= other.events == pass.log.traces.events && other.ends == pass.log.traces.ends;
        }
        if settled {
            return Ok(pass);
        }
        if self.format.name == "plain" {
            return self.pass(&Roles { time: None, ..roles.clone() }, &sampled.fields, first_guess);
        }
        let cause = if orders.is_empty() {
            "are not all written in one order"
        } else {
            "could have the day or the month first, and the events would be ordered differently"
        };
        fail!(
            "Dates such as “{example}” {cause}. Choose with --date-order dmy, mdy or ymd, or keep the file's order with --time none."
        )
    }
}

/// Reads `sources` as one log. `known` are the labels of an earlier log, whose templates are kept where they fit.
pub(crate) fn read(
    sources: &[Rc<dyn Source>],
    settings: &ReadSettings,
    known: &[&str],
    progress: &dyn Fn(u64),
) -> Result<Reading> {
    let (format, usable, mut notices) = formats::choose(sources, settings)?;
    let reader = Reader { format, sources: usable, settings, progress };
    let sampled = reader.sample()?;
    let name = reader.sources[0].name();
    if sampled.sample.is_empty() && matches!(format.layout, Layout::Free | Layout::Fixed(_)) {
        let files = Files { sources: reader.sources[..1].to_vec(), starts: vec![Place::default()] };
        return Err(nothing_read(&name, format, &sampled.account.entries(&files)));
    }
    let guesser = Guesser::new(format, settings, &sampled.fields, &sampled.sample);
    let guess = guesser.guess(sampled.classifier.as_deref()).map_err(|error| Error(format!("{name}: {error}")))?;
    let Pass { mut log, files, records, .. } = reader.pass_with_right_dates(&guess.roles, &sampled)?;

    let relabel = Relabel { settings, web: guess.roles.web, templates: guess.roles.templates.then_some(known) };
    let (kinds, hidden) = relabel.apply(&mut log)?;
    let mut account = records.account.entries(&files);
    account.extend(hidden);
    account.sort_by_key(|entry| entry.fate);
    if log.traces.events.is_empty() {
        if format.name == "otlp" && settings.format.is_none() && account.is_empty() {
            return read(
                sources,
                &ReadSettings { format: Some("otlp-logs".into()), ..settings.clone() },
                known,
                progress,
            );
        }
        return Err(nothing_read(&name, format, &account));
    }
    log.actions = format.actions && guess.roles.caller.is_none() && !guess.roles.web;

    notices.extend(guess.notices.into_iter().chain(records.account.notices));
    notices.extend(too_short(&log, &guess.keys));
    notices.extend(relabel::near_twins(&log.names).filter(|_| log.actions));
    let total = |fate| account.iter().filter(|entry| entry.fate == fate).map(|entry| entry.count).sum();
    let summary = Summary {
        format: format.name.to_owned(),
        format_title: format.title.to_owned(),
        files: files.sources.iter().map(|source| source.name()).collect(),
        lines: files.starts[files.sources.len()].line(),
        traces: log.traces.len(),
        events: log.traces.events.len(),
        labels: log.names.len(),
        skipped: total(Fate::Skipped),
        hidden: total(Fate::Hidden),
        key: guess.key_name,
        visits: guess.roles.visits,
        settings: guess.chosen,
        fields: sampled.fields.iter().map(str::to_owned).collect(),
        keys: guess.keys,
        account,
        notices,
    };
    Ok(Reading { log, files, kinds, summary })
}

/// The format that the files would be read in with no settings.
pub(crate) fn detect_format(sources: &[Rc<dyn Source>]) -> Result<&'static str> {
    Ok(formats::choose(sources, &ReadSettings::default())?.0.name)
}

fn nothing_read(name: &str, format: &Format, account: &[AccountEntry]) -> Error {
    let cause =
        account.iter().filter(|entry| entry.fate != Fate::Layout).max_by_key(|entry| entry.count).map(|entry| {
            let place =
                entry.examples.first().map_or(String::new(), |first| format!(", first at line {}", number(first.line)));
            format!(" Each of {} {}{place}.", count(entry.count, "record"), entry.reason)
        });
    Error(format!("{name}: no events were found when reading it as {}.{}", format.title, cause.unwrap_or_default()))
}

fn too_short(log: &Log, keys: &[KeyChoice]) -> Option<String> {
    let (traces, events) = (log.traces.len(), log.traces.events.len());
    let better = keys.iter().skip(1).find(|key| key.events >= 3 * key.traces);
    let advice = better.map_or("Try another key, or --trace-by file".to_owned(), |key| {
        format!("Tracing by “{}” would give about {} events a trace", key.name, key.events / key.traces)
    });
    (traces > 1 && 2 * events < 3 * traces).then(|| {
        format!(
            "{} for {}: the traces are too short to hold rules. {advice}.",
            count(traces, "trace"),
            count(events, "event")
        )
    })
}
