//! Checking the log against a rules file.

use super::Workspace;
use crate::check::{Checker, TraceCopy, Violation};
use crate::discover::is_rare;
use crate::error::{Result, fail};
use crate::log::Kind;
use crate::macros::{apply, shared_type};
use crate::pattern::Rule;
use crate::save::{RuleFile, SavedRule, Table};
use crate::words::{count, number, shorten};
use foldhash::{HashMap, HashSet};
use serde_json::json;

/// What a finding is.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum FindingKind {
    /// A rule is broken.
    Violation,
    /// An event that the first log never had.
    Unknown,
    /// An event that it had in under one trace in a thousand.
    Rare,
}

/// One fault in one trace. A fault that breaks several rules is reported once.
#[apply(shared_type)]
pub struct Finding {
    /// The trace's number, from 1.
    pub trace: usize,
    /// The trace's key.
    pub trace_name: String,
    /// The file.
    pub file: String,
    /// The line there.
    pub line: u64,
    /// The event's number in the trace, from 0.
    pub event: u32,
    /// What it is.
    pub kind: FindingKind,
    /// In words.
    pub what: String,
    /// For a violation, the rule's place among the audit's rules.
    pub rule: Option<usize>,
    /// Whether it fails the check. Otherwise it is a note.
    pub fails: bool,
    /// Whether it may only come from the file starting or ending in mid-trace.
    pub at_edge: bool,
}

/// A rule with its counts then and now.
#[apply(shared_type)]
pub struct AuditedRule {
    /// As it was saved.
    pub saved: SavedRule,
    /// Whether it is one of the guards, rather than a rule that was shown.
    pub is_guard: bool,
    /// Its instances in this log.
    pub support: u32,
    /// Its premise's instances in this log.
    pub premise_support: u32,
    /// Its events that this log does not have.
    pub absent: Vec<String>,
}

/// The outcome of a check.
#[apply(shared_type)]
pub struct Audit {
    /// The traces checked.
    pub traces: usize,
    /// Those with a finding that fails the check.
    pub failed_traces: usize,
    /// The rules that were shown, then the guards.
    pub rules: Vec<AuditedRule>,
    /// By trace and line.
    pub findings: Vec<Finding>,
}

/// Beyond this, further rules add nothing to the picture of one trace.
const MOST_RULES_PER_TRACE: usize = 12;
const MOST_FURTHER_SKIPPED_PERCENT: u64 = 25;

impl Workspace {
    /// Holds the log against saved or typed rules.
    pub fn check(&self, file: &RuleFile) -> Result<Audit> {
        let (log, merged) = (self.log(), self.merged());
        let skipped = self.skipped_percent();
        if !file.kinds.is_empty() && skipped > file.skipped_percent + MOST_FURTHER_SKIPPED_PERCENT {
            fail!(
                "{skipped}% of this log's lines were skipped, against {}% of the first log's, so a check would miss too much. Has the format or the trace key changed?",
                file.skipped_percent
            );
        }
        let mut findings = self.unfamiliar_kinds(file);
        let (mut checker, mut rules) = (Checker::new(merged), Vec::new());
        // By merged trace: the faults reported, and how many rules reported them.
        let (mut reported, mut rules_in) = (HashSet::default(), HashMap::<_, usize>::default());
        for (nth, saved) in file.rules.iter().chain(&file.guards).enumerate() {
            let (binding, is_guard) = (self.bind(&saved.rule, saved.support.is_some()), nth >= file.rules.len());
            binding.rule.named(|kind| binding.name(log, kind)).check_marks()?;
            let mut evidence = checker.evidence(&binding.rule);
            let span = if evidence.broken.is_empty() { 0 } else { self.longest_span(&evidence.holds) };
            let trace_of = |position: u32| (merged.trace_at(position), saved.note_only);
            evidence.broken.retain(|premise| {
                !is_guard || rules_in.get(&trace_of(premise.start)).is_none_or(|&rules| rules < MOST_RULES_PER_TRACE)
            });
            let (mut texts, mut last_trace) = (HashMap::default(), None);
            for Violation { premise, fault } in checker.violations(&binding.rule, &evidence.broken) {
                let trace = trace_of(premise.start);
                let event = binding
                    .unknown
                    .get((fault.event as usize).wrapping_sub(log.names.len()))
                    .map_or((fault.event, String::new()), |name| (0, name.clone()));
                if last_trace.replace(trace) != Some(trace) {
                    *rules_in.entry(trace).or_default() += 1;
                }
                // A guard that misses the same event in the same trace says nothing new, wherever it expected it.
                let is_new_event = reported.insert((trace, fault.kind, event.clone(), None));
                if !reported.insert((trace, fault.kind, event, Some(fault.position()))) || (is_guard && !is_new_event) {
                    continue;
                }
                let what: &String = texts
                    .entry(fault.key())
                    .or_insert_with(|| fault.describe(&binding.rule, |kind| binding.name(log, kind)));
                for copy in TraceCopy::copies(log, merged, premise.start) {
                    let finding = self.finding(copy, fault.position(), FindingKind::Violation, what.clone());
                    findings.push(Finding {
                        rule: Some(nth),
                        fails: !saved.note_only,
                        at_edge: self.is_at_edge(copy, &fault, span),
                        ..finding
                    });
                }
            }
            rules.push(AuditedRule {
                saved: saved.clone(),
                is_guard,
                support: evidence.support,
                premise_support: evidence.premise_support,
                absent: binding.unknown,
            });
        }
        findings.sort_by_key(|finding| (finding.trace, !finding.fails, finding.event));
        let failed_traces = findings.chunk_by(|a, b| a.trace == b.trace).filter(|trace| trace[0].fails).count();
        Ok(Audit { traces: log.traces.len(), failed_traces, rules, findings })
    }

    pub(super) fn skipped_percent(&self) -> u64 {
        let summary = self.summary();
        summary.skipped * 100 / summary.lines.max(1)
    }

    fn finding(&self, copy: TraceCopy, position: u32, kind: FindingKind, what: String) -> Finding {
        let log = self.log();
        let crate::read::RawLine { file, line, .. } = self.0.reading.files.raw(copy.place(log, position), "");
        let event = (copy.in_log(position) - log.traces.range(copy.trace).start) as u32;
        Finding {
            trace: copy.trace + 1,
            trace_name: log.trace_name(copy.trace),
            file,
            line,
            event,
            kind,
            what,
            rule: None,
            fails: true,
            at_edge: false,
        }
    }

    /// The first event of each unknown or rare kind in each trace.
    fn unfamiliar_kinds(&self, file: &RuleFile) -> Vec<Finding> {
        let (log, merged, mut findings) = (self.log(), self.merged(), Vec::new());
        let known: HashMap<&str, u32> = file.kinds.iter().map(|kind| (kind.name.as_str(), kind.traces)).collect();
        for (name, kind) in log.names.iter().zip(0 as Kind..).filter(|_| !known.is_empty()) {
            let (finding, what) = match known.get(name) {
                None => (FindingKind::Unknown, format!("“{}” never happened in the first log", shorten(name, 120))),
                Some(&traces) if is_rare(traces, file.traces) => (
                    FindingKind::Rare,
                    format!(
                        "“{}” happened in only {} of the first log's {}",
                        shorten(name, 120),
                        number(traces),
                        count(file.traces, "trace")
                    ),
                ),
                Some(_) => continue,
            };
            for first in merged
                .index
                .positions(kind)
                .chunk_by(|&a, &b| merged.trace_at(a) == merged.trace_at(b))
                .map(|run| run[0])
            {
                findings.extend(
                    TraceCopy::copies(log, merged, first).map(|copy| self.finding(copy, first, finding, what.clone())),
                );
            }
        }
        findings
    }
}

impl Audit {
    /// The rule that a finding breaks.
    pub fn rule_of(&self, finding: &Finding) -> Option<&Rule> {
        finding.rule.map(|rule| &self.rules[rule].saved.rule)
    }

    /// The shown rules that held clearly less often here than where they were found, or whose premise is gone.
    pub fn changed(&self) -> impl Iterator<Item = &AuditedRule> {
        self.rules.iter().filter(|rule| {
            let share = |part: u32, whole: u32| f64::from(part) / f64::from(whole.max(1));
            let before =
                rule.saved.support.zip(rule.saved.premise_support).map_or(1.0, |(part, whole)| share(part, whole));
            let is_solid = !rule.is_guard && rule.saved.standing != Some(crate::discover::Standing::Chance);
            is_solid && 1.0 - share(rule.support, rule.premise_support) > 2.0 * (1.0 - before)
        })
    }

    /// The findings as a table.
    pub fn table(&self) -> Table<'_> {
        let row = |finding: &Finding| {
            let Finding { trace, trace_name, file, line, kind, what, fails, at_edge, .. } = finding;
            vec![
                json!(trace),
                json!(trace_name),
                json!(file),
                json!(line),
                json!(kind),
                json!(what),
                json!(self.rule_of(finding)),
                json!(fails),
                json!(at_edge),
            ]
        };
        Table::new(
            &["trace", "name", "file", "line", "kind", "what", "rule", "fails", "atEdge"],
            self.findings.iter().map(row),
        )
    }
}
