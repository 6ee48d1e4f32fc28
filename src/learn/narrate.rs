//! The playground in words.

use super::playground::{PlayedTrace, Setup};
use crate::check::{Attempt, Switches, Verdict};
use crate::log::Kind;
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
        steps.map(|step| self.say(self.live.rule.pattern[step])).collect::<Vec<_>>().join(joint)
    }

    fn due(&self, attempt: Option<&Attempt>, time: usize, switches: Switches) -> String {
        self.say_steps(self.live.enabled(&self.cut(attempt, time), switches).into_iter(), " or ")
    }

    pub(super) fn sentence(&self, switches: Switches) -> String {
        if switches.mined {
            return self.chart.sentence();
        }
        let (steps, prechart) = (self.live.cold.len(), self.live.rule.premise_steps.len());
        let joint = if switches.partial { ", " } else { ", then " };
        let order = if switches.partial { " Only steps that share a lifeline are ordered." } else { "" };
        let duty = |step: usize| {
            format!(
                "{} {} follow",
                self.say(self.live.rule.pattern[step]),
                if self.live.cold[step] { "may" } else { "must" }
            )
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
    pub(super) fn reason(&self, trace: &[Kind], attempt: Option<&Attempt>, switches: Switches) -> String {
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
            let what = fault.describe(&self.live.rule, |kind| &self.spoken[kind as usize]);
            return format!("The premise has happened, but {what}.");
        }
        let due = self.due(Some(attempt), usize::MAX, switches);
        let cause = match attempt.offender {
            Some(at) => format!("{} (event {}) comes out of turn while {due} is due", self.say(trace[at]), at + 1),
            None => format!("The trace ends while {due} is due"),
        };
        match attempt.verdict {
            Verdict::Satisfied => format!("The chart is complete at event {}.", attempt.decided_at + 1),
            Verdict::NeverTriggered if is_existential => format!("{cause}, so the chart does not happen here."),
            Verdict::NeverTriggered => format!("{cause}. The prechart is not complete, so nothing is owed."),
            Verdict::LeftCold => format!("{cause}. That step is cold, so the chart is left without fault."),
            Verdict::Unfinished => format!("{cause}, and the cut is hot: it still has to happen."),
            Verdict::Violated => format!("{cause}, and the cut is hot."),
        }
    }

    /// What event number `time` did to the attempts.
    pub(super) fn narrate(&self, trace: &[Kind], time: usize, attempts: &[Attempt], switches: Switches) -> String {
        let Some(at) = time.checked_sub(1) else {
            return match switches.mined {
                true => "Nothing has happened yet. The rule waits for its premise.".into(),
                false => format!("Nothing has happened yet. The chart waits for {}.", self.due(None, 0, switches)),
            };
        };
        let Some(&event) = trace.get(at) else {
            let (verdict, reason) = self.judge(trace, switches);
            return format!("The trace is over: {}. {reason}", verdict.words());
        };
        let name = self.say(event);
        if let Some(ended) =
            attempts.iter().filter(|attempt| attempt.decided_at == at).max_by_key(|attempt| attempt.verdict)
        {
            return if ended.verdict == Verdict::Satisfied {
                format!("{name} completes the chart.")
            } else {
                self.reason(trace, Some(ended), switches)
            };
        }
        let effect = |attempt: &Attempt| {
            let nth = attempt.matched.iter().position(|played| played.0 == at)?;
            Some(match nth + 1 {
                _ if switches.mined
                    && self.live.rule.premise_steps.last() == Some(&(attempt.matched[nth].1 as u32)) =>
                {
                    "completes the premise, so the whole rule is now owed"
                }
                _ if switches.mined => "plays a step of the rule",
                played if played == self.live.rule.premise_steps.len() && !switches.existential => {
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
            _ if !self.live.rule.pattern.contains(&event) => format!("{name} is not in the chart, so it is ignored."),
            true if switches.mined => format!("{name} is no event of the premise, so the premise passes over it."),
            true => format!("{name} comes out of turn, and weak order ignores it."),
            false => format!("{name} cannot begin the chart and no attempt is open, so it is ignored."),
        }
    }
}
