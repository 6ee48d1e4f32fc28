//! The playground as the page shows it: every trace's verdict, and one trace event by event.

use super::chart::{Chart, Live};
use super::style::Theme;
use crate::check::{Attempt, Switches, Verdict};
use crate::error::Result;
use crate::log::Kind;
use crate::macros::{apply, shared_type};
use crate::pattern::distinct;
use crate::scenario::{Message, Step};
use crate::teach::{Playground, Setup};

/// One step of the chart, for editing it by clicks.
#[apply(shared_type)]
pub struct PlayStep {
    /// The event's whole name.
    pub event: String,
    /// The name to type in a trace.
    pub name: String,
    /// Whether it is in the prechart.
    pub premise: bool,
    /// Whether the chart may be left here.
    pub cold: bool,
}

/// A trace and its verdict.
#[apply(shared_type)]
pub struct PlayedTrace {
    /// Its events, as typed.
    pub events: Vec<String>,
    /// Under the chosen semantics.
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// The verdict with one switch flipped: existential, weak, partial, mined. Absent where the chart does not allow it.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "(Verdict | undefined)[]"))]
    pub flipped: Vec<Option<Verdict>>,
}

/// A chart, judged on all traces.
#[apply(shared_type)]
pub struct Played {
    /// The chart's steps.
    pub steps: Vec<PlayStep>,
    /// The chart as a sentence.
    pub sentence: String,
    /// The chart as the paper's quantified regular expression.
    pub expression: String,
    /// Each trace.
    pub traces: Vec<PlayedTrace>,
    /// Whether the traces together keep the chart, in a sentence.
    pub overall: String,
}

/// What an event is to one attempt.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum Cell {
    /// Before or after the attempt.
    Outside,
    /// It plays a step.
    Matched,
    /// It is passed over.
    Ignored,
    /// It ends the attempt.
    Offending,
}

/// One attempt, as far as the trace has been played.
#[apply(shared_type)]
pub struct AttemptRow {
    /// For each event of the trace.
    pub cells: Vec<Cell>,
    /// Absent while it is still open.
    pub verdict: Option<Verdict>,
}

/// The state after some events of one trace.
#[apply(shared_type)]
pub struct Moment {
    /// The chart with its cut and its enabled steps.
    pub svg: String,
    /// What the last event did.
    pub sentence: String,
    /// The attempts that have begun.
    pub attempts: Vec<AttemptRow>,
}

impl Setup {
    fn expression(&self) -> String {
        let name = |&kind: &Kind| self.spoken[kind as usize].as_str();
        let gap = format!("; [-{}]*; ", distinct(&self.bound.pattern).iter().map(name).collect::<Vec<_>>().join(","));
        self.bound.pattern.iter().map(name).collect::<Vec<_>>().join(&gap)
    }
}

impl Playground {
    /// The text of a chart with these steps.
    pub fn chart_text(steps: &[PlayStep]) -> String {
        let write = |step: &PlayStep| {
            let event = if step.event.ends_with('?') {
                crate::log::quote(&step.event)
            } else {
                Step::new(&step.event, false).to_string()
            };
            if step.premise {
                format!("{{{event}}}")
            } else if step.cold {
                event + "?"
            } else {
                event
            }
        };
        steps.iter().map(write).collect::<Vec<_>>().join(", ")
    }

    /// Judges every trace.
    pub fn play(&self) -> Result<Played> {
        let (setup, switches) = (Setup::new(&self.chart, &self.traces)?, self.switches);
        setup.allows(switches)?;
        let Switches { existential, weak, partial, mined } = switches;
        let flips = [
            Switches { existential: !existential, ..switches },
            Switches { weak: !weak, ..switches },
            Switches { partial: !partial, ..switches },
            Switches { mined: !mined, ..switches },
        ];
        let play = |trace: &[Kind]| {
            let (verdict, reason) = setup.judge(trace, switches)?;
            let flipped = flips.iter().map(|&other| setup.allows(other).and_then(|()| setup.judge(trace, other)).ok());
            Ok(PlayedTrace {
                events: trace.iter().map(|&kind| setup.spoken[kind as usize].clone()).collect(),
                verdict,
                reason,
                flipped: flipped.map(|judged| Some(judged?.0)).collect(),
            })
        };
        let traces = setup.traces.iter().map(play).collect::<Result<Vec<_>>>()?;
        let step = |((step, &kind), message): ((&Step, &Kind), &Message)| PlayStep {
            event: step.event.clone(),
            name: setup.spoken[kind as usize].clone(),
            premise: step.premise,
            cold: message.cold,
        };
        Ok(Played {
            steps: setup.rule.steps.iter().zip(&setup.bound.pattern).zip(setup.scenario.steps()).map(step).collect(),
            sentence: setup.sentence(switches),
            expression: setup.expression(),
            overall: super::narrate::overall(&traces, switches),
            traces,
        })
    }

    /// The state after `time` events of one trace; one more than its length is after its end.
    pub fn moment(&self, trace: usize, time: usize, theme: Theme) -> Result<Moment> {
        self.moment_within(trace, time, theme, None)
    }

    /// The same for a place that is `room` pixels wide.
    pub fn moment_within(&self, trace: usize, time: usize, theme: Theme, room: Option<u32>) -> Result<Moment> {
        let (setup, switches) = (Setup::new(&self.chart, &self.traces)?, self.switches);
        setup.allows(switches)?;
        let trace = if trace < setup.traces.len() { setup.traces.get(trace) } else { &[] };
        let time = time.min(trace.len() + 1);
        let mut run = setup.run(trace, switches)?;
        let from_the_start = !switches.mined && !switches.existential && setup.bound.premise_steps.is_empty();
        run.attempts.retain(|attempt| from_the_start || attempt.matched[0].0 < time);

        let row = |attempt: &Attempt| {
            let first = if from_the_start { 0 } else { attempt.matched[0].0 };
            let cell = |at: usize| match at {
                _ if at >= time => Cell::Outside,
                _ if attempt.offender == Some(at) && attempt.decided_at < time => Cell::Offending,
                _ if attempt.matched.iter().any(|played| played.0 == at) => Cell::Matched,
                _ if (first..=attempt.decided_at).contains(&at) => Cell::Ignored,
                _ => Cell::Outside,
            };
            AttemptRow {
                cells: (0..trace.len()).map(cell).collect(),
                verdict: (attempt.decided_at < time).then_some(attempt.verdict),
            }
        };
        // The chart shows the oldest attempt that the last event bore on; after the end, the one that gives the verdict.
        let shown = match time > trace.len() {
            true => run.gravest(),
            false => run.attempts.iter().find(|attempt| attempt.decided_at + 1 >= time),
        };
        let mut done = vec![false; setup.bound.pattern.len()];
        shown
            .iter()
            .flat_map(|attempt| &attempt.matched)
            .filter(|played| played.0 < time)
            .for_each(|played| done[played.1] = true);
        let is_over = shown.is_some_and(|attempt| attempt.decided_at < time && attempt.verdict == Verdict::Satisfied);
        let enabled = match switches.mined {
            _ if is_over => vec![],
            true => (0..done.len()).filter(|&step| !done[step]).take(1).collect(),
            false => run.enabled(shown, time).to_vec(),
        };
        let live = Live { done, enabled, existential: switches.existential && !switches.mined, mined: switches.mined };
        Ok(Moment {
            svg: Chart::from(setup.scenario.clone()).live_picture(theme, &live, room),
            sentence: setup.narrate(trace, time, &run, switches),
            attempts: run.attempts.iter().take(40).map(row).collect(),
        })
    }
}
