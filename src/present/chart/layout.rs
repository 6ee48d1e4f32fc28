//! Where everything goes. Each row has one label and a strip of its own, so labels cannot collide.

use super::diagram::{Band, Diagram, Item, Operator, Shape};
use crate::present::style::{self, LINE_HEIGHT, Wrapped};

pub const MARGIN: i32 = 12;
pub const SELF_LOOP: i32 = 28;
pub const PADDING: i32 = 10;
const BAND_NAMES: i32 = 84;
const HEAD_GAP: i32 = 16;
pub const FRAME_NAME: i32 = 20;
/// How far a frame stands within the one around it.
const FRAME_INSET: i32 = 8;

pub struct PlacedFrame {
    pub operator: Operator,
    /// Left, top, width and height.
    pub bounds: [i32; 4],
    /// Where each branch begins, and its note.
    pub branches: Vec<(i32, Option<Wrapped>)>,
}

pub struct PlacedRow {
    pub label: Wrapped,
    pub label_x: i32,
    /// The row's own strip, without the frames and bands that open or close at it.
    pub top: i32,
    pub bottom: i32,
    /// With those frames.
    pub outer: (i32, i32),
}

pub struct Layout {
    pub heads: Vec<Wrapped>,
    pub head_top: i32,
    pub head_height: i32,
    pub columns: Vec<i32>,
    pub rows: Vec<PlacedRow>,
    pub frames: Vec<PlacedFrame>,
    /// Where calls from the environment start, where the lifelines' area ends, and where the lifelines do.
    pub edge: i32,
    pub right: i32,
    pub bottom: i32,
    pub width: i32,
}

pub fn head_width(head: &Wrapped) -> i32 {
    (head.width() + 2 * PADDING).max(72)
}

pub fn tab_width(operator: Operator) -> i32 {
    style::width(&operator.name()) + 12
}

fn note(text: &str) -> Option<Wrapped> {
    (!text.is_empty()).then(|| Wrapped::new(&format!("[{text}]"), 46, 1))
}

impl Layout {
    pub fn new(diagram: &Diagram, top: i32, least_width: i32) -> Self {
        let heads: Vec<Wrapped> = diagram
            .lifelines
            .iter()
            .map(|name| Wrapped::new(name, if diagram.lifelines.len() > 6 { 16 } else { 26 }, 4))
            .collect();
        let labels: Vec<Wrapped> = diagram.rows.iter().map(|row| Wrapped::new(&row.label, 46, 5)).collect();
        let has_bands = diagram.rows.iter().any(|row| row.band != Band::Plain);
        let insets = FRAME_INSET * (diagram.depth as i32 - 1).max(0);
        let edge = MARGIN + 2 * PADDING + insets + if has_bands { BAND_NAMES } else { 0 };

        // For each lifeline: how far it must be from the edge, or from which earlier lifelines; and what sticks out to its right.
        let mut needs: Vec<Vec<(Option<usize>, i32)>> =
            heads.iter().map(|head| vec![(None, head_width(head) / 2)]).collect();
        let mut overhang: Vec<i32> = heads.iter().map(|head| head_width(head) / 2).collect();
        for (row, label) in diagram.rows.iter().zip(&labels) {
            let room = label.width() + 3 * PADDING;
            match row.shape {
                Shape::Call(caller, callee) if caller == callee => {
                    overhang[caller] = overhang[caller].max(SELF_LOOP + room - PADDING)
                }
                Shape::Call(caller, callee) => needs[caller.max(callee)].push((Some(caller.min(callee)), room)),
                Shape::FromEdge(callee) => needs[callee].push((None, room)),
                Shape::Action(lifeline) => {
                    needs[lifeline].push((None, room / 2));
                    overhang[lifeline] = overhang[lifeline].max(room / 2);
                }
            }
        }
        let mut columns: Vec<i32> = Vec::new();
        for (lifeline, needs) in needs.iter().enumerate() {
            let beside = columns.last().map_or(0, |last| {
                last + (head_width(&heads[lifeline - 1]) + head_width(&heads[lifeline])) / 2 + HEAD_GAP
            });
            columns.push(
                needs.iter().map(|&(from, room)| from.map_or(edge, |from| columns[from]) + room).fold(beside, i32::max),
            );
        }
        let heading = |item: &Item| match item {
            Item::Open(operator, text) | Item::Next(operator, text) => {
                edge + tab_width(*operator) + note(text).map_or(0, |note| note.width() + PADDING)
            }
            _ => edge,
        };
        let widest = columns.iter().zip(overhang).map(|(column, overhang)| column + overhang);
        let right = widest.chain(diagram.items.iter().map(heading)).max().unwrap_or(edge) + PADDING + insets;
        let marks = diagram
            .rows
            .iter()
            .filter_map(|row| row.mark.as_ref())
            .map(|mark| style::width(mark) + 3 * PADDING)
            .max()
            .unwrap_or(0);

        let head_height = heads.iter().map(Wrapped::height).max().unwrap_or(LINE_HEIGHT) + 14;
        let head_top = top + MARGIN;
        let width = (right + marks.max(FRAME_INSET * diagram.depth.min(1) as i32) + PADDING + MARGIN).max(least_width);
        let bottom = head_top + head_height + 8;
        let mut layout =
            Layout { heads, head_top, head_height, columns, rows: vec![], frames: vec![], edge, right, bottom, width };
        layout.stack(diagram, labels, edge - 6 - insets);
        layout.bottom += 16;
        layout
    }

    /// Puts the items below each other. `left` is where the outermost frames begin.
    fn stack(&mut self, diagram: &Diagram, labels: Vec<Wrapped>, left: i32) {
        let mut labels = labels.into_iter();
        let mut open: Vec<usize> = Vec::new();
        let mut outer_top = self.bottom;
        for item in &diagram.items {
            let y = self.bottom;
            match item {
                Item::Band(_) => {
                    self.bottom += 14;
                    outer_top = self.bottom;
                }
                Item::Open(operator, text) => {
                    let inset = FRAME_INSET * open.len() as i32;
                    let bounds = [left + inset, y, self.right - left - 2 * inset, 0];
                    open.push(self.frames.len());
                    self.frames.push(PlacedFrame { operator: *operator, bounds, branches: vec![(y, note(text))] });
                    self.bottom += FRAME_NAME + 4;
                }
                Item::Next(_, text) => {
                    self.frames[open[open.len() - 1]].branches.push((y + 2, note(text)));
                    self.bottom += if text.is_empty() { 8 } else { FRAME_NAME + 6 };
                }
                Item::Close(_) => {
                    open.pop()
                        .into_iter()
                        .for_each(|frame| self.frames[frame].bounds[3] = y + 4 - self.frames[frame].bounds[1]);
                    self.bottom += 8;
                    outer_top = self.bottom;
                    self.rows.last_mut().into_iter().for_each(|row| row.outer.1 = self.bottom);
                }
                Item::Row(row) => {
                    let Some(label) = labels.next() else { break };
                    let (label_x, below) = self.place_label(diagram.rows[*row].shape, &label);
                    self.bottom += label.height() + below;
                    self.rows.push(PlacedRow {
                        label,
                        label_x,
                        top: y,
                        bottom: self.bottom,
                        outer: (outer_top, self.bottom),
                    });
                    outer_top = self.bottom;
                }
            }
        }
    }

    /// Its left edge, and the room that the row needs below it.
    fn place_label(&self, shape: Shape, label: &Wrapped) -> (i32, i32) {
        let columns = &self.columns;
        match shape {
            Shape::Call(caller, callee) if caller == callee => (columns[caller] + SELF_LOOP + 8, 18),
            Shape::Call(caller, callee) if caller < callee => (columns[caller] + PADDING, 16),
            Shape::Call(from, _) => (columns[from] - PADDING - label.width(), 16),
            Shape::FromEdge(callee) => (columns[callee] - 2 * PADDING - label.width(), 16),
            Shape::Action(lifeline) => (columns[lifeline] - label.width() / 2, 18),
        }
    }
}
