//! Mined scenarios, and single traces.

use super::task::Task;
use super::workspace::Workspace;
use super::{Js, all_to_js, from_js, to_js, written};
use crate::macros::{apply, shared_type};
use crate::view::{Case, DistinctTrace, Folding, OutlineChart, ScenarioQuery, ScenarioRow, TraceName};
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

fn or_default<T: Tsify + DeserializeOwned + Default>(value: Option<Ts<T>>) -> Js<T> {
    Ok(value.map(from_js).transpose()?.unwrap_or_default())
}

/// All of a log's scenarios, briefly.
#[apply(shared_type)]
pub struct ScenarioList {
    rows: Vec<ScenarioRow>,
    /// That none can be trusted, and how much of the log they leave out.
    remarks: Vec<String>,
    /// Whether more search would find the same.
    is_settled: bool,
}

/// The few scenarios that together tell a log.
#[wasm_bindgen]
pub struct Scenarios(pub(super) crate::Scenarios);

#[wasm_bindgen]
impl Scenarios {
    /// The surest and largest first.
    pub fn list(&self) -> Js<Ts<ScenarioList>> {
        let rows = self.0.iter().map(|outline| outline.row()).collect();
        to_js(&ScenarioList { rows, remarks: self.0.remarks(), is_settled: self.0.is_settled() })
    }

    /// One of them, from 0.
    pub fn get(&self, scenario: usize) -> Option<Outline> {
        self.0.iter().nth(scenario).map(Outline)
    }

    /// The scenario that has the most events of a trace (from 1).
    #[wasm_bindgen(js_name = ofTrace)]
    pub fn of_trace(&self, trace: usize) -> Option<usize> {
        self.0.of_trace(trace)
    }
}

/// A mined scenario, or one trace, with its evidence.
#[wasm_bindgen]
pub struct Outline(crate::Outline);

#[wasm_bindgen]
impl Outline {
    /// Its chart, and a handle for each of the chart's parts.
    pub fn draw(&self, folding: Option<Ts<Folding>>) -> Js<Ts<OutlineChart>> {
        to_js(&self.0.draw(&or_default(folding)?))
    }

    /// One event of a handle's set, in its trace.
    pub fn case(&self, set: usize, nth: usize) -> Js<Option<Ts<Case>>> {
        self.0.cases(set, nth).next().as_ref().map(to_js).transpose()
    }

    /// What sets the traces of a set apart, where chance cannot explain it.
    pub fn causes(&self, set: usize) -> Vec<String> {
        self.0.causes(set)
    }

    /// The place in a set of its first event in a trace (from 1).
    #[wasm_bindgen(js_name = firstIn)]
    pub fn first_in(&self, set: usize, trace: usize) -> Option<usize> {
        self.0.first_in(set, trace)
    }

    /// A set, as CSV or JSON.
    pub fn table(&self, set: usize, csv: bool) -> Js<String> {
        written(self.0.table(set), csv)
    }
}

#[wasm_bindgen]
impl Workspace {
    /// The few scenarios that together tell the log.
    pub fn scenarios(&self, query: Option<Ts<ScenarioQuery>>) -> Js<Scenarios> {
        Ok(Scenarios(self.0.scenarios(or_default(query)?)?))
    }

    /// `scenarios` in steps.
    #[wasm_bindgen(js_name = startScenarios)]
    pub fn start_scenarios(&self, query: Option<Ts<ScenarioQuery>>) -> Js<Task> {
        Ok(Task::new(self.0.start_scenarios(or_default(query)?), Scenarios))
    }

    /// One process tree for whole traces, in steps. It gives the text of a PTML file.
    #[wasm_bindgen(js_name = startProcessTree)]
    pub fn start_process_tree(&self, query: Option<Ts<ScenarioQuery>>) -> Js<Task> {
        Ok(Task::new(self.0.start_process_tree(or_default(query)?), |text| text))
    }

    /// The log under the key of an outline's cases. Their trace numbers count in this.
    #[wasm_bindgen(js_name = ofOutline)]
    pub fn of_outline(&self, outline: &Outline) -> Workspace {
        Workspace(self.0.of_outline(&outline.0))
    }

    /// One trace (from 1), to be drawn.
    pub fn trace(&self, trace: usize) -> Js<Outline> {
        Ok(Outline(self.0.trace(trace)?))
    }

    /// The traces that have this key. Failing that, it may be `#N`, or a part of just one key.
    #[wasm_bindgen(js_name = findTraces)]
    pub fn find_traces(&self, key: &str) -> Js<Vec<usize>> {
        Ok(self.0.find_traces(key)?)
    }

    /// The key of a trace (from 1), and its place among those like it.
    #[wasm_bindgen(js_name = traceName)]
    pub fn trace_name(&self, trace: usize) -> Js<Option<Ts<TraceName>>> {
        self.0.trace_name(trace).as_ref().map(to_js).transpose()
    }

    /// How many distinct traces there are.
    #[wasm_bindgen(js_name = distinctCount)]
    pub fn distinct_count(&self) -> usize {
        self.0.distinct_count()
    }

    /// Some of the distinct traces, the commonest first.
    #[wasm_bindgen(js_name = distinctTraces)]
    pub fn distinct_traces(&self, offset: usize, limit: usize) -> Js<Vec<Ts<DistinctTrace>>> {
        all_to_js(self.0.distinct_traces(offset, limit))
    }

    /// One copy of a distinct trace. Both count from 0.
    #[wasm_bindgen(js_name = copyOf)]
    pub fn copy_of(&self, distinct: usize, copy: usize) -> Js<Option<Ts<TraceName>>> {
        self.0.copy_of(distinct, copy).as_ref().map(to_js).transpose()
    }
}
