//! Running a live sequence chart over a trace, event by event. `docs/semantics.md` has the definitions.

use super::Checker;
use crate::log::{Kind, MergedLog};
use crate::macros::{apply, shared_type};
use crate::pattern::BoundRule;

/// Which semantics a chart is read under. All off is a universal LSC in strict, total order.
#[apply(shared_type)]
#[derive(Copy, Default, PartialEq, Eq)]
#[serde(default)]
pub struct Switches {
    /// The chart must happen somewhere, rather than whenever its prechart does.
    pub existential: bool,
    /// The chart's own events are ignored when they come out of turn.
    pub weak: bool,
    /// Steps are ordered only by the lifelines that they share.
    pub partial: bool,
    /// The chart is a mined rule. The other switches then have no effect.
    pub mined: bool,
}

/// How an attempt, or a whole trace, ends. A trace has the last-listed verdict among its attempts.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The prechart never completes; an existential chart never happens.
    NeverTriggered,
    /// The chart is left where only cold steps were due.
    LeftCold,
    /// The chart completes.
    Satisfied,
    /// The trace ends while a hot step is due.
    Unfinished,
    /// An event breaks the chart.
    Violated,
}

/// One copy of the chart, from the event that starts it.
#[derive(Debug, Clone)]
pub(crate) struct Attempt {
    /// Events and the steps that they play, ascending.
    pub matched: Vec<(usize, usize)>,
    pub verdict: Verdict,
    /// The event at which the verdict is known; the trace's length if it takes the end of the trace.
    pub decided_at: usize,
    pub offender: Option<usize>,
    /// For a mined rule, how it is broken.
    pub fault: Option<super::Fault>,
}

pub(crate) struct LiveChart {
    pub rule: BoundRule,
    pub cold: Vec<bool>,
    /// For each step, the lifelines that it touches.
    pub lifelines: Vec<Vec<usize>>,
}

impl LiveChart {
    /// The steps that may come next at the cut `done`. A universal chart's main part waits for all of its prechart.
    pub fn enabled(&self, done: &[bool], switches: Switches) -> Vec<usize> {
        let prechart = if switches.existential { 0 } else { self.rule.premise_steps.len() };
        let limit = if done[..prechart].contains(&false) { prechart } else { done.len() };
        let mut busy: Vec<usize> = Vec::new();
        let is_free = |step: &usize| {
            let free = self.lifelines[*step].iter().all(|lifeline| !busy.contains(lifeline));
            self.lifelines[*step]
                .iter()
                .for_each(|&lifeline| busy.extend((!busy.contains(&lifeline)).then_some(lifeline)));
            free
        };
        (0..limit)
            .filter(|&step| !done[step])
            .filter(is_free)
            .take(if switches.partial { usize::MAX } else { 1 })
            .collect()
    }

    /// A universal chart without a prechart is active from the start of the trace, once.
    pub fn run(&self, trace: &[Kind], switches: Switches) -> Vec<Attempt> {
        if !switches.existential && self.rule.premise_steps.is_empty() {
            return vec![self.attempt(trace, 0, switches)];
        }
        let openers = self.enabled(&vec![false; self.cold.len()], switches);
        let opens = |start: &usize| openers.iter().any(|&step| self.rule.pattern[step] == trace[*start]);
        (0..trace.len()).filter(opens).map(|start| self.attempt(trace, start, switches)).collect()
    }

    fn attempt(&self, trace: &[Kind], start: usize, switches: Switches) -> Attempt {
        let (pattern, mut done, mut matched) = (&self.rule.pattern, vec![false; self.cold.len()], Vec::new());
        let mut enabled = self.enabled(&done, switches);
        let (mut decided_at, mut offender) = (trace.len(), None);
        for (at, event) in trace.iter().enumerate().skip(start) {
            if let Some(&step) = enabled.iter().find(|&&step| pattern[step] == *event) {
                done[step] = true;
                matched.push((at, step));
                enabled = self.enabled(&done, switches);
            } else if !switches.weak && pattern.contains(event) {
                offender = Some(at);
            }
            if enabled.is_empty() || offender.is_some() {
                decided_at = at;
                break;
            }
        }
        let verdict = if enabled.is_empty() {
            Verdict::Satisfied
        } else if switches.existential || matched.len() < self.rule.premise_steps.len() {
            Verdict::NeverTriggered
        } else if enabled.iter().all(|&step| self.cold[step]) {
            Verdict::LeftCold
        } else if offender.is_some() {
            Verdict::Violated
        } else {
            Verdict::Unfinished
        };
        Attempt { matched, verdict, decided_at, offender, fault: None }
    }

    /// As a mined rule, on a merged of one trace. Each instance of the premise is an attempt.
    pub fn run_mined(&self, merged: &MergedLog) -> Vec<Attempt> {
        let (mut checker, length) = (Checker::new(merged), merged.corpus.traces.events.len());
        let premises = checker.instances(&if self.rule.premise_steps.is_empty() {
            self.rule.pattern.clone()
        } else {
            self.rule.premise()
        });
        let attempt = |premise: &crate::pattern::Instance| {
            let super::Alignment { matched, fault } = checker.align(&self.rule, premise.start);
            let last = fault.filter(|fault| fault.forward).map_or(u32::MAX, |fault| fault.reached.max(premise.end));
            let matched: Vec<_> = matched
                .into_iter()
                .filter(|step| step.0 <= last)
                .map(|(at, step)| (at as usize, step as usize))
                .collect();
            let offender = fault.and_then(|fault| fault.offender).map(|at| at as usize);
            let (verdict, decided_at) = match fault {
                None => (Verdict::Satisfied, matched[matched.len() - 1].0),
                Some(fault) if fault.forward && offender.is_none() => (Verdict::Unfinished, length),
                Some(_) => (Verdict::Violated, offender.unwrap_or(0).max(premise.end as usize)),
            };
            Attempt { matched, verdict, decided_at, offender, fault }
        };
        premises.iter().map(attempt).collect()
    }
}
