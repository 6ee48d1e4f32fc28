//! Where everything goes. Each row has one label and a strip of its own, so labels cannot collide.

use super::diagram::{Band, Diagram, Shape};
use super::style::{self, LINE_HEIGHT, Wrapped};

pub const MARGIN: i32 = 12;
pub const SELF_LOOP: i32 = 28;
pub const PADDING: i32 = 10;
const BAND_NAMES: i32 = 84;
const HEAD_GAP: i32 = 16;
pub const FRAME_NAME: i32 = 20;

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
    /// Where calls from the environment start, where the lifelines' area ends, and where the lifelines do.
    pub edge: i32,
    pub right: i32,
    pub bottom: i32,
    pub width: i32,
}

pub fn head_width(head: &Wrapped) -> i32 {
    (head.width() + 2 * PADDING).max(72)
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
        let edge = MARGIN + 2 * PADDING + if has_bands { BAND_NAMES } else { 0 };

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
        let right =
            columns.iter().zip(overhang).map(|(column, overhang)| column + overhang).max().unwrap_or(edge) + PADDING;
        let marks = diagram
            .rows
            .iter()
            .filter_map(|row| row.mark.as_ref())
            .map(|mark| style::width(mark) + 3 * PADDING)
            .max()
            .unwrap_or(0);

        let head_height = heads.iter().map(Wrapped::height).max().unwrap_or(LINE_HEIGHT) + 14;
        let (mut y, mut rows) = (top + MARGIN + head_height + 8, Vec::new());
        for (nth, (row, label)) in diagram.rows.iter().zip(labels).enumerate() {
            y += if nth == 0 || diagram.rows[nth - 1].band != row.band { 14 } else { 0 };
            let outer_top = y;
            y += if diagram.frames.iter().any(|frame| frame.first == nth) { FRAME_NAME + 4 } else { 0 };
            let (label_x, below) = match row.shape {
                Shape::Call(caller, callee) if caller == callee => (columns[caller] + SELF_LOOP + 8, 18),
                Shape::Call(caller, callee) if caller < callee => (columns[caller] + PADDING, 16),
                Shape::Call(from, _) => (columns[from] - PADDING - label.width(), 16),
                Shape::FromEdge(callee) => (columns[callee] - 2 * PADDING - label.width(), 16),
                Shape::Action(lifeline) => (columns[lifeline] - label.width() / 2, 18),
            };
            let (top, bottom) = (y, y + label.height() + below);
            y = bottom + if diagram.frames.iter().any(|frame| frame.last == nth) { 8 } else { 0 };
            rows.push(PlacedRow { label, label_x, top, bottom, outer: (outer_top, y) });
        }
        let width = (right + marks + PADDING + MARGIN).max(least_width);
        Layout { heads, head_top: top + MARGIN, head_height, columns, rows, edge, right, bottom: y + 16, width }
    }
}
