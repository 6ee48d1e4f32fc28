//! A typed chart beside typed traces, run on the monitor under any semantics.

use super::typed_traces;
use crate::check::{Attempt, Monitor, Ordering, Switches, live};
use crate::error::{Limit, Result, RuleError, fail};
use crate::limits;
use crate::log::{Kind, Kinds, Log, MergedLog, Sequences};
use crate::macros::{apply, shared_type};
use crate::pattern::BoundRule;
use crate::scenario::{Message, Rule, Scenario, short_names};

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

/// A playground, parsed.
pub(crate) struct Setup {
    pub rule: Rule,
    pub scenario: Scenario,
    pub bound: BoundRule,
    kinds: Kinds,
    /// For each kind, the name to say.
    pub spoken: Vec<String>,
    pub traces: Sequences,
}

/// One trace under one semantics.
pub(crate) struct Run {
    pub attempts: Vec<Attempt>,
    /// The steps that can begin the chart.
    pub openers: Vec<usize>,
}

impl Run {
    /// The attempt that gives the trace its verdict.
    pub fn gravest(&self) -> Option<&Attempt> {
        self.attempts.iter().rev().max_by_key(|attempt| (attempt.verdict, attempt.matched.len()))
    }

    /// The steps that may come next in an LSC, after `time` events.
    pub fn enabled<'a>(&'a self, attempt: Option<&'a Attempt>, time: usize) -> &'a [usize] {
        attempt.map_or(&self.openers, |attempt| {
            &attempt.enabled[attempt.matched.partition_point(|played| played.0 < time)]
        })
    }
}

impl Setup {
    pub fn new(chart: &str, traces: &str) -> Result<Self> {
        let (rule, cold) = Rule::parse_steps(chart, Some('?'))?;
        if rule.steps.len() > limits::PLAYGROUND_EVENTS {
            fail!(Limit::PlaygroundChart);
        }
        let mut kinds = Kinds::default();
        let bound = BoundRule::new(&rule, |event| kinds.add_written(event));
        let message = |((&kind, step), cold): ((&Kind, &crate::scenario::Step), bool)| Message {
            cold: cold && !step.premise,
            ..Message::new(kinds.get(kind), step.premise)
        };
        let scenario = Scenario::of(bound.pattern.iter().zip(&rule.steps).zip(cold).map(message), &[]);
        let mut spoken: Vec<String> =
            short_names((0..kinds.len() as Kind).map(|kind| kinds.get(kind))).into_iter().map(String::from).collect();
        let mut sequences = Sequences::default();
        for trace in typed_traces(traces)? {
            sequences.push(trace.into_iter().map(|event| {
                let kind = spoken
                    .iter()
                    .position(|name| *name == event)
                    .map_or_else(|| kinds.add_written(&event), |kind| kind as Kind);
                spoken.extend((kind as usize == spoken.len()).then_some(event));
                kind
            }));
        }
        Ok(Setup { rule, scenario, bound, kinds, spoken, traces: sequences })
    }

    pub fn allows(&self, switches: Switches) -> Result<()> {
        if switches.mined {
            return self.rule.check_marks();
        }
        if !switches.existential && !self.bound.premise_steps.is_empty() && !self.scenario.has_prechart() {
            fail!(RuleError::PrechartNotFirst);
        }
        Ok(())
    }

    pub fn run(&self, trace: &[Kind], switches: Switches) -> Result<Run> {
        if switches.mined {
            let only = Sequences { events: trace.to_vec(), ends: vec![trace.len() as u32] };
            let attempts = || live::mined_attempts(&self.bound, &MergedLog::new(&Log::new(self.kinds.clone(), only)));
            return Ok(Run { attempts: if trace.is_empty() { vec![] } else { attempts() }, openers: vec![] });
        }
        let ordering = if switches.partial {
            Ordering::ByLifelines { after_premise: !switches.existential }
        } else {
            Ordering::Total
        };
        let mut monitor = Monitor::new(&self.scenario, &self.bound.pattern, ordering);
        let start = monitor.start;
        let openers = live::enabled(&mut monitor, &[start])?.0;
        Ok(Run { attempts: live::attempts(&mut monitor, &self.scenario, trace, switches)?, openers })
    }
}
