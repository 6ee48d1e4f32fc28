//! Deciding which field plays which part: by the settings, else by the format, else by names and by the sample.

use super::account::Notice;
use super::builder::{Order, Roles};
use super::formats::{Format, LINE_ORDER, Layout};
use super::records::Record;
use super::settings::ReadSettings;
use super::time::{Stamp, is_epoch, is_number};
use super::vocabulary::{self as names, rank};
use crate::error::{LogError, Result, fail};
use crate::log::{Field, Fields, Names, Rating};
use crate::thresholds::{MOST_PARTIES, RATED_FIELDS};
use foldhash::HashSet;

pub struct Guess {
    pub roles: Roles,
    /// The format and the parts.
    pub settings: ReadSettings,
    pub notice: Option<Notice>,
}

#[derive(Default, Clone)]
struct Column<'a> {
    values: Vec<&'a [u8]>,
}

impl Column<'_> {
    fn share(&self, test: impl Fn(&[u8]) -> bool) -> f64 {
        let looked_at = self.values.iter().step_by(self.values.len() / 200 + 1);
        looked_at.clone().filter(|value| test(value)).count() as f64 / looked_at.len().max(1) as f64
    }

    fn distinct(&self) -> usize {
        self.values.iter().collect::<HashSet<_>>().len()
    }

    fn is_time(&self) -> bool {
        self.share(|value| Stamp::parse(value).is_some() || is_epoch(value)) >= 0.8
    }
}

pub struct Guesser<'a> {
    format: &'a Format,
    settings: &'a ReadSettings,
    fields: &'a Fields,
    sample: &'a [Record],
    columns: Vec<Column<'a>>,
    notice: Option<Notice>,
}

impl<'a> Guesser<'a> {
    pub fn new(format: &'a Format, settings: &'a ReadSettings, fields: &'a Fields, sample: &'a [Record]) -> Self {
        let mut columns = vec![Column::default(); fields.names.len()];
        sample.iter().flat_map(Record::fields).for_each(|(field, value)| columns[field as usize].values.push(value));
        Guesser { format, settings, fields, sample, columns, notice: None }
    }

    /// The fields that a fair share of the records have.
    fn common(&self) -> impl Iterator<Item = Field> {
        self.fields.all().filter(|&field| self.column(field).values.len() * 4 >= self.sample.len().max(1))
    }

    fn column(&self, field: Field) -> &Column<'a> {
        &self.columns[field as usize]
    }

    fn by_name(&self, vocabulary: &[&str], fits: impl Fn(Field) -> bool) -> Option<Field> {
        // A field that only some records have is a detail, whatever its name.
        let is_sparse = |field: Field| self.column(field).values.len() * 10 < self.sample.len() * 8;
        self.common()
            .filter_map(|field| Some((is_sparse(field), rank(vocabulary, self.fields.name(field))?, field)))
            .filter(|found| fits(found.2))
            .min()
            .map(|found| found.2)
    }

    /// The field in the settings, else the format's own, else the guess.
    fn part(
        &self,
        setting: &Option<String>,
        own: Option<&str>,
        guess: impl FnOnce() -> Option<Field>,
    ) -> Result<Option<Field>> {
        match (setting.as_deref(), &self.format.layout) {
            (Some("none"), _) => Ok(None),
            (Some(name), _) => names::require(self.fields, name).map(Some),
            (None, Layout::Free) => Ok(guess()),
            (None, _) => Ok(own
                .and_then(|name| self.fields.names.find(name))
                .filter(|&field| self.sample.is_empty() || !self.column(field).values.is_empty())),
        }
    }

    pub fn guess(mut self, classifier: Option<&str>) -> Result<Guess> {
        let (settings, own) = (self.settings, self.format.layout.parts());
        let by_time = |field| self.column(field).is_time() || self.column(field).share(is_number) >= 0.8;
        let is_by_line = own.time == Some(LINE_ORDER) && settings.time.as_deref().is_none_or(|time| time == LINE_ORDER);
        let ordering =
            if is_by_line { None } else { self.part(&settings.time, own.time, || self.guess_time(by_time))? };
        let order = match ordering {
            Some(_) => Order::ByTime,
            None if is_by_line => Order::ByLine,
            None => Order::AsRead,
        };
        // Events keep their times even where those do not order them.
        let time = ordering.or(self.part(&None, own.clock, || self.guess_time(by_time))?);
        let event = match settings.event.as_deref().or(classifier).or(own.event) {
            Some(name) => names::require_all(self.fields, name)?,
            None if matches!(self.format.layout, Layout::Free) => vec![self.guess_event(ordering)?],
            None => vec![],
        };
        let (caller, callee) = self.ends(&event)?;

        let is_named = |vocabulary, field| rank(vocabulary, self.fields.name(field)).is_some();
        let client =
            self.by_name(names::CLIENT, |_| true).filter(|_| event.iter().any(|&field| is_named(names::PATH, field)));
        let templates = settings.templates.unwrap_or_else(|| {
            matches!(event[..], [field] if is_named(names::MESSAGE, field))
                && self.column(event[0]).share(|value| value.contains(&b' ')) > 0.2
        });
        let name_of = |field: Option<Field>| {
            Some(field.map_or("none", |field| self.fields.name(field)).to_owned()).filter(|_| !event.is_empty())
        };
        let written = ReadSettings {
            format: Some(self.format.name.to_owned()),
            event: Some(event.iter().map(|&field| self.fields.name(field)).collect::<Vec<_>>().join("+"))
                .filter(|name| !name.is_empty()),
            caller: name_of(caller),
            callee: name_of(callee),
            time: if is_by_line { Some(LINE_ORDER.into()) } else { name_of(ordering) },
            templates: Some(templates).filter(|_| !event.is_empty()),
            ..ReadSettings::default()
        };
        let roles = Roles {
            end_time: self.by_name(names::END_TIME, |field| {
                time.is_some_and(|time| time != field) && self.column(field).is_time()
            }),
            duration: self.fields.all().find_map(|field| Some((field, names::duration_unit(self.fields.name(field))?))),
            values_in_line: self.format.has_lines_of_prose(),
            event,
            caller,
            callee,
            time,
            order,
            templates,
            client,
        };
        Ok(Guess { roles, settings: written, notice: self.notice })
    }

    fn ends(&self, event: &[Field]) -> Result<(Option<Field>, Option<Field>)> {
        let (settings, own) = (self.settings, self.format.layout.parts());
        let free = |field| !event.contains(&field) && self.column(field).distinct() <= MOST_PARTIES;
        // Loggers write the place in the source as `caller`.
        let is_party = |field| {
            free(field) && self.column(field).share(|value| value.contains(&b':') && value.contains(&b'.')) < 0.5
        };
        let ends = self.by_name(names::CALLER, is_party).zip(self.by_name(names::CALLEE, is_party));
        let caller = self.part(&settings.caller, own.caller, || ends.map(|ends| ends.0))?;
        let callee = self.part(&settings.callee, own.callee, || {
            ends.map(|ends| ends.1).or_else(|| self.by_name(names::COMPONENT, free))
        })?;
        Ok((caller, callee))
    }

    fn guess_time(&self, fits: impl Fn(Field) -> bool) -> Option<Field> {
        let completeness = |field: Field| {
            self.column(field)
                .values
                .first()
                .and_then(|value| Stamp::parse(value))
                .map_or(3, |stamp| stamp.completeness())
        };
        let dated = |field: Field| completeness(field) != 2;
        self.by_name(names::TIME, |field| fits(field) && dated(field))
            .or_else(|| {
                self.common().find(|&field| {
                    self.column(field).is_time()
                        && dated(field)
                        && rank(names::TRACE, self.fields.name(field)).is_none()
                })
            })
            .or_else(|| self.by_name(names::TIME, &fits))
    }

    /// By name; else the text column whose values some key makes most predictable.
    fn guess_event(&mut self, time: Option<Field>) -> Result<Field> {
        let is_key =
            |field| self.settings.trace_by.as_deref().and_then(|name| names::find(self.fields, name)) == Some(field);
        if let Some(field) = self.by_name(names::EVENT, |field| Some(field) != time && !is_key(field)) {
            return Ok(field);
        }
        let is_text = |&field: &Field| {
            let column = self.column(field);
            !is_key(field)
                && !column.is_time()
                && column.share(is_number) < 0.2
                && rank(names::TRACE, self.fields.name(field)).is_none()
        };
        let texts: Vec<Field> = self.common().filter(is_text).take(12).collect();
        let merit = |field: Field| {
            let like_ids = self.column(field).share(|value| value.iter().any(u8::is_ascii_digit));
            (1.0 + self.predictability(field)) * (1.0 - 0.8 * like_ids)
        };
        let Some((field, _)) =
            texts.iter().rev().map(|&field| (field, merit(field))).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            fail!(LogError::NoEventField { fields: self.fields.names.iter().map(str::to_owned).collect() })
        };
        self.notice = (texts.len() > 1).then(|| Notice::GuessedEvent { field: self.fields.name(field).to_owned() });
        Ok(field)
    }

    /// How well the values of `event` predict each other under the likeliest key.
    fn predictability(&self, event: Field) -> f64 {
        let mut kinds = Names::default();
        let kinds: Vec<_> = self.sample.iter().map(|record| Some(kinds.intern(record.get(event)?))).collect();
        let rate = |key: Field| {
            let sample = self.sample.iter().zip(&kinds).filter_map(|(record, kind)| Some((record.get(key), (*kind)?)));
            let name = self.fields.name(key);
            (rank(names::TRACE, name).is_some(), Rating::of(sample).score * names::key_prior(name))
        };
        let keys = self.common().filter(|&key| key != event && !self.column(key).is_time()).take(RATED_FIELDS);
        keys.map(rate).max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map_or(0.0, |best| best.1)
    }
}
