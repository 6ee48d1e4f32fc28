//! Deciding which field plays which part: by the settings, else by the format, else by names and by the sample.

use super::assemble::Roles;
use super::candidates::{self, Candidate, KeyChoice};
use super::formats::{Format, Layout};
use super::key::Key;
use super::records::{Field, Sample};
use super::relabel::split_fields;
use super::settings::ReadSettings;
use super::template::Shaper;
use super::time::{Stamp, is_epoch, is_number};
use super::vocabulary::{self as names, plain, rank};
use crate::error::{Result, fail};
use crate::log::{Kind, NONE, Names};
use crate::words::number;
use foldhash::HashSet;

pub struct Guess {
    pub roles: Roles,
    /// The settings with every guess written in.
    pub chosen: ReadSettings,
    pub key_name: String,
    /// The chosen key first.
    pub keys: Vec<KeyChoice>,
    pub notices: Vec<String>,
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
    fields: &'a Names,
    sample: &'a Sample,
    columns: Vec<Column<'a>>,
    notices: Vec<String>,
}

impl<'a> Guesser<'a> {
    pub fn new(format: &'a Format, settings: &'a ReadSettings, fields: &'a Names, sample: &'a Sample) -> Self {
        let mut columns = vec![Column::default(); fields.len()];
        sample
            .iter()
            .flat_map(|(record, _)| record.fields())
            .for_each(|(field, value)| columns[field as usize].values.push(value));
        Guesser { format, settings, fields, sample, columns, notices: vec![] }
    }

    fn find(&self, name: &str) -> Option<Field> {
        let alike = || self.fields.iter().position(|field| !plain(name).is_empty() && plain(field) == plain(name));
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.fields.len());
        self.fields.find(name).or_else(|| Some(numbered().or_else(alike)? as Field))
    }

    fn require(&self, name: &str) -> Result<Field> {
        match self.find(name) {
            Some(field) => Ok(field),
            None if self.fields.len() == 0 => {
                fail!("There is no field “{name}”: {} have no fields.", self.format.title)
            }
            None => fail!("There is no field “{name}”. The fields are: {}.", self.field_list()),
        }
    }

    fn field_list(&self) -> String {
        self.fields.iter().take(40).collect::<Vec<_>>().join(", ")
    }

    /// The fields that a fair share of the records have.
    fn common(&self) -> impl Iterator<Item = Field> {
        (0..self.fields.len() as Field).filter(|&field| self.column(field).values.len() * 4 >= self.sample.len().max(1))
    }

    fn column(&self, field: Field) -> &Column<'a> {
        &self.columns[field as usize]
    }

    fn by_name(&self, vocabulary: &[&str], fits: impl Fn(Field) -> bool) -> Option<Field> {
        // A field that only some records have is a detail, whatever its name.
        let is_sparse = |field: Field| self.column(field).values.len() * 10 < self.sample.len() * 8;
        self.common()
            .filter_map(|field| Some((is_sparse(field), rank(vocabulary, self.fields.text(field))?, field)))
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
            (Some(name), _) => self.require(name).map(Some),
            (None, Layout::Free) => Ok(guess()),
            (None, _) => Ok(own
                .and_then(|name| self.fields.find(name))
                .filter(|&field| self.sample.is_empty() || !self.column(field).values.is_empty())),
        }
    }

    pub fn guess(mut self, classifier: Option<&str>) -> Result<Guess> {
        let (settings, own) = (self.settings, self.format.layout.parts());
        let by_time = |field| self.column(field).is_time() || self.column(field).share(is_number) >= 0.8;
        let time = self.part(&settings.time, own.time, || self.guess_time(by_time))?;
        let event = match settings.event.as_deref().or(classifier).or(own.event) {
            Some(name) => self.find(name).map_or_else(
                || name.split('+').map(|name| self.require(name.trim())).collect(),
                |field| Ok(vec![field]),
            )?,
            None if matches!(self.format.layout, Layout::Free) => vec![self.guess_event(time)?],
            None => vec![],
        };
        let free = |field| !event.contains(&field) && self.column(field).distinct() <= 200;
        // Loggers write the place in the source as `caller`.
        let is_party = |field| {
            free(field) && self.column(field).share(|value| value.contains(&b':') && value.contains(&b'.')) < 0.5
        };
        let ends = self.by_name(names::CALLER, is_party).zip(self.by_name(names::CALLEE, is_party));
        let caller = self.part(&settings.caller, own.caller, || ends.map(|ends| ends.0))?;
        let callee = self.part(&settings.callee, own.callee, || {
            ends.map(|ends| ends.1).or_else(|| self.by_name(names::COMPONENT, free))
        })?;

        let named = |vocabulary| matches!(event[..], [field] if rank(vocabulary, self.fields.text(field)).is_some());
        let client = self
            .by_name(names::CLIENT, |_| true)
            .filter(|_| event.iter().any(|&field| rank(names::PATH, self.fields.text(field)).is_some()));
        let templates = settings.templates.unwrap_or_else(|| {
            named(names::MESSAGE) && self.column(event[0]).share(|value| value.contains(&b' ')) > 0.2
        });
        let used: Vec<Field> = event.iter().copied().chain(time).chain(caller).chain(callee).collect();
        let mut candidates = self.candidates(&event, templates, &used);
        let chosen = match settings.trace_by.as_deref().or(own.trace).or(client.map(|field| self.fields.text(field))) {
            Some(trace_by) => self.resolve_key(trace_by, &event, templates)?,
            None if matches!(self.format.layout, Layout::Sequences) => {
                candidates::rate(self.sample, &[], Key::Record, "line", "line")
            }
            None => self.guess_key(&mut candidates, &event, templates)?,
        };
        let name_known = candidates.iter().find(|other| other.choice.trace_by == chosen.choice.trace_by);
        let choice = name_known.map_or(chosen.choice, |known| known.choice.clone());
        let others = candidates
            .into_iter()
            .map(|other| other.choice)
            .filter(|other| other.trace_by != choice.trace_by && other.events > 0);

        let name_of = |field: Option<Field>| {
            Some(field.map_or("none", |field| self.fields.text(field)).to_owned()).filter(|_| !event.is_empty())
        };
        let written = ReadSettings {
            format: Some(self.format.name.to_owned()),
            trace_by: Some(choice.trace_by.clone()),
            event: Some(event.iter().map(|&field| self.fields.text(field)).collect::<Vec<_>>().join("+"))
                .filter(|name| !name.is_empty()),
            caller: name_of(caller),
            callee: name_of(callee),
            time: name_of(time),
            templates: Some(templates).filter(|_| !event.is_empty()),
            ..settings.clone()
        };
        let roles = Roles {
            web: client.is_some(),
            visits: matches!(chosen.key, Key::Field(field) if Some(field) == client),
            keys_are_per_file: self.format.keys_are_per_file && own.trace.is_some() && !chosen.key.looks_in_raw_text(),
            needs_every_field: chosen.key.looks_in_raw_text() && own.trace.is_some(),
            key: chosen.key,
            parallel: own.parallel.and_then(|name| self.fields.find(name)),
            splits: split_fields(settings).into_iter().map(|name| self.require(name)).collect::<Result<_>>()?,
            event,
            caller,
            callee,
            time,
            templates,
        };
        let keys = std::iter::once(choice.clone()).chain(others).take(7).filter(|key| key.sampled > 0).collect();
        Ok(Guess { roles, chosen: written, key_name: choice.name, keys, notices: self.notices })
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
                        && rank(names::TRACE, self.fields.text(field)).is_none()
                })
            })
            .or_else(|| self.by_name(names::TIME, &fits))
    }

    /// By name; else the text column whose values some key makes most predictable.
    fn guess_event(&mut self, time: Option<Field>) -> Result<Field> {
        let is_key = |field| self.settings.trace_by.as_deref().and_then(|name| self.find(name)) == Some(field);
        if let Some(field) = self.by_name(names::EVENT, |field| Some(field) != time && !is_key(field)) {
            return Ok(field);
        }
        let is_text = |&field: &Field| {
            let column = self.column(field);
            !is_key(field)
                && !column.is_time()
                && column.share(is_number) < 0.2
                && rank(names::TRACE, self.fields.text(field)).is_none()
        };
        let texts: Vec<Field> = self.common().filter(is_text).take(12).collect();
        let merit = |field: Field| {
            let like_ids = self.column(field).share(|value| value.iter().any(u8::is_ascii_digit));
            (1.0 + self.candidates(&[field], false, &[field]).first().map_or(0.0, |best| best.score))
                * (1.0 - 0.8 * like_ids)
        };
        let Some((field, _)) =
            texts.iter().rev().map(|&field| (field, merit(field))).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            fail!(
                "No field looks like the name of an event. Choose one with --event. The fields are: {}.",
                self.field_list()
            )
        };
        if texts.len() > 1 {
            self.notices.push(format!(
                "No field is named like an event, so “{}” was taken. Choose another with --event.",
                self.fields.text(field)
            ));
        }
        Ok(field)
    }

    fn kinds(&self, event: &[Field], templates: bool) -> Vec<Kind> {
        let (mut kinds, mut shaper) = (Names::default(), Shaper::default());
        let labels = self.sample.iter().map(|(record, _)| record.get(*event.first()?));
        labels
            .map(|label| label.map_or(NONE, |label| kinds.intern(if templates { shaper.shape(label) } else { label })))
            .collect()
    }

    /// Best first.
    fn candidates(&self, event: &[Field], templates: bool, used: &[Field]) -> Vec<Candidate> {
        let kinds = self.kinds(event, templates);
        let is_plausible = |field: &Field| {
            let column = self.column(*field);
            !used.contains(field)
                && rank(names::TIME, self.fields.text(*field)).is_none()
                && column.values.len() * 20 >= self.sample.len().max(1)
                && column.share(|value| Stamp::parse(value).is_some()) < 0.8
        };
        let fields = (0..self.fields.len() as Field).filter(is_plausible).take(60);
        let mut ways: Vec<_> = fields
            .map(|field| (self.fields.text(field).to_owned(), self.fields.text(field).to_owned(), Key::Field(field)))
            .collect();
        if templates {
            let in_messages = matches!(self.format.layout, Layout::Free);
            ways.extend(candidates::patterns_within(
                self.sample
                    .iter()
                    .filter_map(|(record, raw)| if in_messages { record.get(event[0]) } else { Some(&raw[..]) }),
            ));
        }
        let mut candidates: Vec<Candidate> = ways
            .into_iter()
            .map(|(name, trace_by, key)| candidates::rate(self.sample, &kinds, key, &trace_by, &name))
            .collect();
        let declared = |candidate: &Candidate| {
            rank(names::TRACE, &candidate.choice.name)
                .filter(|_| candidate.choice.events * 4 >= candidate.choice.sampled)
                .unwrap_or(usize::MAX)
        };
        candidates.sort_by(|a, b| declared(a).cmp(&declared(b)).then(b.score.total_cmp(&a.score)));
        candidates.retain(|candidate| candidate.choice.traces > 1 || declared(candidate) != usize::MAX);
        candidates.dedup_by_key(|candidate| (candidate.choice.traces, candidate.choice.events));
        candidates
    }

    fn resolve_key(&self, trace_by: &str, event: &[Field], templates: bool) -> Result<Candidate> {
        let is_sequences = matches!(self.format.layout, Layout::Sequences);
        let is_pattern = trace_by.contains(['(', '[', '\\', '+', '*', '{', '|']) && !is_sequences;
        let key = match trace_by {
            "file" => Key::File,
            "line" if is_sequences => Key::Record,
            _ if is_pattern && self.fields.find(trace_by).is_none() => Key::pattern(trace_by)?,
            _ => match (self.require(trace_by), templates) {
                (Ok(field), _) => Key::Field(field),
                // An id within the text goes by the name under which it is offered.
                (Err(error), true) => {
                    return self
                        .candidates(event, true, event)
                        .into_iter()
                        .find(|way| way.choice.name == trace_by)
                        .ok_or(error);
                }
                (Err(error), false) => return Err(error),
            },
        };
        let name = if let Key::Field(field) = key { self.fields.text(field) } else { trace_by };
        Ok(candidates::rate(self.sample, &self.kinds(event, templates), key, name, name))
    }

    fn guess_key(&mut self, candidates: &mut Vec<Candidate>, event: &[Field], templates: bool) -> Result<Candidate> {
        let is_usable = |candidate: &Candidate| {
            let KeyChoice { name, traces, events, sampled, .. } = &candidate.choice;
            let declared = rank(names::TRACE, name).is_some()
                || (!templates && names::key_prior(name) > 1.0 && events == sampled && traces < events);
            (declared && events * 4 >= *sampled)
                || (candidate.score > 0.0
                    && events * 10 >= *sampled
                    && (!templates || candidate.score * 10.0 > f64::from(*sampled)))
        };
        let lonely = candidates.iter().map(|candidate| &candidate.choice).find(|choice| {
            names::key_prior(&choice.name) > 2.0
                && choice.events * 2 > choice.sampled
                && choice.events < choice.traces + choice.traces / 4
        });
        let usable = candidates.iter().position(is_usable);
        if let Some(KeyChoice { name, traces, events, .. }) =
            lonely.filter(|lonely| usable.is_none_or(|best| candidates[best].choice.name != lonely.name))
        {
            self.notices.push(format!(
                "“{name}” looks like a trace key, but gives {} traces from {} records: too short to hold rules. The file may be a thin sample of a longer log.",
                number(*traces),
                number(*events)
            ));
        }
        let Some(best) = usable else {
            self.notices.push(
                "No key gathers the records into useful traces, so each file is one trace. Name a key with --trace-by."
                    .into(),
            );
            return self.resolve_key("file", event, templates);
        };
        let best = candidates.remove(best);
        let rival = candidates
            .first()
            .filter(|rival| rival.score * 1.5 > best.score && rank(names::TRACE, &best.choice.name).is_none());
        if let Some(rival) = rival {
            self.notices.push(format!(
                "Traces are by “{}”, but “{}” would fit too. Choose with --trace-by.",
                best.choice.name, rival.choice.name
            ));
        }
        Ok(best)
    }
}
