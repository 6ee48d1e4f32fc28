//! A chart in words.

use super::Chart;
use super::diagram::Ends;
use crate::pattern::Rule;
use crate::words::{count, list, number, percent, shorten};
use foldhash::HashMap;

/// Each step's name for a sentence: its label, or its whole name where two events share a label.
pub fn short_names(rule: &Rule) -> Vec<&str> {
    let mut owners: HashMap<&str, Option<&str>> = HashMap::default();
    let labels: Vec<&str> = rule.steps.iter().map(|step| short_label(&step.event)).collect();
    for (step, label) in rule.steps.iter().zip(&labels) {
        owners
            .entry(label)
            .and_modify(|owner| *owner = owner.filter(|name| *name == step.event))
            .or_insert(Some(&step.event));
    }
    rule.steps
        .iter()
        .zip(labels)
        .map(|(step, label)| if owners[label].is_some() { label } else { &step.event })
        .collect()
}

fn quoted(name: &str) -> String {
    format!("“{}”", shorten(name, 48))
}

/// A few events by name, in order; more by their number.
fn some_events(names: &[&str]) -> String {
    match names {
        [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|name| name == first) => {
            format!("{} × {}", number(names.len()), quoted(first))
        }
        _ if names.len() <= 2 => names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" then "),
        _ => count(names.len(), "event"),
    }
}

impl Chart {
    /// What the chart says, in one sentence.
    pub fn sentence(&self) -> String {
        let (steps, names) = (&self.rule.steps, short_names(&self.rule));
        let marked: Vec<usize> = (0..steps.len()).filter(|&step| steps[step].premise).collect();
        let unmarked = |from: usize, to: usize| {
            (from..to).filter(|&step| !steps[step].premise).map(|step| names[step]).collect::<Vec<_>>()
        };
        let (Some(&first), Some(&last)) = (marked.first(), marked.last()) else {
            let gaps = if self.path_of.is_some() { ", with anything between" } else { "" };
            return match names[..] {
                [] => String::new(),
                [only] => format!("{} happens.", quoted(only)),
                [first, .., last] if names.len() > 4 => format!(
                    "{} happen in order, from {} to {}{gaps}.",
                    count(names.len(), "event"),
                    quoted(first),
                    quoted(last)
                ),
                _ => format!("{}{gaps}.", names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", then ")),
            };
        };
        let when = match marked[..] {
            [only] => format!("When {} happens", quoted(names[only])),
            [_, _] => format!("When {} is followed by {}", quoted(names[first]), quoted(names[last])),
            _ => format!(
                "When {} happen in order, from {} to {}",
                count(marked.len(), "event"),
                quoted(names[first]),
                quoted(names[last])
            ),
        };
        let parts = [
            (unmarked(0, first), "before"),
            (unmarked(first, last), "between"),
            (unmarked(last, steps.len()), "after"),
        ];
        let say = |(names, side): &(Vec<&str>, &str)| {
            format!("{} come{} {side}", some_events(names), if names.len() == 1 { "s" } else { "" })
        };
        let parts: Vec<String> = parts.iter().filter(|part| !part.0.is_empty()).map(say).collect();
        format!("{when}, {}.", if parts.is_empty() { "nothing more is required".into() } else { list(&parts) })
    }

    /// Its counts in words; empty if it has none.
    pub fn counts(&self) -> String {
        let is_rule = self.rule.premise().next().is_some();
        match (self.support, self.premise_support, &self.path_of) {
            (None, ..) => String::new(),
            (Some(support), Some(whole), Some(unit)) => {
                let (verb, which) = if is_rule { ("Holds in", " that have the premise") } else { ("In", "") };
                format!(
                    "{verb} {} of {}{which} ({})",
                    number(support),
                    count(whole, unit),
                    percent(support.into(), whole.into())
                )
            }
            (Some(_), Some(0), None) if is_rule => "Its premise never happens".into(),
            (Some(support), Some(whole), None) if is_rule => format!(
                "Holds in {} of {} ({})",
                number(support),
                count(whole, "case"),
                percent(support.into(), whole.into())
            ),
            (Some(support), ..) => format!("Happens {}", count(support, "time")),
        }
    }
}

/// An event's name without its ends or class.
pub fn short_label(event: &str) -> &str {
    Ends::of(event).label
}
