//! Where one rule, or a file of rules, holds and breaks.

use super::{Js, from_js, to_js, written};
use crate::learn::Playground;
use crate::macros::{apply, shared_type};
use crate::view::{Case, FaultGroup};
use crate::{Audit, CaseSet, Chart};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A rule held against the log.
#[apply(shared_type)]
pub struct Inspected {
    chart: Chart,
    faults: Vec<FaultGroup>,
    unknown_events: Vec<String>,
}

/// An audit without its findings, which are fetched a page at a time.
#[apply(shared_type)]
pub struct AuditSummary {
    audit: Audit,
    findings: usize,
    failing: usize,
    /// The rules that hold clearly less often than they did.
    changed: Vec<crate::view::AuditedRule>,
}

/// A rule or path with its evidence.
#[wasm_bindgen]
pub struct Inspection(pub(super) crate::Inspection);

#[wasm_bindgen]
impl Inspection {
    /// Its chart, counts and groups of violations.
    pub fn summary(&self) -> Js<Ts<Inspected>> {
        to_js(&Inspected {
            chart: self.0.chart.clone(),
            faults: self.0.faults.iter().take(200).cloned().collect(),
            unknown_events: self.0.unknown_events().to_vec(),
        })
    }

    /// One instance or violation.
    pub fn case(&self, set: Ts<CaseSet>, nth: usize) -> Js<Option<Ts<Case>>> {
        self.0.cases(from_js(set)?, nth).next().as_ref().map(to_js).transpose()
    }

    /// The number of the first violation in a trace (from 1).
    #[wasm_bindgen(js_name = firstBrokenIn)]
    pub fn first_broken_in(&self, trace: usize) -> Option<usize> {
        self.0.first_broken_in(trace)
    }

    /// A set of cases, as CSV or JSON.
    pub fn table(&self, set: Ts<CaseSet>, csv: bool) -> Js<String> {
        Ok(written(self.0.table(from_js(set)?), csv))
    }

    /// The rule beside one of its cases.
    pub fn playground(&self, set: Ts<CaseSet>, nth: usize) -> Js<Ts<Playground>> {
        to_js(&self.0.playground(from_js(set)?, nth))
    }
}

/// The outcome of a check.
#[wasm_bindgen]
pub struct Checked(pub(super) Audit);

#[wasm_bindgen]
impl Checked {
    /// Everything but the findings.
    pub fn summary(&self) -> Js<Ts<AuditSummary>> {
        let Audit { traces, failed_traces, rules, findings } = &self.0;
        let audit = Audit { traces: *traces, failed_traces: *failed_traces, rules: rules.clone(), findings: vec![] };
        to_js(&AuditSummary {
            audit,
            findings: findings.len(),
            failing: findings.iter().filter(|finding| finding.fails).count(),
            changed: self.0.changed().cloned().collect(),
        })
    }

    /// Some findings: those that fail the check, and then the notes.
    pub fn findings(&self, offset: usize, limit: usize) -> Js<Vec<Ts<crate::view::Finding>>> {
        let those = |fails: bool| self.0.findings.iter().filter(move |finding| finding.fails == fails);
        those(true).chain(those(false)).skip(offset).take(limit).map(to_js).collect()
    }

    /// All findings, as CSV or JSON.
    pub fn table(&self, csv: bool) -> String {
        written(self.0.table(), csv)
    }
}
