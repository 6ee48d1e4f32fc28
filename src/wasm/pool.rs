//! Sharing a search among the page's workers. The npm package does not export this.

use super::search::Search;
use super::{Js, thrown};
use wasm_bindgen::prelude::*;

/// The side of the worker that owns a search.
#[wasm_bindgen]
pub struct Pool;

#[wasm_bindgen]
impl Pool {
    /// The plan under way.
    #[wasm_bindgen(js_name = planName)]
    pub fn plan_name(search: &Search) -> Option<String> {
        search.0.plan_name()
    }

    /// How many helpers are worth starting now.
    #[wasm_bindgen(js_name = helpersWanted)]
    pub fn helpers_wanted(search: &mut Search) -> usize {
        search.0.helpers_wanted()
    }

    /// What a helper needs of the log.
    #[wasm_bindgen(js_name = packedCorpus)]
    pub fn packed_corpus(search: &mut Search) -> Vec<u32> {
        search.0.packed_corpus()
    }

    /// Whether only the helpers have work left.
    #[wasm_bindgen(js_name = isWaiting)]
    pub fn is_waiting(search: &Search) -> bool {
        search.0.is_waiting()
    }

    /// The next task of `plan`, if there is one.
    pub fn claim(search: &mut Search, plan: &str) -> Option<usize> {
        search.0.claim(plan)
    }

    /// Takes what a helper has found.
    pub fn deliver(search: &mut Search, plan: &str, found: &[u32], finished_tasks: usize) {
        search.0.deliver(plan, found, finished_tasks);
    }
}

/// Runs tasks of another worker's search.
#[wasm_bindgen]
pub struct Helper(crate::search::Helper);

#[wasm_bindgen]
impl Helper {
    /// From a search's plan name and packed corpus.
    #[wasm_bindgen(constructor)]
    pub fn new(plan: &str, corpus: &[u32]) -> Js<Helper> {
        Ok(Helper(crate::search::Helper::new(plan, corpus).map_err(thrown)?))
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
