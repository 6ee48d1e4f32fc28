use crate::oracle;
use crate::support::*;
use proptest::prelude::*;
use tracelore::view::FindingKind;
use tracelore::{CaseSet, Listing, Query, Rule, RuleFile, Target, Wanted, Workspace};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_checker_reproduces_every_mined_rule(log in logs(), least in 1..3u32) {
        let workspace = workspace(&log);
        let all = Query { min_confidence: "20%".parse().ok(), keep_subsumed: true, ..query(Wanted::Rules, Target::Closed, least) };
        for saved in results(&workspace, &all).into_iter().chain(results(&workspace, &Query::default())) {
            let inspection = workspace.inspect(&saved.rule.to_string().parse().unwrap(), false).unwrap();
            prop_assert_eq!((inspection.chart.support, inspection.chart.premise_support), (saved.support, saved.premise_support));
            let broken: Vec<usize> = inspection.cases(CaseSet::Broken, 0).map(|case| case.trace - 1).collect();
            prop_assert_eq!(broken.len() as u32, saved.premise_support.unwrap() - saved.support.unwrap());
            prop_assert_eq!(inspection.faults.iter().map(|group| group.count as usize).sum::<usize>(), broken.len());
            prop_assert_eq!(broken, oracle::violations(&letters(&saved), &log));
        }
    }

    #[test]
    fn long_loops_are_counted_as_short_patterns_are(body in "[ab]{1,3}", times in 5..9usize, log in prop::collection::vec("(ab){0,12}[abc]{0,4}(a{0,12}|(aab){0,9})c", 1..3)) {
        let pattern = body.repeat(times);
        let rule: Rule = spaced(&pattern).replace(' ', ",").parse().unwrap();
        prop_assert_eq!(workspace(&log).inspect(&rule, false).unwrap().chart.support, Some(oracle::instances(&pattern, &log).len() as u32));
    }

    #[test]
    fn rule_text_keeps_any_label(labels in prop::collection::vec("[ a#,{}\"\\\\\n界x2]{1,6}", 1..4), times in 1..70usize) {
        let text = labels.iter().map(|label| serde_json::to_string(label).unwrap()).collect::<Vec<_>>().join(",");
        let rule: Rule = format!("{{start}}, {}", vec![text; times].join(",")).parse().unwrap();
        prop_assert_eq!(&rule.steps[1].event, &labels[0]);
        prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
}

#[test]
fn a_violation_says_what_was_missing_extra_or_out_of_order() {
    let rule: Rule = "a, {b}, c, d, e".parse().unwrap();
    for (trace, expected) in [
        ("abce", "“d” is missing after “c”"),
        ("bcde", "“a” is missing before “b”"),
        ("abccde", "an extra “c” comes after “c”, where “d” was due"),
        ("abdce", "“d” is out of order: it comes after “b”, where “c” was due"),
        ("bacde", "“a” is out of order: it should come before “b”"),
        ("abcdabcde", "“e” is missing after “d”"),
    ] {
        assert_eq!(workspace(&[trace]).inspect(&rule, false).unwrap().faults[0].what, expected, "{trace}");
    }
}

#[test]
fn only_a_fault_at_the_files_edge_is_marked_as_one() {
    let log = "case,activity\n1,open\n2,open\n1,close\n3,open\n3,close\n4,open\n4,close\n5,open\n";
    let inspection = Workspace::from_text(log).unwrap().inspect(&"{open}, close".parse().unwrap(), false).unwrap();
    let cases: Vec<_> =
        inspection.cases(CaseSet::Broken, 0).map(|case| (case.trace_name, case.line, case.at_edge)).collect();
    assert_eq!(cases, [("2".into(), 3, false), ("5".into(), 9, true)]);
}

#[test]
fn marks_that_break_property_4_are_explained() {
    assert!("{a}, a, {b}".parse::<Rule>().unwrap_err().to_string().contains("Event 2 (“a”) stands unmarked"));
    assert!("{a, b".parse::<Rule>().unwrap_err().to_string().contains("character 6"));
}

#[test]
fn sure_rules_and_strangers_fail_a_check_and_weaker_rules_are_notes() {
    let first =
        "lock use unlock\n".repeat(2000) + &"ask answer\n".repeat(90) + &"ask\n".repeat(10) + "lock use unlock odd\n";
    let saved =
        finished(&Workspace::from_text(&first).unwrap(), &Query::default()).rule_file(&Listing::default()).unwrap();
    let rules = RuleFile::from_file(&saved.to_file()).unwrap();
    let audit = Workspace::from_text("lock use unlock\nlock unlock\nask\nlock use new unlock\nodd\nuse unlock\n")
        .unwrap()
        .check(&rules)
        .unwrap();
    let mut findings: Vec<_> =
        audit.findings.iter().map(|finding| (finding.trace, finding.kind, finding.fails)).collect();
    findings.dedup();
    let (broken, unknown) = (FindingKind::Violation, FindingKind::Unknown);
    assert_eq!(findings, [(2, broken, true), (3, broken, false), (4, unknown, true), (6, broken, true)]);
}

#[test]
fn another_log_keeps_the_templates_of_the_first() {
    let lines = |users: &[&str]| {
        users
            .iter()
            .map(|user| format!("2026-01-01 10:00:00 INFO session opened for user {user} today\n"))
            .collect::<String>()
    };
    let rules = finished(&Workspace::from_text(&lines(&["ann", "bob", "cy", "di"])).unwrap(), &Query::default())
        .rule_file(&Listing::default())
        .unwrap();
    let other = [std::rc::Rc::new(tracelore::Memory::new("other", lines(&["eve"]))) as _];
    assert_eq!(
        Workspace::open_like(&rules, &other, &Default::default(), &|_| {})
            .unwrap()
            .check(&rules)
            .unwrap()
            .failed_traces,
        0
    );
}

#[test]
fn a_longer_name_passes_and_a_log_that_is_half_skipped_is_refused() {
    let lines = |key: &str, users: &[&str]| -> String {
        let line = |nth: usize| {
            let step = ["received", "shipped"][nth % 2];
            format!(
                "2026-01-01 10:00:00 INFO {key}={} was {step} for user {}\n",
                100 + nth / 2,
                users[nth / 2 % users.len()]
            )
        };
        (0..40).map(line).collect()
    };
    let first = lines("order", &["ann", "bob", "cy", "di"]);
    let rules =
        finished(&Workspace::from_text(&first).unwrap(), &Query::default()).rule_file(&Listing::default()).unwrap();
    let check = |text: String| {
        let other = [std::rc::Rc::new(tracelore::Memory::new("other", text)) as _];
        Workspace::open_like(&rules, &other, &Default::default(), &|_| {}).unwrap().check(&rules)
    };
    assert_eq!(check(lines("order", &["Mary Ann"])).unwrap().failed_traces, 0);
    let refusal = check(first + &lines("purchase", &["ann"])).err().unwrap().to_string();
    assert!(refusal.starts_with("50% of this log's lines were skipped"), "{refusal}");
}
