//! A search and its results.

use super::scenarios::Scenarios;
use super::task::Task;
use super::{Js, all_to_js, from_js, thrown, to_js, written};
use crate::Listing;
use crate::view::{Detail, Row, Status, Suspect};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A search and its results.
#[wasm_bindgen]
pub struct Search(pub(super) crate::Search);

#[wasm_bindgen]
impl Search {
    /// Holds a finished overview against the log's scenarios, whose usual branches then make no trace a suspect.
    pub fn explain(&mut self, scenarios: &Scenarios) {
        self.0.explain(&scenarios.0);
    }

    /// Works for a few milliseconds. Returns whether the search is over.
    pub fn step(&mut self) -> Js<bool> {
        Ok(self.0.step()?)
    }

    /// Runs to the end.
    pub fn finish(&mut self) -> Js<()> {
        Ok(self.0.finish(|_| Ok(()))?)
    }

    /// Ends it now. What was found stays.
    pub fn stop(&mut self) {
        self.0.stop();
    }

    /// How it stands.
    pub fn status(&self) -> Js<Ts<Status>> {
        to_js(&self.0.status())
    }

    /// How many results the listing has.
    pub fn count(&self, listing: Ts<Listing>) -> Js<usize> {
        Ok(self.0.count(&from_js(listing)?))
    }

    /// Up to `limit` results from `offset` on.
    pub fn rows(&self, listing: Ts<Listing>, offset: usize, limit: usize) -> Js<Vec<Ts<Row>>> {
        all_to_js(self.0.rows(&from_js(listing)?, offset, limit))
    }

    /// One result, with premise number `premise` marked.
    pub fn detail(&self, id: usize, premise: usize) -> Js<Option<Ts<Detail>>> {
        self.0.detail(id, premise).as_ref().map(to_js).transpose()
    }

    /// The oddest traces, once an overview is done.
    pub fn suspects(&self) -> Js<Vec<Ts<Suspect>>> {
        all_to_js(self.0.suspects())
    }

    /// The suspects, as CSV or JSON.
    #[wasm_bindgen(js_name = suspectsTable)]
    pub fn suspects_table(&self, csv: bool) -> Js<String> {
        written(self.0.suspects_table(), csv)
    }

    /// The listing, as CSV or JSON.
    pub fn table(&self, listing: Ts<Listing>, csv: bool) -> Js<String> {
        written(self.0.table(&from_js(listing)?), csv)
    }

    /// The rows as the command writes them. Streamed patterns and paths are then forgotten.
    #[wasm_bindgen(js_name = drainTsv)]
    pub fn drain_tsv(&mut self) -> Js<String> {
        let mut rows = Vec::new();
        self.0.drain_tsv(&Listing::default(), &mut rows);
        String::from_utf8(rows).map_err(thrown)
    }

    /// The text of a rules file.
    #[wasm_bindgen(js_name = ruleFile)]
    pub fn rule_file(&self) -> Js<String> {
        Ok(self.0.rule_file(&Listing::default())?.to_file())
    }

    /// One self-contained HTML file.
    pub fn report(&self, listing: Ts<Listing>, raw_lines: bool) -> Js<String> {
        Ok(self.0.report(&from_js(listing)?, raw_lines)?)
    }

    /// `ruleFile` in steps.
    #[wasm_bindgen(js_name = startRuleFile)]
    pub fn start_rule_file(&self) -> Js<Task> {
        Ok(Task::new(self.0.start_rule_file(&Listing::default())?, |file| file.to_file()))
    }

    /// `report` in steps.
    #[wasm_bindgen(js_name = startReport)]
    pub fn start_report(&self, listing: Ts<Listing>, raw_lines: bool) -> Js<Task> {
        Ok(Task::new(self.0.start_report(&from_js(listing)?, raw_lines), |html| html))
    }
}
