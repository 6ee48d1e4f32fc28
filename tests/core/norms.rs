//! What a check learns from one good run, on simulated logs.

use crate::support::*;
use proptest::prelude::*;
use tracelore::{CheckVerdict, Query, RuleFile, Workspace};

const STEPS: [&str; 5] = ["Order received", "Stock checked", "Payment captured", "Parcel packed", "Order shipped"];

/// The faults of a run in which order 1050 has other steps.
fn with_one(rules: &RuleFile, usual: impl Fn(usize) -> Vec<String>, odd: &[&str]) -> Vec<String> {
    faults(rules, &orders(120, |order| if order == 50 { owned(odd) } else { usual(order) }))
}

fn owned(steps: &[&str]) -> Vec<String> {
    steps.iter().map(|&step| step.into()).collect()
}

fn usual(_: usize) -> Vec<String> {
    owned(&STEPS)
}

#[test]
fn one_slip_is_one_finding_in_true_words() {
    let rules = learnt(&orders(100, usual));
    for (steps, words) in [
        (&[1, 2, 3, 4][..], "“Order received” is missing at the start"),
        (&[0, 1, 3, 4], "“Payment captured” is missing after “Stock checked”"),
        (&[0, 1, 2, 3], "“Order shipped” is missing after “Parcel packed”"),
        (&[0, 1], "it ends after “Stock checked”, where “Payment captured” was due"),
        (&[1, 0, 2, 3, 4], "“Stock checked” comes before “Order received”, and should come after it"),
        (&[0, 2, 1, 3, 4], "“Payment captured” comes before “Stock checked”, and should come after it"),
        (&[0, 1, 2, 4, 3], "“Order shipped” comes before “Parcel packed”, and should come after it"),
        (&[0, 1, 2, 2, 3, 4], "“Payment captured” happens again"),
        (&[0, 1, 2, 1, 2, 3, 4], "“Stock checked” happens again"),
    ] {
        let steps: Vec<&str> = steps.iter().map(|&step| STEPS[step]).collect();
        assert_eq!(with_one(&rules, usual, &steps), [format!("1050: {words}")]);
    }
}

fn reserving(order: usize) -> Vec<String> {
    let mut random = Random(order as u64);
    let items: Vec<usize> = (0..1 + random.below(4)).map(|nth| 10 * random.below(9) + nth).collect();
    let ending = if random.below(4) == 0 { "Released" } else { "Committed" };
    let mut back = items.clone();
    random.shuffle(&mut back);
    let reserved = items.iter().map(|item| format!("Reserved sku={item}"));
    let ended = back.iter().map(|item| format!("{ending} sku={item}"));
    owned(&["Order received"]).into_iter().chain(reserved).chain(ended).chain(owned(&["Order closed"])).collect()
}

#[test]
fn what_is_reserved_is_committed_or_released_and_is_the_same_one() {
    let rules = learnt(&orders(200, reserving));
    let odd = |endings: &[&str]| {
        let steps = [&["Order received", "Reserved sku=1", "Reserved sku=2"], endings, &["Order closed"]].concat();
        checked(&rules, &orders(120, |order| if order == 50 { owned(&steps) } else { reserving(order + 1000) }))
    };
    assert_eq!(odd(&["Released sku=2", "Released sku=1"]).verdict, CheckVerdict::Passed);
    let lost: Vec<_> = odd(&["Committed sku=1"]).findings.failing().collect();
    assert_eq!((lost.len(), lost[0].trace), (1, 51));
    assert!(lost[0].what.ends_with("of the same sku after it (2)"), "{}", lost[0].what);
    assert!(lost[0].also[0].ends_with("together (2 against 1)"), "{:?}", lost[0].also);
    let wrong: Vec<_> = odd(&["Committed sku=1", "Committed sku=7"]).findings.failing().collect();
    assert!(wrong.len() == 1 && wrong[0].what.contains("same sku") && wrong[0].also.is_empty());
}

/// Four workers, each of which is one long trace.
fn workers(seed: u64, mut round: impl FnMut(&mut Random, usize) -> Vec<String>) -> String {
    let (mut random, mut text) = (Random(seed), "case,activity,lock\n".to_owned());
    for nth in 0..240 {
        round(&mut random, nth).iter().for_each(|step| text += &format!("w{},{step}\n", nth % 4));
    }
    text
}

fn locking(random: &mut Random, _: usize) -> Vec<String> {
    let first = random.below(5);
    let second = first + 1 + random.below(5 - first);
    let end = if random.below(5) == 0 { "rollback," } else { "commit," };
    let locks = [("lock", first), ("lock", second), ("unlock", second), ("unlock", first)]
        .map(|(call, lock)| format!("{call},m{lock}"));
    [&["begin,".into()], &locks[..], &[end.into()]].concat()
}

#[test]
fn in_a_long_trace_each_fault_is_found_in_its_place_and_the_end_of_the_loop_is_none() {
    let rules = learnt(&workers(1, locking));
    for seed in 2..10 {
        assert_eq!(faults(&rules, &workers(seed, locking)), [""; 0]);
    }
    let faulty = workers(2, |random, nth| match nth {
        40 => owned(&["begin,", "lock,m4", "lock,m1", "unlock,m1", "unlock,m4", "commit,"]),
        120 => owned(&["begin,", "lock,m1", "lock,m2", "unlock,m2", "unlock,m3", "commit,"]),
        200 => owned(&["begin,", "lock,m1", "lock,m2", "unlock,m2", "unlock,m1"]),
        _ => locking(random, nth),
    });
    let found: Vec<_> = checked(&rules, &faulty).findings.failing().map(|own| ((own.line - 2) / 6, own.what)).collect();
    let words = [
        "“lock” takes two in the opposite order to elsewhere, which can deadlock (m1)",
        "“lock” has no “unlock” of the same lock after it (m1)",
        "“commit” or “rollback” is missing after “unlock”",
    ];
    assert_eq!(found, [40, 120, 200].into_iter().zip(words.map(String::from)).collect::<Vec<_>>());
}

#[test]
fn a_new_outcome_or_steady_value_fails_and_another_setting_does_not() {
    let job = |code: u32, cached: &str, pool: &str| {
        owned(&[
            &format!("Job started pool={pool}"),
            &format!("Checksum valid={cached}"),
            &format!("Worker exited with code {code}"),
        ])
    };
    let rules = learnt(&orders(100, |_| job(0, "true", "blue")));
    let all = |steps: Vec<String>| checked(&rules, &orders(100, |_| steps.clone()));
    assert_eq!(
        all(job(137, "true", "blue")).groups[0].what,
        "“Worker exited with code *” has code = 137, where the good run had 0"
    );
    assert_eq!(all(job(0, "false", "blue")).failing, 100);
    let rules = learnt(&orders(100, usual));
    let risen = [STEPS[0], STEPS[1], "ERROR Payment captured", STEPS[3], STEPS[4]];
    assert_eq!(
        with_one(&rules, usual, &risen),
        ["1050: “Payment captured” has level = ERROR, where the good run had INFO"]
    );

    let on = |port: usize, host: &str| -> String {
        let line = |nth: usize| {
            format!(
                "{{\"case\":{},\"event\":\"{}\",\"port\":{port},\"host\":\"{host}\"}}\n",
                nth / 2,
                ["ask", "answer"][nth % 2]
            )
        };
        (0..200).map(line).collect()
    };
    assert_eq!(faults(&learnt(&on(80, "blue")), &on(443, "green")), [""; 0]);
}

#[test]
fn a_time_fails_only_far_beyond_the_longest() {
    let rules = learnt(&orders(100, usual));
    let late = |step| with_one(&rules, usual, &[STEPS[0], STEPS[1], step, STEPS[3], STEPS[4]]);
    assert_eq!(late("+400 Payment captured"), [""; 0]);
    assert_eq!(
        late("+2000 Payment captured"),
        ["1050: “Payment captured” comes far later than the 7 ms at most in the good run (2 s)"]
    );
    // Held out, the good run's own stall would have been a finding.
    let stalled = |late| orders(100, |order| if order == 9 { owned(&[STEPS[0], late]) } else { owned(&STEPS[..2]) });
    let audit = checked(&learnt(&stalled("+900 Stock checked")), &stalled("+9000 Stock checked"));
    assert!(audit.failing == 0 && !audit.findings.is_empty());
}

#[test]
fn an_error_outside_the_traces_fails_unless_the_good_run_had_it() {
    let good = orders(100, usual);
    let rules = learnt(&good);
    for (more, fails) in [
        ("2026-03-01 11:00:00.000 FATAL Database gone\n", true),
        (
            "2026-03-01 11:00:00.000 ERROR Cache is cold\njava.io.IOException: closed\n\tat a.b(C.java:1)\nCaused by: a.BError\n",
            true,
        ),
        ("[01/Mar/2026 11:00:00] ERROR Payment declined\n", true),
        ("panic: index 7 out of range\n[signal SIGSEGV: segmentation fault]\ngoroutine 1 [running]:\n", true),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'id'\n", true),
        ("2026-03-01 11:00:00.000 INFO Cache refreshed with 0 errors\n", false),
    ] {
        let log = good.clone() + more;
        let found: Vec<_> = checked(&rules, &log).findings.failing().map(|own| (own.trace, own.line)).collect();
        assert_eq!(found, vec![(0, 501); usize::from(fails)], "{more}");
        assert_eq!(faults(&learnt(&log), &log.replace("index 7", "index 12")), [""; 0], "{more}");
    }
}

#[test]
fn what_was_rare_fails_only_when_it_is_clearly_more_frequent() {
    for rare in [
        &[STEPS[0], STEPS[1], STEPS[3], STEPS[4]][..],
        &[STEPS[0], "Fraud flagged", STEPS[1], STEPS[2], STEPS[3], STEPS[4]],
    ] {
        let one_in = |each: usize| orders(400, |order| if order % each == 7 { rare.to_vec() } else { STEPS.to_vec() });
        let rules = learnt(&one_in(200));
        assert_eq!([200, 100, 10].map(|each| checked(&rules, &one_in(each)).failed_traces), [0, 0, 40]);
    }
    let few = learnt(&orders(4, usual));
    let lacking = |lost: usize| {
        orders(200, |order| if order < lost { vec![STEPS[0], STEPS[1], STEPS[3], STEPS[4]] } else { STEPS.to_vec() })
    };
    assert_eq!([3, 200].map(|lost| checked(&few, &lacking(lost)).failed_traces), [0, 200]);
}

#[test]
fn where_pages_keep_coming_a_new_one_is_a_note_unless_it_fails() {
    let visits = |seed: u64, status: u32| -> String {
        let mut random = Random(seed);
        let visit = |nth: usize| {
            let page: String = (0..4).map(|_| (b'a' + random.below(6) as u8) as char).collect();
            let paths = ["/".to_owned(), format!("/product/{page}"), "/pay".into()];
            let line = |(step, path): (usize, &String)| {
                let status = if nth == 70 && step == 1 { status } else { 200 };
                format!(
                    "10.0.{}.{} - - [01/Mar/2026:10:00:0{step} +0000] \"GET {path} HTTP/1.1\" {status} 12\n",
                    nth / 256,
                    nth % 256
                )
            };
            paths.iter().enumerate().map(line).collect::<String>()
        };
        (0..600).map(visit).collect()
    };
    let rules = learnt(&visits(1, 200));
    let healthy = checked(&rules, &visits(2, 200));
    assert!(healthy.verdict == CheckVerdict::Passed && healthy.findings.len() > 100);
    assert_eq!(checked(&rules, &visits(2, 500)).failed_traces, 1);
}

#[test]
fn a_run_that_was_cut_off_excuses_the_edges_and_a_whole_one_does_not() {
    let whole = orders(100, usual);
    let cut = |from: usize, to: usize| {
        whole.lines().take(to).skip(from).map(|line| line.to_owned() + "\n").collect::<String>()
    };
    assert_eq!(faults(&learnt(&cut(1, 499)), &cut(3, 497)), [""; 0]);
    assert_eq!(
        checked(&learnt(&whole), &cut(0, 497)).findings.failing().map(|own| own.at_edge).collect::<Vec<_>>(),
        [true]
    );
    let holed = cut(0, 252) + &cut(253, 497);
    assert_eq!(faults(&learnt(&cut(1, 499)), &holed).len(), 1);
}

/// Orders with five fields that are drawn at random. Those for which `is_faulty` lack their payment.
fn with_fields(seed: u64, is_faulty: impl Fn(usize, [usize; 5], &mut Random) -> bool) -> String {
    let mut random = Random(seed);
    orders(400, |order| {
        let values = [25, 2, 5, 12, 60].map(|values| random.below(values));
        let fields: Vec<String> = ["region", "plan", "app", "shard", "shop"]
            .iter()
            .zip(values)
            .map(|(name, value)| format!("{name}=v{value}x"))
            .collect();
        let mut steps = usual(order);
        steps[0] += &format!(" {}", fields.join(" "));
        if is_faulty(order, values, &mut random) {
            steps.remove(2);
        }
        steps
    })
}

#[test]
fn a_planted_cause_is_named_and_none_where_fields_are_random() {
    let rules = learnt(&with_fields(0, |_, _, _| false));
    let causes = |log: String| checked(&rules, &log).groups[0].causes.clone();
    for seed in 1..=20 {
        let by_field = causes(with_fields(seed, |_, values, random| values[0] == 3 && random.below(10) < 8));
        assert!(
            by_field.len() == 1
                && by_field[0].starts_with("All ")
                && by_field[0].contains(" have region = v3x, against "),
            "{by_field:?}"
        );
        let by_time = causes(with_fields(seed, |order, _, random| (200..230).contains(&order) && random.below(2) == 0));
        assert!(by_time.len() == 1 && by_time[0].contains(" begin between 2026-03-01 00:3"), "{by_time:?}");
        for one_in in [8, 30, 70] {
            assert_eq!(causes(with_fields(seed, |order, _, random| order == 9 || random.below(one_in) == 0)), [""; 0]);
        }
    }
}

#[test]
fn the_suspects_of_one_log_are_the_traces_that_break_its_own_norms() {
    let suspects = |log: &str| {
        let workspace = Workspace::from_text(log).unwrap();
        let mut search = finished(&workspace, &Query::default());
        search.explain(&workspace.scenarios(Default::default()).unwrap());
        search.suspects().into_iter().map(|suspect| suspect.name).collect::<std::collections::BTreeSet<_>>()
    };
    assert!(suspects(&orders(200, reserving)).is_empty());
    let faulty = orders(200, |order| match order {
        30 => owned(&["Order received", "Reserved sku=1", "Reserved sku=2", "Committed sku=1", "Order closed"]),
        60 => owned(&["Order received", "Reserved sku=1", "+3000 Committed sku=1", "Order closed"]),
        90 => owned(&["Order received", "Reserved sku=1", "ERROR Committed sku=1", "Order closed"]),
        120 => [reserving(order), owned(&["ERROR Audit record lost"])].concat(),
        _ => reserving(order),
    });
    assert_eq!(Vec::from_iter(suspects(&faulty)), ["1030", "1060", "1090", "1120"]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_log_passes_its_own_rules(seed in 0..u64::MAX, noise in 2..60usize, long in any::<bool>()) {
        let mut random = Random(seed);
        let mut log = "case,activity,status,lock,duration_ms\n".to_owned();
        for round in 0..30 + random.below(100) {
            let mut steps: Vec<String> = locking(&mut random, 0);
            while random.below(noise) == 0 {
                let (at, other) = (random.below(steps.len()), random.below(steps.len()));
                match random.below(4) {
                    0 if steps.len() > 1 => _ = steps.remove(at),
                    1 => steps.insert(at, steps[other].clone()),
                    2 => steps.insert(at, format!("odd{},", random.below(9))),
                    _ => steps.swap(at, other),
                }
            }
            for (step, lock) in steps.iter().filter_map(|step| step.split_once(',')) {
                let (status, lasts) = if random.below(20 * noise) == 0 { (500, 9000) } else { (200, random.below(20)) };
                log += &format!("c{},{step},{status},{lock},{lasts}\n", if long { round % 3 } else { round });
            }
        }
        prop_assert_eq!(faults(&learnt(&log), &log), [""; 0]);
    }

    /// The good run has as many `a` as `b` and `c` together, in any order.
    #[test]
    fn a_balance_fails_just_the_traces_whose_counts_differ(log in prop::collection::vec("[abc]{0,3}a[abc]{0,3}", 1..12)) {
        let mut random = Random(1);
        let mut balanced = |_| {
            let mut events: Vec<char> = (0..1 + random.below(6)).flat_map(|_| ['a', ['b', 'c'][random.below(2)]]).collect();
            random.shuffle(&mut events);
            spaced(&String::from_iter(events)) + "\n"
        };
        let rules = learnt(&(0..300).map(&mut balanced).collect::<String>());
        let audit = workspace(&log).check(&rules).unwrap();
        let differing = (1..=log.len()).filter(|trace| 2 * log[trace - 1].matches('a').count() != log[trace - 1].len());
        prop_assert_eq!(Vec::from_iter(audit.findings.failing().map(|own| own.trace)), Vec::from_iter(differing));
    }
}

#[test]
fn a_rule_that_held_by_reaching_into_the_next_round_raises_no_alarm() {
    let jobs = |skips_before_unpacking: bool| -> String {
        let job = |nth: usize| {
            let is_skipped = nth % 30 == 7;
            let unpacks = is_skipped || nth.is_multiple_of(3) || (skips_before_unpacking && nth % 30 == 8);
            format!(
                "start {}{} done ",
                if unpacks { "unpack " } else { "" },
                if is_skipped { "skip" } else { "begin insert" }
            )
        };
        ((0..150).map(job).collect::<String>() + "\n").repeat(2)
    };
    assert_eq!(faults(&learnt(&jobs(false)), &jobs(true)), [""; 0]);
}

#[test]
fn a_traced_exit_code_counts_and_what_a_runtime_does_by_itself_does_not() {
    let run = |odd: &str| -> String {
        let process = |pid: usize| {
            let (more, code) = match odd {
                "brk" if pid == 150 => (format!("{pid} brk(0x9000) = 0x9000\n{pid} munmap(0x1, 8) = 0\n"), 0),
                _ => (String::new(), if odd == "exit" && pid == 150 { 3 } else { 0 }),
            };
            format!(
                "{pid} brk(NULL) = 0x1000\n{pid} chdir(\"/\") = 0\n{more}{pid} sync() = 0\n{pid} exit_group({code}) = ?\n"
            )
        };
        (100..200).map(process).collect()
    };
    let rules = learnt(&run(""));
    assert_eq!(faults(&rules, &run("brk")), [""; 0]);
    assert_eq!(faults(&rules, &run("exit")), ["150: “exit_group” has exit_code = 3, where the good run had 0"]);
}

#[test]
fn a_rules_file_has_no_address_from_the_name_of_a_field() {
    let line = |nth: usize| {
        let event = ["ask", "wait", "answer"][nth % 3];
        let peers = if nth.is_multiple_of(3) { r#","peers":{"10.1.2.3":"up"}"# } else { "" };
        format!("{{\"case\":{},\"event\":\"{event}\"{peers}}}\n", nth / 3)
    };
    assert!(!learnt(&(0..300).map(line).collect::<String>()).to_file().contains("10.1.2.3"));
}
