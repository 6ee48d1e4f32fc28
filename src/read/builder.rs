//! Records to rows of the event table: the one place that gives fields their parts. It groups nothing.

use super::account::Account;
use super::messages::Messages;
use super::records::Record;
use super::time::{Clocks, duration};
use super::values::ValueNames;
use super::vocabulary;
use crate::error::{Limit, Reason, Result, fail};
use crate::limits;
use crate::log::{Column, EventTable, Field, Fields, NONE, Names, Place, Row, Value};
use regex::bytes::{CaptureLocations, Regex};

/// What puts the events of a trace in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    AsRead,
    ByTime,
    /// A call stands where it begins, though it is read where it ends.
    ByLine,
}

/// Which field plays which part.
#[derive(Clone)]
pub(crate) struct Roles {
    /// Joined by spaces.
    pub event: Vec<Field>,
    pub caller: Option<Field>,
    pub callee: Option<Field>,
    pub time: Option<Field>,
    pub order: Order,
    pub end_time: Option<Field>,
    /// With its unit in nanoseconds, if its name has one.
    pub duration: Option<(Field, Option<i64>)>,
    pub templates: bool,
    /// Whether values are looked for in the whole line, and not only in its message.
    pub values_in_line: bool,
    /// For the paths of a web site: the field that tells its visitors apart.
    pub client: Option<Field>,
}

/// Regular expressions of the settings. They see a record's text, which is not kept.
#[derive(Default, Clone)]
pub struct Expressions {
    /// With the field that its match becomes.
    pub key: Option<(Field, Regex, CaptureLocations)>,
    pub start: Option<Regex>,
}

/// Parts a wording: its label, caller and callee. No text has this byte.
pub const PART: u8 = 0xff;

pub struct Builder {
    roles: Roles,
    expressions: Expressions,
    /// By field: whether it plays a part.
    has_role: Vec<bool>,
    /// The fields whose values a wording fixes, and those values for each wording.
    fixed: Vec<Field>,
    fixed_values: Vec<Value>,
    is_fixed: Vec<bool>,
    /// The names, in their plain form, of fields to keep whole. Fields from `examined` on are yet to be compared.
    pins: Vec<String>,
    examined: Field,
    scratch: [Vec<u8>; 2],
    pub messages: Messages,
    pub clocks: Clocks,
    pub wordings: Names,
    pub starts: Column,
    /// Without its kinds, times and fields as yet.
    pub table: EventTable,
}

impl Builder {
    pub fn new(roles: Roles, expressions: Expressions, clocks: Clocks, values: ValueNames, pins: &[String]) -> Self {
        let ends = [roles.caller, roles.callee].into_iter().flatten();
        let is_verbatim = roles.event.len() == 1 && !roles.templates && roles.client.is_none();
        let fixed: Vec<Field> = ends.clone().chain(roles.event.first().copied().filter(|_| is_verbatim)).collect();
        let times = [roles.time, roles.end_time, roles.duration.map(|duration| duration.0)].into_iter().flatten();
        let mut has_role = Vec::new();
        for field in ends.chain(times).chain(roles.event.iter().copied()) {
            has_role.resize(has_role.len().max(field as usize + 1), false);
            has_role[field as usize] = true;
        }
        Builder {
            is_fixed: (0..has_role.len() as Field).map(|field| fixed.contains(&field)).collect(),
            roles,
            expressions,
            has_role,
            fixed,
            fixed_values: vec![],
            pins: pins.iter().map(|name| vocabulary::plain(name)).collect(),
            examined: 0,
            scratch: Default::default(),
            messages: Messages::new(values),
            clocks,
            wordings: Names::default(),
            starts: Column::default(),
            table: EventTable::default(),
        }
    }

    #[inline]
    pub fn needs_text(&self, field: Field) -> bool {
        self.has_role.get(field as usize) == Some(&true) || self.has_expression()
    }

    #[inline]
    pub fn has_expression(&self) -> bool {
        self.expressions.key.is_some() || self.expressions.start.is_some()
    }

    /// Settles which of the fields met since the last call are kept whole, and which not at all.
    #[inline]
    pub fn examine_fields(&mut self, fields: &mut Fields) {
        while (self.examined as usize) < fields.names.len() {
            let field = self.examined;
            let name = fields.name(field);
            let is_message = self.roles.templates && self.roles.event == [field];
            if self.pins.contains(&vocabulary::plain(name))
                || vocabulary::rank(vocabulary::TRACE, name).is_some()
                || self.fixed.contains(&field)
            {
                fields.pin(field);
            } else if is_message || [self.roles.time, self.roles.end_time].contains(&Some(field)) {
                fields.give_up(field);
            }
            self.examined += 1;
        }
    }

    fn check_size(&self) -> Result<()> {
        if self.wordings.len() > limits::KINDS {
            fail!(Limit::Kinds);
        }
        if self.table.len() > limits::EVENTS {
            fail!(Limit::Events);
        }
        Ok(())
    }

    pub fn sequence<'w>(&mut self, place: Place, events: impl Iterator<Item = &'w [u8]>) -> Result<()> {
        let before = self.table.len();
        for event in events {
            if self.expressions.start.as_ref().is_some_and(|start| start.is_match(event)) {
                self.starts.set(self.table.len(), 1);
            }
            self.table.wordings.push(self.wordings.intern(event).into());
        }
        if self.table.len() > before {
            self.table.places.push(place);
            self.table.places.record_ends.push(self.table.wordings.len() as u32);
        }
        self.check_size()
    }

    pub fn record(
        &mut self,
        place: Place,
        record: &Record,
        raw: &[u8],
        fields: &mut Fields,
        account: &mut Account,
    ) -> Result<Option<Row>> {
        let with_values = match self.roles.event.last() {
            _ if self.roles.values_in_line => raw,
            Some(&field) if self.roles.templates => record.get(field).unwrap_or(b""),
            _ => b"",
        };
        let Some(wording) = self.wording(record, with_values) else {
            account.add(Reason::NoEvent, place, raw);
            return Ok(None);
        };
        let row = Row(self.table.len() as u32);
        self.table.wordings.push(wording.into());
        self.table.places.push(place);
        self.examine_fields(fields);
        self.keep_fields(row, wording as usize, record, fields);
        if self.has_expression() {
            self.match_expressions(row, record, raw, fields);
        }

        let time = match self.roles.time {
            Some(field) => self.clocks.set_text(row, record.get(field)),
            None => record.extras.time.inspect(|&time| self.clocks.set_instant(row, time)),
        };
        if time.is_none() && self.roles.order == Order::ByTime {
            account.add(Reason::NoTime, place, raw);
        }
        let mut lasted = record.extras.duration.or_else(|| self.duration_in_fields(record, time));
        if self.roles.templates {
            lasted = lasted.or(self.messages.keep_values(row, with_values, record, fields));
        }
        if let Some(lasted @ 0..) = lasted {
            self.table.durations.set(row.index(), lasted as u64 + 1);
        }
        if let Some(parent) = record.extras.parent {
            self.table.parents.set(row.index(), (row.0 - parent.0).into());
        }
        self.check_size().map(|()| Some(row))
    }

    #[inline]
    fn keep_fields(&mut self, row: Row, wording: usize, record: &Record, fields: &mut Fields) {
        let first = wording * self.fixed.len();
        if self.fixed_values.len() == first {
            let value = |&field: &Field| record.get(field).map_or(Value::NONE, |text| fields.intern(text));
            self.fixed_values.extend(self.fixed.iter().map(value));
        }
        for (&field, &value) in self.fixed.iter().zip(&self.fixed_values[first..]) {
            fields.set(field, row, value);
        }
        for (field, text) in record.fields().filter(|(field, _)| self.is_fixed.get(*field as usize) != Some(&true)) {
            let value = fields.code(field, text);
            fields.set(field, row, value);
        }
        for &(field, value) in &record.coded {
            fields.set(field, row, value);
        }
    }

    fn match_expressions(&mut self, row: Row, record: &Record, raw: &[u8], fields: &mut Fields) {
        if let Some((field, regex, locations)) = &mut self.expressions.key
            && let Some(whole) = regex.captures_read(locations, raw)
        {
            let group = (1..locations.len()).find_map(|group| locations.get(group));
            let key = super::records::mended(group.map_or(whole.as_bytes(), |(start, end)| &raw[start..end]));
            let value = fields.intern(key.as_bytes());
            fields.set(*field, row, value);
        }
        let Some(start) = &self.expressions.start else { return };
        let whole = record.extras.original.as_ref().map_or(raw, |original| original.as_bytes());
        let labels = self.roles.event.iter().filter_map(|&field| record.get(field));
        if labels.chain([whole]).any(|text| start.is_match(text)) {
            self.starts.set(row.index(), 1);
        }
    }

    #[inline]
    fn duration_in_fields(&mut self, record: &Record, time: Option<i64>) -> Option<i64> {
        match (self.roles.duration, self.roles.end_time) {
            (Some((field, unit)), _) => duration(record.get(field)?, unit),
            (None, Some(field)) => self.clocks.read_end(record.get(field)?)?.checked_sub(time?),
            (None, None) => None,
        }
    }

    #[inline]
    fn wording(&mut self, record: &Record, with_values: &[u8]) -> Option<u32> {
        let [joined, name] = &mut self.scratch;
        let without_query = |value| if self.roles.client.is_some() { before_query(value) } else { value };
        let mut label = match self.roles.event[..] {
            // In a structured log the other fields may be all that a record has to say.
            [field] => record.get(field).map(without_query).or(self.roles.templates.then_some(b"(no message)"))?,
            _ => {
                joined.clear();
                for value in self.roles.event.iter().filter_map(|&field| record.get(field)) {
                    joined.extend_from_slice(without_query(value));
                    joined.push(b' ');
                }
                joined.split_last()?.1
            }
        };
        if self.roles.templates {
            let stamp = if self.roles.values_in_line { record.extras.stamp.clone() } else { 0..0 };
            label = self.messages.shape(with_values, stamp, label);
        }
        if self.roles.caller.is_none() && self.roles.callee.is_none() {
            return Some(self.wordings.intern(label));
        }
        name.clear();
        name.extend_from_slice(label);
        for field in [self.roles.caller, self.roles.callee] {
            name.push(PART);
            name.extend_from_slice(record.get(field.unwrap_or(NONE)).unwrap_or(b""));
        }
        Some(self.wordings.intern(name))
    }
}

fn before_query(path: &[u8]) -> &[u8] {
    &path[..memchr::memchr2(b'?', b'#', path).map_or(path.len(), |at| at.max(1))]
}
