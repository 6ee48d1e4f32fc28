//! Gathering a report.

use super::{CaseSet, Listing, Search, Wanted};
use crate::discover::Standing;
use crate::error::Result;
use crate::read::{Fate, Summary};
use crate::save::{Report, ReportSection};
use crate::words::{count, number};

const MOST_SECTIONS: usize = 60;
const MOST_FAULTS: usize = 6;
const MOST_EXAMPLES: usize = 5;

impl Summary {
    /// The log in one line.
    pub fn headline(&self) -> String {
        let unit = if self.visits { "visit" } else { "trace" };
        format!(
            "{} by {}, {} of {}",
            count(self.traces, unit),
            self.key,
            count(self.events, "event"),
            count(self.labels, "kind")
        )
    }

    /// What was skipped, flawed or hidden, and every notice.
    pub fn remarks(&self) -> Vec<String> {
        let entries = self.account.iter().filter(|entry| entry.fate != Fate::Layout).map(|entry| {
            let (done, noun) = match entry.fate {
                Fate::Skipped => ("Skipped", "record"),
                Fate::Hidden => ("Hid", "event"),
                _ => ("Kept", "record"),
            };
            let place = entry
                .examples
                .first()
                .map_or(String::new(), |first| format!(" (first at line {})", number(first.line)));
            format!(
                "{done} {}: {} {}{place}.",
                count(entry.count, noun),
                if entry.count == 1 { "it" } else { "each" },
                entry.reason
            )
        });
        entries.chain(self.notices.iter().cloned()).collect()
    }
}

impl Search {
    /// One self-contained HTML file. Raw lines of the log go in only with `raw_lines`.
    pub fn report(&self, listing: &Listing, raw_lines: bool) -> Result<String> {
        let (workspace, summary, mut sections) = (&self.workspace, self.workspace.summary(), Vec::new());
        for row in self.rows(listing, 0, MOST_SECTIONS) {
            let Some(detail) = self.detail(row.id, 0) else { continue };
            let inspection = workspace.inspect(&detail.rule, self.query.is_about_paths())?;
            let mut faults = Vec::new();
            for (group, fault) in inspection.faults.iter().enumerate().take(MOST_FAULTS) {
                let mut examples = Vec::new();
                for case in inspection.cases(CaseSet::Group(group), 0).take(MOST_EXAMPLES) {
                    let edge = if case.at_edge { "; the file may just start or end here" } else { "" };
                    let lines = if raw_lines && examples.len() < 2 {
                        workspace.raw_lines(case.trace, case.event)?
                    } else {
                        vec![]
                    };
                    let lines = lines.into_iter().map(|line| format!("{:>7}  {}", line.line, line.text)).collect();
                    examples.push((format!("{}, line {}{edge}", case.trace_name, number(case.line)), lines));
                }
                faults.push((format!("In {}, {}", count(fault.count, "case"), fault.what), examples));
            }
            sections.push(ReportSection {
                chart: inspection.chart,
                is_hint: row.standing.is_some_and(|standing| standing != Standing::Strong),
                faults,
            });
        }
        let scope = match self.query.wanted {
            Wanted::Overview if sections.iter().all(|section| section.is_hint) => {
                "No rule in this log clearly beats chance.".to_owned()
            }
            Wanted::Overview => "A selection of the rules, the most telling first. All counts are exact.".to_owned(),
            _ => format!("The first {} of {}.", sections.len(), count(self.count(listing), "result")),
        };
        // A shared report should not tell where the file lay.
        let names: Vec<&str> =
            summary.files.iter().take(3).filter_map(|file| file.rsplit(['/', '\\']).next()).collect();
        let read_as = format!("{}; read as {}.", summary.headline(), summary.format_title);
        let remarks = summary
            .remarks()
            .into_iter()
            .filter(|remark| summary.files.iter().all(|file| !file.contains('/') || !remark.contains(file.as_str())));
        Ok(Report {
            title: format!("Rules of {}{}", names.join(", "), if summary.files.len() > 3 { " and more" } else { "" }),
            summary: [read_as].into_iter().chain(remarks).chain([scope]).chain(self.status().partial).collect(),
            sections,
            suspects: self
                .suspects()
                .into_iter()
                .take(20)
                .map(|suspect| format!("{}: {}", suspect.name, suspect.reasons.join("; ")))
                .collect(),
        }
        .to_html())
    }
}
