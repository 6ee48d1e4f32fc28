//! Teaching: typed charts and traces, and exercises. `present` words and draws what they give.

mod exercise;
mod playground;

pub use exercise::{Exercise, Measure, Question, Trial};
pub use playground::Playground;
pub(crate) use playground::{Run, Setup};

use crate::check::Checker;
use crate::error::{Limit, Result, fail};
use crate::limits;
use crate::log::{Kind, Kinds, Log, Sequences};
use crate::scenario::Rule;

/// One trace on each line. Events are parted by commas, or by spaces on a line that has no comma.
fn typed_traces(text: &str) -> Result<Vec<Vec<String>>> {
    let events = |line: &str| -> Result<Vec<String>> {
        let events: Vec<String> = match line.contains([',', '"']) {
            true => Rule::parse_steps(line.trim_end().trim_end_matches(','), None)?
                .0
                .steps
                .into_iter()
                .map(|step| step.event)
                .collect(),
            false => line.split_whitespace().map(str::to_owned).collect(),
        };
        if events.len() > limits::PLAYGROUND_EVENTS {
            fail!(Limit::PlaygroundTrace);
        }
        Ok(events)
    };
    let traces: Vec<_> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(limits::PLAYGROUND_TRACES + 1)
        .map(events)
        .collect::<Result<_>>()?;
    if traces.len() > limits::PLAYGROUND_TRACES {
        fail!(Limit::PlaygroundTraces);
    }
    Ok(traces)
}

pub(crate) fn typed_log(text: &str) -> Result<Log> {
    let (mut kinds, mut traces) = (Kinds::default(), Sequences::default());
    typed_traces(text)?.iter().for_each(|trace| traces.push(trace.iter().map(|event| kinds.add_written(event))));
    Ok(Log::new(kinds, traces))
}

/// Definitions 3.5 and 3.6: equally many instances, each of the shorter within one of the longer.
pub(crate) fn correspond(checker: &mut Checker, short: &[Kind], long: &[Kind]) -> bool {
    let (inner, outer) = (checker.instances(short), checker.instances(long));
    inner.len() == outer.len()
        && inner.iter().zip(&outer).all(|(inner, outer)| outer.start <= inner.start && inner.end <= outer.end)
}
