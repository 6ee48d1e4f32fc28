//! A chart as lifelines, rows and nested frames, which the picture and every export share.

use super::{Chart, Mark};
use crate::limits;
use crate::log::{EventName, Names};
use crate::scenario::{Branch, Message, Node, Repeat, repeats};
use crate::words::{count, number, visible};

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

/// What a chart says of a step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Premise,
    Must,
    May,
    Never,
    /// It happens, in a chart that has no premise.
    Event,
}

pub struct Row {
    pub step: usize,
    pub label: String,
    pub shape: Shape,
    pub band: Band,
    pub role: Role,
    pub mark: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    Alt,
    Opt,
    Loop {
        min: u32,
        max: Option<u32>,
    },
    Par,
    Never,
    /// Like steps in a row, drawn once.
    Repeat(usize),
}

impl Operator {
    /// How often a loop or repeat goes round.
    pub fn rounds(self) -> Option<String> {
        Some(match self {
            Operator::Repeat(times) => format!("× {}", number(times)),
            Operator::Loop { min, max: Some(max) } if min == max => format!("× {}", number(min)),
            Operator::Loop { min, max: Some(max) } => format!("{} to {}", number(min), number(max)),
            Operator::Loop { min, max: None } => format!("{} or more", number(min)),
            _ => return None,
        })
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Operator::Alt => "alt",
            Operator::Opt => "opt",
            Operator::Loop { .. } | Operator::Repeat(_) => "loop",
            Operator::Par => "par",
            Operator::Never => "never",
        }
    }

    pub fn name(self) -> String {
        match self.rounds() {
            Some(rounds) if matches!(self, Operator::Repeat(_)) => rounds,
            Some(rounds) => format!("loop {rounds}"),
            None => self.keyword().into(),
        }
    }
}

/// What is drawn, from the top down. Each `Open` has its `Close`, and a `Next` between them for each further branch.
pub enum Item {
    /// With the first branch's note.
    Open(Operator, String),
    Next(Operator, String),
    Close(Operator),
    /// The next row begins another band.
    Band(Band),
    Row(usize),
}

#[derive(Default)]
pub(super) struct Diagram {
    pub lifelines: Vec<String>,
    pub rows: Vec<Row>,
    pub items: Vec<Item>,
    /// The most frames within each other.
    pub depth: usize,
}

/// The fewest steps that a repeat must stand for.
const FOLD_FROM: usize = 4;

struct Builder<'a> {
    chart: &'a Chart,
    diagram: Diagram,
    names: Names,
    /// By step.
    bands: Vec<Band>,
    fold_from: usize,
    /// The number of the next step.
    step: usize,
    is_full: bool,
}

fn bands(is_premise: &[bool]) -> Vec<Band> {
    let (Some(first), Some(last)) = (is_premise.iter().position(|&is| is), is_premise.iter().rposition(|&is| is))
    else {
        return vec![Band::Plain; is_premise.len()];
    };
    let first_gap = first + is_premise[first..].iter().take_while(|&&is| is).count();
    let band = |(step, &is_premise): (usize, &bool)| match step {
        _ if step < first => Band::Before,
        _ if step < first_gap => Band::When,
        _ if step > last => Band::After,
        _ if is_premise => Band::AndThen,
        _ => Band::Between,
    };
    is_premise.iter().enumerate().map(band).collect()
}

impl Builder<'_> {
    /// Adds a row for the next step, which also stands for `copies` later ones, each `period` further on.
    fn row(&mut self, message: &Message, role: Role, period: usize, copies: usize) {
        let (step, band) = (self.step, self.bands[self.step]);
        self.step += 1;
        let EventName { caller, callee, label } = message.on_lifelines();
        let caller = (!caller.is_empty()).then(|| self.names.intern(&*visible(&caller)) as usize);
        let callee = self.names.intern(&*visible(&callee)) as usize;
        let alone = if self.chart.actions { Shape::Action(callee) } else { Shape::FromEdge(callee) };
        let is_own =
            |mark: &&Mark| mark.step.checked_sub(step).is_some_and(|gap| gap % period == 0 && gap / period <= copies);
        let marks: Vec<_> = self.chart.marks.iter().filter(is_own).take(2).map(|mark| visible(&mark.text)).collect();
        let role = match role {
            _ if message.premise => Role::Premise,
            Role::Must if band == Band::Plain => Role::Event,
            role => role,
        };
        let shape = caller.map_or(alone, |caller| Shape::Call(caller, callee));
        let mark = (!marks.is_empty()).then(|| marks.join(", "));
        self.push(Row { step, label: visible(label).into_owned(), shape, band, role, mark });
    }

    fn push(&mut self, row: Row) {
        let Diagram { rows, items, .. } = &mut self.diagram;
        if rows.last().is_none_or(|last| last.band != row.band) {
            // The frames that open at this row lie within its band.
            let opened = items.iter().rev().take_while(|item| matches!(item, Item::Open(..))).count();
            items.insert(items.len() - opened, Item::Band(row.band));
        }
        items.push(Item::Row(rows.len()));
        rows.push(row);
    }

    /// Past the limit on rows, sums up the rest in one.
    fn has_room(&mut self) -> bool {
        if let Some(&last) =
            self.diagram.rows.last().as_ref().filter(|_| self.diagram.rows.len() >= limits::CHART_ROWS && !self.is_full)
        {
            let label =
                format!("… and {} more; the rule's text has them all", count(self.bands.len() - self.step, "event"));
            self.push(Row { step: self.step, label, shape: Shape::Action(0), mark: None, ..*last });
            self.is_full = true;
        }
        !self.is_full
    }

    fn open(&mut self, operator: Operator, note: &str, depth: usize) {
        self.diagram.items.push(Item::Open(operator, visible(note).into_owned()));
        self.diagram.depth = self.diagram.depth.max(depth + 1);
    }

    fn steps(&mut self, steps: &[&Message], role: Role, depth: usize) {
        for Repeat { start, length, times } in
            repeats(steps, if role == Role::Never { usize::MAX } else { self.fold_from })
        {
            if !self.has_room() {
                return;
            }
            if times > 1 {
                self.open(Operator::Repeat(times), "", depth);
            }
            steps[start..start + length].iter().for_each(|step| self.row(step, role, length, times - 1));
            self.step += length * (times - 1);
            self.diagram.items.extend((times > 1).then_some(Item::Close(Operator::Repeat(times))));
        }
    }

    fn frame(&mut self, operator: Operator, branches: &[Branch], role: Role, depth: usize) {
        let role = if matches!(operator, Operator::Opt | Operator::Loop { min: 0, .. }) { Role::May } else { role };
        for (nth, Branch { note, body }) in branches.iter().enumerate() {
            match nth {
                0 => self.open(operator, note, depth),
                _ if self.is_full || self.diagram.items.len() > 4 * limits::CHART_ROWS => {}
                _ => self.diagram.items.push(Item::Next(operator, visible(note).into_owned())),
            }
            self.nodes(body, role, depth + 1);
        }
        self.diagram.items.extend((!branches.is_empty()).then_some(Item::Close(operator)));
    }

    fn nodes(&mut self, nodes: &[Node], role: Role, depth: usize) {
        for run in nodes.chunk_by(|a, b| matches!((a, b), (Node::Step(_), Node::Step(_)))) {
            if !self.has_room() {
                return;
            }
            let operator = match run[0] {
                Node::Step(_) => {
                    self.steps(&run.iter().flat_map(Node::own_steps).collect::<Vec<_>>(), role, depth);
                    continue;
                }
                Node::Never(ref steps) => {
                    self.open(Operator::Never, "", depth);
                    self.steps(&steps.iter().collect::<Vec<_>>(), Role::Never, depth + 1);
                    self.diagram.items.push(Item::Close(Operator::Never));
                    continue;
                }
                Node::Alt(_) => Operator::Alt,
                Node::Opt(_) => Operator::Opt,
                Node::Loop { min, max, .. } => Operator::Loop { min, max },
                Node::Par(_) => Operator::Par,
            };
            self.frame(operator, run[0].branches(), role, depth);
        }
    }
}

impl Diagram {
    pub fn new(chart: &Chart, fold: bool) -> Self {
        let mut builder = Builder {
            chart,
            diagram: Diagram::default(),
            names: Names::default(),
            bands: bands(&chart.scenario.steps().map(|step| step.premise).collect::<Vec<_>>()),
            fold_from: if fold { FOLD_FROM } else { usize::MAX },
            step: 0,
            is_full: false,
        };
        builder.nodes(&chart.scenario.body, Role::Must, 0);
        let mut diagram = Diagram { lifelines: builder.names.iter().map(str::to_owned).collect(), ..builder.diagram };
        diagram.shorten_arrows();
        diagram
    }
}

impl Shape {
    pub fn lifelines(self) -> [usize; 2] {
        match self {
            Shape::Call(caller, callee) => [caller, callee],
            Shape::FromEdge(lifeline) | Shape::Action(lifeline) => [lifeline; 2],
        }
    }
}
