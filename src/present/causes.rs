//! What sets some traces apart, in words.

use super::event::time;
use crate::norms::causes::{Cause, Trait};
use crate::read::mask;
use crate::slice::Sliced;
use crate::words::{number, percent, shorten};

impl Cause {
    pub(super) fn words(&self, log: &Sliced) -> String {
        let (table, [some, all], [theirs, others]) = (&log.reading.table, self.group, self.others);
        let group =
            if some == all { format!("All {}", number(all)) } else { format!("{} of {}", number(some), number(all)) };
        let share = if theirs == 0 { "none".to_owned() } else { percent(theirs.into(), others.into()) };
        let what = match self.what {
            Trait::Has(field, value) => {
                let pair = format!("{} = {}", table.fields.name(field), shorten(&table.fields.text(value), 60));
                format!("have {}", mask(&pair))
            }
            Trait::Begins(rows) => {
                let [first, last] = rows.map(|row| time(&table.times, row, false).unwrap_or_default());
                format!("begin between {first} and {last}")
            }
        };
        format!("{group} {what}, against {share} of the {} others.", number(others))
    }
}
