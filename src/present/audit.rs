//! The outcome of a check, in words and tables.

use super::{Inspection, Table};
use crate::check::{CheckVerdict, Found, Gap, Loss, Outcome, RuleFile, SavedRule, Standing, Tested, Wrong, audit};
use crate::error::Result;
use crate::log::Position;
use crate::macros::{apply, shared_type};
use crate::read::Fate;
use crate::scenario::Rule;
use crate::slice::Sliced;
use crate::thresholds::CHANGED;
use crate::words::{count, list, number, shorten};
use crate::work::{Meter, Task};
use serde::Serialize;
use serde_json::json;
use std::cell::OnceCell;
use std::rc::Rc;

/// What a finding is.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum FindingKind {
    /// A rule is broken.
    Violation,
    /// An event that the first log never had.
    Unknown,
    /// An event that it had in under one trace in a thousand.
    Rare,
}

/// One fault in one trace. A fault that breaks several rules is reported once.
#[apply(shared_type)]
pub struct Finding {
    /// The trace's number, from 1.
    pub trace: usize,
    /// The trace's key.
    pub trace_name: String,
    /// The file.
    pub file: String,
    /// The line there.
    pub line: u64,
    /// The event's number in the trace, from 0.
    pub event: u32,
    /// What it is.
    pub kind: FindingKind,
    /// In words.
    pub what: String,
    /// For a violation, the rule's place among the audit's rules.
    pub rule: Option<usize>,
    /// Whether it fails the check. Otherwise it is a note.
    pub fails: bool,
    /// Whether it may only come from the file starting or ending in mid-trace.
    pub at_edge: bool,
}

/// A rule with its counts then and now.
#[apply(shared_type)]
pub struct AuditedRule {
    /// As it was saved.
    pub saved: SavedRule,
    /// Whether it is one of the guards, rather than a rule that was shown.
    pub is_guard: bool,
    /// Its instances in this log.
    pub support: u32,
    /// Its premise's instances in this log.
    pub premise_support: u32,
    /// Its events that this log does not have.
    pub absent: Vec<String>,
}

/// The findings of a check, by trace and line. There may be millions, so each is worded only when it is asked for.
pub struct Findings {
    log: Rc<Sliced>,
    outcome: Outcome,
    /// The first log's traces.
    traces_before: usize,
    words: Vec<OnceCell<String>>,
}

/// The outcome of a check.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Audit {
    /// How it ends.
    pub verdict: CheckVerdict,
    /// That in a sentence or two, with what was checked.
    pub conclusion: String,
    /// What the user should know: what was not checked, and which typed rules name events that the log lacks.
    pub warnings: Vec<String>,
    /// The traces checked.
    pub traces: usize,
    /// The records that were not, since they could not be used or are in no trace.
    pub skipped: u64,
    /// The traces with a finding that fails the check.
    pub failed_traces: usize,
    /// The findings that fail it.
    pub failing: usize,
    /// The rules that were shown, then the guards.
    pub rules: Vec<AuditedRule>,
    /// By trace and line.
    pub findings: Findings,
}

impl Findings {
    /// How many are listed.
    pub fn len(&self) -> usize {
        self.outcome.found.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.outcome.found.is_empty()
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = Finding> {
        self.outcome.found.iter().map(|found| self.finding(found))
    }

    /// Those that fail the check and then the notes, from number `first` on.
    pub fn gravest_first(&self, first: usize) -> impl Iterator<Item = Finding> {
        let those = |fails: bool| self.outcome.found.iter().filter(move |found| found.fails == fails);
        those(true).chain(those(false)).skip(first).map(|found| self.finding(found))
    }

    fn describe(&self, wrong: Wrong) -> String {
        let name = |kind| shorten(self.log.log().name(kind), 120);
        match wrong {
            Wrong::Breaks { rule, fault } => {
                fault.describe_in(&self.log, &self.outcome.rules[rule].expectation.rule, &self.outcome.absent)
            }
            Wrong::Unknown(kind) => format!("“{}” never happened in the first log", name(kind)),
            Wrong::Rare(kind, traces) => {
                let all = count(self.traces_before, "trace");
                format!("“{}” happened in only {} of the first log's {all}", name(kind), number(traces))
            }
        }
    }

    fn finding(&self, found: &Found) -> Finding {
        let (log, trace, wrong) = (&self.log, found.trace as usize, self.outcome.wrongs[found.wrong as usize]);
        let place = log.place(Position(log.log().traces.range(trace).start + found.event as usize));
        let (kind, rule) = match wrong {
            Wrong::Breaks { rule, .. } => (FindingKind::Violation, Some(rule)),
            Wrong::Unknown(_) => (FindingKind::Unknown, None),
            Wrong::Rare(..) => (FindingKind::Rare, None),
        };
        Finding {
            trace: trace + 1,
            trace_name: log.trace_name(trace),
            file: log.reading.files.name_of(place),
            line: log.reading.files.line_of(place),
            event: found.event,
            kind,
            what: self.words[found.wrong as usize].get_or_init(|| self.describe(wrong)).clone(),
            rule,
            fails: found.fails,
            at_edge: found.is_at_edge,
        }
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = Finding;
    type IntoIter = Box<dyn Iterator<Item = Finding> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl Serialize for Findings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

impl Gap {
    fn words(&self) -> String {
        match self {
            Gap::LeftOut { file } => format!("{file} was left out, and so was not checked."),
            Gap::Damaged { file } => format!("{file} is cut off or damaged, and the rest of it was not checked."),
            Gap::MostOf { file, percent, loss, .. } => {
                let cause = match loss {
                    Loss::Unreadable => "could not be read",
                    Loss::Keyless => "has no trace key",
                    Loss::Headless => "is lines without a header",
                };
                format!("{percent}% of {file} {cause}, and was not checked.")
            }
        }
    }
}

/// A file may have any number of rules, and a folder any number of files.
const WARNINGS_OF_A_KIND: usize = 10;

fn warnings(log: &Sliced, outcome: &Outcome, rules: &[AuditedRule]) -> Vec<String> {
    let lacking = rules.iter().filter(|rule| rule.saved.is_typed() && !rule.absent.is_empty());
    let lacks = |rule: &AuditedRule| {
        let (event, text) = (&rule.absent[0], rule.saved.rule.to_string());
        format!(
            "The log has no event “{event}”, which is in the rule {}.{}",
            shorten(&text, 120),
            log.misspelt(event).advice()
        )
    };
    let unlisted = outcome.failing + outcome.notes - outcome.found.len();
    let unlisted =
        (unlisted > 0).then(|| format!("{} past the limit are counted, but not listed.", count(unlisted, "finding")));
    let gaps = outcome.gaps.iter().take(WARNINGS_OF_A_KIND).map(Gap::words);
    gaps.chain(lacking.take(WARNINGS_OF_A_KIND).map(lacks)).chain(unlisted).collect()
}

impl Audit {
    pub(crate) async fn new(log: Rc<Sliced>, file: &RuleFile, meter: &Meter) -> Result<Self> {
        let outcome = audit(&log, file, meter).await?;
        let audited = |((nth, saved), tested): ((usize, &SavedRule), &Tested)| AuditedRule {
            saved: saved.clone(),
            is_guard: nth >= file.rules.len(),
            support: tested.support,
            premise_support: tested.premise_support,
            absent: log.lacked(&tested.expectation.rule, &outcome.absent),
        };
        let rules: Vec<_> =
            file.rules.iter().chain(&file.guards).enumerate().zip(&outcome.rules).map(audited).collect();
        let mut audit = Audit {
            verdict: outcome.verdict(!file.kinds.is_empty()),
            conclusion: String::new(),
            warnings: warnings(&log, &outcome, &rules),
            traces: log.log().traces.len(),
            failed_traces: outcome.has_failed.iter().filter(|&&has_failed| has_failed).count(),
            failing: outcome.failing,
            skipped: log.account.total(Fate::Skipped),
            rules,
            findings: Findings {
                words: vec![OnceCell::new(); outcome.wrongs.len()],
                traces_before: file.traces,
                log,
                outcome,
            },
        };
        audit.conclusion = audit.conclude();
        Ok(audit)
    }

    fn conclude(&self) -> String {
        let Findings { log, outcome, .. } = &self.findings;
        let filters = match log.filtered_traces {
            0 => String::new(),
            left_out => format!(" ({}; {} left out)", list(&log.filter.words()), number(left_out)),
        };
        let idle = self.rules.iter().filter(|rule| rule.premise_support == 0).count();
        let untriggered = if idle > 0 { format!(", of which {} never triggered", number(idle)) } else { String::new() };
        let checked = format!(
            "{}{filters} against {}{untriggered}",
            count(self.traces, "trace"),
            count(self.rules.len(), "rule")
        );
        match self.verdict {
            CheckVerdict::Passed => match self.skipped {
                0 => format!("Passed: checked {checked}."),
                skipped => format!("Passed: checked {checked}. Not checked: {}.", count(skipped, "skipped record")),
            },
            CheckVerdict::Failed => {
                format!(
                    "Failed: {} in {}. Checked {checked}.",
                    count(self.failing, "fault"),
                    count(self.failed_traces, "trace")
                )
            }
            CheckVerdict::Incomplete => format!("Incomplete: part of the log was not checked. No fault in {checked}."),
            CheckVerdict::NoFaultInPart if !outcome.gaps.is_empty() => {
                format!("No fault in what was checked, which is only part of the log: {checked}.")
            }
            CheckVerdict::NoFaultInPart if self.rules.is_empty() => {
                "The file has no rules, so only the kinds of event were checked. All are known.".to_owned()
            }
            CheckVerdict::NoFaultInPart => format!("No rule was triggered, so nothing was tested: {checked}."),
        }
    }

    /// The rule that a finding breaks.
    pub fn rule_of(&self, finding: &Finding) -> Option<&Rule> {
        finding.rule.map(|rule| &self.rules[rule].saved.rule)
    }

    /// The evidence for one of [`Audit::rules`], read just as the check read it.
    pub fn start_inspect(&self, rule: usize) -> Option<Task<Inspection>> {
        let Findings { log, outcome, .. } = &self.findings;
        let (log, expectation, absent) =
            (log.clone(), outcome.rules.get(rule)?.expectation.clone(), outcome.absent.clone());
        Some(Task::new(|meter| async move { Inspection::new(log, expectation, absent, &meter).await }))
    }

    /// The shown rules that held clearly less often here than where they were found, or whose premise is gone.
    pub fn changed(&self) -> impl Iterator<Item = &AuditedRule> {
        self.rules.iter().filter(|rule| rule.has_changed())
    }

    /// The findings as a table.
    pub fn table(&self) -> Table<'_> {
        let texts = vec![OnceCell::new(); self.rules.len()];
        let row = move |Finding { trace, trace_name, file, line, kind, what, rule, fails, at_edge, .. }| {
            let rule = rule.map(|rule| texts[rule].get_or_init(|| self.rules[rule].saved.rule.to_string()));
            vec![
                json!(trace),
                trace_name.into(),
                file.into(),
                json!(line),
                json!(kind),
                what.into(),
                json!(rule),
                json!(fails),
                json!(at_edge),
            ]
        };
        Table::new(
            &["trace", "name", "file", "line", "kind", "what", "rule", "fails", "atEdge"],
            self.findings.iter().map(row),
        )
    }
}

impl AuditedRule {
    pub(crate) fn has_changed(&self) -> bool {
        let broken = |part: u32, whole: u32| 1.0 - f64::from(part) / f64::from(whole.max(1));
        let before =
            self.saved.support.zip(self.saved.premise_support).map_or(0.0, |(part, whole)| broken(part, whole));
        let is_solid = !self.is_guard && self.saved.standing != Some(Standing::Chance);
        is_solid && broken(self.support, self.premise_support) > CHANGED * before
    }
}
