//! The playground in words.

use super::{Chart, PlayedTrace};
use crate::check::{Attempt, Switches, Verdict};
use crate::error::Result;
use crate::log::Kind;
use crate::teach::{Run, Setup};
use crate::words::{count, list};

impl Verdict {
    pub(super) fn words(self) -> &'static str {
        match self {
            Verdict::NeverTriggered => "never triggered",
            Verdict::LeftCold => "left at a cold step",
            Verdict::Satisfied => "satisfied",
            Verdict::Unfinished => "unfinished",
            Verdict::Violated => "violated",
        }
    }
}

pub fn overall(traces: &[PlayedTrace], switches: Switches) -> String {
    let with = |test: fn(Verdict) -> bool| traces.iter().filter(|trace| test(trace.verdict)).count();
    match (
        switches.existential && !switches.mined,
        with(|verdict| verdict == Verdict::Satisfied),
        with(|verdict| verdict >= Verdict::Unfinished),
    ) {
        _ if traces.is_empty() => "Type a trace, or click its events.".into(),
        (true, 0, _) => "The chart does not hold: it happens in no trace.".into(),
        (true, witnesses, _) => {
            format!("The chart holds: it happens in {}, and one is enough.", count(witnesses, "trace"))
        }
        (false, _, 0) => "The chart holds: no trace breaks it.".into(),
        (false, _, broken) => {
            format!("The chart does not hold: it is broken or left unfinished in {}.", count(broken, "trace"))
        }
    }
}

impl Setup {
    fn say(&self, kind: Kind) -> String {
        format!("“{}”", self.spoken[kind as usize])
    }

    fn say_steps(&self, steps: impl Iterator<Item = usize>, joint: &str) -> String {
        steps.map(|step| self.say(self.bound.pattern[step])).collect::<Vec<_>>().join(joint)
    }

    fn due(&self, run: &Run, attempt: Option<&Attempt>) -> String {
        self.say_steps(run.enabled(attempt, usize::MAX).iter().copied(), " or ")
    }

    /// The verdict and its reason.
    pub(super) fn judge(&self, trace: &[Kind], switches: Switches) -> Result<(Verdict, String)> {
        Ok(self.conclude(trace, &self.run(trace, switches)?, switches))
    }

    fn conclude(&self, trace: &[Kind], run: &Run, switches: Switches) -> (Verdict, String) {
        let gravest = run.gravest();
        (gravest.map_or(Verdict::NeverTriggered, |attempt| attempt.verdict), self.reason(trace, run, gravest, switches))
    }

    pub(super) fn sentence(&self, switches: Switches) -> String {
        if switches.mined {
            return Chart::from(self.scenario.clone()).sentence();
        }
        let is_cold: Vec<bool> = self.scenario.steps().map(|step| step.cold).collect();
        let (steps, prechart) = (is_cold.len(), self.bound.premise_steps.len());
        let joint = if switches.partial { ", " } else { ", then " };
        let order = if switches.partial { " Only steps that share a lifeline are ordered." } else { "" };
        let duty = |step: usize| {
            format!("{} {} follow", self.say(self.bound.pattern[step]), if is_cold[step] { "may" } else { "must" })
        };
        let main = (prechart..steps).map(duty).collect::<Vec<_>>().join(joint);
        match prechart {
            _ if switches.existential => format!("Some trace must show {}.{order}", self.say_steps(0..steps, joint)),
            0 => format!("From the start of every trace, {main}.{order}"),
            _ if prechart == steps => {
                format!("Whenever a trace shows {}, nothing more is required.", self.say_steps(0..steps, joint))
            }
            _ => format!("Whenever a trace shows {}: {main}.{order}", self.say_steps(0..prechart, joint)),
        }
    }

    /// Why `attempt` ends as it does.
    fn reason(&self, trace: &[Kind], run: &Run, attempt: Option<&Attempt>, switches: Switches) -> String {
        let is_existential = switches.existential && !switches.mined;
        let Some(attempt) = attempt else {
            return format!(
                "{} never begins.",
                if switches.mined {
                    "A whole premise"
                } else if is_existential {
                    "The chart"
                } else {
                    "The prechart"
                }
            );
        };
        if let Some(fault) = attempt.fault {
            let what = fault.describe(&self.bound, |kind| [self.spoken[kind as usize].as_str(); 2]);
            return format!("The premise has happened, but {what}.");
        }
        if attempt.verdict == Verdict::Satisfied {
            return format!("The chart is complete at event {}.", attempt.decided_at + 1);
        }
        let due = self.due(run, Some(attempt));
        let cause = match attempt.offender {
            Some(at) => format!("{} (event {}) comes out of turn while {due} is due", self.say(trace[at]), at + 1),
            None => format!("The trace ends while {due} is due"),
        };
        match attempt.verdict {
            Verdict::NeverTriggered if is_existential => format!("{cause}, so the chart does not happen here."),
            Verdict::NeverTriggered => format!("{cause}. The prechart is not complete, so nothing is owed."),
            Verdict::LeftCold => format!("{cause}. That step is cold, so the chart is left without fault."),
            Verdict::Unfinished => format!("{cause}, and the cut is hot: it still has to happen."),
            _ => format!("{cause}, and the cut is hot."),
        }
    }

    /// What event number `time` did to the attempts.
    pub(super) fn narrate(&self, trace: &[Kind], time: usize, run: &Run, switches: Switches) -> String {
        let attempts = &run.attempts;
        let Some(at) = time.checked_sub(1) else {
            return match switches.mined {
                true => "Nothing has happened yet. The rule waits for its premise.".into(),
                false => format!("Nothing has happened yet. The chart waits for {}.", self.due(run, None)),
            };
        };
        let Some(&event) = trace.get(at) else {
            let (verdict, reason) = self.conclude(trace, run, switches);
            return format!("The trace is over: {}. {reason}", verdict.words());
        };
        let name = self.say(event);
        if let Some(ended) =
            attempts.iter().filter(|attempt| attempt.decided_at == at).max_by_key(|attempt| attempt.verdict)
        {
            return if ended.verdict == Verdict::Satisfied {
                format!("{name} completes the chart.")
            } else {
                self.reason(trace, run, Some(ended), switches)
            };
        }
        let effect = |attempt: &Attempt| {
            let nth = attempt.matched.iter().position(|played| played.0 == at)?;
            Some(match nth + 1 {
                _ if switches.mined && self.bound.premise_steps.last() == Some(&(attempt.matched[nth].1 as u32)) => {
                    "completes the premise, so the whole rule is now owed"
                }
                _ if switches.mined => "plays a step of the rule",
                played if played == self.bound.premise_steps.len() && !switches.existential => {
                    "completes the prechart, so the main chart is now owed"
                }
                1 if attempts
                    .iter()
                    .any(|other| other.decided_at > at && other.matched.first().is_some_and(|first| first.0 < at)) =>
                {
                    "begins another attempt"
                }
                1 => "begins an attempt",
                _ => "was enabled, and moves the cut",
            })
        };
        let mut effects: Vec<String> = attempts.iter().filter_map(effect).map(str::to_owned).collect();
        effects.dedup();
        match attempts.iter().any(|attempt| attempt.decided_at > at) {
            _ if !effects.is_empty() => format!("{name} {}.", list(&effects)),
            _ if !self.bound.pattern.contains(&event) => format!("{name} is not in the chart, so it is ignored."),
            true if switches.mined => format!("{name} is no event of the premise, so the premise passes over it."),
            true => format!("{name} comes out of turn, and weak order ignores it."),
            false => format!("{name} cannot begin the chart and no attempt is open, so it is ignored."),
        }
    }
}
