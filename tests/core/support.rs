use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::rc::Rc;
use tracelore::view::{Branch, Message, Node, SavedRule, Support};
use tracelore::{Listing, Memory, Query, ReadSettings, Result, Scenario, Search, Source, Target, Wanted, Workspace};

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

pub fn open_all(texts: &[String], settings: &ReadSettings) -> Result<Workspace> {
    let source = |(text, nth): (&String, usize)| Rc::new(Memory::new(&format!("log{nth}"), text)) as Rc<dyn Source>;
    Workspace::open(&texts.iter().zip(1..).map(source).collect::<Vec<_>>(), settings, &|_| {})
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

pub fn step(event: &str) -> Node {
    let rule: tracelore::Rule = event.parse().unwrap();
    Scenario::from(&rule).body.remove(0)
}

/// A branch of these steps, written as a rule.
pub fn branch(rule: &str) -> Branch {
    Scenario::from(&rule.parse::<tracelore::Rule>().unwrap()).body.into()
}

/// Rule text with fragments, for comparing: `a, par(b | c, d), never(e)`.
pub fn outline(nodes: &[Node]) -> String {
    let name = |step: &Message| if step.premise { format!("{{{}}}", step.label) } else { step.label.clone() };
    let branches =
        |branches: &[Branch]| branches.iter().map(|branch| outline(&branch.body)).collect::<Vec<_>>().join(" | ");
    let node = |node: &Node| match node {
        Node::Step(step) => name(step),
        Node::Alt(all) => format!("alt({})", branches(all)),
        Node::Par(all) => format!("par({})", branches(all)),
        Node::Opt(branch) => format!("opt({})", outline(&branch.body)),
        Node::Loop { min, max, round } => format!("loop {min}..{max:?}({})", outline(&round.body)),
        Node::FanOut { min, max, round } => format!("par {min}..{max:?}({})", outline(&round.body)),
        Node::Never(steps) => format!("never({})", steps.iter().map(name).collect::<Vec<_>>().join(", ")),
        _ => unreachable!(),
    };
    nodes.iter().map(node).collect::<Vec<_>>().join(", ")
}

/// Runs a property, which says whether its case was a telling one, and fails unless at least `least` were.
pub fn holds_in_telling_cases<S: Strategy>(cases: u32, least: u32, strategy: S, property: impl Fn(S::Value) -> bool) {
    let telling = std::cell::Cell::new(0);
    let count = |value| {
        telling.set(telling.get() + u32::from(property(value)));
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&strategy, count).unwrap();
    assert!(telling.get() >= least, "only {} of {cases} cases tested anything", telling.get());
}

/// A simulated plain log of orders. A step may begin with `ERROR `, and with `+N ` to come N milliseconds late.
pub fn orders<S: AsRef<str>>(count: usize, mut steps_of: impl FnMut(usize) -> Vec<S>) -> String {
    let mut lines = Vec::new();
    for order in 0..count {
        let mut time = order * 10_000;
        for step in steps_of(order) {
            let (late, step) =
                step.as_ref().strip_prefix('+').and_then(|rest| rest.split_once(' ')).unwrap_or(("0", step.as_ref()));
            time += 3 + order % 5 + late.parse::<usize>().unwrap();
            let clock =
                format!("{:02}:{:02}:{:02}.{:03}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000);
            let level = if step.starts_with("ERROR ") { "" } else { "INFO " };
            lines.push(format!("2026-03-01 {clock} {level}{step} order={}\n", 1000 + order));
        }
    }
    lines.concat()
}

/// By way of its file.
pub fn learnt(good: &str) -> tracelore::RuleFile {
    let file = finished(&Workspace::from_text(good).unwrap(), &Query::default()).rule_file(&Listing::default());
    tracelore::RuleFile::from_file(&file.unwrap().to_file()).unwrap()
}

pub fn checked(rules: &tracelore::RuleFile, log: &str) -> tracelore::Audit {
    let source = [Rc::new(Memory::new("log", log)) as _];
    Workspace::open_like(rules, &source, &ReadSettings::default(), &|_| {}).unwrap().check(rules).unwrap()
}

/// Each finding that fails the check, as `key: words`.
pub fn faults(rules: &tracelore::RuleFile, log: &str) -> Vec<String> {
    let words = |finding: tracelore::view::Finding| format!("{}: {}", finding.trace_name, finding.what);
    checked(rules, log).findings.failing().map(words).collect()
}
