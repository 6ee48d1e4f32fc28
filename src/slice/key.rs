//! What gathers events into traces: the key that the settings or the format name, or else the best of the fields.

use crate::error::Result;
use crate::log::{Field, Kind, Origin, Rating, Row, Value};
use crate::read::vocabulary::{self, key_prior, rank};
use crate::read::{Notice, ReadSettings, Reading, Stamp};
use crate::thresholds::{KEYS_OFFERED, RATED_FIELDS, RIVAL_KEY_SCORE, SAMPLE_RECORDS};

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

    pub fn gives_visits(&self, reading: &Reading) -> bool {
        reading.roles.client.is_some_and(|client| self.fields().contains(&client))
    }

    /// Whether the same value in two files is two traces.
    pub fn is_per_file(&self, reading: &Reading) -> bool {
        let is_own = |&field: &Field| reading.table.fields.origin(field) != Origin::Expression;
        let is_local = reading.format.keys_are_per_file && self.fields().iter().all(is_own);
        reading.files.sources.len() > 1 && (*self == Key::File || is_local)
    }
}

/// A key, and what it gives on the first events of the log.
#[derive(Debug, Clone)]
pub(crate) struct RatedKey {
    pub key: Key,
    /// The value for the setting, and a name for people.
    pub trace_by: String,
    pub name: String,
    pub rating: Rating,
}

impl RatedKey {
    fn new(reading: &Reading, key: Key) -> Self {
        let table = &reading.table;
        let names: Vec<&str> = key.fields().iter().map(|&field| table.fields.name(field)).collect();
        let value = |row: Row| {
            let mut values = key.fields().iter().map(|&field| table.fields.get(field, row));
            // Only a rating rests on this, so two keys that fold alike do no harm.
            values.try_fold(0u64, |all, value| (value != Value::NONE).then(|| all.rotate_left(29) ^ value.0))
        };
        let sampled = if reading.format.is_sequences() { 0 } else { SAMPLE_RECORDS };
        let rate =
            |kind: &dyn Fn(Row) -> Kind| Rating::of(table.rows().take(sampled).map(|row| (value(row), kind(row))));
        let mut rating = rate(&|row| table.kind(row));
        // A template may have merged just the words that tell the steps apart.
        if table.kinds.len() < table.kind_of_wording.len() && rating.traces > 1 {
            rating.score = rating.score.max(rate(&|row| table.wording(row) as Kind).score);
        }
        let name = match key {
            Key::Record => "line".to_owned(),
            Key::File => "file".to_owned(),
            Key::Fields(_) => names.join("+"),
        };
        rating.score *= key_prior(&name);
        RatedKey { key, trace_by: name.clone(), name, rating }
    }

    /// Its rank among the names that say outright that a field is the key, if enough events have it.
    fn declared(&self) -> Option<usize> {
        rank(vocabulary::TRACE, &self.name).filter(|_| self.rating.events * 4 >= self.rating.sampled)
    }

    fn is_usable(&self, is_prose: bool) -> bool {
        let Rating { traces, events, sampled, score } = self.rating;
        let is_named_id = !is_prose && key_prior(&self.name) > 1.0 && events == sampled && traces < events;
        let is_telling = score > 0.0 && events * 10 >= sampled && (!is_prose || score * 10.0 > f64::from(sampled));
        self.declared().is_some() || is_named_id || is_telling
    }

    /// Whether it is named like an id, and nearly every event has a value of its own.
    fn is_lonely(&self) -> bool {
        let Rating { traces, events, sampled, .. } = self.rating;
        key_prior(&self.name) > 2.0 && events * 2 > sampled && events < traces + traces / 4
    }
}

/// The fields that could be the key, best first.
fn candidates(reading: &Reading) -> Vec<RatedKey> {
    let (fields, roles) = (&reading.table.fields, &reading.roles);
    let sample = reading.table.rows().take(SAMPLE_RECORDS);
    let plays_a_part =
        |field| roles.event.contains(&field) || [roles.time, roles.caller, roles.callee].contains(&Some(field));
    let is_offered = |&field: &Field| {
        matches!(fields.origin(field), Origin::Record | Origin::Message)
            && fields.has_values(field)
            && !plays_a_part(field)
            && rank(vocabulary::TIME, fields.name(field)).is_none()
    };
    let counted = |field: Field| {
        let mut values = sample.clone().map(|row| fields.get(field, row)).filter(|&value| value != Value::NONE);
        let is_stamp = |value: &Value| Stamp::parse(fields.text(*value).as_bytes()).is_some();
        let count = values.clone().count();
        let are_times = values.by_ref().take(20).filter(is_stamp).count() * 5 >= count.min(20) * 4;
        let least = if fields.origin(field) == Origin::Message { 4 } else { sample.len().div_ceil(20) };
        (count >= least && !are_times).then_some((field, (count as f64 * key_prior(fields.name(field))) as usize))
    };
    let mut plausible: Vec<_> = fields.all().filter(is_offered).filter_map(counted).collect();
    plausible.sort_by_key(|&(field, promise)| (fields.origin(field) != Origin::Record, std::cmp::Reverse(promise)));
    let rate = |&(field, _): &(Field, usize)| RatedKey::new(reading, Key::Fields(vec![field]));
    let mut candidates: Vec<RatedKey> = plausible.iter().take(RATED_FIELDS).map(rate).collect();
    let declared = |key: &RatedKey| key.declared().unwrap_or(usize::MAX);
    candidates.sort_by(|a, b| declared(a).cmp(&declared(b)).then(b.rating.score.total_cmp(&a.rating.score)));
    candidates.retain(|key| key.rating.traces > 1 || key.declared().is_some());
    candidates.dedup_by_key(|key| (key.rating.traces, key.rating.events));
    candidates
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

fn guessed(reading: &Reading, settings: &ReadSettings, candidates: &[RatedKey], notices: &mut Vec<Notice>) -> Key {
    // Where start lines cut the traces, a key is only what they cut, and must lose no lines.
    let is_cut = settings.trace_start.is_some();
    let is_whole = |key: &RatedKey| key.rating.events * 10 >= key.rating.sampled * 9;
    let best = candidates.iter().find(|key| key.is_usable(reading.roles.templates) && (!is_cut || is_whole(key)));
    let mut others = candidates.iter().filter(|key| best.is_none_or(|best| best.key != key.key));
    if let Some(RatedKey { name, rating, .. }) = others.clone().find(|key| key.is_lonely()).filter(|_| !is_cut) {
        notices.push(Notice::LonelyKey { name: name.clone(), traces: rating.traces, events: rating.events });
    }
    let Some(best) = best else {
        notices.extend((!is_cut).then_some(Notice::NoKey));
        return Key::File;
    };
    let is_close = |rival: &&RatedKey| rival.rating.score > best.rating.score * RIVAL_KEY_SCORE;
    if let Some(rival) = others.next().filter(is_close).filter(|_| best.declared().is_none()) {
        notices.push(Notice::RivalKey { chosen: best.name.clone(), rival: rival.name.clone() });
    }
    best.key.clone()
}

/// The key to use, followed by the other candidates; and what should be said about the choice.
pub fn choose(reading: &Reading, settings: &ReadSettings) -> Result<(Vec<RatedKey>, Vec<Notice>)> {
    let (mut candidates, mut notices) = (candidates(reading), Vec::new());
    let client = reading.roles.client.map(|field| reading.table.fields.name(field));
    let key = match settings.trace_by.as_deref().or(reading.format.own_key()).or(client) {
        Some(trace_by) => {
            named(reading, settings, trace_by).map_err(|error| error.in_file(reading.files.sources[0].name()))?
        }
        None if reading.format.is_sequences() => Key::Record,
        None => guessed(reading, settings, &candidates, &mut notices),
    };
    candidates.retain(|other| other.key != key);
    candidates.insert(0, RatedKey::new(reading, key));
    candidates.truncate(KEYS_OFFERED);
    Ok((candidates, notices))
}
