//! Which cell of a header is which field, judged by their values and by the messages that they leave.

use super::form::{Form, is_id};
use super::{COMPONENT, CONTEXTS, HOST, Header, IDS, LEVEL, PID, THREAD, TIME, name_and_pid};
use crate::read::template::Shaper;
use crate::thresholds::MOST_PARTIES;
use foldhash::HashSet;

/// By cell, its value on each line; and each line's message with its values masked.
struct Outcome<'a> {
    values: Vec<Vec<&'a str>>,
    shapes: Vec<Vec<u8>>,
}

impl<'a> Outcome<'a> {
    fn of(header: &Header, lines: &[&'a str]) -> Self {
        let (mut values, mut shaper) = (vec![vec![""; lines.len()]; header.cells.len()], Shaper::default());
        let shape = |(row, line): (usize, &&'a str)| {
            let message = header.walk(line, |nth, value| values[nth][row] = value.trim()).unwrap_or("");
            shaper.shape(message.as_bytes()).to_vec()
        };
        let shapes = lines.iter().enumerate().map(shape).collect();
        Outcome { values, shapes }
    }

    fn present(&self, cell: usize) -> impl Iterator<Item = &'a str> {
        self.values[cell].iter().copied().filter(|value| !value.is_empty())
    }

    fn mostly(&self, cell: usize, test: impl Fn(&str) -> bool) -> bool {
        self.present(cell).filter(|value| test(value)).count() * 10 > self.present(cell).count() * 8
    }

    fn names(&self, cell: usize) -> usize {
        self.present(cell).map(|value| name_and_pid(value).0).collect::<HashSet<_>>().len()
    }

    fn kinds(&self) -> usize {
        self.shapes.iter().collect::<HashSet<_>>().len()
    }

    fn is_wordy(&self, cell: usize) -> bool {
        self.mostly(cell, |value| {
            let name = name_and_pid(value).0;
            name.trim_start_matches('_').starts_with(char::is_alphabetic)
                && !name.ends_with(char::is_numeric)
                && !is_id(name)
                && !name.contains(['@', '=', ','])
        })
    }

    /// Whether the message all but tells the cell's value, as it does its component's and not its thread's.
    fn goes_with_message(&self, cell: usize) -> bool {
        let names = self.values[cell].iter().map(|value| name_and_pid(value).0);
        names.zip(&self.shapes).collect::<HashSet<_>>().len() * 4 <= self.kinds() * 5
    }

    /// Whether its values are threads, each with a number that only grows, but for restarts.
    fn has_running_time(&self, cell: usize) -> bool {
        let number = |value: &str| value.rsplit_once(':')?.1.parse::<u64>().ok();
        let numbers: Vec<u64> = self.present(cell).filter_map(number).collect();
        let falls = numbers.windows(2).filter(|pair| pair[1] < pair[0] && pair[1] > 0).count();
        self.mostly(cell, |value| number(value).is_some())
            && self.present(cell).any(|value| is_thread(value) && !value.contains('.'))
            && numbers.iter().collect::<HashSet<_>>().len() > 2 * self.names(cell)
            && falls * 10 < numbers.len()
    }

    /// Whether the cell says more about what happened than all after it.
    fn is_the_message(&self, cell: usize) -> bool {
        let has_words = |shape: &&Vec<u8>| {
            shape.split(|&byte| byte == b' ').any(|word| {
                !word.contains(&b'=')
                    && word.iter().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count() > 1
            })
        };
        let is_wordless = self.shapes.iter().filter(has_words).count() * 10 < self.shapes.len() * 7;
        self.is_wordy(cell)
            && self.names(cell) > 1
            && (is_wordless || (self.names(cell) > self.kinds() && self.names(cell) * 2 < self.shapes.len()))
    }
}

fn is_thread(value: &str) -> bool {
    ["main", "thread"].iter().any(|word| value.to_lowercase().contains(word))
}

fn component(header: &Header, outcome: &Outcome) -> Option<usize> {
    let of_form =
        |forms: &'static [Form]| (0..header.cells.len()).filter(move |&cell| forms.contains(&header.cells[cell].form));
    let is_name = |&cell: &usize| {
        outcome.mostly(cell, |value| !is_id(name_and_pid(value).0) || !name_and_pid(value).1.is_empty())
    };
    let is_worker = |&cell: &usize| {
        let is_numbered = |value: &str| name_and_pid(value).0.trim_end_matches(char::is_numeric).ends_with('-');
        outcome.present(cell).filter(|value| is_numbered(value)).count() * 10 > outcome.shapes.len()
            && outcome.mostly(cell, |value| name_and_pid(value).1.is_empty())
    };
    let could_be = |&cell: &usize| {
        outcome.is_wordy(cell)
            && outcome.present(cell).count() * 2 > outcome.shapes.len()
            && outcome.names(cell) <= MOST_PARTIES
            && outcome.goes_with_message(cell)
            && !outcome.mostly(cell, is_thread)
            // What stands between the stamp and the level on every line is the machine.
            && (!matches!(header.cells[cell].form, Form::Word | Form::Value) || outcome.names(cell) > 1 || header.cells.get(cell + 1).is_some_and(|next| next.form == Form::Dash))
    };
    let merit = |&cell: &usize| {
        (
            outcome.present(cell).count() * 10 / outcome.shapes.len().max(1),
            outcome.names(cell),
            outcome.mostly(cell, |value| value.contains('.')),
        )
    };
    of_form(&[Form::Tag, Form::Glued, Form::Channel, Form::Dotted])
        // A single channel, such as `production`, names the environment.
        .filter(|&cell| !is_worker(&cell) && (header.cells[cell].form != Form::Channel || outcome.names(cell) > 1))
        .rfind(is_name)
        .or_else(|| of_form(&[Form::Bracket, Form::Column, Form::Word, Form::Value]).filter(could_be).max_by_key(merit))
}

/// Gives back to the message the cells that are part of it, and names the others.
pub fn assign(header: &mut Header, lines: &[&str]) {
    let mut outcome = Outcome::of(header, lines);
    for (nth, cell) in header.cells.iter_mut().enumerate() {
        if cell.form == Form::Bracket && outcome.has_running_time(nth) {
            cell.form = Form::Running;
        }
    }
    let is_certain = |cell: &usize| {
        matches!(header.cells[*cell].form, Form::Stamp(_) | Form::Level)
            || outcome.mostly(*cell, |value| !name_and_pid(value).1.is_empty())
    };
    let after_certain = (0..header.cells.len()).rfind(is_certain).map_or(0, |cell| cell + 1);
    while let Some(cell) = (after_certain..header.cells.len()).rfind(|&cell| outcome.is_the_message(cell)) {
        header.cells.truncate(cell);
        while header.cells.pop_if(|last| last.form == Form::Word).is_some() {}
        outcome = Outcome::of(header, lines);
    }
    let component = component(header, &outcome);
    let has_pid = component.is_some_and(|cell| outcome.present(cell).any(|value| !name_and_pid(value).1.is_empty()));
    let is_before_pid = |cell: usize| has_pid && component.is_some_and(|tag| cell < tag);
    let mut taken: Vec<usize> = has_pid.then_some(PID).into_iter().collect();
    for (nth, cell) in header.cells.iter_mut().enumerate() {
        let is_number = outcome.mostly(nth, |value| value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'#'));
        // Threads and processes are few and stay, whereas ids keep coming.
        let keeps_coming =
            outcome.names(nth) * 10 > outcome.shapes.len() || (cell.form == Form::Id && outcome.names(nth) > 3);
        let is_an_id = outcome.names(nth) > 1
            && keeps_coming
            && outcome.mostly(nth, |value| is_id(value) && !value.contains([' ', '.']));
        let choices: &[usize] = match cell.form {
            _ if Some(nth) == component => &[COMPONENT],
            Form::Stamp(_) => &[TIME],
            Form::Level => &[LEVEL],
            Form::Running => &[THREAD],
            // Their values have names of their own.
            Form::Dash | Form::Pair | Form::Spans => continue,
            _ if is_before_pid(nth) => &[HOST],
            Form::Bracket if is_number && outcome.mostly(nth, |value| value.len() < 7) => &[THREAD, PID],
            _ if is_number && (outcome.mostly(nth, |value| value.len() < 7) || !is_an_id) => &[PID, THREAD],
            _ if is_an_id => &IDS,
            Form::Bracket | Form::Column | Form::Tag => &[THREAD],
            _ if outcome
                .mostly(nth, |value| (value.contains(['-', '#', '_']) || is_thread(value)) && !value.contains('.')) =>
            {
                &[THREAD, HOST]
            }
            _ => &[HOST],
        };
        cell.field = choices.iter().chain(&CONTEXTS).copied().find(|field| !taken.contains(field));
        taken.extend(cell.field);
    }
}
