//! What became of the lines that did not simply turn into events.

use super::files::{Files, RawLine};
use crate::log::Place;
use crate::macros::{apply, shared_type};

/// What became of a record.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It could not be used.
    Skipped,
    /// It was read, with a flaw.
    Flawed,
    /// It was read, and then hidden.
    Hidden,
    /// It is part of the format, and no event: a header, a blank line, a stack trace.
    Layout,
}

/// Records that met the same fate for the same reason.
#[apply(shared_type)]
pub struct AccountEntry {
    /// What became of them.
    pub fate: Fate,
    /// Why.
    pub reason: String,
    /// How many.
    pub count: u64,
    /// The first few.
    pub examples: Vec<RawLine>,
}

const EXAMPLES: usize = 3;

struct Tally {
    fate: Fate,
    reason: &'static str,
    count: u64,
    examples: Vec<(Place, String)>,
}

#[derive(Default)]
pub struct Account {
    tallies: Vec<Tally>,
    pub notices: Vec<String>,
}

impl Account {
    pub fn add(&mut self, fate: Fate, reason: &'static str, place: Place, text: &[u8]) {
        let index = self.tallies.iter().position(|tally| tally.reason == reason).unwrap_or_else(|| {
            self.tallies.push(Tally { fate, reason, count: 0, examples: vec![] });
            self.tallies.len() - 1
        });
        let tally = &mut self.tallies[index];
        tally.count += 1;
        if tally.examples.len() < EXAMPLES && !text.trim_ascii().is_empty() {
            tally.examples.push((place, String::from_utf8_lossy(&text[..text.len().min(2000)]).into_owned()));
        }
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    pub fn entries(&self, files: &Files) -> Vec<AccountEntry> {
        let entry = |tally: &Tally| AccountEntry {
            fate: tally.fate,
            reason: tally.reason.to_owned(),
            count: tally.count,
            examples: tally.examples.iter().map(|(place, text)| files.raw(*place, text)).collect(),
        };
        let mut entries: Vec<AccountEntry> = self.tallies.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.fate);
        entries
    }
}
