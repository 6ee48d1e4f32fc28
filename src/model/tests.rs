//! The automaton, the aligner and tidying, held against listing every word of a flow.

use super::tree::{Flow, Part, Symbol, steps, tidy};
use super::{Aligner, Beam, Move};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeSet;

type Words = BTreeSet<Vec<Symbol>>;

const LONGEST: usize = 6;
const UNBOUNDED: Beam = Beam { lag: u32::MAX, width: usize::MAX };

fn shuffles(a: &[Symbol], b: &[Symbol]) -> Words {
    if a.is_empty() || b.is_empty() {
        return [[a, b].concat()].into();
    }
    let led_by = |first: &[Symbol], other| {
        shuffles(&first[1..], other).into_iter().map(|rest| [&first[..1], &rest].concat()).collect::<Words>()
    };
    &led_by(a, b) | &led_by(b, a)
}

fn after(a: &[Symbol], b: &[Symbol]) -> Words {
    [[a, b].concat()].into()
}

fn combined(one: &Words, other: &Words, join: fn(&[Symbol], &[Symbol]) -> Words) -> Words {
    let pairs = one.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| a.len() + b.len() <= LONGEST).flat_map(|(a, b)| join(a, b)).collect()
}

/// Those of up to `LONGEST` symbols.
fn words(flow: &[Part]) -> Words {
    let nothing: Words = [vec![]].into();
    let own = |part: &Part| match part {
        Part::Step(symbol) => [vec![*symbol]].into(),
        Part::Alt(branches) => branches.iter().flat_map(|branch| words(branch)).collect(),
        Part::Par(branches) => {
            branches.iter().fold(nothing.clone(), |all, branch| combined(&all, &words(branch), shuffles))
        }
        Part::Opt(body) => &words(body) | &nothing,
        Part::Loop(body) => {
            let once = words(body);
            (1..LONGEST).fold(once.clone(), |all, _| &combined(&all, &once, after) | &once)
        }
    };
    flow.iter().fold(nothing.clone(), |all, part| combined(&all, &own(part), after))
}

/// Events to drop and to add.
fn distance(a: &[Symbol], b: &[Symbol]) -> usize {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) if x == y => distance(a, b),
        ([_, rest @ ..], [_, others @ ..]) => 1 + distance(rest, b).min(distance(a, others)),
        _ => a.len() + b.len(),
    }
}

fn flows() -> impl Strategy<Value = Flow> {
    let part = (0..3u32).prop_map(Part::Step).prop_recursive(3, 6, 2, |inner| {
        let flow = prop::collection::vec(inner, 0..3);
        let branches = prop::collection::vec(flow.clone(), 1..4);
        prop_oneof![
            branches.clone().prop_map(Part::Alt),
            branches.prop_map(Part::Par),
            flow.clone().prop_map(Part::Opt),
            flow.prop_map(Part::Loop)
        ]
    });
    prop::collection::vec(part, 0..4).prop_filter("small", |flow| steps(flow) < 9)
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tidying_keeps_the_words_and_adds_no_step(flow in flows()) {
        let tidied = tidy(flow.clone());
        prop_assert_eq!(words(&tidied), words(&flow));
        prop_assert!(steps(&tidied) <= steps(&flow));
    }

    #[test]
    fn an_alignment_is_a_nearest_word(flow in flows(), traces in prop::collection::vec(prop::collection::vec(0..4u32, 0..4), 4)) {
        let (flow, mut aligner) = (tidy(flow), Aligner::default());
        let all = words(&flow);
        aligner.automaton.load(&flow);
        for trace in traces {
            let fits = aligner.align(&trace, Beam { lag: 0, width: 1 }) == 0;
            prop_assert_eq!(fits, all.contains(&trace));
            let edits = aligner.align(&trace, UNBOUNDED) as usize;
            let played = aligner.moves.iter().filter_map(|moved| match moved {
                Move::Play(edge) | Move::Skip(edge) => Some(edge.symbol),
                Move::Extra => None,
            });
            let mended: Vec<Symbol> = played.collect();
            prop_assert_eq!(distance(&trace, &mended), edits);
            prop_assert!(mended.len() > LONGEST || all.contains(&mended));
            prop_assert!(all.iter().all(|word| distance(&trace, word) >= edits));
        }
    }
}
