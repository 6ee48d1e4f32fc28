//! A chart as source for Mermaid, PlantUML and MscGen. Users' text is written so that none of them reads it as markup.

use super::Chart;
use super::diagram::{Band, Diagram, Frame, Row, Shape};
use super::style::Theme;
use crate::words::visible;

enum Item<'a> {
    Band(Band),
    Open(&'a Frame),
    Row(&'a Row),
    /// Between two rows of a parallel frame.
    Beside,
    Close,
}

fn items(diagram: &Diagram) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for (nth, row) in diagram.rows.iter().enumerate() {
        let frame = diagram.frames.iter().find(|frame| (frame.first..=frame.last).contains(&nth));
        let opens = frame.filter(|frame| frame.first == nth);
        items.extend(frame.filter(|frame| frame.times.is_none() && opens.is_none()).map(|_| Item::Beside));
        items.extend(
            (row.band != Band::Plain && (nth == 0 || diagram.rows[nth - 1].band != row.band))
                .then_some(Item::Band(row.band)),
        );
        items.extend(opens.map(Item::Open));
        items.push(Item::Row(row));
        items.extend(frame.filter(|frame| frame.last == nth).map(|_| Item::Close));
    }
    items
}

fn caption(chart: &Chart) -> Vec<String> {
    let lines = [chart.title.clone(), chart.sentence(), chart.counts()]
        .into_iter()
        .chain(chart.note.lines().map(str::to_owned));
    lines.filter(|line| !line.is_empty()).map(|line| visible(&line).into_owned()).collect()
}

fn colour(row: &Row) -> &'static str {
    let palette = Theme::Light.palette();
    match row.band {
        Band::Plain => palette.ink,
        band if band.is_premise() => palette.premise,
        _ => palette.consequence,
    }
}

fn label(row: &Row) -> String {
    row.mark.as_ref().map_or(row.label.clone(), |mark| format!("{} [{mark}]", row.label))
}

/// Writes every ASCII sign but a few harmless ones with `code`.
fn coded(text: &str, code: impl Fn(u32) -> String) -> String {
    text.chars()
        .map(|c| if c.is_ascii_punctuation() && !",()?".contains(c) { code(c.into()) } else { c.to_string() })
        .collect()
}

fn has_edge(diagram: &Diagram) -> bool {
    diagram.rows.iter().any(|row| matches!(row.shape, Shape::FromEdge(_)))
}

pub fn mermaid(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    let text =
        |text: &str| text.split('.').map(|part| coded(part, |code| format!("#{code};"))).collect::<Vec<_>>().join(".");
    let mut lines: Vec<String> =
        has_edge(&diagram).then(|| "actor edge as environment".to_owned()).into_iter().collect();
    lines.extend(
        diagram.lifelines.iter().enumerate().map(|(nth, name)| format!("participant p{nth} as {}", text(name))),
    );
    let all =
        format!("{},p{}", if has_edge(&diagram) { "edge" } else { "p0" }, diagram.lifelines.len().saturating_sub(1));
    lines.push(format!(
        "Note over {all}: {}",
        caption(chart).iter().map(|line| text(line)).collect::<Vec<_>>().join("<br/>")
    ));
    for item in items(&diagram) {
        lines.push(match item {
            Item::Band(band) => format!("Note over {all}: {}", band.name()),
            Item::Open(frame) => format!("{} {}", if frame.times.is_some() { "loop" } else { "par" }, frame.name()),
            Item::Beside => "and".into(),
            Item::Close => "end".into(),
            Item::Row(row) => {
                let (arrow, words) = (if row.band.is_premise() { "-->>" } else { "->>" }, text(&label(row)));
                let line = match row.shape {
                    Shape::Call(caller, callee) => format!("p{caller}{arrow}p{callee}: {words}"),
                    Shape::FromEdge(callee) => format!("edge{arrow}p{callee}: {words}"),
                    Shape::Action(lifeline) => format!("Note over p{lifeline}: {words}"),
                };
                match row.band {
                    Band::Plain => line,
                    band => format!(
                        "rect rgba({}, 0.12)\n    {line}\n  end",
                        if band.is_premise() { "20, 89, 208" } else { "196, 35, 50" }
                    ),
                }
            }
        });
    }
    format!("sequenceDiagram\n  {}\n", lines.join("\n  "))
}

pub fn plantuml(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    let text = |text: &str| coded(text, |code| format!("<U+{code:04X}>"));
    let mut lines =
        vec![format!("title {}", caption(chart).iter().map(|line| text(line)).collect::<Vec<_>>().join("\\n"))];
    lines.extend(
        diagram.lifelines.iter().enumerate().map(|(nth, name)| format!("participant \"{}\" as p{nth}", text(name))),
    );
    for item in items(&diagram) {
        lines.push(match item {
            Item::Band(band) => format!("== {} ==", band.name()),
            Item::Open(frame) => frame.times.map_or("par".into(), |_| format!("loop {}", frame.name())),
            Item::Beside => "else".into(),
            Item::Close => "end".into(),
            Item::Row(row) => {
                let arrow = format!("-[{}]{}>", colour(row), if row.band.is_premise() { "-" } else { "" });
                let words = format!("<color:{}>{}</color>", colour(row), text(&label(row)));
                match row.shape {
                    Shape::Call(caller, callee) => format!("p{caller} {arrow} p{callee} : {words}"),
                    Shape::FromEdge(callee) => format!("[{arrow} p{callee} : {words}"),
                    Shape::Action(lifeline) => format!(
                        "{} over p{lifeline} #ffffff : {words}",
                        if row.band.is_premise() { "hnote" } else { "rnote" }
                    ),
                }
            }
        });
    }
    format!("@startuml\n{}\n@enduml\n", lines.join("\n"))
}

pub fn mscgen(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    // MscGen cannot escape a backslash, so a look-alike stands in for it.
    let text = |text: &str| format!("label=\"{}\"", text.replace('\\', "\u{29f5}").replace('"', "\\\""));
    let mut entities: Vec<String> =
        has_edge(&diagram).then(|| format!("edge [{}]", text("environment"))).into_iter().collect();
    entities.extend(diagram.lifelines.iter().enumerate().map(|(nth, name)| format!("p{nth} [{}]", text(name))));
    let mut lines = vec![format!("width=\"{}\"", (220 * entities.len()).max(700)), entities.join(", ")];
    lines.extend(caption(chart).iter().map(|line| format!("||| [{}]", text(line))));
    for item in items(&diagram) {
        lines.push(match item {
            Item::Band(band) => format!("--- [{}]", text(band.name())),
            Item::Open(frame) => format!("--- [{}]", text(&frame.name())),
            Item::Beside => continue,
            Item::Close => format!("--- [{}]", text("end")),
            Item::Row(row) => {
                let (arrow, shape) = if row.band.is_premise() { (">>", "abox") } else { ("=>", "box") };
                let ends = match row.shape {
                    Shape::Call(caller, callee) => format!("p{caller} {arrow} p{callee}"),
                    Shape::FromEdge(callee) => format!("edge {arrow} p{callee}"),
                    Shape::Action(lifeline) => format!("p{lifeline} {shape} p{lifeline}"),
                };
                format!("{ends} [{}, linecolour=\"{1}\", textcolour=\"{1}\"]", text(&label(row)), colour(row))
            }
        });
    }
    format!("msc {{\n  {};\n}}\n", lines.join(";\n  "))
}
