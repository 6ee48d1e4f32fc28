//! One id under several spellings: `order 7` in a message, `order_id` in one file and `Order ID` in the next.

use super::files::Files;
use super::vocabulary::{self, plain, rank};
use crate::log::{EventTable, Field, Origin, Row, Value};
use crate::thresholds::SAMPLE_RECORDS;
use foldhash::HashSet;
use std::collections::BTreeMap;

fn thing_named(name: &str) -> String {
    if rank(vocabulary::TRACE, name).is_some() {
        return vocabulary::TRACE[0].into();
    }
    let name = plain(name.strip_prefix("message.").unwrap_or(name));
    name.strip_suffix("id").filter(|thing| !thing.is_empty()).unwrap_or(&name).into()
}

/// Gives each such field the others' values where it has none. They must share values, or else never share a file.
pub fn share_values(table: &mut EventTable, files: &Files) {
    let fields = &table.fields;
    let mut by_thing: BTreeMap<String, Vec<Field>> = BTreeMap::new();
    for field in fields
        .all()
        .filter(|&field| fields.has_values(field) && matches!(fields.origin(field), Origin::Record | Origin::Message))
    {
        by_thing.entry(thing_named(fields.name(field))).or_default().push(field);
    }
    let mut pairs = Vec::new();
    for namesakes in by_thing.values().filter(|namesakes| (2..=6).contains(&namesakes.len())) {
        let first_values = |&field: &Field| {
            let found: Vec<(Row, Value)> = fields.values(field).take(SAMPLE_RECORDS).collect();
            let files: HashSet<usize> = found.iter().map(|found| files.index_of(table.place(found.0))).collect();
            (field, files, found.into_iter().map(|found| found.1).collect::<HashSet<_>>())
        };
        let all: Vec<_> = namesakes.iter().map(first_values).collect();
        for (one, other) in
            all.iter().flat_map(|one| all.iter().map(move |other| (one, other))).filter(|(one, other)| one.0 != other.0)
        {
            let (shared, fewest) = (one.2.intersection(&other.2).count(), one.2.len().min(other.2.len()));
            let are_apart = one.1.is_disjoint(&other.1)
                && fields.origin(one.0) == Origin::Record
                && fields.origin(other.0) == Origin::Record;
            let differs = |(row, value)| ![Value::NONE, value].contains(&fields.get(other.0, row));
            let agree =
                || fields.values(one.0).take(SAMPLE_RECORDS).filter(|&found| differs(found)).count() * 10 < one.2.len();
            pairs.extend((are_apart || (shared > 1 && shared * 3 >= fewest && agree())).then_some((one.0, other.0)));
        }
    }
    pairs.into_iter().for_each(|(one, other)| table.fields.fill_from(one, other));
}
