//! Keeping only some traces: by the values that their events have, and by when they begin.

use crate::error::{Result, SettingError, fail};
use crate::log::{Calendar, Field, Fields, Groups, Row, Times, Value};
use crate::read::{Condition, Notice, ReadSettings, Reading, Stamp, read_instant, vocabulary};
use foldhash::{HashMap, HashSet};

pub(crate) struct Filter {
    pub conditions: Vec<(Field, Condition)>,
    pub since: Option<String>,
    pub until: Option<String>,
}

/// Tells whether a row has a value, in any letter case. Each distinct value is compared once.
struct ValueTest<'a> {
    fields: &'a Fields,
    field: Field,
    wanted: String,
    verdicts: HashMap<Value, bool>,
}

impl ValueTest<'_> {
    fn is(&mut self, value: Value) -> bool {
        *self.verdicts.entry(value).or_insert_with(|| self.fields.text(value).to_lowercase() == self.wanted)
    }
}

impl Filter {
    pub fn new(reading: &Reading, settings: &ReadSettings) -> Result<Self> {
        let bind = |condition: &Condition| {
            Ok((vocabulary::require(&reading.table.fields, &condition.field)?, condition.clone()))
        };
        let conditions = settings.conditions.iter().map(bind).collect::<Result<_>>()?;
        Ok(Filter { conditions, since: settings.since.clone(), until: settings.until.clone() })
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.conditions.iter().map(|condition| condition.0)
    }

    pub fn is_by_time(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// If its times say more than the log's stamps do.
    pub fn too_exact(&self, times: &Times) -> Option<Notice> {
        let &Times::Instants { calendar: own @ (Calendar::Yearless | Calendar::TimeOfDay), .. } = times else {
            return None;
        };
        let mut given =
            [&self.since, &self.until].into_iter().flatten().filter_map(|text| Stamp::parse(text.trim().as_bytes()));
        let says_more = given.any(|stamp| ![own, Calendar::TimeOfDay].contains(&stamp.calendar()));
        says_more.then_some(Notice::FilterTooExact { has_days: own == Calendar::Yearless })
    }

    /// Each part, as it was given.
    pub fn words(&self) -> Vec<String> {
        let times = [("since", &self.since), ("until", &self.until)];
        let times = times.into_iter().filter_map(|(name, time)| Some(format!("{name} {}", time.as_ref()?)));
        self.conditions.iter().map(|condition| condition.1.to_string()).chain(times).collect()
    }

    pub fn apply(&self, groups: &mut Groups, fields: &Fields, times: &Times) -> Result<()> {
        if self.conditions.is_empty() && !self.is_by_time() {
            return Ok(());
        }
        let mut is_kept = self.by_time(groups, times)?;
        for (field, Condition { value, is_wanted, .. }) in &self.conditions {
            let mut test =
                ValueTest { fields, field: *field, wanted: value.to_lowercase(), verdicts: HashMap::default() };
            let by_further: HashSet<Row> =
                fields.further(*field).filter(|found| test.is(found.1)).map(|found| found.0).collect();
            for (group, is_kept) in is_kept.iter_mut().enumerate().filter(|(_, is_kept)| **is_kept) {
                let has_it =
                    groups.get(group).any(|row| test.is(fields.get(test.field, row)) || by_further.contains(&row));
                *is_kept = has_it == *is_wanted;
            }
        }
        groups.retain(|group, _| is_kept[group]);
        Ok(())
    }

    /// For each group, whether it begins within the range. One that has no time does not.
    fn by_time(&self, groups: &Groups, times: &Times) -> Result<Vec<bool>> {
        if !self.is_by_time() {
            return Ok(vec![true; groups.len()]);
        }
        let Some(ranks) = times.ranks() else { fail!(SettingError::NoTimes) };
        let known = || ranks.iter().filter_map(Times::time_of);
        let span = [known().min().unwrap_or(0), known().max().unwrap_or(0)];
        let place = |text: &String| match read_instant(text, times, span) {
            Some(placed) => placed.map_err(|()| SettingError::NoDay(text.clone())),
            None => Err(SettingError::BadTime(text.clone())),
        };
        let since = self.since.as_ref().map(place).transpose()?.unwrap_or(i64::MIN);
        let until = self.until.as_ref().map(place).transpose()?.unwrap_or(i64::MAX);
        let begins = |group| groups.get(group).filter_map(|row| Times::time_of(ranks.get(row.index()))).min();
        Ok((0..groups.len()).map(|group| begins(group).is_some_and(|time| (since..=until).contains(&time))).collect())
    }
}
