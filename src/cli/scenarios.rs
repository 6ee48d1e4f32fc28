//! The commands that draw mined scenarios and single traces.

use crate::arguments::{Drawing, DrawnOutput};
use crate::output::{Out, notice};
use serde_json::json;
use std::io;
use tracelore::view::{Folding, OutlineChart, ScenarioQuery};
use tracelore::words::{count, number};
use tracelore::{Chart, ChartFormat, Outline, Result, Workspace};

const MOST_ODDITIES: usize = 8;
const EXAMPLES: usize = 3;

impl Drawing {
    fn folding(&self, over: Option<usize>) -> Folding {
        Folding { all: self.unfold, toggled: vec![], over }
    }

    fn format(&self) -> Option<ChartFormat> {
        match self.output {
            DrawnOutput::Svg => Some(ChartFormat::Svg),
            DrawnOutput::Mermaid => Some(ChartFormat::Mermaid),
            DrawnOutput::Plantuml => Some(ChartFormat::Plantuml),
            DrawnOutput::Mscgen => Some(ChartFormat::Mscgen),
            DrawnOutput::Text | DrawnOutput::Json | DrawnOutput::Ptml => None,
        }
    }
}

fn steps(out: &mut Out, chart: &Chart) -> Result<()> {
    out.line("")?;
    chart.lines().iter().try_for_each(|line| out.line(format!("    {line}")))
}

fn text(
    out: &mut Out,
    outline: &Outline,
    nth: usize,
    OutlineChart { chart, mut handles, .. }: OutlineChart,
) -> Result<()> {
    let row = outline.row();
    let doubt = row.trust.doubt().map_or(String::new(), |doubt| format!(" {doubt}"));
    out.line("")?;
    out.line(format!("{nth:>2}. {}", chart.sentence()))?;
    out.line(format!("    {}{}.{doubt}", row.about.map_or(String::new(), |about| about + ". "), chart.counts()))?;
    chart.note.lines().try_for_each(|line| out.line(format!("    {line}")))?;
    steps(out, &chart)?;
    handles.retain(|handle| handle.is_odd);
    handles.sort_by_key(|handle| std::cmp::Reverse(handle.count));
    handles.iter().take(1).try_for_each(|_| out.line(""))?;
    handles.iter().take(MOST_ODDITIES).try_for_each(|handle| {
        let cases = outline.cases(handle.set, 0).take(EXAMPLES);
        let places: Vec<String> = cases.map(|case| format!("{} at line {}", case.trace_name, case.line)).collect();
        out.line(format!(
            "    {} ({}{})",
            handle.what,
            places.join("; "),
            if handle.count > EXAMPLES { "; …" } else { "" }
        ))?;
        outline.causes(handle.set).iter().try_for_each(|cause| out.line(format!("        {cause}")))
    })
}

pub fn scenarios(
    out: &mut Out,
    workspace: &Workspace,
    query: ScenarioQuery,
    only: Option<usize>,
    drawing: &Drawing,
) -> Result<()> {
    if drawing.output == DrawnOutput::Ptml {
        return out.bytes(workspace.start_process_tree(query).finish()?);
    }
    let found = workspace.scenarios(query)?;
    let (all, draw) = (found.iter().len(), |outline: &Outline| outline.draw(&drawing.folding(None)));
    let mut chosen = found.iter().zip(1..).filter(|(_, nth)| only.is_none_or(|only| only == *nth));
    if drawing.output != DrawnOutput::Text {
        found.remarks().iter().for_each(|remark| notice(remark));
    }
    if only.is_some_and(|only| !(1..=all).contains(&only)) || (all == 0 && drawing.format().is_some()) {
        return Err(io::Error::other(format!(
            "There is no scenario {}: this log has {}.",
            only.unwrap_or(1),
            count(all, "scenario")
        ))
        .into());
    }
    match (drawing.format(), drawing.output) {
        (Some(format), _) => {
            if only.is_none() && all > 1 {
                notice(&format!("This is the first of {}; --number chooses another.", count(all, "scenario")));
            }
            chosen
                .next()
                .into_iter()
                .try_for_each(|(outline, _)| out.bytes(draw(&outline).chart.export(format, drawing.theme)))
        }
        (_, DrawnOutput::Json) => {
            let entry = |(outline, nth): (Outline, usize)| {
                let (mut entry, chart) = (json!(outline.row()), draw(&outline).chart);
                (entry["number"], entry["sentence"], entry["chart"]) =
                    (json!(nth), json!(chart.sentence()), json!(chart));
                entry
            };
            out.json(&json!({ "scenarios": chosen.map(entry).collect::<Vec<_>>(), "remarks": found.remarks() }))
        }
        _ => {
            out.line(workspace.summary().headline() + ".")?;
            (all > 0).then(|| out.line(format!("{}, with exact counts.", count(all, "scenario")))).transpose()?;
            found.remarks().iter().try_for_each(|remark| out.line(remark))?;
            chosen.try_for_each(|(outline, nth)| text(out, &outline, nth, draw(&outline)))
        }
    }
}

pub fn trace(
    out: &mut Out,
    workspace: &Workspace,
    key: &str,
    over: Option<ScenarioQuery>,
    drawing: &Drawing,
) -> Result<()> {
    let traces = workspace.find_traces(key)?;
    let (trace, name) = (traces[0], workspace.trace_name(traces[0]).map(|found| found.name).unwrap_or_default());
    if let [_, second, ..] = traces[..] {
        notice(&format!(
            "{} traces have this key, and this is the first. The next is #{second}.",
            number(traces.len())
        ));
    }
    let outline = match over {
        None => workspace.trace(trace)?,
        Some(query) => {
            let found = workspace.scenarios(query)?;
            let own = found.of_trace(trace).and_then(|nth| found.iter().nth(nth));
            own.ok_or_else(|| io::Error::other(format!("{name} is in no scenario.")))?
        }
    };
    let chart = Chart { title: name, ..outline.draw(&drawing.folding(over.map(|_| trace))).chart };
    match (drawing.format(), drawing.output) {
        (Some(format), _) => out.bytes(chart.export(format, drawing.theme)),
        (_, DrawnOutput::Json) => out.json(&chart),
        (_, DrawnOutput::Ptml) => Err(io::Error::other("Only scenarios writes ptml.").into()),
        _ => out.line(format!("{}: {}", chart.title, chart.sentence())).and_then(|()| steps(out, &chart)),
    }
}
