//! A log against a rules file: the findings, and whether the check fails.

use super::coverage::{self, Gap};
use super::diagnose::{Fault, FaultKind};
use super::evidence::{Claim, Expectation, Judge, Violation, is_at_edge, longest_span};
use super::rule_file::{RuleFile, SavedRule, is_rare};
use crate::error::{Result, RuleError, fail};
use crate::limits;
use crate::log::{Kind, Names, TraceCopy};
use crate::macros::{apply, shared_type};
use crate::read::{FIRST_EDITION, digest};
use crate::scenario::Scenario;
use crate::slice::Sliced;
use crate::thresholds::RULES_PER_TRACE;
use crate::work::Meter;
use foldhash::{HashMap, HashSet};

/// How a check ends.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckVerdict {
    /// The log was checked, and has no fault.
    Passed,
    /// No fault was found, but no rule was triggered, or much of a file was in no trace, as expected.
    NoFaultInPart,
    /// No fault was found, but a file or most of one was left out.
    Incomplete,
    /// There is a fault.
    Failed,
}

/// What is wrong, wherever it is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wrong {
    /// With one of the faults that are alike.
    Breaks {
        rule: usize,
        fault: Fault,
    },
    Unknown(Kind),
    /// With the traces that had it in the first log.
    Rare(Kind, u32),
}

/// A finding. There may be many millions.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Found {
    pub trace: u32,
    /// Within the trace.
    pub event: u32,
    /// Its place in [`Outcome::wrongs`].
    pub wrong: u32,
    pub fails: bool,
    pub is_at_edge: bool,
}

pub(crate) struct Tested {
    pub expectation: Expectation,
    pub support: u32,
    pub premise_support: u32,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The rules that were shown, then the guards.
    pub rules: Vec<Tested>,
    /// The rules' events that the log lacks. Their kinds follow the log's own.
    pub absent: Names,
    pub wrongs: Vec<Wrong>,
    /// By trace, those that fail first, and then by event. Past the limit they are only counted.
    pub found: Vec<Found>,
    pub failing: usize,
    pub notes: usize,
    pub has_failed: Vec<bool>,
    pub gaps: Vec<Gap>,
}

/// For each merged trace, and apart for notes: the faults reported there, and how many rules reported any.
#[derive(Default, Clone)]
struct Reported {
    /// Sorted.
    faults: Vec<(Kind, FaultKind, u32)>,
    rules: u32,
}

impl Reported {
    /// A guard that misses the same event in the same trace says nothing new, wherever it expected it.
    fn is_new(&mut self, fault: &Fault, is_guard: bool) -> bool {
        let key = (fault.event, fault.kind, fault.position());
        let Err(at) = self.faults.binary_search(&key) else { return false };
        let neighbours = &self.faults[at.saturating_sub(1)..self.faults.len().min(at + 1)];
        let is_known = neighbours.iter().any(|other| (other.0, other.1) == (key.0, key.1));
        self.faults.insert(at, key);
        !(is_guard && is_known)
    }
}

impl Outcome {
    pub fn verdict(&self, has_kinds: bool) -> CheckVerdict {
        let is_idle = self.rules.is_empty() || (!has_kinds && self.rules.iter().all(|rule| rule.premise_support == 0));
        match self.gaps.iter().all(Gap::is_expected) {
            _ if self.failing > 0 => CheckVerdict::Failed,
            false => CheckVerdict::Incomplete,
            true if is_idle || !self.gaps.is_empty() => CheckVerdict::NoFaultInPart,
            true => CheckVerdict::Passed,
        }
    }

    fn add(&mut self, log: &Sliced, copy: TraceCopy, position: u32, found: impl FnOnce(u32, u32) -> Found) {
        let found = found(copy.trace() as u32, log.slicing.within(copy.trace(), copy.position(position)));
        *(if found.fails { &mut self.failing } else { &mut self.notes }) += 1;
        self.has_failed[copy.trace()] |= found.fails;
        // Notes must not use up the room for faults.
        if self.found.len() < limits::FINDINGS && (found.fails || self.notes <= limits::FINDINGS / 2) {
            self.found.push(found);
        }
    }

    /// The first event of each unknown or rare kind in each trace.
    async fn find_unfamiliar(&mut self, log: &Sliced, file: &RuleFile, meter: &Meter) {
        let merged = log.merged();
        let known: HashMap<u64, u32> = file.kinds.iter().map(|kind| (kind.digest(), kind.traces)).collect();
        for (name, kind) in log.log().kinds.names().zip(0..).take_while(|_| !known.is_empty()) {
            meter.spend(200).await;
            self.wrongs.push(match known.get(&digest(name)) {
                None => Wrong::Unknown(kind),
                Some(&traces) if is_rare(traces, file.traces) => Wrong::Rare(kind, traces),
                Some(_) => continue,
            });
            let wrong = self.wrongs.len() as u32 - 1;
            for run in merged.index.positions(kind).chunk_by(|&a, &b| merged.trace_at(a) == merged.trace_at(b)) {
                for copy in merged.copies_at(log.log(), run[0]) {
                    self.add(log, copy, run[0], |trace, event| Found {
                        trace,
                        event,
                        wrong,
                        fails: true,
                        is_at_edge: false,
                    });
                }
                meter.spend(run.len() + 10 * merged.weight_at(run[0]) as usize).await;
            }
        }
    }
}

/// A saved rule in the log's kinds. A typed one may name an event by its label alone, but must be able to trigger.
fn expect(log: &Sliced, saved: &SavedRule, is_as_listed: bool, absent: &mut Names) -> Result<Expectation> {
    let fragments = (!saved.parallel.is_empty()).then(|| Scenario::with_parallel(&saved.rule, &saved.parallel));
    let claim = if is_as_listed && !saved.is_typed() { Claim::Mined } else { Claim::Typed };
    let expectation = Expectation::new(log, &saved.rule, !saved.is_typed(), fragments, claim, absent)?;
    let rule = &expectation.rule;
    let lacked = rule.premise_steps.iter().find(|&&step| rule.pattern[step as usize] as usize >= log.log().kinds.len());
    if let Some(&step) = lacked.filter(|_| saved.is_typed()) {
        let name = log.misspelt(&saved.rule.steps[step as usize].event);
        if name.is_ambiguous || name.masked.is_some() || !saved.may_never_trigger {
            fail!(RuleError::CannotTrigger { rule: saved.rule.to_string(), name });
        }
    }
    Ok(expectation)
}

pub(crate) async fn audit(log: &Sliced, file: &RuleFile, meter: &Meter) -> Result<Outcome> {
    let mut outcome = Outcome { has_failed: vec![false; log.log().traces.len()], ..Outcome::default() };
    let saved = || file.rules.iter().map(|rule| (rule, false)).chain(file.guards.iter().map(|rule| (rule, true)));
    // Which steps overlap is known for the shown rules alone: for guards it comes from a sample.
    let is_first_edition = file.reading.edition == FIRST_EDITION;
    let bind = |(saved, is_guard)| expect(log, saved, is_guard || is_first_edition, &mut outcome.absent);
    let expectations = saved().map(bind).collect::<Result<Vec<_>>>()?;
    let triggers: HashSet<Kind> = expectations.iter().flat_map(|expectation| expectation.rule.premise()).collect();
    outcome.gaps = coverage::gaps(log, file, &triggers)?;
    outcome.find_unfamiliar(log, file, meter).await;

    let (merged, mut judge) = (log.merged(), Judge::new(log));
    let mut reported = [(); 2].map(|()| vec![Reported::default(); merged.corpus.traces.len()]);
    for (nth, ((saved, is_guard), expectation)) in saved().zip(expectations).enumerate() {
        let (reported, fails) = (&mut reported[usize::from(saved.note_only)], !saved.note_only);
        let has_room = |trace: usize| !is_guard || reported[trace].rules < RULES_PER_TRACE;
        let evidence = judge.hold(&expectation, has_room, meter).await?;
        let span = if evidence.violations.is_empty() { 0 } else { longest_span(log, &evidence.kept) };
        let mut wrongs = HashMap::default();
        let mut add = |outcome: &mut Outcome, copy: TraceCopy, fault: Fault| {
            let wrong = *wrongs.entry(fault.key()).or_insert_with(|| {
                outcome.wrongs.push(Wrong::Breaks { rule: nth, fault });
                outcome.wrongs.len() as u32 - 1
            });
            let is_at_edge = is_at_edge(log, copy, &fault, span);
            outcome.add(log, copy, fault.position(), |trace, event| Found { trace, event, wrong, fails, is_at_edge });
        };
        for alike in evidence.violations.chunk_by(|a, b| merged.trace_at(a.anchor) == merged.trace_at(b.anchor)) {
            let reported = &mut reported[merged.trace_at(alike[0].anchor)];
            reported.rules += 1;
            for &Violation { anchor, fault } in alike {
                // Past the limit nothing more is listed, and telling faults apart would only take memory.
                if outcome.found.len() >= limits::FINDINGS || reported.is_new(&fault, is_guard) {
                    merged.copies_at(log.log(), anchor).for_each(|copy| add(&mut outcome, copy, fault));
                }
                meter.spend(30 * merged.weight_at(anchor) as usize).await;
            }
        }
        evidence.overlaps.iter().for_each(|&(copy, violation)| add(&mut outcome, copy, violation.fault));
        outcome.rules.push(Tested {
            expectation,
            support: evidence.support,
            premise_support: evidence.premise_support,
        });
    }
    drop(reported);
    outcome.found.sort_unstable_by_key(|found| (found.trace, !found.fails, found.event, found.wrong));
    Ok(outcome)
}
