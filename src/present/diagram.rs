//! A chart as lifelines and rows, which the picture and every export share.

use super::Chart;
use crate::limits;
use crate::log::{EventName, Names};
use crate::pattern::Repeat;
use crate::words::{count, visible};
use std::borrow::Cow;

/// The parties of an event. `Class.method` and `Class::method` name a callee even in a plain list of events.
pub struct Ends<'a> {
    pub caller: Cow<'a, str>,
    pub callee: Cow<'a, str>,
    pub label: &'a str,
}

impl<'a> Ends<'a> {
    pub fn of(event: &'a str) -> Self {
        let EventName { caller, callee, label } = EventName::parse(event);
        let head = label.split('(').next().unwrap_or(label);
        let is_name = |text: &str| {
            text.starts_with(|c: char| c.is_alphabetic() || "_$~".contains(c))
                && text.chars().all(|c| c.is_alphanumeric() || "_$.:<>~".contains(c))
        };
        let is_file = |method: &str| {
            ["html", "htm", "php", "txt", "json", "xml", "js", "css", "com", "org", "exe"].contains(&method)
        };
        match head.rsplit_once("::").or(head.rsplit_once('.')) {
            Some((class, method))
                if is_name(class)
                    && (is_name(method) || method == "<init>")
                    && !is_file(method)
                    && (callee.is_empty() || callee == class) =>
            {
                Ends { caller, callee: class.into(), label: &label[head.len() - method.len()..] }
            }
            _ => Ends { caller, callee, label },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// From one lifeline to another, or to itself.
    Call(usize, usize),
    FromEdge(usize),
    Action(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Band {
    Before,
    When,
    Between,
    AndThen,
    After,
    /// The chart has no premise.
    Plain,
}

impl Band {
    pub fn name(self) -> &'static str {
        match self {
            Band::Before => "BEFORE",
            Band::When => "WHEN",
            Band::Between => "BETWEEN",
            Band::AndThen => "AND THEN",
            Band::After => "AFTER",
            Band::Plain => "",
        }
    }

    pub fn is_premise(self) -> bool {
        matches!(self, Band::When | Band::AndThen)
    }
}

pub struct Row {
    pub step: usize,
    pub label: String,
    pub shape: Shape,
    pub band: Band,
    pub mark: Option<String>,
}

/// A box around the rows `first..=last`. Boxes neither nest nor overlap.
pub struct Frame {
    pub first: usize,
    pub last: usize,
    /// How often its rows repeat; `None` if they run in parallel.
    pub times: Option<usize>,
}

impl Frame {
    pub fn name(&self) -> String {
        self.times.map_or("parallel".into(), |times| format!("× {}", crate::words::number(times)))
    }
}

pub(crate) struct Diagram {
    pub(super) lifelines: Vec<String>,
    pub(super) rows: Vec<Row>,
    pub(super) frames: Vec<Frame>,
}

/// The lifeline of events that name none.
const SYSTEM: &str = "system";
const FOLD_FROM: usize = 4;

impl Diagram {
    pub fn new(chart: &Chart, fold: bool) -> Self {
        let steps = &chart.rule.steps;
        let (first_mark, last_mark) =
            (steps.iter().position(|step| step.premise), steps.iter().rposition(|step| step.premise));
        let (mut names, mut rows, mut frames) = (Names::default(), Vec::<Row>::new(), Vec::new());
        for Repeat { start, length, times } in chart.rule.repeats(if fold { FOLD_FROM } else { usize::MAX }) {
            if rows.len() >= limits::CHART_ROWS {
                let label = format!("… and {} more; the rule's text has them all", count(steps.len() - start, "event"));
                rows.push(Row { step: start, label, shape: Shape::Action(0), mark: None, ..rows[rows.len() - 1] });
                break;
            }
            frames.extend((times > 1).then(|| Frame {
                first: rows.len(),
                last: rows.len() + length - 1,
                times: Some(times),
            }));
            for (step, own) in steps.iter().enumerate().skip(start).take(length) {
                let Ends { caller, callee, label } = Ends::of(&own.event);
                let caller = (!caller.is_empty()).then(|| names.intern(&*visible(&caller)) as usize);
                let callee = names.intern(&*visible(if callee.is_empty() { SYSTEM } else { &callee })) as usize;
                let shape = caller
                    .map_or(if chart.actions { Shape::Action(callee) } else { Shape::FromEdge(callee) }, |caller| {
                        Shape::Call(caller, callee)
                    });
                let band = match first_mark.zip(last_mark) {
                    None => Band::Plain,
                    Some((first, _)) if own.premise => {
                        if steps[first..step].iter().rev().all(|step| step.premise) {
                            Band::When
                        } else {
                            Band::AndThen
                        }
                    }
                    Some((first, _)) if step < first => Band::Before,
                    Some((_, last)) if step > last => Band::After,
                    Some(_) => Band::Between,
                };
                let stands_for = |other: usize| {
                    (start..start + length * times).contains(&other) && (other - start) % length == step - start
                };
                let marks: Vec<_> = chart
                    .marks
                    .iter()
                    .filter(|mark| stands_for(mark.step))
                    .take(2)
                    .map(|mark| visible(&mark.text))
                    .collect();
                rows.push(Row {
                    step,
                    label: visible(label).into_owned(),
                    shape,
                    band,
                    mark: (!marks.is_empty()).then(|| marks.join(", ")),
                });
            }
        }
        for &(from, to) in &chart.parallel {
            let (first, end) =
                (rows.partition_point(|row| row.step < from), rows.partition_point(|row| row.step <= to));
            if first + 1 < end && frames.iter().all(|frame: &Frame| frame.last < first || frame.first >= end) {
                frames.push(Frame { first, last: end - 1, times: None });
            }
        }
        let mut diagram = Diagram { lifelines: names.iter().map(str::to_owned).collect(), rows, frames };
        diagram.shorten_arrows();
        diagram
    }

    /// The lifelines that each row touches.
    pub fn touched(&self) -> Vec<Vec<usize>> {
        let touched = |row: &Row| match row.shape {
            Shape::Call(caller, callee) => vec![caller, callee],
            Shape::FromEdge(lifeline) | Shape::Action(lifeline) => vec![lifeline],
        };
        self.rows.iter().map(touched).collect()
    }

    /// Moves one lifeline at a time to wherever the arrows get shorter in sum. The first stays, since the story starts there.
    fn shorten_arrows(&mut self) {
        let count = self.lifelines.len();
        if count > 40 || !self.rows.iter().any(|row| matches!(row.shape, Shape::Call(..))) {
            return;
        }
        let mut arrows = std::collections::BTreeMap::<_, usize>::new();
        for row in &self.rows {
            match row.shape {
                Shape::Call(caller, callee) => *arrows.entry((Some(caller), callee)).or_default() += 1,
                Shape::FromEdge(callee) => *arrows.entry((None, callee)).or_default() += 1,
                Shape::Action(_) => {}
            }
        }
        let columns_of = |order: &[usize]| {
            let mut columns = vec![0; count];
            order.iter().enumerate().for_each(|(column, &lifeline)| columns[lifeline] = column);
            columns
        };
        let length = |order: &[usize]| {
            let columns = columns_of(order);
            arrows
                .iter()
                .map(|(&(caller, callee), times)| {
                    times * caller.map_or(0, |caller| columns[caller]).abs_diff(columns[callee])
                })
                .sum::<usize>()
        };
        let mut order: Vec<usize> = (0..count).collect();
        let mut best = length(&order);
        for (from, to) in (0..3).flat_map(|_| (1..count).flat_map(|from| (1..count).map(move |to| (from, to)))) {
            let mut moved = order.clone();
            let lifeline = moved.remove(from);
            moved.insert(to, lifeline);
            let shorter = length(&moved);
            if shorter < best {
                (best, order) = (shorter, moved);
            }
        }
        let columns = columns_of(&order);
        self.lifelines = order.iter().map(|&lifeline| std::mem::take(&mut self.lifelines[lifeline])).collect();
        for row in &mut self.rows {
            row.shape = match row.shape {
                Shape::Call(caller, callee) => Shape::Call(columns[caller], columns[callee]),
                Shape::FromEdge(callee) => Shape::FromEdge(columns[callee]),
                Shape::Action(lifeline) => Shape::Action(columns[lifeline]),
            };
        }
    }
}
