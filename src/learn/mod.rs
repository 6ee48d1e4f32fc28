//! Teaching: the playground, graded exercises, and the miners' structures for a small typed log.

mod exercise;
mod lab;
mod narrate;
mod playground;

pub use crate::check::{Switches, Verdict};
pub use exercise::{Exercise, Grade, Measure, Question, Trial};
pub use lab::{Lab, LabView};
pub use playground::{AttemptRow, Cell, Moment, PlayStep, Played, PlayedTrace, Playground};

use crate::error::{Result, fail};
use crate::limits;
use crate::log::{Log, Names, Sequences};
use crate::pattern::Rule;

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
            fail!("A trace here may have up to {} events. Open a longer one as a log.", limits::PLAYGROUND_EVENTS);
        }
        Ok(events)
    };
    let traces: Vec<_> =
        text.lines().filter(|line| !line.trim().is_empty()).take(101).map(events).collect::<Result<_>>()?;
    if traces.len() > 100 {
        fail!("There may be up to 100 traces here. Open more as a log.");
    }
    Ok(traces)
}

fn small_log(names: Names, traces: Sequences) -> Log {
    Log { tallies: traces.tally(names.len()), names, traces, ..Log::default() }
}

fn typed_log(text: &str) -> Result<Log> {
    let (mut names, mut traces) = (Names::default(), Sequences::default());
    typed_traces(text)?.iter().for_each(|trace| traces.push(trace.iter().map(|event| names.intern(event))));
    Ok(small_log(names, traces))
}
