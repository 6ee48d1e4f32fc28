use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::rc::Rc;
use tracelore::view::{SavedRule, Support};
use tracelore::{Listing, Memory, Query, ReadSettings, Result, Search, Source, Target, Wanted, Workspace};

/// A trace or a pattern, with one letter for each event.
pub type Word = String;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

/// Logs of noise, of loops, and of near-copies of one trace, since each works another part of the searches.
pub fn logs() -> impl Strategy<Value = Vec<Word>> {
    let noise = prop::collection::vec("[a-d]{1,8}", 1..6);
    let loops = prop::collection::vec(
        ("[a-c]{1,3}", 1..4usize, "[a-d]{0,2}").prop_map(|(body, times, tail)| body.repeat(times) + &tail),
        1..4,
    );
    let copies = ("[a-f]{3,8}", prop::collection::vec((0..9usize, "[a-f]?", 0..2usize, 1..4usize), 1..5)).prop_map(
        |(model, edits)| {
            let edit = |(at, put, cut, copies): (usize, String, usize, usize)| {
                let at = at % model.len();
                vec![format!("{}{put}{}", &model[..at], &model[at + cut..]); copies]
            };
            edits.into_iter().flat_map(edit).collect()
        },
    );
    prop_oneof![noise, loops, copies]
}

pub fn spaced(word: &str) -> String {
    word.chars().map(String::from).collect::<Vec<_>>().join(" ")
}

pub fn open(text: impl AsRef<[u8]>, settings: &ReadSettings) -> Result<Workspace> {
    Workspace::open(&[Rc::new(Memory::new("log", text)) as Rc<dyn Source>], settings, &|_| {})
}

pub fn workspace(log: &[impl AsRef<str>]) -> Workspace {
    let text: String = log.iter().map(|trace| spaced(trace.as_ref()) + "\n").collect();
    open(text, &ReadSettings { format: Some("lines".into()), ..ReadSettings::default() }).unwrap()
}

pub fn query(wanted: Wanted, target: Target, support: u32) -> Query {
    Query { wanted, target, min_support: Some(Support::Count(support)), ..Query::default() }
}

pub fn finished(workspace: &Workspace, query: &Query) -> Search {
    let mut search = workspace.search(query, 1).unwrap();
    search.finish(|_| Ok(())).unwrap();
    search
}

pub fn results(workspace: &Workspace, query: &Query) -> Vec<SavedRule> {
    finished(workspace, query).results(&Listing::default()).collect()
}

/// The pattern's letters, with the premise's in upper case.
pub fn letters(saved: &SavedRule) -> Word {
    saved
        .rule
        .steps
        .iter()
        .map(|step| if step.premise { step.event.to_uppercase() } else { step.event.clone() })
        .collect()
}

/// Sorted, and with any duplicates left in.
pub fn mined(workspace: &Workspace, query: &Query) -> Vec<(Word, u32)> {
    let mut rows: Vec<_> =
        results(workspace, query).iter().map(|saved| (letters(saved), saved.support.unwrap())).collect();
    rows.sort();
    rows
}

/// Each trace's events, with ` | ` between traces.
pub fn traces(workspace: &Workspace) -> String {
    let events: Vec<_> = workspace.events().collect();
    let trace = |events: &[tracelore::view::EventRow]| {
        events.iter().map(|event| event.name.to_string()).collect::<Vec<_>>().join(", ")
    };
    events.chunk_by(|a, b| a.trace == b.trace).map(trace).collect::<Vec<_>>().join(" | ")
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }
}
