//! A search, and the pool workers that share it.

use super::{Js, all_to_js, from_js, to_js, written};
use crate::Listing;
use crate::view::{Detail, Row, Status, Suspect};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A search and its results.
#[wasm_bindgen]
pub struct Search(pub(super) crate::Search);

#[wasm_bindgen]
impl Search {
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
    pub fn suspects_table(&self, csv: bool) -> String {
        written(self.0.suspects_table(), csv)
    }

    /// The listing, as CSV or JSON.
    pub fn table(&self, listing: Ts<Listing>, csv: bool) -> Js<String> {
        Ok(written(self.0.table(&from_js(listing)?), csv))
    }

    /// The rows as the command writes them. Streamed patterns and paths are then forgotten.
    #[wasm_bindgen(js_name = drainTsv)]
    pub fn drain_tsv(&mut self) -> Js<String> {
        let mut rows = Vec::new();
        self.0.drain_tsv(&Listing::default(), &mut rows);
        Ok(String::from_utf8(rows)?)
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

    /// For a pool: the plan under way.
    #[wasm_bindgen(js_name = planName)]
    pub fn plan_name(&self) -> Option<String> {
        self.0.plan_name()
    }

    /// For a pool: how many helpers are worth starting now.
    #[wasm_bindgen(js_name = helpersWanted)]
    pub fn helpers_wanted(&mut self) -> usize {
        self.0.helpers_wanted()
    }

    /// For a pool: what a helper needs of the log.
    #[wasm_bindgen(js_name = packedCorpus)]
    pub fn packed_corpus(&mut self) -> Vec<u32> {
        self.0.packed_corpus()
    }

    /// For a pool: whether only the helpers have work left.
    #[wasm_bindgen(js_name = isWaiting)]
    pub fn is_waiting(&self) -> bool {
        self.0.is_waiting()
    }

    /// For a pool: the next task of `plan`, if there is one.
    pub fn claim(&mut self, plan: &str) -> Option<usize> {
        self.0.claim(plan)
    }

    /// For a pool: takes what a helper has found.
    pub fn deliver(&mut self, plan: &str, found: &[u32], finished_tasks: usize) {
        self.0.deliver(plan, found, finished_tasks);
    }
}

/// Runs tasks of another worker's search.
#[wasm_bindgen]
pub struct Helper(crate::workspace::Helper);

#[wasm_bindgen]
impl Helper {
    /// From a search's plan name and packed corpus.
    #[wasm_bindgen(constructor)]
    pub fn new(plan: &str, corpus: &[u32]) -> Js<Helper> {
        Ok(Helper(crate::workspace::Helper::new(plan, corpus)?))
    }

    /// Begins a claimed task.
    pub fn start(&mut self, task: usize) {
        self.0.miner.start(self.0.tasks[task]);
    }

    /// Works for a few milliseconds. Returns whether the task is done.
    pub fn step(&mut self) -> Js<bool> {
        self.0.miner.step()?;
        Ok(!self.0.miner.is_busy())
    }

    /// What was found since the last call, to be delivered.
    pub fn take(&mut self) -> Vec<u32> {
        self.0.miner.take().pack()
    }
}
