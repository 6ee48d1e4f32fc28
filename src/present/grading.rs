//! Grading an answer by running the semantics, and saying why it is right or wrong.

use crate::check::{Checker, Switches, Verdict};
use crate::error::{Result, RuleError, fail};
use crate::log::{Log, MergedLog, NONE};
use crate::macros::{apply, shared_type};
use crate::pattern::{BoundRule, is_subsequence};
use crate::scenario::Rule;
use crate::teach::{Exercise, Measure, Playground, Question, Setup, Trial, correspond, typed_log};
use crate::words::count;

/// The outcome of an answer.
#[apply(shared_type)]
pub struct Grade {
    /// Whether it is right.
    pub right: bool,
    /// Why.
    pub explanation: String,
    /// For a wrong answer, a run that shows it to be wrong.
    pub counterexample: Option<Playground>,
}

impl Grade {
    fn new(right: bool, explanation: String, chart: &str, traces: &str, switches: Switches) -> Self {
        Grade {
            right,
            explanation,
            counterexample: (!right).then(|| Playground { chart: chart.into(), traces: traces.into(), switches }),
        }
    }
}

const MINED: Switches = Switches { existential: false, weak: false, partial: false, mined: true };

fn judge(chart: &str, trace: &str, switches: Switches) -> Result<(Verdict, String)> {
    let setup = Setup::new(chart, trace)?;
    setup.allows(switches)?;
    if setup.traces.len() != 1 {
        fail!(RuleError::NotOneTrace);
    }
    setup.judge(setup.traces.get(0), switches)
}

/// `given` completes each trial to a chart and a trace.
fn run_trials<'a>(trials: &'a [Trial], given: impl Fn(&'a Trial) -> (&'a str, &'a str)) -> Result<Grade> {
    let mut reasons = Vec::new();
    for trial in trials {
        let (chart, trace) = given(trial);
        let (verdict, reason) = judge(chart, trace, trial.switches)?;
        let Switches { existential, weak, partial, mined } = trial.switches;
        let semantics = [
            (mined, "as a mined rule"),
            (existential, "as an existential chart"),
            (weak, "under weak order"),
            (partial, "under partial order"),
            (true, "as a strict, totally ordered LSC"),
        ];
        let varies = trials.iter().any(|other| other.switches != trial.switches);
        let read = semantics
            .iter()
            .find(|named| named.0 && varies)
            .map_or(String::new(), |named| format!("Read {}, ", named.1));
        let outcome = format!("{read}“{}” is {}", trace.trim(), verdict.words());
        if !trial.verdicts.contains(&verdict) {
            let wanted: Vec<&str> = trial.verdicts.iter().map(|verdict| verdict.words()).collect();
            return Ok(Grade::new(
                false,
                format!("{outcome}, but it should be {}. {reason}", wanted.join(" or ")),
                chart,
                trace,
                trial.switches,
            ));
        }
        reasons.push(if trial.trace.is_empty() { format!("{outcome}. {reason}") } else { format!("{outcome}.") });
    }
    Ok(Grade { right: true, explanation: reasons.join(" "), counterexample: None })
}

/// Patterns may be typed with spaces alone, as traces are.
fn bind(log: &Log, text: &str) -> Result<BoundRule> {
    let rule: Rule = if text.contains([',', '{']) {
        text.parse()?
    } else {
        text.split_whitespace().collect::<Vec<_>>().join(",").parse()?
    };
    Ok(BoundRule::new(&rule, |event| log.kinds.find(event).unwrap_or(NONE)))
}

impl Exercise {
    /// An answer that cannot be parsed is an error, not a wrong answer.
    pub fn grade(&self, answer: &str) -> Result<Grade> {
        match &self.question {
            Question::Predict { chart, trace, switches } => {
                let (verdict, reason) = judge(chart, trace, *switches)?;
                let right = serde_json::from_value(answer.into()).ok() == Some(verdict);
                Ok(Grade::new(right, format!("It is {}. {reason}", verdict.words()), chart, trace, *switches))
            }
            Question::Write { chart, trials } => run_trials(trials, |_| (chart, answer)),
            Question::Repair { trials, .. } => run_trials(trials, |trial| (answer, &trial.trace)),
            Question::Count { chart, traces, measure } => grade_count(chart, traces, *measure, answer),
            Question::Equivalent { chart, traces, longer } => grade_equivalent(chart, traces, *longer, answer),
        }
    }
}

fn grade_count(chart: &str, traces: &str, measure: Measure, answer: &str) -> Result<Grade> {
    let Ok(answer) = answer.trim().trim_end_matches('%').trim().parse::<u32>() else { fail!(RuleError::NotANumber) };
    let log = typed_log(traces)?;
    let (rule, merged) = (bind(&log, chart)?, MergedLog::new(&log));
    let mut checker = Checker::new(&merged);
    let support = checker.support(&rule.pattern);
    let whole = if rule.premise_steps.is_empty() { support } else { checker.support(&rule.premise()) };
    let (value, explanation, switches) = match measure {
        Measure::Instances => (support, format!("It has {}.", count(support, "instance")), MINED),
        Measure::Confidence => {
            let percent = (support * 100).checked_div(whole).unwrap_or(0);
            (
                percent,
                format!(
                    "The premise has {} and the whole pattern {support}, which is {percent}%.",
                    count(whole, "instance")
                ),
                MINED,
            )
        }
        Measure::Traces => {
            let holding = log.traces.iter().filter(|trace| is_subsequence(&rule.pattern, trace)).count() as u32;
            (
                holding,
                format!("It is a path of {}.", count(holding, "trace")),
                Switches { existential: true, weak: true, ..Switches::default() },
            )
        }
    };
    Ok(Grade::new(answer == value, explanation, chart, traces, switches))
}

fn grade_equivalent(chart: &str, traces: &str, longer: bool, answer: &str) -> Result<Grade> {
    let log = typed_log(traces)?;
    let (given, answered, merged) = (bind(&log, chart)?, bind(&log, answer)?, MergedLog::new(&log));
    let (short, long) = if longer { (&given.pattern, &answered.pattern) } else { (&answered.pattern, &given.pattern) };
    let mut checker = Checker::new(&merged);
    let [own, theirs] = [&given, &answered].map(|rule| checker.support(&rule.pattern));
    let is_related = short.len() < long.len() && is_subsequence(short, long) && !answered.pattern.contains(&NONE);
    let right = is_related && correspond(&mut checker, short, long);
    let explanation = match right {
        true => format!("Both have the same {}.", count(own, "instance")),
        false if !is_related => format!(
            "The answer must be {}, in the same order, from the log's events.",
            if longer { "the pattern with events added" } else { "the pattern with events left out" }
        ),
        false if own == theirs => "The supports are equal, but the instances are not the same ones.".into(),
        false => format!("Yours has {}, and the given pattern {own}.", count(theirs, "instance")),
    };
    let shown = if is_related { answered.named(|kind| log.name(kind)).to_string() } else { chart.to_owned() };
    Ok(Grade::new(right, explanation, &shown, traces, MINED))
}
