//! Reading logs into the event table. A format's reader only yields records; everything after that is shared.
//!
//! Nothing here groups events. What a reading keeps is enough for any key, filter or hidden kind, unless that needs the
//! text of the records or a field that was not worth keeping.

mod account;
mod builder;
#[cfg(not(target_arch = "wasm32"))]
mod containers;
mod files;
mod formats;
mod guess;
mod input;
mod messages;
mod naming;
mod private;
mod records;
mod rotation;
mod settings;
mod source;
mod template;
mod time;
mod values;
pub(crate) mod vocabulary;

pub use account::Fate;
pub(crate) use account::{Account, EXAMPLES, Notice, Tally};
pub(crate) use builder::{Order, Roles};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use containers::unpacked;
pub(crate) use files::Files;
pub use files::RawLine;
pub(crate) use formats::Format;
pub use formats::format_names;
pub(crate) use naming::{own_label, public};
pub(crate) use private::mask;
pub use settings::{Condition, DateOrder, ReadSettings};
pub(crate) use settings::{FIRST_EDITION, compile};
#[cfg(target_arch = "wasm32")]
pub(crate) use source::Failing;
pub use source::{Memory, Source};
pub use template::KnownTemplates;
pub(crate) use template::digest;
pub(crate) use time::{Stamp, read_instant};

use crate::error::{Error, LogError, Reason, Result};
use crate::log::{Column, EventTable, Fields, Names, Origin, Place, Times};
use builder::{Builder, Expressions};
use formats::Layout;
use guess::Guesser;
use input::Input;
use naming::Naming;
use records::Records;
use std::rc::Rc;
use time::Clocks;
use values::ValueNames;

/// What to read, and how.
#[derive(Clone)]
pub(crate) struct Request {
    pub sources: Vec<Rc<dyn Source>>,
    pub settings: ReadSettings,
    /// The templates of an earlier log, which are kept where they fit.
    pub known: Rc<KnownTemplates>,
    /// Fields to keep whole, beside those that the settings name.
    pub pins: Vec<String>,
}

/// Dates such as `01/02/03` that the whole column does not settle.
pub(crate) struct OpenDates {
    pub example: String,
    /// The times under each other order that fits. There are none if no order fits.
    pub other_times: Vec<Times>,
}

/// What one file had that is no event.
#[derive(Clone, Copy, Default)]
pub(crate) struct Losses {
    pub skipped: u64,
    /// Lines that were taken for part of the record before them, though nothing shows that they are.
    pub headless: u64,
}

pub(crate) struct Reading {
    pub request: Request,
    pub format: &'static Format,
    pub files: Files,
    pub table: EventTable,
    pub wordings: Names,
    pub roles: Roles,
    /// The format and the parts as they were guessed.
    pub guessed: ReadSettings,
    /// 1 for each row that matches the expression for the start of a trace.
    pub starts: Column,
    pub open_dates: Option<OpenDates>,
    pub account: Account,
    /// By file.
    pub losses: Vec<Losses>,
}

impl Reading {
    /// Whether reading under `settings` would give this again: they are as they were, but for guesses written in.
    pub fn serves(&self, settings: &ReadSettings) -> bool {
        let [asked, wanted] = [&self.request.settings, settings].map(ReadSettings::for_reading);
        let in_full = |settings: ReadSettings| self.guessed.clone().over(settings).for_reading();
        wanted == asked
            || (wanted.clone().over(asked.clone()) == wanted
                && wanted.clone().over(in_full(asked.clone())) == in_full(asked))
    }
}

struct Reader<'a> {
    format: &'static Format,
    sources: Vec<Rc<dyn Source>>,
    request: &'a Request,
}

/// One pass over all files.
struct Pass {
    builder: Builder,
    fields: Fields,
    account: Account,
    files: Files,
    losses: Vec<Losses>,
}

impl<'a> Reader<'a> {
    fn feed(&self, records: &mut Records, progress: &dyn Fn(u64)) -> Result<(Files, Vec<Losses>)> {
        let (mut starts, mut losses) = (vec![Place::default()], Vec::new());
        let encoding = self.request.settings.decoder()?;
        let lost = |account: &Account| [account.total(Fate::Skipped), account.count(|why| why == Reason::Headless)];
        for source in &self.sources {
            let mut input = Input::new(source::decode(&**source, encoding, progress)?.stream, starts[starts.len() - 1]);
            let before = lost(&records.account);
            records.builder.iter_mut().for_each(|builder| builder.clocks.start_file(builder.table.len()));
            (self.format.read)(&mut input, records).map_err(|error| error.in_file(source.name()))?;
            if let Some(cause) = input.broken.clone() {
                records.account.notice(Notice::Damaged { file: source.name(), cause });
            }
            let after = lost(&records.account);
            losses.push(Losses { skipped: after[0] - before[0], headless: after[1] - before[1] });
            starts.push(Place::new(input.line + u64::from(input.is_within_line()), input.offset));
        }
        std::mem::take(&mut records.spans).emit(records)?;
        Ok((Files { sources: self.sources.clone(), encoding, starts }, losses))
    }

    fn sample(&self) -> Result<Records<'a>> {
        let mut records = Records::new(&self.request.settings, Fields::default(), None);
        match &self.format.layout {
            Layout::Sequences => {}
            Layout::Whole(_, fields) => fields.iter().for_each(|name| _ = records.field(name)),
            Layout::Free | Layout::Fixed(_) => {
                let files = self.feed(&mut records, &|_| {})?.0;
                if records.sample.is_empty() {
                    return Err(nothing_read(self.format, &files, &records.account));
                }
            }
        }
        Ok(records)
    }

    fn pass(&self, sampled: &Records, roles: &Roles, clocks: Clocks, progress: &dyn Fn(u64)) -> Result<Pass> {
        let settings = &self.request.settings;
        let mut fields = Fields::default();
        sampled.fields.names.iter().for_each(|name| _ = fields.add(name.as_bytes(), Origin::Record));
        let start = settings.trace_start.as_deref().map(compile).transpose()?;
        let mut expressions = Expressions { key: None, start };
        if let Some(pattern) = settings.key_expression(&fields).filter(|_| !self.format.is_sequences()) {
            let (field, regex) = (fields.add(pattern.as_bytes(), Origin::Expression), compile(pattern)?);
            fields.pin(field);
            expressions.key = Some((field, regex.clone(), regex.capture_locations()));
        }
        let own_key = self.format.own_key().or(roles.client.map(|client| fields.name(client)));
        let pins: Vec<String> =
            settings.named_fields().chain(own_key).map(str::to_owned).chain(self.request.pins.clone()).collect();
        let mut own: Vec<_> = sampled.sample.iter().flat_map(|record| record.fields().map(|found| found.0)).collect();
        own.sort_unstable();
        own.dedup();
        let mut builder = Builder::new(roles.clone(), expressions, clocks, ValueNames::beside(own), &pins);
        builder.examine_fields(&mut fields);

        let mut records = Records::new(settings, fields, Some(builder));
        let (files, losses) = self.feed(&mut records, progress)?;
        let Records { builder: Some(builder), fields, account, .. } = records else {
            unreachable!("no reader takes the builder")
        };
        Ok(Pass { builder, fields, account, files, losses })
    }
}

/// Reads the sources as one log. `progress` is told each count of stored bytes as it is read.
pub(crate) fn read(request: &Request, progress: &dyn Fn(u64)) -> Result<Reading> {
    let settings = &request.settings;
    let (format, sources, notices) = formats::choose(&rotation::oldest_first(&request.sources), settings)?;
    let reader = Reader { format, sources, request };
    let mut sampled = reader.sample()?;
    if matches!(format.layout, Layout::Whole(..)) {
        // These have no sample, so an attribute that is to play a part is known only by its name.
        settings.part_names().for_each(|name| _ = sampled.field_unless_known(name));
    }
    let guess = Guesser::new(format, settings, &sampled.fields, &sampled.sample).guess(sampled.classifier.as_deref());
    let guess = guess.map_err(|error| error.in_file(reader.sources[0].name()))?;
    let roles = guess.roles;

    let stamps = sampled.sample.iter().filter_map(|record| record.get(roles.time?));
    let clocks = Clocks::for_sample(stamps, settings.date_order, format.calendar());
    let mut pass = reader.pass(&sampled, &roles, clocks, progress)?;
    // Only the whole column can tell `1/2` from `2/1`. If the sample had no such date, that costs another pass.
    if let Some(clocks) = pass.builder.clocks.for_another_pass() {
        drop(pass);
        pass = reader.pass(&sampled, &roles, clocks, progress)?;
    }
    let Pass { builder, fields, mut account, files, losses } = pass;
    let Builder { mut table, wordings, mut messages, clocks, starts, .. } = builder;
    if table.len() == 0 {
        if format.name == "otlp" && settings.format.is_none() && account.tallies.is_empty() {
            let settings = ReadSettings { format: Some("otlp-logs".into()), ..settings.clone() };
            let reading = read(&Request { settings, ..request.clone() }, progress)?;
            return Ok(Reading { request: request.clone(), ..reading });
        }
        return Err(nothing_read(format, &files, &account));
    }
    let (times, open_dates) = clocks.finish();
    account.notices.extend(times.fall_backs().first().map(|_| Notice::FellBack));
    table.times = times;
    table.fields = fields;
    account.notices.splice(..0, notices.into_iter().chain(guess.notice));
    let naming = Naming { wordings: &wordings, roles: &roles, settings, known: &request.known };
    naming.name_kinds(&mut table, &mut messages.names, &mut account);
    let outcome = |field| Some((vocabulary::outcome(table.fields.name(field))?, field));
    table.outcomes = table.fields.all().filter(|field| !roles.event.contains(field)).filter_map(outcome).collect();
    let (request, guessed) = (request.clone(), guess.settings);
    Ok(Reading { request, format, files, table, wordings, roles, guessed, starts, open_dates, account, losses })
}

/// The format that the files would be read in with no settings.
pub(crate) fn detect_format(sources: &[Rc<dyn Source>], encoding: Option<String>) -> Result<&'static str> {
    Ok(formats::choose(sources, &ReadSettings { encoding, ..ReadSettings::default() })?.0.name)
}

pub(crate) fn nothing_read(format: &Format, files: &Files, account: &Account) -> Error {
    let lost = account.tallies.iter().filter(|tally| tally.reason.fate() != Fate::Layout);
    let commonest = lost
        .max_by_key(|tally| tally.count)
        .map(|tally| (tally.reason, tally.count, tally.examples.first().map(|first| files.line_of(first.0))));
    Error::from(LogError::NoEvents { format: format.title, commonest }).in_file(files.sources[0].name())
}
