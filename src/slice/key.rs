//! What gathers events into traces: the key that the settings or the format name, or else the best of the fields.

use super::key_rating::{KeySample, RatedKey};
use crate::error::Result;
use crate::log::{Field, Origin, Rating};
use crate::read::vocabulary::{self, key_prior, rank};
use crate::read::{Notice, ReadSettings, Reading};
use crate::thresholds::{KEYS_OFFERED, LEAST_TRACES_OF_A_PART, RIVAL_SCORE};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Key {
    /// Each record is a trace.
    Record,
    File,
    /// Never empty. An event needs all of them.
    Fields(Vec<Field>),
}

impl Key {
    pub fn fields(&self) -> &[Field] {
        if let Key::Fields(fields) = self { fields } else { &[] }
    }

    /// As the settings name it.
    pub fn name(&self, reading: &Reading) -> String {
        match self {
            Key::Record => "line".into(),
            Key::File => "file".into(),
            Key::Fields(fields) => {
                fields.iter().map(|&field| reading.table.fields.name(field)).collect::<Vec<_>>().join("+")
            }
        }
    }

    pub fn gives_visits(&self, reading: &Reading) -> bool {
        reading.roles.client.is_some_and(|client| self.fields().contains(&client))
    }

    /// Whether the same value in two files is two traces.
    pub fn is_per_file(&self, reading: &Reading) -> bool {
        let are_runs = reading.request.settings.runs.or(reading.guessed.runs) == Some(true);
        let is_own = |&field: &Field| reading.table.fields.origin(field) != Origin::Expression;
        let is_local =
            reading.format.keys_are_per_file && !reading.table.files_are_merged && self.fields().iter().all(is_own);
        reading.files.sources.len() > 1 && (*self == Key::File || is_local || are_runs)
    }
}

impl RatedKey {
    /// Its rank among the keys that the format or their names say outright to be one, if enough events have it.
    pub(super) fn declared(&self, reading: &Reading) -> Option<usize> {
        let by_name = rank(vocabulary::TRACE, &self.name).filter(|_| self.rating.events * 4 >= self.rating.sampled);
        let by_format = self.key.fields().iter().all(|field| reading.keys.contains(field)) && self.rating.traces > 0;
        by_format.then_some(0).or(by_name.map(|rank| rank + 1))
    }

    /// Whether more than the length of its values says that it is an id.
    pub(super) fn is_named_id(&self, reading: &Reading) -> bool {
        let is_in_header = |field| {
            reading.format.is_prose && reading.table.fields.origin(field) == Origin::Record && self.name != "host"
        };
        let is_set_apart = |&field: &Field| reading.by_form.contains(&field) || is_in_header(field);
        let looks_like_one = self.prior > 1.0 && self.key.fields().iter().all(is_set_apart);
        !self.name.ends_with(vocabulary::UNNAMED_ID) && (key_prior(&self.name) > 1.0 || looks_like_one)
    }

    /// Two lines with one id, such as a start and an end, predict little but are a trace.
    fn has_short_traces(&self, reading: &Reading) -> bool {
        let Rating { traces, events, sampled, lifetime, .. } = self.rating;
        let names_a_job = self.is_named_id(reading) && !vocabulary::is_actor(&self.name);
        names_a_job && lifetime < 0.2 && events * 4 > sampled && events * 2 > traces * 3
    }

    /// `bits_without` is how well the files' own order predicts the events.
    fn is_usable(&self, reading: &Reading, bits_without: f64) -> bool {
        let (Rating { traces, events, sampled, score, bits, lifetime }, is_prose) =
            (self.rating, reading.roles.templates);
        let is_named_id = !is_prose
            && self.prior > 1.0
            && events == sampled
            && traces < events
            && (score > 0.0 || reading.table.kinds.len() == 1);
        // Values that last all through the log and explain nothing are those of an attribute.
        let is_attribute = self.prior < 1.0 && lifetime > 0.5 && bits <= bits_without * 1.1;
        let is_clear = score * 10.0 > f64::from(sampled) || self.has_short_traces(reading);
        let is_telling = score > 0.0 && events * 10 >= sampled && (!is_prose || is_clear);
        // A key that leaves out most of the log must be more than a value that some lines have.
        let is_worth_the_loss = events * 2 > sampled || (self.is_named_id(reading) && traces >= LEAST_TRACES_OF_A_PART);
        self.declared(reading).is_some() || is_named_id || (is_telling && !is_attribute && is_worth_the_loss)
    }

    /// Whether it is like an id, and nearly every event has a value of its own.
    fn is_lonely(&self, reading: &Reading) -> bool {
        let Rating { traces, events, sampled, .. } = self.rating;
        let is_in_messages =
            self.key.fields().iter().all(|&field| reading.table.fields.origin(field) == Origin::Message);
        (key_prior(&self.name) > 2.0 || (is_in_messages && self.is_named_id(reading)))
            && events * 2 > sampled
            && events < traces + traces / 4
    }
}

fn named(reading: &Reading, settings: &ReadSettings, trace_by: &str) -> Result<Key> {
    let fields = &reading.table.fields;
    let matched = fields.names.find(trace_by).filter(|_| settings.key_expression(fields) == Some(trace_by));
    Ok(match trace_by {
        "file" => Key::File,
        "line" if reading.format.is_sequences() => Key::Record,
        _ => Key::Fields(matched.map_or_else(|| vocabulary::require_all(fields, trace_by), |field| Ok(vec![field]))?),
    })
}

fn guessed(reading: &Reading, sample: &KeySample, candidates: &[RatedKey], notices: &mut Vec<Notice>) -> RatedKey {
    // Where start lines cut the traces, a key is only what they cut, and must lose no lines.
    let (is_cut, bits_without) = (reading.start.is_some(), sample.bits_without_a_key());
    let is_whole = |key: &RatedKey| key.rating.events * 10 >= key.rating.sampled * 9;
    let is_usable = |key: &&RatedKey| key.is_usable(reading, bits_without) && (!is_cut || is_whole(key));
    let best = candidates.iter().find(is_usable);
    let others = candidates.iter().filter(|key| best.is_none_or(|best| best.key != key.key));
    let is_poor = !is_cut && best.is_none_or(|best| best.prior < 1.0 || !is_whole(best));
    if let Some(RatedKey { name, rating, .. }) = others.clone().find(|key| is_poor && key.is_lonely(reading)) {
        notices.push(Notice::LonelyKey { name: name.clone(), traces: rating.traces, events: rating.events });
    }
    let Some(best) = best else {
        notices.extend((!is_cut).then_some(Notice::NoKey));
        return sample.rate(Key::File, None);
    };
    let is_close = |rival: &&RatedKey| {
        let covers_as_much = rival.rating.events * 10 > best.rating.events * 9;
        let is_as_good = rival.rating.score > best.rating.score * RIVAL_SCORE && covers_as_much;
        let is_job_of_a_worker = vocabulary::is_actor(&best.name) && rival.has_short_traces(reading);
        (is_as_good || is_job_of_a_worker) && !sample.agree(&best.key, &rival.key)
    };
    let is_settled = is_cut || (best.declared(reading).is_some() && reading.keys.len() < 2);
    if let Some(rival) = others.filter(is_usable).take_while(|_| !is_settled).find(is_close) {
        notices.push(Notice::RivalKey { chosen: best.name.clone(), rival: rival.name.clone() });
    } else if best.prior < 1.0
        && !is_cut
        && best.declared(reading).is_none()
        && (best.rating.lifetime > 0.2 || !is_whole(best))
    {
        notices.push(Notice::OddKey { chosen: best.name.clone() });
    }
    best.clone()
}

/// The key to use, followed by the other candidates; and what should be said about the choice.
pub fn choose(reading: &Reading, settings: &ReadSettings) -> Result<(Vec<RatedKey>, Vec<Notice>)> {
    let (sample, fields) = (KeySample::new(reading), &reading.table.fields);
    let (mut candidates, mut notices) = (sample.candidates(), Vec::new());
    let client = reading.roles.client.map(|field| fields.name(field));
    let has_values = |name: &&str| fields.names.find(name).is_some_and(|field| fields.has_values(field));
    let named = |name| named(reading, settings, name).map_err(|error| error.in_file(reading.files.sources[0].name()));
    let mut chosen = match settings
        .trace_by
        .as_deref()
        .or(reading.format.own_key().filter(has_values))
        .or(client.filter(has_values))
    {
        Some(trace_by) => sample.rate(named(trace_by)?, None),
        None if reading.format.is_sequences() => sample.rate(Key::Record, None),
        None => guessed(reading, &sample, &candidates, &mut notices),
    };
    if let Some(join_by) = settings.join_by.as_deref() {
        chosen = sample.rate(chosen.key, (join_by != "none").then(|| named(join_by)).transpose()?);
    }
    candidates.retain(|other| other.key != chosen.key);
    let within = sample.within(&chosen, &candidates);
    candidates.splice(..0, std::iter::once(chosen).chain(within));
    candidates.truncate(KEYS_OFFERED);
    Ok((candidates, notices))
}
