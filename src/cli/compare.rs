//! `compare`: what differs between two logs.

use crate::arguments::{CompareOutput, Input};
use crate::files::Like;
use crate::output::Out;
use serde_json::json;
use tracelore::view::{AuditedRule, Difference, SavedRule, Step};
use tracelore::words::{count, number, percent, shorten};
use tracelore::{ChartFormat, Comparison, Result, Rule, Theme};

const MOST_DIFFERENCES: usize = 40;
const MOST_GROUPS: usize = 8;
const SIDES: [&str; 2] = ["A", "B"];

/// What holds in one log, with its two counts there and its two in the other.
struct Row {
    holds_in: usize,
    counts: [u32; 4],
    saved: SavedRule,
}

fn of_rule(holds_in: usize, AuditedRule { saved, support, premise_support, .. }: &AuditedRule) -> Row {
    let counts = [saved.support.unwrap_or(0), saved.premise_support.unwrap_or(0), *support, *premise_support];
    Row { holds_in, counts, saved: saved.clone() }
}

/// A step is a rule of one event.
fn of_step(Difference { event, side, counts, .. }: &Difference) -> Row {
    let ([part, whole], [other_part, other_whole]) = (counts[*side], counts[1 - side]);
    let mut saved = SavedRule::from(Rule { steps: vec![Step { event: event.clone(), premise: false }] });
    (saved.support, saved.premise_support) = (Some(part), Some(whole));
    Row { holds_in: *side, counts: [part, whole, other_part, other_whole], saved }
}

fn text(out: &mut Out, Comparison { chart, differences, audits, .. }: &Comparison, names: &[String; 2]) -> Result<()> {
    out.line(format!("A is {}, and B is {}.", names[0], names[1]))?;
    if differences.is_empty() {
        out.line("Both have the same steps. Over all traces, none differs in share, order or time beyond chance.")?;
    } else {
        out.line("")?;
        chart.lines().iter().try_for_each(|line| out.line(format!("    {line}")))?;
        out.line("")?;
    }
    differences.iter().take(MOST_DIFFERENCES).try_for_each(|difference| out.line(format!("{}.", difference.what)))?;
    if differences.len() > MOST_DIFFERENCES {
        out.line(format!("… and {} more; --output json lists all.", number(differences.len() - MOST_DIFFERENCES)))?;
    }
    for (side, audit) in audits.iter().enumerate().filter(|(_, audit)| audit.failing > 0) {
        out.line("")?;
        out.line(format!(
            "Checked with {} as the good run, {} has {}:",
            SIDES[side],
            SIDES[1 - side],
            count(audit.failing, "fault")
        ))?;
        for group in audit.groups.iter().filter(|group| group.fails).take(MOST_GROUPS) {
            let first =
                audit.findings.gravest_first(group.first).next().map(|finding| finding.place()).unwrap_or_default();
            out.line(format!("  {}: {}, first at {first}", group.what, count(group.count, "time")))?;
        }
    }
    let share = |part: u32, whole: u32| {
        format!("{} of {} ({})", number(part), number(whole), percent(part.into(), whole.into()))
    };
    for (side, audit) in audits.iter().enumerate().filter(|(_, audit)| audit.changed().next().is_some()) {
        out.line("")?;
        out.line(format!(
            "{} of {} that {} does not keep:",
            count(audit.changed().count(), "rule"),
            names[side],
            names[1 - side]
        ))?;
        for Row { counts: [then, then_whole, now, now_whole], saved, .. } in
            audit.changed().map(|rule| of_rule(side, rule))
        {
            let now = if now_whole == 0 {
                "its premise never happens".into()
            } else {
                format!("holds in {}", share(now, now_whole))
            };
            out.line(format!("  {}", shorten(&saved.rule.to_string(), 400)))?;
            out.line(format!("      {now}; held in {} before", share(then, then_whole)))?;
        }
    }
    Ok(())
}

pub fn compare(out: &mut Out, input: &Input, output: CompareOutput, theme: Theme) -> Result<()> {
    let [first, second] = &input.files[..] else {
        return Err(std::io::Error::other("compare takes exactly two files or folders.").into());
    };
    let one = input.reading.open(std::slice::from_ref(first), Like::Nothing)?;
    let other = input.reading.open(std::slice::from_ref(second), Like::Log(&one))?;
    let (comparison, names) =
        (one.start_comparison(&other).finish()?, [first, second].map(|path| path.display().to_string()));
    let rules = || (0..2).flat_map(|side| comparison.audits[side].changed().map(move |rule| (side, rule)));
    let shares = comparison.differences.iter().filter(|difference| difference.is_share).map(of_step);
    match output {
        CompareOutput::Text => text(out, &comparison, &names),
        CompareOutput::Json => {
            let step = |difference: &Difference| {
                let (Row { holds_in, counts, saved }, what) = (of_step(difference), &difference.what);
                let rule = json!({ "saved": saved, "isGuard": false, "support": counts[2], "premiseSupport": counts[3], "absent": [] });
                json!({ "holdsIn": names[holds_in], "rule": rule, "what": what })
            };
            let rules = rules().map(|(side, rule)| json!({ "holdsIn": names[side], "rule": rule }));
            out.json(&rules.chain(comparison.differences.iter().map(step)).collect::<Vec<_>>())
        }
        CompareOutput::Tsv => rules().map(|(side, rule)| of_rule(side, rule)).chain(shares).try_for_each(|row| {
            let [then, then_whole, now, now_whole] = row.counts.map(|count| count.to_string());
            out.row(&[&names[row.holds_in], &then, &then_whole, &now, &now_whole, &row.saved.rule.to_string()])
        }),
        CompareOutput::Svg => out.bytes(comparison.chart.export(ChartFormat::Svg, theme)),
        CompareOutput::Mermaid => out.bytes(comparison.chart.export(ChartFormat::Mermaid, theme)),
        CompareOutput::Plantuml => out.bytes(comparison.chart.export(ChartFormat::Plantuml, theme)),
    }
}
