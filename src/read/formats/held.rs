//! The fields of records that a reader holds back until it knows their order.

use super::scalar::Scalar;
use crate::log::{Column, Field, Value};
use crate::read::records::Records;

/// A field with its value, unless the field does not keep that.
pub fn coded(records: &mut Records, name: &str, value: &Scalar) -> Option<(Field, Value)> {
    let field = records.field(name);
    let value = records.wants(field).then(|| records.code(field, &value.scalar()))?;
    (value != Value::NONE).then_some((field, value))
}

#[derive(Default)]
pub struct HeldFields {
    fields: Column,
    values: Column,
    /// For each record, one past its last value.
    ends: Column,
}

impl HeldFields {
    /// Adds the next record's.
    pub fn push(&mut self, values: impl IntoIterator<Item = (Field, Value)>) {
        for (field, value) in values {
            self.fields.push(field.into());
            self.values.push(value.0);
        }
        self.ends.push(self.values.len() as u64);
    }

    pub fn give(&self, record: usize, records: &mut Records) {
        let start = record.checked_sub(1).map_or(0, |before| self.ends.get(before));
        for at in start as usize..self.ends.get(record) as usize {
            records.set_coded(self.fields.get(at) as Field, Value(self.values.get(at)));
        }
    }
}
