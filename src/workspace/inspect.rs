//! One rule or path held against the log: its chart, its counts, and every case behind them.

use super::{Binding, Workspace};
use crate::check::{Alignment, Checker, ExcerptRow, FaultKind, RowRole, Switches, TraceCopy, Violation, excerpt};
use crate::error::Result;
use crate::learn::{PlayStep, Playground};
use crate::limits;
use crate::log::{Kind, NONE};
use crate::macros::{apply, shared_type};
use crate::pattern::{BoundRule, Instance, Rule, Step};
use crate::present::{Chart, Mark, short_label};
use crate::read::RawLine;
use crate::save::Table;
use crate::words::number;
use foldhash::HashMap;
use serde_json::json;
use std::cmp::Reverse;

/// Violations that are alike.
#[apply(shared_type)]
pub struct FaultGroup {
    /// What is missing, extra or out of order.
    pub what: String,
    /// How many there are.
    pub count: u32,
    /// The step of the rule at which they happen.
    pub step: usize,
}

/// Which cases of a rule: those that keep it, all that break it, or one group of those.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum CaseSet {
    /// The instances.
    Holds,
    /// All violations.
    Broken,
    /// The violations of this group.
    Group(usize),
}

/// One instance or violation.
#[apply(shared_type)]
pub struct Case {
    /// Its number within its set, from 0.
    pub nth: usize,
    /// The trace's number, from 1.
    pub trace: usize,
    /// The trace's key.
    pub trace_name: String,
    /// What is wrong, if anything is.
    pub what: Option<String>,
    /// Whether the fault may only come from the file starting or ending in mid-trace.
    pub at_edge: bool,
    /// The trace, with unrelated events folded.
    pub rows: Vec<ExcerptRow>,
    /// The event at which to look first.
    pub event: u32,
    /// Its file.
    pub file: String,
    /// Its line there.
    pub line: u64,
}

/// A case in one of the log's traces: where its rule is anchored, and its group or [`NONE`].
#[derive(Clone, Copy)]
struct Anchored {
    copy: TraceCopy,
    anchor: u32,
    group: u32,
}

/// A rule or path with its evidence.
pub struct Inspection {
    workspace: Workspace,
    binding: Binding,
    is_path: bool,
    holds: Vec<Anchored>,
    broken: Vec<Anchored>,
    /// The most lines that an instance spans.
    span: u64,
    /// The chart, with its counts and marks.
    pub chart: Chart,
    /// The ways in which it is broken, commonest first.
    pub faults: Vec<FaultGroup>,
}

impl Workspace {
    /// Holds `rule` against the log. As a path it may have any gaps, and counts each trace once.
    pub fn inspect(&self, rule: &Rule, is_path: bool) -> Result<Inspection> {
        let (log, binding) = (self.log(), self.bind(rule, false));
        let named = binding.rule.named(|kind| binding.name(log, kind));
        if !is_path {
            named.check_marks()?;
        }
        let chart = Chart {
            rule: named,
            actions: log.actions,
            parallel: self.parallel_stretches(&binding.rule.pattern),
            ..Chart::default()
        };
        let mut inspection = Inspection {
            workspace: self.clone(),
            binding,
            is_path,
            holds: vec![],
            broken: vec![],
            span: 0,
            chart,
            faults: vec![],
        };
        if is_path {
            inspection.match_as_path()
        } else {
            inspection.match_as_rule()
        }
        Ok(inspection)
    }

    fn parallel_stretches(&self, pattern: &[Kind]) -> Vec<(usize, usize)> {
        let group = |step: &usize| self.log().parallel.get(pattern[*step] as usize).copied().unwrap_or(NONE);
        let steps: Vec<usize> = (0..pattern.len()).collect();
        let runs = steps.chunk_by(|a, b| group(a) == group(b)).filter(|run| run.len() > 1 && group(&run[0]) != NONE);
        runs.map(|run| (run[0], run[run.len() - 1])).collect()
    }

    /// For each trace that breaks `rule`, how it first does.
    pub(super) fn first_faults(&self, rule: &BoundRule) -> impl Fn(usize) -> String + use<'_> {
        let (mut checker, mut faults, rule) = (Checker::new(self.merged()), HashMap::default(), rule.clone());
        let broken = checker.evidence(&rule).broken;
        for Violation { premise, fault } in checker.violations(&rule, &broken) {
            TraceCopy::copies(self.log(), self.merged(), premise.start)
                .for_each(|copy| _ = faults.entry(copy.trace).or_insert(fault));
        }
        move |trace| {
            faults.get(&trace).map_or(String::new(), |fault| fault.describe(&rule, |kind| self.log().name(kind)))
        }
    }

    /// The most lines that one of `instances` spans.
    pub(super) fn longest_span(&self, instances: &[Instance]) -> u64 {
        let span = |instance: &Instance| {
            let copy = TraceCopy::copies(self.log(), self.merged(), instance.start).next()?;
            Some(copy.place(self.log(), instance.end).line().abs_diff(copy.place(self.log(), instance.start).line()))
        };
        instances.iter().filter_map(span).max().unwrap_or(0)
    }

    /// Whether the trace runs out where a step is due, and the file does too before an instance of `span` lines could end.
    pub(super) fn is_at_edge(&self, copy: TraceCopy, fault: &crate::check::Fault, span: u64) -> bool {
        let (files, place) = (&self.0.reading.files, copy.place(self.log(), fault.reached));
        let file = files.index_of(place);
        let room = if fault.forward {
            files.starts[file + 1].line().saturating_sub(place.line() + 1)
        } else {
            place.line() - files.starts[file].line()
        };
        fault.offender.is_none() && room <= span && (span > 0 || fault.forward)
    }

    /// The raw text around an event of a trace (from 1).
    pub fn raw_lines(&self, trace: usize, event: u32) -> Result<Vec<RawLine>> {
        let log = self.log();
        let Some(range) =
            trace.checked_sub(1).filter(|&trace| trace < log.traces.len()).map(|trace| log.traces.range(trace))
        else {
            return Ok(vec![]);
        };
        let at = (range.start + event as usize).min(range.end - 1);
        let mut places: Vec<_> = (at.saturating_sub(2).max(range.start)..(at + 3).min(range.end))
            .map(|at| log.place(trace - 1, at))
            .collect();
        places.dedup();
        Ok(self.0.reading.files.fetch(&places, 1)?.concat())
    }
}

impl Inspection {
    fn match_as_rule(&mut self) {
        let (workspace, rule) = (&self.workspace, &self.binding.rule);
        let (log, merged) = (workspace.log(), workspace.merged());
        let mut checker = Checker::new(merged);
        let evidence = checker.evidence(rule);
        let violations = checker.violations(rule, &evidence.broken);

        let mut groups: HashMap<_, (u32, Violation)> = HashMap::default();
        violations.iter().for_each(|violation| {
            groups.entry(violation.fault.key()).or_insert((0, *violation)).0 +=
                merged.weight_at(violation.premise.start)
        });
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|&(key, (count, _))| (Reverse(count), key));
        let describe = |violation: Violation| violation.fault.describe(rule, |kind| self.binding.name(log, kind));
        self.faults = groups
            .iter()
            .map(|&((step, ..), (count, first))| FaultGroup { what: describe(first), count, step: step as usize })
            .collect();
        let mut marks = std::collections::BTreeMap::<_, u32>::new();
        groups.iter().for_each(|&((step, kind, _), (count, _))| *marks.entry((step, kind)).or_default() += count);
        let mark = |((step, kind), count): ((u32, FaultKind), u32)| {
            let words = match kind {
                FaultKind::Missing => "missing",
                FaultKind::Extra => "extra event",
                FaultKind::OutOfOrder => "out of order",
            };
            Mark { step: step as usize, text: format!("{words} in {}", number(count)) }
        };
        self.chart.marks = marks.into_iter().map(mark).collect();

        let group_of: HashMap<_, u32> = groups.iter().zip(0..).map(|(group, nth)| (group.0, nth)).collect();
        let copies = |anchor: u32, group: u32| {
            TraceCopy::copies(log, merged, anchor).map(move |copy| Anchored { copy, anchor, group })
        };
        self.holds = evidence.holds.iter().flat_map(|instance| copies(instance.start, NONE)).collect();
        self.broken = violations
            .iter()
            .flat_map(|violation| copies(violation.premise.start, group_of[&violation.fault.key()]))
            .collect();
        [&mut self.holds, &mut self.broken].into_iter().for_each(|cases| cases.sort_by_key(|case| case.copy.trace));
        self.span = workspace.longest_span(&evidence.holds);
        (self.chart.support, self.chart.premise_support) =
            (Some(evidence.support), (!rule.premise_steps.is_empty()).then_some(evidence.premise_support));
    }

    /// The earliest match of as many steps as the merged trace at `anchor` has.
    fn path_match(&self, anchor: u32) -> Vec<(u32, u32)> {
        let (merged, pattern) = (self.workspace.merged(), &self.binding.rule.pattern);
        let mut rest = merged.bounds_at(anchor);
        pattern
            .iter()
            .zip(0..)
            .map_while(|(&kind, step)| Some((rest.find(|&at| merged.kind_at(at) == kind)?, step)))
            .collect()
    }

    fn match_as_path(&mut self) {
        let workspace = self.workspace.clone();
        let (log, merged, premise) = (workspace.log(), workspace.merged(), self.binding.rule.premise_steps.len());
        let mut anchors: Vec<u32> = merged.index.positions(self.binding.rule.pattern[0]).to_vec();
        anchors.dedup_by_key(|at| merged.trace_at(*at));
        for anchor in anchors {
            let matched = self.path_match(anchor).len();
            let cases = if matched == self.binding.rule.pattern.len() { &mut self.holds } else { &mut self.broken };
            cases.extend(
                TraceCopy::copies(log, merged, anchor)
                    .filter(|_| matched >= premise && (premise > 0 || matched == self.binding.rule.pattern.len()))
                    .map(|copy| Anchored { copy, anchor, group: 0 }),
            );
        }
        [&mut self.holds, &mut self.broken].into_iter().for_each(|cases| cases.sort_by_key(|case| case.copy.trace));
        let whole = if premise > 0 { self.holds.len() + self.broken.len() } else { log.traces.len() };
        (self.chart.support, self.chart.premise_support) = (Some(self.holds.len() as u32), Some(whole as u32));
        self.chart.path_of = Some(if workspace.summary().visits { "visit" } else { "trace" }.into());
        self.faults.extend((!self.broken.is_empty()).then(|| FaultGroup {
            what: "the rest of the path does not follow".into(),
            count: self.broken.len() as u32,
            step: premise,
        }));
    }

    /// The rule's events that the log does not have.
    pub fn unknown_events(&self) -> &[String] {
        &self.binding.unknown
    }

    fn members(&self, set: CaseSet) -> impl Iterator<Item = &Anchored> {
        let cases = if set == CaseSet::Holds { &self.holds } else { &self.broken };
        cases.iter().filter(move |case| !matches!(set, CaseSet::Group(group) if group != case.group as usize))
    }

    /// The cases of a set in the order of their traces, from number `first` on.
    pub fn cases(&self, set: CaseSet, first: usize) -> impl Iterator<Item = Case> {
        let (workspace, rule) = (&self.workspace, &self.binding.rule);
        let (log, files, mut checker) = (workspace.log(), &workspace.0.reading.files, Checker::new(workspace.merged()));
        let from_start = BoundRule { pattern: rule.pattern.clone(), premise_steps: vec![] };
        self.members(set).enumerate().skip(first).map(move |(nth, &Anchored { copy, anchor, .. })| {
            let alignment = match self.is_path {
                true => Alignment { matched: self.path_match(anchor), fault: None },
                false => checker.align(if set == CaseSet::Holds { &from_start } else { rule }, anchor),
            };
            let (name, fault) = (|kind| self.binding.name(log, kind), alignment.fault);
            let at = fault.map_or(anchor, |fault| fault.position());
            Case {
                nth,
                trace: copy.trace + 1,
                trace_name: log.trace_name(copy.trace),
                what: fault
                    .map(|fault| fault.describe(rule, name))
                    .or_else(|| self.faults.first().filter(|_| set != CaseSet::Holds).map(|group| group.what.clone())),
                at_edge: fault.is_some_and(|fault| workspace.is_at_edge(copy, &fault, self.span)),
                rows: excerpt(log, copy, rule, &alignment, name, |place| files.line_of(place)),
                event: (copy.in_log(at) - log.traces.range(copy.trace).start) as u32,
                file: files.raw(copy.place(log, at), "").file,
                line: files.line_of(copy.place(log, at)),
            }
        })
    }

    /// The number of the first violation in a trace (from 1).
    pub fn first_broken_in(&self, trace: usize) -> Option<usize> {
        self.broken.iter().position(|case| case.copy.trace + 1 == trace)
    }

    /// A set of cases as a table.
    pub fn table(&self, set: CaseSet) -> Table<'_> {
        let row = |case: Case| {
            vec![
                json!(case.trace),
                json!(case.trace_name),
                json!(case.file),
                json!(case.line),
                json!(case.what),
                json!(case.at_edge),
            ]
        };
        Table::new(&["trace", "name", "file", "line", "what", "atEdge"], self.cases(set, 0).map(row))
    }

    /// The rule beside one of its cases, with a few of the unrelated events kept.
    pub fn playground(&self, set: CaseSet, nth: usize) -> Playground {
        let (log, steps) = (self.workspace.log(), &self.chart.rule.steps);
        let short: HashMap<&str, &str> =
            steps.iter().map(|step| step.event.as_str()).zip(crate::present::short_names(&self.chart.rule)).collect();
        let trace_text = |case: Case| {
            let (trace, last) = (log.traces.get(case.trace - 1), case.rows.len() - 1);
            let rows = case.rows.iter().enumerate().filter(|(nth, row)| {
                row.role != RowRole::Expected && (row.role != RowRole::Folded || (*nth != 0 && *nth != last))
            });
            let names = rows.map(|(_, row)| log.name(trace[row.event as usize])).take(limits::PLAYGROUND_EVENTS);
            let spoken = |name| {
                short.get(name).copied().unwrap_or_else(|| {
                    Some(short_label(name)).filter(|label| !short.values().any(|own| own == label)).unwrap_or(name)
                })
            };
            names
                .map(|name| Step::new(spoken(name), false).to_string() + ", ")
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        let step = |step: &Step| PlayStep {
            event: step.event.clone(),
            name: String::new(),
            premise: step.premise,
            cold: false,
        };
        let switches = Switches { mined: !self.is_path, weak: self.is_path, existential: self.is_path, partial: false };
        Playground {
            chart: Playground::chart_text(&steps.iter().map(step).collect::<Vec<_>>()),
            traces: self.cases(set, nth).next().map(trace_text).unwrap_or_default(),
            switches,
        }
    }
}
