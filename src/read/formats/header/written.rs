//! Headers as a setting, so that another log is split exactly as the first was: `stamp2=time level=level tag=component`.
//!
//! A comma parts the headers of one file, and a semicolon those of different files.

use super::form::Form;
use super::learn::{spread, telling_lines};
use super::{Cell, FIELDS, Header, Headers};
use std::fmt;

const NAMES: &str = "names";
const TWO_LINES: &str = "two-lines";
const NO_CELLS: &str = "none";

impl fmt::Display for Headers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cell = |cell: &Cell| {
            let field = cell.field.map_or(String::new(), |field| format!("={}", FIELDS[field].replace(' ', "")));
            match (cell.form, Form::NAMES.iter().find(|named| named.0 == cell.form)) {
                (Form::Stamp(words), _) => format!("stamp{words}{field}"),
                (_, named) => format!("{}{field}", named.map_or("", |named| named.1)),
            }
        };
        let header = |header: &Header| match header.cells.is_empty() {
            true => NO_CELLS.into(),
            false => header.cells.iter().map(cell).collect::<Vec<_>>().join(" "),
        };
        let flags = [(self.has_names, NAMES), (self.has_two_lines, TWO_LINES)];
        let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned());
        out.write_str(&flags.chain(self.all.iter().map(header)).collect::<Vec<_>>().join(", "))
    }
}

fn parse_cell(text: &str) -> Option<Cell> {
    let (form, field) = text.split_once('=').unwrap_or((text, ""));
    let form = match form.strip_prefix("stamp") {
        Some(words) => Form::Stamp(words.parse::<u8>().ok()?.into()),
        None => Form::NAMES.iter().find(|named| named.1 == form)?.0,
    };
    Some(Cell { form, field: FIELDS.iter().position(|name| name.replace(' ', "") == field) })
}

fn parse(text: &str) -> Option<Headers> {
    let mut headers = Headers::default();
    for part in text.split(',').map(str::trim) {
        match part {
            NAMES => headers.has_names = true,
            TWO_LINES => headers.has_two_lines = true,
            NO_CELLS => headers.all.push(Header::default()),
            cells => {
                let cells = cells.split(' ').map(parse_cell).collect::<Option<_>>()?;
                headers.all.push(Header { cells, ..Header::default() });
            }
        }
    }
    Some(headers).filter(|headers| !headers.all.is_empty())
}

impl Headers {
    /// Those of the `stored` headers that fit the file best, or else its own.
    pub fn stored_or_learnt(stored: Option<&str>, head: &str) -> Headers {
        let learnt = Headers::learn(head);
        let as_text = learnt.to_string();
        let mut stored: Vec<&str> = stored.iter().flat_map(|all| all.split(';')).map(str::trim).collect();
        if stored.contains(&&*as_text) {
            stored.clear();
        }
        let rated = stored.into_iter().filter_map(parse).filter_map(|mut headers| {
            let lines = spread(&telling_lines(head, headers.has_names));
            headers.all.iter_mut().for_each(|header| header.find_model(&lines));
            let (header, mut met) = (&headers.all[0], 0);
            let fitting = lines.iter().filter(|line| header.walk(line, |_, _| met += 1).is_some()).count();
            let fits = fitting > 0 && (header.has_stamp() || !learnt.has_stamp() || learnt.takes_any_line());
            // Each cell that a line has counts for the header, and each that it lacks against.
            let merit = 2 * met - (fitting * header.cells.len()) as i64;
            fits.then_some((merit, headers))
        });
        rated.max_by_key(|rated| rated.0).map_or(learnt, |best| best.1)
    }
}
