//! A chart as source for Mermaid, PlantUML and MscGen. Users' text is written so that none of them reads it as markup.

use super::Chart;
use super::diagram::{Band, Diagram, Item, Operator, Role, Row, Shape};
use crate::present::style::Theme;
use crate::words::visible;

fn items(diagram: &Diagram) -> impl Iterator<Item = &Item> {
    diagram.items.iter().filter(|item| !matches!(item, Item::Band(Band::Plain)))
}

/// What follows a frame's keyword.
fn guard(operator: Operator, note: &str) -> String {
    operator.rounds().into_iter().chain((!note.is_empty()).then(|| note.to_owned())).collect::<Vec<_>>().join(", ")
}

fn is_dashed(row: &Row) -> bool {
    matches!(row.role, Role::Premise | Role::May)
}

fn caption(chart: &Chart) -> Vec<String> {
    let lines = [chart.title.clone(), chart.sentence(), chart.counts()]
        .into_iter()
        .chain(chart.note.lines().map(str::to_owned));
    lines.filter(|line| !line.is_empty()).map(|line| visible(&line).into_owned()).collect()
}

fn colour(row: &Row) -> &'static str {
    let palette = Theme::Light.palette();
    match row.role {
        Role::Event => palette.ink,
        Role::Premise => palette.premise,
        Role::May => palette.muted,
        Role::Must | Role::Never => palette.consequence,
    }
}

/// A receipt is drawn as a message from its sender, since none of these languages lets an arrow span rows.
fn shape(diagram: &Diagram, row: &Row) -> Shape {
    row.detail
        .sent_by
        .map_or(row.shape, |sent| Shape::Call(diagram.rows[sent].shape.lifelines()[1], row.shape.lifelines()[1]))
}

fn is_async(row: &Row) -> bool {
    row.detail.is_async || row.detail.sent_by.is_some()
}

/// The line that begins or ends a call's bar, in Mermaid and PlantUML alike.
fn activation(verb: &str, row: &Row) -> String {
    format!("{verb} p{}", row.shape.lifelines()[1])
}

fn begun(diagram: &Diagram, item: &Item) -> Option<String> {
    let &Item::Row(row) = item else { return None };
    (diagram.rows[row].detail.calls > 0).then(|| activation("activate", &diagram.rows[row]))
}

/// Writes with `code` each ASCII sign that could be markup. A sign that is markup only where it is doubled or begins a
/// line, as in `--` or `* item`, stays as it is elsewhere.
fn coded(text: &str, always_harmless: &str, code: impl Fn(u32) -> String) -> String {
    let signs: Vec<char> = text.chars().collect();
    let is_harmless = |at: usize| {
        let is_single = at > 0 && signs[at - 1] != signs[at] && signs.get(at + 1) != Some(&signs[at]);
        let sign = signs[at];
        !sign.is_ascii_punctuation() || always_harmless.contains(sign) || (is_single && "_-/*=+.!@".contains(sign))
    };
    (0..signs.len()).map(|at| if is_harmless(at) { signs[at].to_string() } else { code(signs[at].into()) }).collect()
}

fn joined(lines: &[String], separator: &str) -> String {
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join(separator)
}

fn has_edge(diagram: &Diagram) -> bool {
    diagram.rows.iter().any(|row| matches!(row.shape, Shape::FromEdge(_)))
}

pub fn mermaid(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    // After `wrap` or `nowrap` a colon is an instruction.
    let harmless = |text: &str| if text.contains("wrap:") { ",()?._-/*=+!@'[]" } else { ",()?._-/*=+!@'[]:" };
    let text = |text: &str| coded(text, harmless(text), |code| format!("#{code};"));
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
            // Mermaid has no fragment for what must not happen.
            Item::Open(Operator::Never, _) => format!("rect rgba(196, 35, 50, 0.06)\n  Note over {all}: never"),
            Item::Open(operator, note) => format!("{} {}", operator.keyword(), text(&guard(*operator, note))),
            Item::Next(operator, note) => {
                format!("{} {}", if *operator == Operator::Par { "and" } else { "else" }, text(note))
            }
            Item::Close(_) => "end".into(),
            Item::Return(row) => activation("deactivate", &diagram.rows[*row]),
            Item::Row(row) => {
                let row = &diagram.rows[*row];
                let arrow = if row.role == Role::Never {
                    "-x"
                } else if is_async(row) {
                    if is_dashed(row) { "--)" } else { "-)" }
                } else if is_dashed(row) {
                    "-->>"
                } else {
                    "->>"
                };
                let words = text(&row.in_words());
                let line = match shape(&diagram, row) {
                    Shape::Call(caller, callee) => format!("p{caller}{arrow}p{callee}: {words}"),
                    Shape::FromEdge(callee) => format!("edge{arrow}p{callee}: {words}"),
                    Shape::Action(lifeline) => format!("Note over p{lifeline}: {words}"),
                };
                match row.role {
                    Role::Premise => format!("rect rgba(20, 89, 208, 0.12)\n    {line}\n  end"),
                    Role::Must if chart.unit.is_none() => format!("rect rgba(196, 35, 50, 0.12)\n    {line}\n  end"),
                    _ => line,
                }
            }
        });
        lines.extend(begun(&diagram, item));
    }
    format!("sequenceDiagram\n  {}\n", joined(&lines, "\n  "))
}

pub fn plantuml(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    let text = |text: &str| coded(text, ",()?", |code| format!("<U+{code:04X}>"));
    let mut lines =
        vec![format!("title {}", caption(chart).iter().map(|line| text(line)).collect::<Vec<_>>().join("\\n"))];
    lines.extend(
        diagram.lifelines.iter().enumerate().map(|(nth, name)| format!("participant \"{}\" as p{nth}", text(name))),
    );
    for item in items(&diagram) {
        lines.push(match item {
            Item::Band(band) => format!("== {} ==", band.name()),
            Item::Open(Operator::Never, _) => "group never".into(),
            Item::Open(operator, note) => format!("{} {}", operator.keyword(), text(&guard(*operator, note))),
            Item::Next(_, note) => format!("else {}", text(note)),
            Item::Close(_) => "end".into(),
            Item::Return(row) => activation("deactivate", &diagram.rows[*row]),
            Item::Row(row) => {
                let row = &diagram.rows[*row];
                let (dash, cross) = (
                    if is_dashed(row) { "-" } else { "" },
                    if row.role == Role::Never {
                        "x"
                    } else if is_async(row) {
                        ">"
                    } else {
                        ""
                    },
                );
                let arrow = format!("-[{}]{dash}>{cross}", colour(row));
                let words = format!("<color:{}>{}</color>", colour(row), text(&row.in_words()));
                match shape(&diagram, row) {
                    Shape::Call(caller, callee) => format!("p{caller} {arrow} p{callee} : {words}"),
                    Shape::FromEdge(callee) => format!("[{arrow} p{callee} : {words}"),
                    Shape::Action(lifeline) => format!(
                        "{} over p{lifeline} #ffffff : {words}",
                        if row.band.is_premise() { "hnote" } else { "rnote" }
                    ),
                }
            }
        });
        lines.extend(begun(&diagram, item));
    }
    format!("@startuml\n{}\n@enduml\n", joined(&lines, "\n"))
}

pub fn mscgen(chart: &Chart) -> String {
    let diagram = Diagram::new(chart, true);
    // MscGen cannot escape a backslash, so a look-alike stands in for it.
    let text = |text: &str| format!("label=\"{}\"", text.replace('\\', "\u{29f5}").replace('"', "\\\""));
    let divider = |name: &str, note: &str| {
        format!("--- [{}]", text(&if note.is_empty() { name.into() } else { format!("{name} [{note}]") }))
    };
    let mut entities: Vec<String> =
        has_edge(&diagram).then(|| format!("edge [{}]", text("environment"))).into_iter().collect();
    entities.extend(diagram.lifelines.iter().enumerate().map(|(nth, name)| format!("p{nth} [{}]", text(name))));
    let mut lines = vec![format!("width=\"{}\"", (220 * entities.len()).max(700)), entities.join(", ")];
    lines.extend(caption(chart).iter().map(|line| format!("||| [{}]", text(line))));
    for item in items(&diagram) {
        lines.push(match item {
            Item::Band(band) => divider(band.name(), ""),
            // MscGen has no boxes, so named lines stand for them.
            Item::Open(operator, note) => divider(&operator.name(), note),
            Item::Next(operator, note) => divider(if *operator == Operator::Par { "and" } else { "else" }, note),
            Item::Return(_) => continue,
            Item::Close(Operator::Repeat(_)) => divider("end", ""),
            Item::Close(operator) => divider(&format!("end {}", operator.keyword()), ""),
            Item::Row(row) => {
                let row = &diagram.rows[*row];
                let (arrow, frame) = match row.role {
                    Role::Premise => (">>", "abox"),
                    Role::May => (">>", "rbox"),
                    Role::Never => ("-x", "box"),
                    Role::Must | Role::Event => ("=>", "box"),
                };
                let ends = match shape(&diagram, row) {
                    Shape::Call(caller, callee) => format!("p{caller} {arrow} p{callee}"),
                    Shape::FromEdge(callee) => format!("edge {arrow} p{callee}"),
                    Shape::Action(lifeline) => format!("p{lifeline} {frame} p{lifeline}"),
                };
                format!("{ends} [{}, linecolour=\"{1}\", textcolour=\"{1}\"]", text(&row.in_words()), colour(row))
            }
        });
    }
    format!("msc {{\n  {};\n}}\n", lines.join(";\n  "))
}
