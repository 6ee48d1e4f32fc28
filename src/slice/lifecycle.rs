//! An activity that has one record for its start and one for its completion is one event, which lasts from one to the other.

use crate::log::{EventTable, Field, Groups, Kind, Position, Row, Value};
use foldhash::HashMap;
use std::collections::VecDeque;

#[derive(Default)]
pub(crate) struct Activities {
    /// For each start that has its completion: that.
    pub completions: HashMap<Row, Row>,
}

impl Activities {
    /// Takes each completion out of its trace, if an earlier start is open.
    pub fn pair(groups: &mut Groups, table: &EventTable, lifecycle: Field) -> Self {
        let mut stages: HashMap<Value, [bool; 2]> = HashMap::default();
        let mut open: HashMap<Kind, VecDeque<Row>> = HashMap::default();
        let (mut completions, mut is_kept) = (HashMap::default(), Vec::with_capacity(groups.events()));
        for group in 0..groups.len() {
            open.clear();
            for row in groups.get(group) {
                let stage = table.fields.get(lifecycle, row);
                let [starts, completes] = *stages.entry(stage).or_insert_with(|| {
                    ["start", "complete"].map(|name| table.fields.text(stage).eq_ignore_ascii_case(name))
                });
                let waiting = open.entry(table.kind(row)).or_default();
                waiting.extend(starts.then_some(row));
                let start = waiting.pop_front_if(|_| completes);
                completions.extend(start.map(|start| (start, row)));
                is_kept.push(start.is_none());
            }
        }
        groups.retain(|_, Position(at)| is_kept[at]);
        Activities { completions }
    }

    /// The stage of an event that is no whole activity, such as a start that never completes.
    pub fn lone_stage(&self, table: &EventTable, lifecycle: Field, row: Row) -> Value {
        let stage = table.fields.get(lifecycle, row);
        let is_whole = self.completions.contains_key(&row) || table.fields.text(stage).eq_ignore_ascii_case("complete");
        if is_whole { Value::NONE } else { stage }
    }
}
