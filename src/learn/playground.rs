//! A typed chart beside typed traces, judged under any semantics and stepped through event by event.

use super::{small_log, typed_traces};
use crate::check::{Attempt, LiveChart, Switches, Verdict};
use crate::error::{Result, fail};
use crate::limits;
use crate::log::{Kind, MergedLog, Names, Sequences};
use crate::macros::{apply, shared_type};
use crate::pattern::{BoundRule, Rule, Step, distinct};
use crate::present::{Chart, Diagram, Live, Theme, short_names};

/// The whole state of the playground.
#[apply(shared_type)]
#[derive(Default)]
#[serde(default)]
pub struct Playground {
    /// Rule text, in which `?` after an event makes it cold.
    pub chart: String,
    /// One trace on each line.
    pub traces: String,
    /// The semantics.
    pub switches: Switches,
}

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

/// A playground, parsed.
pub(super) struct Setup {
    pub chart: Chart,
    pub live: LiveChart,
    pub names: Names,
    /// For each kind, the name to say.
    pub spoken: Vec<String>,
    pub traces: Sequences,
}

impl Setup {
    pub fn new(chart: &str, traces: &str) -> Result<Self> {
        let (rule, cold) = Rule::parse_steps(chart, Some('?'))?;
        if rule.steps.len() > limits::PLAYGROUND_EVENTS {
            fail!("A chart here may have up to {} events.", limits::PLAYGROUND_EVENTS);
        }
        let (mut names, mut spoken) = (Names::default(), Vec::new());
        let bound = BoundRule::new(&rule, |event| names.intern(event));
        short_names(&rule)
            .into_iter()
            .zip(&bound.pattern)
            .for_each(|(name, &kind)| spoken.extend((kind as usize == spoken.len()).then(|| name.to_owned())));
        let mut sequences = Sequences::default();
        for trace in typed_traces(traces)? {
            sequences.push(trace.into_iter().map(|event| {
                let kind = spoken
                    .iter()
                    .position(|name| *name == event)
                    .map_or_else(|| names.intern(&event), |kind| kind as Kind);
                spoken.extend((kind as usize == spoken.len()).then_some(event));
                kind
            }));
        }
        let chart = Chart::from(rule);
        let live = LiveChart { rule: bound, cold, lifelines: Diagram::new(&chart, false).touched() };
        Ok(Setup { chart, live, names, spoken, traces: sequences })
    }

    pub fn allows(&self, switches: Switches) -> Result<()> {
        if switches.mined {
            return self.chart.rule.check_marks();
        }
        if !switches.existential && !self.live.rule.premise_steps.is_empty() && !self.chart.rule.has_prechart() {
            fail!(
                "An LSC's prechart must be the chart's first events, and this premise is not. Read the chart as a mined rule, or move the braces."
            );
        }
        Ok(())
    }

    pub fn attempts(&self, trace: &[Kind], switches: Switches) -> Vec<Attempt> {
        if !switches.mined {
            return self.live.run(trace, switches);
        }
        let only = Sequences { events: trace.to_vec(), ends: vec![trace.len() as u32] };
        if trace.is_empty() {
            vec![]
        } else {
            self.live.run_mined(&MergedLog::new(&small_log(self.names.clone(), only)))
        }
    }

    /// The verdict and its reason.
    pub fn judge(&self, trace: &[Kind], switches: Switches) -> (Verdict, String) {
        let attempts = self.attempts(trace, switches);
        let gravest = attempts.iter().rev().max_by_key(|attempt| (attempt.verdict, attempt.matched.len()));
        (gravest.map_or(Verdict::NeverTriggered, |attempt| attempt.verdict), self.reason(trace, gravest, switches))
    }

    /// The steps that `attempt` has played before event `time`.
    pub fn cut(&self, attempt: Option<&Attempt>, time: usize) -> Vec<bool> {
        let mut done = vec![false; self.live.cold.len()];
        attempt
            .iter()
            .flat_map(|attempt| &attempt.matched)
            .filter(|played| played.0 < time)
            .for_each(|played| done[played.1] = true);
        done
    }

    fn expression(&self) -> String {
        let name = |&kind: &Kind| self.spoken[kind as usize].as_str();
        let gap =
            format!("; [-{}]*; ", distinct(&self.live.rule.pattern).iter().map(name).collect::<Vec<_>>().join(","));
        self.live.rule.pattern.iter().map(name).collect::<Vec<_>>().join(&gap)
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
            let (verdict, reason) = setup.judge(trace, switches);
            let flipped =
                flips.iter().map(|&other| setup.allows(other).ok().map(|()| setup.judge(trace, other).0)).collect();
            PlayedTrace {
                events: trace.iter().map(|&kind| setup.spoken[kind as usize].clone()).collect(),
                verdict,
                reason,
                flipped,
            }
        };
        let traces: Vec<PlayedTrace> = setup.traces.iter().map(play).collect();
        let step = |((step, &kind), &cold): ((&Step, &Kind), &bool)| PlayStep {
            event: step.event.clone(),
            name: setup.spoken[kind as usize].clone(),
            premise: step.premise,
            cold: cold && !step.premise,
        };
        Ok(Played {
            steps: setup
                .chart
                .rule
                .steps
                .iter()
                .zip(&setup.live.rule.pattern)
                .zip(&setup.live.cold)
                .map(step)
                .collect(),
            sentence: setup.sentence(switches),
            expression: setup.expression(),
            overall: super::narrate::overall(&traces, switches),
            traces,
        })
    }

    /// The state after `time` events of one trace; one more than its length is after its end.
    pub fn moment(&self, trace: usize, time: usize, theme: Theme) -> Result<Moment> {
        let (setup, switches) = (Setup::new(&self.chart, &self.traces)?, self.switches);
        setup.allows(switches)?;
        let trace = if trace < setup.traces.len() { setup.traces.get(trace) } else { &[] };
        let time = time.min(trace.len() + 1);
        let mut attempts = setup.attempts(trace, switches);
        let from_the_start = !switches.mined && !switches.existential && setup.live.rule.premise_steps.is_empty();
        attempts.retain(|attempt| from_the_start || attempt.matched[0].0 < time);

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
            true => attempts.iter().rev().max_by_key(|attempt| (attempt.verdict, attempt.matched.len())),
            false => attempts.iter().find(|attempt| attempt.decided_at + 1 >= time),
        };
        let done = setup.cut(shown, time);
        let is_over = shown.is_some_and(|attempt| attempt.decided_at < time && attempt.verdict == Verdict::Satisfied);
        let enabled = match switches.mined {
            _ if is_over => vec![],
            true => (0..done.len()).filter(|&step| !done[step]).take(1).collect(),
            false => setup.live.enabled(&done, switches),
        };
        let cold = setup.live.cold.iter().map(|&cold| cold && !switches.mined).collect();
        let live =
            Live { cold, done, enabled, existential: switches.existential && !switches.mined, mined: switches.mined };
        let sentence = setup.narrate(trace, time, &attempts, switches);
        Ok(Moment {
            svg: setup.chart.live_picture(theme, &live),
            sentence,
            attempts: attempts.iter().take(40).map(row).collect(),
        })
    }
}
