//! Mined scenarios, and single traces.

use super::Workspace;
use crate::error::{Result, RuleError};
use crate::outline::{Outlines, Singles, process_tree};
use crate::present::{DistinctTrace, Outline, ScenarioQuery, Scenarios, TraceName, ptml, traces};
use crate::work::Task;
use std::rc::Rc;

impl Workspace {
    /// The few scenarios that together tell the log.
    pub fn scenarios(&self, query: ScenarioQuery) -> Result<Scenarios> {
        self.start_scenarios(query).finish()
    }

    /// [`Workspace::scenarios`] in steps.
    pub fn start_scenarios(&self, query: ScenarioQuery) -> Task<Scenarios> {
        let log = self.log.clone();
        Task::new(|meter| async move {
            let (detail, work) = query.effort()?;
            Ok(Scenarios { outlines: Rc::new(Outlines::new(&log, detail, work, &meter).await), log })
        })
    }

    /// One process tree for whole traces as PTML, in steps.
    pub fn start_process_tree(&self, query: ScenarioQuery) -> Task<String> {
        let log = self.log.clone();
        Task::new(|meter| async move {
            let (detail, work) = query.effort()?;
            Ok(ptml(&process_tree(&log, detail, work, &meter).await, log.log()))
        })
    }

    /// The log under the key of an outline's cases. Their trace numbers count in this.
    pub fn of_outline(&self, outline: &Outline) -> Workspace {
        if Rc::ptr_eq(&self.log, &outline.mined.log) {
            self.clone()
        } else {
            Workspace::of(outline.mined.log.clone(), self.like.clone())
        }
    }

    /// One trace (from 1), to be drawn.
    pub fn trace(&self, trace: usize) -> Result<Outline> {
        let no_such = || RuleError::NoSuchTrace { key: format!("#{trace}"), matches: 0, examples: vec![] };
        let own = trace.checked_sub(1).filter(|&own| own < self.log.log().traces.len()).ok_or_else(no_such)?;
        Ok(Outline::new(Rc::new(self.singles.get_or_init(|| Singles::new(self.log.clone())).outline(own))))
    }

    /// The traces that have this key. Failing that, it may be `#N`, or a part of just one key.
    pub fn find_traces(&self, key: &str) -> Result<Vec<usize>> {
        traces::find(&self.log, key)
    }

    /// The key of a trace (from 1), and its place among those like it.
    pub fn trace_name(&self, trace: usize) -> Option<TraceName> {
        traces::name(&self.log, trace)
    }

    /// How many distinct traces there are.
    pub fn distinct_count(&self) -> usize {
        self.log.merged().copies.len()
    }

    /// Some of the distinct traces, the commonest first.
    pub fn distinct_traces(&self, offset: usize, limit: usize) -> Vec<DistinctTrace> {
        traces::distinct(&self.log, offset, limit)
    }

    /// One copy of a distinct trace. Both count from 0.
    pub fn copy_of(&self, distinct: usize, copy: usize) -> Option<TraceName> {
        traces::copy(&self.log, distinct, copy)
    }
}
