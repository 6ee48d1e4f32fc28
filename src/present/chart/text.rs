//! A chart as indented lines, for a terminal.

use super::Chart;
use super::diagram::{Diagram, Item, Operator, Shape};
use crate::scenario::SYSTEM;

impl Chart {
    /// Its steps and fragments, one on each line. What happens within a call or a fragment is indented.
    pub fn lines(&self) -> Vec<String> {
        let (diagram, mut depth, mut lines) = (Diagram::new(self, true), 0, Vec::new());
        let name = |lifeline: usize| &diagram.lifelines[lifeline];
        for item in &diagram.items {
            let (indent, text) = match item {
                Item::Open(operator, note) => (depth, format!("{}  {note}", operator.name())),
                Item::Next(Operator::Par, note) => (depth - 1, format!("and  {note}")),
                Item::Next(_, note) => (depth - 1, format!("else  {note}")),
                Item::Row(row) => {
                    let row = &diagram.rows[*row];
                    let sender = row.detail.sent_by.map(|sent| diagram.rows[sent].shape.lifelines()[1]);
                    let ends = match (row.shape, sender) {
                        (Shape::Call(caller, callee), _) | (Shape::Action(callee), Some(caller))
                            if caller != callee =>
                        {
                            format!("{} → {}: ", name(caller), name(callee))
                        }
                        (shape, _) if name(shape.lifelines()[1]) == SYSTEM => String::new(),
                        (shape, _) => format!("{}: ", name(shape.lifelines()[1])),
                    };
                    (depth, ends + &row.in_words())
                }
                Item::Close(_) | Item::Return(_) => {
                    depth -= 1;
                    continue;
                }
                Item::Band(_) => continue,
            };
            lines.push("  ".repeat(indent) + text.trim_end());
            depth += usize::from(
                matches!(item, Item::Open(..)) || matches!(item, Item::Row(row) if diagram.rows[*row].detail.calls > 0),
            );
        }
        lines
    }
}
