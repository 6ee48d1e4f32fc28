//! Results for people.

use crate::output::Out;
use std::collections::BTreeMap;
use tracelore::view::{Fate, SavedRule, ScenarioQuery, Standing, Suspect};
use tracelore::words::{count, number, percent, shorten};
use tracelore::{CaseSet, Listing, Result, Search, Workspace};

pub fn reading(out: &mut Out, workspace: &Workspace) -> Result<()> {
    let summary = workspace.summary();
    out.line(format!("Read {} as {}: {}.", count(summary.lines, "line"), summary.format_title, summary.headline()))?;
    let settings = &summary.settings;
    for (part, field) in [
        ("trace", &settings.trace_by),
        ("join", &settings.join_by),
        ("start", &settings.trace_start),
        ("event", &settings.event),
        ("caller", &settings.caller),
        ("callee", &settings.callee),
        ("time", &settings.time),
    ] {
        field.iter().filter(|field| *field != "none").try_for_each(|field| out.line(format!("  {part:<7}{field}")))?;
    }
    if summary.keys.len() > 1 {
        out.line("")?;
        out.line(format!("Trace keys, on a sample of {}:", count(summary.keys[0].sampled, "record")))?;
        for key in &summary.keys {
            let length = f64::from(key.events) / f64::from(key.traces.max(1));
            out.line(format!(
                "  {:<16} {:>14} of {length:.1} events   --trace-by '{}'",
                key.name,
                count(key.traces, "trace"),
                key.trace_by
            ))?;
        }
    }
    out.line("")?;
    out.line("Commonest kinds:")?;
    let kinds = workspace.kinds("", 0, 15);
    for kind in &kinds.rows {
        out.line(format!(
            "  {:>10}  {}{}",
            number(kind.events),
            shorten(&kind.name, 140),
            if kind.hidden { "  (hidden)" } else { "" }
        ))?;
    }
    if kinds.total > kinds.rows.len() {
        out.line(format!("  and {} more; --output csv lists all", number(kinds.total - kinds.rows.len())))?;
    }
    out.line("")?;
    let layout = summary
        .account
        .iter()
        .filter(|entry| entry.fate == Fate::Layout)
        .map(|entry| format!("No event in {}: {}.", count(entry.count, "record"), entry.reason));
    summary.remarks().into_iter().chain(layout).try_for_each(|remark| out.line(remark))?;
    let examples = summary.account.iter().filter(|entry| entry.fate < Fate::Hidden).flat_map(|entry| &entry.examples);
    examples
        .into_iter()
        .try_for_each(|raw| out.line(format!("  {}:{}: {}", raw.file, raw.line, shorten(&raw.text, 140))))
}

pub fn overview(out: &mut Out, workspace: &Workspace, mut search: Search, listing: &Listing) -> Result<()> {
    let scenarios = workspace.scenarios(ScenarioQuery::default())?;
    search.explain(&scenarios);
    out.line(workspace.summary().headline() + ".")?;
    let rules: Vec<SavedRule> = search.results(listing).collect();
    let strong = rules.iter().filter(|rule| rule.standing == Some(Standing::Strong)).count();
    out.line(match strong {
        0 => "No strong rules: nothing here clearly beats chance over ten instances or more.".to_owned(),
        _ => format!("A selection of {}, with exact counts. `--all` gives the complete set.", count(strong, "rule")),
    })?;
    for (nth, (saved, row)) in rules.iter().zip(search.rows(listing, 0, usize::MAX)).enumerate() {
        if nth == strong {
            out.line("")?;
            out.line("Hints, which have few instances or could be chance:")?;
        }
        let mut inspection = workspace.inspect(&saved.rule, false)?;
        inspection.explain(&scenarios);
        out.line("")?;
        out.line(format!("{:>2}. {}", row.id + 1, shorten(&saved.rule.to_string(), 1500)))?;
        out.line(format!("    {}.", inspection.chart.counts()))?;
        if !inspection.chart.scenario.is_straight() {
            out.line("    Some of these steps overlap in time, and have no order. Its chart shows which.")?;
        }
        let mut branches = BTreeMap::<_, u32>::new();
        for (branch, count) in inspection.faults.iter().filter_map(|fault| Some((fault.branch.as_ref()?, fault.count)))
        {
            *branches.entry((branch.scenario + 1, &branch.words)).or_default() += count;
        }
        for ((scenario, words), count) in branches {
            out.line(format!("    In {}, it {words}, as scenario {scenario} shows.", number(count)))?;
        }
        for (group, fault) in inspection.faults.iter().enumerate().take(3).filter(|(_, fault)| fault.branch.is_none()) {
            let places: Vec<String> = inspection
                .cases(CaseSet::Group(group), 0)
                .take(3)
                .map(|case| format!("{} at line {}", case.trace_name, case.line))
                .collect();
            out.line(format!(
                "    In {}, {}: {}{}",
                number(fault.count),
                fault.what,
                places.join("; "),
                if fault.count > 3 { "; …" } else { "" }
            ))?;
        }
    }
    let all = search.suspects();
    if !all.is_empty() {
        out.line("")?;
        out.line("Suspects:")?;
    }
    suspects(out, &all[..all.len().min(10)])
}

pub fn suspects(out: &mut Out, suspects: &[Suspect]) -> Result<()> {
    suspects.iter().zip(1..).try_for_each(|(suspect, rank)| {
        out.line(format!("{rank:>2}. {}: {}", suspect.name, suspect.reasons.join("; ")))
    })
}

pub fn results(out: &mut Out, search: &Search, listing: &Listing, traces: Option<(usize, &str)>) -> Result<()> {
    for SavedRule { rule, support, premise_support, .. } in search.results(listing) {
        let support = support.unwrap_or(0);
        let counts = match (premise_support, traces) {
            (Some(whole), _) => {
                format!("{} of {} ({})", number(support), number(whole), percent(support.into(), whole.into()))
            }
            (None, Some((traces, unit))) => format!("in {} of {}", number(support), count(traces, unit)),
            (None, None) => count(support, "time"),
        };
        out.line(format!("{counts:>26}  {rule}"))?;
    }
    Ok(())
}
