//! How a scenario is broken, in words.

use crate::check::{Fault, FaultKind};
use crate::log::{Kind, Names};
use crate::pattern::BoundRule;
use crate::slice::Sliced;
use crate::words::shorten_name;

/// In a longer rule, looking for another event with the same label would cost more than it tells.
const LABELS_COMPARED: usize = 500;

impl FaultKind {
    /// For a mark on the chart.
    pub(super) fn words(self) -> &'static str {
        match self {
            FaultKind::Missing | FaultKind::PathEnds => "missing",
            FaultKind::Extra => "extra event",
            FaultKind::OutOfOrder => "out of order",
            FaultKind::Overlaps => "overlaps",
            FaultKind::Forbidden => "happens",
            FaultKind::Unprepared => "unprepared",
        }
    }
}

impl Fault {
    /// `names` gives a kind's whole name and its label.
    pub(super) fn describe<'a>(&self, rule: &BoundRule, names: impl Fn(Kind) -> [&'a str; 2]) -> String {
        // Ends are left out unless they are what tells two of the rule's events apart.
        let short = |kind: Kind| {
            let [name, label] = names(kind);
            let is_shared = rule.pattern.len() < LABELS_COMPARED
                && rule.pattern.iter().any(|&other| other != kind && names(other)[1] == label);
            format!("“{}”", shorten_name(if is_shared { name } else { label }, 70))
        };
        let event = short(self.event);
        let [due, fitted] = [self.step, self.fitted].map(|step| short(rule.pattern[step as usize]));
        let side = if self.forward { "after" } else { "before" };
        match self.kind {
            FaultKind::Missing if event == fitted => format!("{event} happens too few times"),
            FaultKind::Missing => format!("{event} is missing {side} {fitted}"),
            FaultKind::Extra => format!("an extra {event} comes {side} {fitted}, where {due} was due"),
            FaultKind::OutOfOrder if event == due => format!("{event} is out of order: it should come {side} {fitted}"),
            FaultKind::OutOfOrder => format!("{event} is out of order: it comes {side} {fitted}, where {due} was due"),
            FaultKind::Overlaps => format!("{event} overlaps {fitted} in time, and so does not come after it"),
            FaultKind::Forbidden => format!("{event} happens after {fitted}, where it never may"),
            FaultKind::Unprepared => format!("what must come before {event} does not happen as drawn"),
            FaultKind::PathEnds => "the rest of the path does not follow".into(),
        }
    }

    pub(super) fn describe_in(&self, log: &Sliced, rule: &BoundRule, absent: &Names) -> String {
        self.describe(rule, |kind| [log.name_of(kind, absent), log.event_of(kind, absent).label])
    }
}
