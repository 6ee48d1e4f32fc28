//! A live sequence chart over a trace, event by event. `docs/semantics.md` has the definitions.

use super::monitor::{Monitor, State};
use super::{Alignment, Checker};
use crate::error::Result;
use crate::log::{Kind, MergedLog};
use crate::macros::{apply, shared_type};
use crate::pattern::{BoundRule, Instance};
use crate::scenario::{Message, Node, Scenario};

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
    /// The steps that were enabled at the start, and after each of those events.
    pub enabled: Vec<Vec<usize>>,
    pub verdict: Verdict,
    /// The event at which the verdict is known; the trace's length if it takes the end of the trace.
    pub decided_at: usize,
    pub offender: Option<usize>,
    /// For a mined rule, how it is broken.
    pub fault: Option<super::Fault>,
}

/// So many steps in a row, for a monitor that is given their kinds and needs no lifelines.
pub(super) fn blank_steps(count: usize) -> Scenario {
    Scenario { body: vec![Node::Step(Message::default()); count] }
}

/// The steps that may come next in any of `states`, and whether the chart may be complete in one.
pub(crate) fn enabled(monitor: &mut Monitor, states: &[State]) -> Result<(Vec<usize>, bool)> {
    let (mut steps, mut is_complete) = (Vec::new(), false);
    for &state in states {
        let options = monitor.options(state)?;
        steps.extend(options.moves.iter().map(|own| own.step as usize));
        is_complete |= !options.ends.is_empty();
    }
    steps.sort_unstable();
    steps.dedup();
    Ok((steps, is_complete))
}

/// Plays each event from `start` on that is enabled, until the chart is complete or, unless the order `is_weak`, one of
/// its own events comes out of turn. The verdict is as if all steps were hot.
pub(super) fn play(monitor: &mut Monitor, trace: &[Kind], start: usize, is_weak: bool) -> Result<Attempt> {
    let mut states = vec![monitor.start];
    let mut attempt = Attempt {
        matched: vec![],
        enabled: vec![enabled(monitor, &states)?.0],
        verdict: Verdict::Unfinished,
        decided_at: trace.len(),
        offender: None,
        fault: None,
    };
    for (at, event) in trace.iter().enumerate().skip(start) {
        let due = &attempt.enabled[attempt.matched.len()];
        let Some(&step) = due.iter().find(|&&step| monitor.kinds[step] == *event) else {
            if !is_weak && monitor.own.contains(event) {
                return Ok(Attempt { verdict: Verdict::Violated, decided_at: at, offender: Some(at), ..attempt });
            }
            continue;
        };
        for state in std::mem::take(&mut states) {
            for own in monitor.options(state)?.moves.iter().filter(|own| monitor.kinds[own.step as usize] == *event) {
                states.extend((!states.contains(&own.next)).then_some(own.next));
            }
        }
        let (due, is_complete) = enabled(monitor, &states)?;
        attempt.matched.push((at, step));
        attempt.enabled.push(due);
        if is_complete {
            return Ok(Attempt { verdict: Verdict::Satisfied, decided_at: at, ..attempt });
        }
    }
    Ok(attempt)
}

/// As an LSC. A universal chart without a prechart is active from the start of the trace, once.
pub(crate) fn attempts(
    monitor: &mut Monitor,
    scenario: &Scenario,
    trace: &[Kind],
    switches: Switches,
) -> Result<Vec<Attempt>> {
    let steps: Vec<&Message> = scenario.steps().collect();
    let prechart = steps.iter().filter(|step| step.premise).count();
    let openers = enabled(monitor, &[monitor.start])?.0;
    let opens = |start: &usize| openers.iter().any(|&step| monitor.kinds[step] == trace[*start]);
    let starts = if switches.existential || prechart > 0 { (0..trace.len()).filter(opens).collect() } else { vec![0] };
    let attempt = |start: usize| {
        let attempt = play(monitor, trace, start, switches.weak)?;
        let verdict = match attempt.verdict {
            Verdict::Satisfied => Verdict::Satisfied,
            _ if switches.existential || attempt.matched.len() < prechart => Verdict::NeverTriggered,
            _ if attempt.enabled[attempt.matched.len()].iter().all(|&step| steps[step].cold) => Verdict::LeftCold,
            verdict => verdict,
        };
        Ok(Attempt { verdict, ..attempt })
    };
    starts.into_iter().map(attempt).collect()
}

/// As a mined rule, on a log of one trace. Each instance of the premise is an attempt.
pub(crate) fn mined_attempts(rule: &BoundRule, merged: &MergedLog) -> Vec<Attempt> {
    let (mut checker, length) = (Checker::new(merged), merged.corpus.traces.events.len());
    let premises =
        checker.instances(&if rule.premise_steps.is_empty() { rule.pattern.clone() } else { rule.premise() });
    checker.take_up(rule);
    let attempt = |premise: &Instance| {
        let Alignment { matched, fault } = checker.align(rule, premise.start);
        let last = fault.filter(|fault| fault.forward).map_or(u32::MAX, |fault| fault.reached.max(premise.end));
        let matched: Vec<_> =
            matched.into_iter().filter(|step| step.0 <= last).map(|(at, step)| (at as usize, step as usize)).collect();
        let offender = fault.and_then(|fault| fault.offender).map(|at| at as usize);
        let (verdict, decided_at) = match fault {
            None => (Verdict::Satisfied, matched[matched.len() - 1].0),
            Some(fault) if fault.forward && offender.is_none() => (Verdict::Unfinished, length),
            Some(_) => (Verdict::Violated, offender.unwrap_or(0).max(premise.end as usize)),
        };
        Attempt { matched, enabled: vec![], verdict, decided_at, offender, fault }
    };
    premises.iter().map(attempt).collect()
}
