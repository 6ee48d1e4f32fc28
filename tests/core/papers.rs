//! The papers' own examples, and the corrections to them.

use crate::support::*;
use tracelore::learn::{Lab, LabView};
use tracelore::{Query, Target, Theme, Wanted};

const TABLE_1: [&str; 3] = ["abcbdabcd", "abecfd", "abfcde"];
const WEB_TABLE: [&str; 4] = ["abdac", "eaebcac", "babfaec", "afbacfc"];

fn listed(log: &[&str], query: &Query) -> String {
    mined(&workspace(log), query)
        .iter()
        .map(|(word, support)| format!("{word}:{support}"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn table_1_has_the_papers_generators_and_closed_patterns() {
    assert_eq!(listed(&TABLE_1, &query(Wanted::Patterns, Target::Generators, 3)), "a:4 abd:3 b:5 bcd:3 c:4 d:4");
    assert_eq!(listed(&TABLE_1, &query(Wanted::Patterns, Target::Closed, 3)), "abc:4 abcd:3 acd:4 b:5 bd:4");
}

#[test]
fn the_rule_of_section_5_4_holds_in_60_percent() {
    let counts = |rule: &str| workspace(&TABLE_1).inspect(&rule.parse().unwrap(), false).unwrap().chart.counts();
    assert_eq!(counts("a, {b}, c, d"), "Holds in 3 of 5 cases (60%)");
    assert_eq!(counts("a, {b}, c"), "Holds in 4 of 5 cases (80%)");
}

#[test]
fn theorem_3_as_corrected_loses_no_generator() {
    for published in [false, true] {
        let generators = |log: &[&str], least| {
            listed(log, &Query { published, ..query(Wanted::Patterns, Target::Generators, least) })
        };
        assert!(generators(&["baccc", "bcac"], 1).contains(" bac:1"));
        assert!(generators(&["abcd", "abcd", "abcbd", "bcd", "abd"], 2).contains(" abcd:2"));
    }
}

#[test]
fn a_pattern_is_not_closed_if_a_kind_fits_twice_into_one_gap() {
    assert_eq!(listed(&["abbc"], &query(Wanted::Patterns, Target::Closed, 1)), "abbc:1 b:2");
}

#[test]
fn the_web_table_has_the_papers_thirteen_paths_at_three_of_four() {
    for published in [false, true] {
        let query = Query { published, min_support: "75%".parse().ok(), ..query(Wanted::Paths, Target::Frequent, 1) };
        assert_eq!(listed(&WEB_TABLE, &query), "a:4 aa:4 aac:4 ab:4 aba:4 abac:4 abc:4 ac:4 b:4 ba:4 bac:4 bc:4 c:4");
    }
}

#[test]
fn the_tree_has_the_position_codes_and_last_descendants_of_table_2() {
    let picture =
        Lab { traces: WEB_TABLE.map(spaced).join("\n"), support: 3, view: LabView::Tree }.draw(Theme::Light).unwrap();
    let a = ["a:3:2 (#0 (2,17))", "a:2:1 (#1 (4,9))", "a:1:2 (#2 (11,14))", "a:1:4 (#3 (19,26))", "a:1:4 (#4 (21,24))"];
    let b = ["b:3:0 (#0 (3,16))", "b:1:2 (#1 (18,27))", "b:1:2 (#2 (20,25))"];
    let c = ["c:2:1 (#0 (5,8))", "c:1:1 (#1 (6,7))", "c:1:3 (#2 (10,15))", "c:1:3 (#3 (12,13))", "c:1:4 (#4 (22,23))"];
    for node in a.iter().chain(&b).chain(&c).chain(&["root ((1,28))"]) {
        assert!(picture.contains(node), "{node}");
    }
    assert_eq!(picture.matches("data-node").count(), 14);
}
