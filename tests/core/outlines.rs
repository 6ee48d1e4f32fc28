//! Mined scenarios and single traces.

use crate::command::run;
use crate::support::{Random, finished, open, outline, workspace};
use tracelore::view::{Folding, Handle, ScenarioQuery, Trust};
use tracelore::{ChartFormat, Listing, Outline, Query, ReadSettings, Scenarios, Shared, Theme, Workspace};

fn mined(workspace: &Workspace) -> Scenarios {
    workspace.scenarios(ScenarioQuery::default()).unwrap()
}

fn shapes(scenarios: &Scenarios) -> Vec<String> {
    scenarios.iter().map(|own| outline(&own.chart().scenario.body)).collect()
}

fn only(workspace: &Workspace) -> Outline {
    let scenarios = mined(workspace);
    assert_eq!(scenarios.iter().len(), 1, "{:?}", shapes(&scenarios));
    scenarios.iter().next().unwrap()
}

fn marks(outline: &Outline) -> Vec<Handle> {
    outline.draw(&Folding::default()).handles.into_iter().filter(|handle| handle.is_odd).collect()
}

fn copies(traces: &[(&str, usize)]) -> Vec<String> {
    let mut all: Vec<String> = traces.iter().flat_map(|&(trace, times)| vec![trace.to_owned(); times]).collect();
    Random(1).shuffle(&mut all);
    all
}

/// `a`, then `b` and `c` in any order, perhaps `d`, `e f` once or more, and `g` or `h i`.
fn orders(count: usize) -> Vec<String> {
    let mut random = Random(5);
    let order = |_| {
        let (pair, extra) = (["bc", "cb"][random.below(2)], ["", "d"][random.below(2)]);
        format!("a{pair}{extra}{}{}", "ef".repeat(1 + random.below(4)), ["g", "g", "hi"][random.below(3)])
    };
    (0..count).map(order).collect()
}

#[test]
fn every_fragment_is_found_and_a_slip_is_a_mark_with_its_trace() {
    let mut log = orders(400);
    log[41] = "abcdeg".into();
    log[300] = "abcefxg".into();
    let found = only(&workspace(&log));
    assert_eq!(outline(&found.chart().scenario.body), "{a}, par(b | c), opt(d), loop 1..Some(4)(e, f), alt(g | h, i)");
    assert_eq!(found.chart().counts(), "398 of 400 traces follow this; 2 differ");
    let places: Vec<_> = marks(&found)
        .iter()
        .flat_map(|mark| found.cases(mark.set, 0))
        .map(|case| (case.line, case.what.unwrap()))
        .collect();
    assert_eq!(places, [(42, "“f” is missing".into()), (301, "“x” comes after “f”".into())]);
}

#[test]
fn counts_are_those_of_the_traces() {
    let log = orders(3000);
    let drawn = only(&workspace(&log)).draw(&Folding::default());
    for letter in 'a'..='i' {
        let step = drawn.handles.iter().find(|handle| handle.what.starts_with(&format!("“{letter}”"))).unwrap();
        assert_eq!(step.count, log.concat().matches(letter).count(), "{letter}");
    }
    let with_d = log.iter().filter(|trace| trace.contains('d')).count();
    assert!(drawn.chart.lines().contains(&format!("opt  in 1,{:03} of 3,000 traces", with_d - 1000)));
}

#[test]
fn detail_moves_from_the_main_flow_to_the_rare_branches() {
    let log = workspace(&copies(&[("abcz", 880), ("abdz", 115), ("abez", 5)]));
    let at = |detail| shapes(&log.scenarios(ScenarioQuery { detail, quick: false }).unwrap()).concat();
    assert_eq!([1, 3, 5].map(at), ["{a}, b, c, z", "{a}, b, alt(c | d), z", "{a}, b, alt(c | d | e), z"]);
    assert!(log.scenarios(ScenarioQuery { detail: 6, quick: false }).is_err());
}

#[test]
fn each_kind_of_case_has_its_scenario() {
    let log = workspace(&copies(&[("abcd", 60), ("wxyz", 40), ("bcd", 1)]));
    assert_eq!(shapes(&mined(&log)), ["{a}, b, c, d", "{w}, x, y, z"]);
    assert_eq!(mined(&log).iter().next().unwrap().row().cases, 61);
}

#[test]
fn a_shuffled_log_has_no_confident_scenario() {
    for seed in 0..8 {
        let mut random = Random(seed);
        let shuffled = |trace: &String| {
            let mut events: Vec<char> = trace.chars().collect();
            random.shuffle(&mut events);
            String::from_iter(events)
        };
        let scenarios = mined(&workspace(&orders(20 + 60 * seed as usize).iter().map(shuffled).collect::<Vec<_>>()));
        assert!(scenarios.iter().all(|own| own.row().trust != Trust::Strong));
        assert!(scenarios.remarks()[0].starts_with("This log has no confident scenario"));
    }
}

#[test]
fn a_long_trace_is_cut_into_its_episodes() {
    let mut random = Random(3);
    let mut session =
        |_| format!("o{}x", (0..60).map(|_| ["buic", "buic", "bsr", "q"][random.below(4)]).collect::<String>());
    let scenarios = mined(&workspace(&(0..4).map(&mut session).collect::<Vec<_>>()));
    assert_eq!(shapes(&scenarios), ["{b}, alt(u, i, c | s, r)", "{o}, x", "{q}"]);
    assert!(scenarios.iter().all(|own| marks(&own).is_empty()));
    // No kind stands only at the beginning here.
    let rounds: String = (0..80).map(|_| ["llwuus", "llwuulus"][random.below(2)]).collect();
    assert_eq!(only(&workspace(&[rounds])).chart().counts(), "All 80 episodes follow this");
}

#[test]
fn interleaved_protocols_each_have_their_own_kinds() {
    let mut random = Random(8);
    let trace = |_| {
        let mut left: Vec<Vec<char>> =
            ["abc".repeat(3), "defg".repeat(2), "xyyxx".into()].map(|own| own.chars().rev().collect()).into();
        random.shuffle(&mut left[2]);
        let mut turns: Vec<usize> = (0..3).flat_map(|own| vec![own; left[own].len()]).collect();
        random.shuffle(&mut turns);
        turns.into_iter().map(|own| left[own].pop().unwrap()).collect::<String>()
    };
    let scenarios = mined(&workspace(&(0..60).map(trace).collect::<Vec<_>>()));
    assert_eq!(shapes(&scenarios), ["{a}, b, c", "{d}, e, f, g"]);
    assert_eq!(scenarios.remarks(), ["300 of 1,320 events (22.7%) are in no scenario."]);
}

#[test]
fn a_kind_that_comes_at_any_time_is_left_out_and_named() {
    let mut random = Random(2);
    let trace = |_| {
        "abcdefghij"
            .chars()
            .flat_map(|step| [step, 'z'].into_iter().take(1 + usize::from(random.below(4) == 0)))
            .collect()
    };
    let log: Vec<String> = (0..200).map(trace).collect();
    let chart = only(&workspace(&log)).chart();
    assert_eq!(outline(&chart.scenario.body), "{a}, b, c, d, e, f, g, h, i, j");
    assert_eq!(chart.note, "“z” comes at any time, and is left out.");
}

fn example(name: &str) -> Workspace {
    open(std::fs::read(format!("www/public/examples/{name}")).unwrap(), &ReadSettings::default()).unwrap()
}

#[test]
fn a_second_key_shows_a_leak() {
    let log = example("leak.strace");
    let found = only(&log);
    assert_eq!((found.row().key.as_deref(), found.row().following), (Some("resource"), 197));
    let leak = found.cases(marks(&found)[0].set, 0).next().unwrap();
    assert!(log.of_outline(&found).raw_lines(leak.trace, leak.event).unwrap().iter().any(|raw| raw.line == leak.line));
}

#[test]
fn calls_show_their_fan_out_retries_outcomes_and_deciders() {
    let scenarios = mined(&example("shop-spans.jsonl"));
    let lines: Vec<String> =
        scenarios.iter().flat_map(|own| [vec![own.chart().sentence()], own.chart().lines()].concat()).collect();
    insta::assert_snapshot!(lines.join("\n"));
    let chart = scenarios.iter().next().unwrap().chart();
    let link = Shared { charts: vec![chart.clone()], ..Shared::default() }.to_link();
    assert_eq!(Shared::from_link(&link).unwrap().charts, [chart]);
}

#[test]
fn calls_fold_and_a_trace_lies_over_its_scenario() {
    let log = example("shop-spans.jsonl");
    let orders = mined(&log).iter().next().unwrap();
    let folds: Vec<usize> = orders.draw(&Folding::default()).handles.iter().filter_map(|own| own.fold).collect();
    let folded = orders.draw(&Folding { toggled: vec![folds[0]], ..Folding::default() }).chart;
    assert_eq!((folded.details.len(), folded.details[0].folded, &*folded.marks[0].text), (1, 8, "differs inside in 2"));
    assert_eq!(orders.draw(&Folding { toggled: vec![folds[0]; 2], ..Folding::default() }).chart, orders.chart());

    let over = orders.draw(&Folding { over: Some(57), ..Folding::default() }).chart;
    let steps = over.scenario.steps().zip(&over.details);
    let done: Vec<&str> = steps.filter(|(_, detail)| !detail.is_faded).map(|(step, _)| &*step.label).collect();
    assert_eq!(done, ["placeOrder", "reserve", "UPDATE", "charge", "commit", "sendReceipt"]);
    assert_eq!(over.marks.iter().map(|mark| (mark.step, &*mark.text)).collect::<Vec<_>>(), [(5, "missing")]);
    assert!(over.lines().iter().any(|line| line.contains("release") && line.contains("not in this trace")));
    assert_eq!(mined(&log).of_trace(57), Some(0));
}

#[test]
fn a_usual_branch_excuses_a_rule_and_a_fault_does_not() {
    let log = workspace(&copies(&[("abcd", 178), ("axd", 20), ("abd", 2)]));
    let (scenarios, mut search) = (mined(&log), finished(&log, &Query::default()));
    let mut inspection = log.inspect(&"{a}, b, c, d".parse().unwrap(), false).unwrap();
    inspection.explain(&scenarios);
    let groups: Vec<_> =
        inspection.faults.iter().map(|own| (own.count, own.branch.as_ref().map(|link| &*link.words))).collect();
    assert_eq!(groups, [(2, None), (20, Some("goes on with “x”"))]);
    assert_eq!((inspection.chart.marks.len(), inspection.chart.support), (1, Some(178)));
    search.explain(&scenarios);
    assert_eq!(search.suspects().len(), 2);
    assert!(search.report(&Listing::default(), false).unwrap().contains("id=\"scenario-1\""));
}

#[test]
fn traces_are_listed_by_frequency_and_found_by_key() {
    let log = open("case,activity\nx1,a\nx1,c\nx2,a\nx2,b\ny7,a\ny7,b\n", &ReadSettings::default()).unwrap();
    let rows = |log: &Workspace| {
        log.distinct_traces(0, 9)
            .into_iter()
            .map(|row| format!("{} {}", row.first.copies, row.rest.join(", ")))
            .collect::<Vec<_>>()
    };
    assert_eq!(rows(&log), ["2 b", "1 + c, − b"]);
    assert_eq!(
        rows(&workspace(&copies(&[("abc", 3), ("abbc", 2), ("acb", 1)]))),
        ["3 b, c", "2 b × 2", "1 another order: c, b"]
    );
    assert_eq!(["X2", "y", "#1"].map(|key| log.find_traces(key).unwrap()), [[2], [3], [1]]);
    assert!(log.find_traces("x").unwrap_err().to_string().starts_with("2 traces have “x” in their key"));
    assert_eq!(log.trace_name(3).map(|name| (name.distinct, name.copy)), Some((0, 1)));
    assert!(log.trace(0).is_err() && log.trace(4).is_err());
}

#[test]
fn a_receipt_is_joined_to_its_own_sending() {
    let text = "a {\"a\":1}\nfirst\na {\"a\":2}\nsecond\nb {\"b\":1}\nwaits\nb {\"a\":1, \"b\":2}\ntakes\nb {\"a\":2, \"b\":3}\nagain\n";
    let chart = Workspace::from_text(text).unwrap().trace(1).unwrap().chart();
    assert_eq!(
        chart.details.iter().map(|detail| detail.sent_by).collect::<Vec<_>>(),
        [None, None, None, Some(0), Some(1)]
    );
    assert_eq!(chart.picture(Theme::Light).matches("data-part=\"message\"").count(), 2);
    assert!(chart.export(ChartFormat::Mermaid, Theme::Light).contains("p0-)p1: takes"));
}

#[test]
fn any_log_gives_valid_charts_whose_cases_add_up() {
    for seed in 0..60 {
        let mut random = Random(seed);
        let models: Vec<String> = (0..3)
            .map(|_| (0..1 + random.below(7)).map(|_| char::from(b'a' + random.below(5) as u8)).collect())
            .collect();
        let trace =
            |_| (0..1 + random.below(1 + seed as usize % 9)).map(|_| &*models[random.below(3)]).collect::<String>();
        let log = workspace(&(0..1 + seed % 25).map(trace).collect::<Vec<_>>());
        let scenarios = log.scenarios(ScenarioQuery { detail: 1 + seed as u8 % 5, quick: true }).unwrap();
        for own in scenarios.iter().chain([log.trace(1).unwrap()]) {
            let drawn = own.draw(&Folding::default());
            drawn.chart.scenario.validate().unwrap();
            assert_eq!(drawn.chart.details.len(), drawn.chart.scenario.steps().count());
            assert_eq!(drawn.cases[1].count == 0, drawn.chart.marks.len() + drawn.chart.remarks.len() == 0, "{seed}");
            drawn.handles.iter().for_each(|handle| assert_eq!(own.cases(handle.set, 0).count(), handle.count));
        }
    }
}

#[test]
fn the_commands_write_each_output() {
    let log = "open read close\nopen write close\n".repeat(20);
    let out = |words: &[&str]| run(&[words, &["-"]].concat(), &log);
    assert!(out(&["scenarios"]).out.contains("alt  20 traces\n      read\n    else  20 traces\n      write\n"));
    let json: serde_json::Value = serde_json::from_str(&out(&["scenarios", "--output", "json"]).out).unwrap();
    assert_eq!(json["scenarios"][0]["following"], 40);
    let tree = out(&["scenarios", "--output", "ptml"]).out;
    assert_eq!(
        ["<sequence ", "<xor ", "<manualTask ", "<parentsNode "].map(|tag| tree.matches(tag).count()),
        [1, 1, 4, 5]
    );
    for (output, start) in [("svg", "<svg"), ("mermaid", "sequenceDiagram"), ("plantuml", "@startuml")] {
        assert!(out(&["scenarios", "--output", output]).out.starts_with(start));
        assert!(out(&["trace", "2", "--over", "--output", output]).out.starts_with(start));
    }
    assert!(out(&["trace", "2"]).out.ends_with("    open\n    write\n    close\n"));
    for words in [&["trace", "nobody"][..], &["scenarios", "--number", "2"], &["scenarios", "--detail", "9"]] {
        assert_eq!((out(words).status, &*out(words).out), (2, ""));
    }
}

#[test]
fn a_branch_counts_only_the_traces_that_do_something_of_it() {
    let found = only(&workspace(&copies(&[("abz", 880), ("acz", 115), ("adz", 5)])));
    let lines = found.chart().lines();
    assert!(lines.contains(&"alt  880 traces".into()) && lines.contains(&"else  115 traces".into()), "{lines:?}");
    // It is named by a step that all of them have.
    let drawn = only(&workspace(&copies(&[("arpqz", 30), ("apqz", 120), ("axyz", 50)]))).draw(&Folding::default());
    assert!(drawn.handles.iter().any(|handle| handle.what == "the branch with “p”: 150 traces"));
}

#[test]
fn handshakes_that_overlap_get_no_invented_loop() {
    let mut random = Random(4);
    let long: String = (0..300).map(|_| ["abc", "abc", "abc", "aabcbc", "abacbc"][random.below(5)]).collect();
    assert_eq!(shapes(&mined(&workspace(&[long]))), ["{b}, c"]);
}

#[test]
fn among_many_marks_only_the_commonest_are_amber() {
    let whole = "abcdefghijklm";
    let lacking = |(nth, step): (usize, char)| vec![whole.replace(step, ""); 1 + nth / 9];
    let log: Vec<String> =
        whole.chars().take(12).enumerate().flat_map(lacking).chain(vec![whole.into(); 985]).collect();
    let chart = only(&workspace(&log)).chart();
    assert_eq!(
        (chart.marks.iter().map(|mark| mark.step).collect::<Vec<_>>(), chart.remarks.len()),
        (vec![9, 10, 11], 9)
    );
}
