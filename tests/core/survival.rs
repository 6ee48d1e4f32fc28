//! Hostile and huge input finishes or is refused, with default settings.

use crate::support::*;
use crate::variants::gzipped;
use proptest::prelude::*;
use tracelore::{ChartFormat, Query, ReadSettings, Rule, Shared, Theme, Workspace, limits};

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    open(bytes, &ReadSettings::default()).err().expect("a refusal").to_string()
}

#[test]
fn what_is_no_log_is_refused_with_its_cause() {
    let mut random = Random(1);
    assert_eq!(refusal(" \n\n"), "log is empty.");
    assert!(refusal((0..50_000).map(|_| random.below(256) as u8).collect::<Vec<_>>()).contains("binary"));
    for nested in ["[".repeat(200_000), "{\"a\":".repeat(200_000), format!("<log>{}", "<a>".repeat(200_000))] {
        assert!(refusal(nested).contains("nested deeper"));
    }
    assert!(refusal("<html><body>Not found</body></html>").contains("not an XES"));
    assert!(refusal("case,activity\n").contains("no events"));
}

#[test]
fn a_line_may_be_as_long_as_the_limit_and_no_longer() {
    let log = |length: usize| [&b"a b\n"[..], &vec![b'a'; length], b"\na b\n"].concat();
    assert_eq!(open(log(limits::RECORD_BYTES), &ReadSettings::default()).unwrap().summary().traces, 3);
    assert!(refusal(log(limits::RECORD_BYTES + 1)).contains("Line 2 begins a line or record longer than the limit"));
}

#[test]
fn json_may_be_as_deep_as_the_limit_and_no_deeper() {
    for (opening, closing) in [("[", "]"), ("{\"a\":", "}")] {
        let record = |levels: usize| {
            let deep = format!("{}\"[[\"{}", opening.repeat(levels - 1), closing.repeat(levels - 1));
            format!("{{\"case\":1,\"event\":\"a\",\"deep\":{deep}}}")
        };
        let lines = |levels| format!("{}\n{}\n", record(2), record(levels));
        let array = |levels: usize| format!("[{},\n{}]", record(2), record(levels - 1));
        for text in [&lines as &dyn Fn(usize) -> String, &array] {
            assert_eq!(Workspace::from_text(&text(limits::NESTING)).unwrap().summary().events, 2);
            assert!(refusal(text(limits::NESTING + 1)).contains("nested deeper"));
        }
    }
}

#[test]
fn a_cut_off_gzip_gives_what_it_has_and_says_so() {
    let mut random = Random(2);
    let packed = gzipped((0..20_000).map(|_| format!("a{} b\n", random.below(999))).collect::<String>().as_bytes());
    let workspace = open(&packed[..packed.len() / 2], &ReadSettings::default()).unwrap();
    assert!(workspace.summary().traces > 5000 && workspace.summary().notices[0].contains("cut off"));
}

#[test]
fn huge_ordinary_logs_give_their_rule() {
    let first = |text: &str| results(&Workspace::from_text(text).unwrap(), &Query::default()).remove(0);
    let [looping] = &results(&Workspace::from_text(&"a b c d ".repeat(500_000)).unwrap(), &Query::default())[..] else {
        panic!("one rule")
    };
    assert_eq!((looping.rule.to_string().as_str(), looping.support), ("{a}, b, c, d", Some(500_000)));
    let chain = first(&((0..3000).map(|step| format!("s{step} ")).collect::<String>() + "\n").repeat(30));
    assert_eq!((chain.rule.steps.len(), chain.support), (3000, Some(30)));
    let distinct = Workspace::from_text(
        &(0..1_000_000).map(|kind| format!("k{kind}{}", if kind % 10 == 9 { '\n' } else { ' ' })).collect::<String>(),
    )
    .unwrap();
    assert_eq!((distinct.summary().labels, results(&distinct, &Query::default()).len()), (1_000_000, 0));
}

const SEEDS: &[&str] = &[
    include_str!("../fixtures/seeds/access.log"),
    include_str!("../fixtures/seeds/chrome.json"),
    include_str!("../fixtures/seeds/plain.log"),
    include_str!("../fixtures/seeds/spans.jsonl"),
    include_str!("../fixtures/seeds/strace.log"),
    include_str!("../fixtures/seeds/table.csv"),
    include_str!("../fixtures/seeds/log.xes"),
];

#[test]
fn a_mangled_file_is_read_or_refused() {
    let edit = (any::<prop::sample::Index>(), 0..9usize, "[\\[\\]{}\",:=()<> \n\ré界0-9\\\\-]{0,3}");
    holds_in_telling_cases(
        1500,
        1000,
        (prop::sample::select(SEEDS), prop::collection::vec(edit, 1..6)),
        |(seed, edits)| {
            let mut bytes = seed.as_bytes().to_vec();
            for (at, cut, put) in edits {
                let at = at.index(bytes.len());
                bytes.splice(at..(at + cut).min(bytes.len()), put.bytes());
            }
            let Ok(workspace) = open(&bytes, &ReadSettings::default()) else { return false };
            assert_eq!(workspace.events().count(), workspace.summary().events);
            assert!(!workspace.preview(5).unwrap().is_empty() && workspace.event(1, 0).is_some());
            true
        },
    );
}

#[test]
fn mangled_rule_text_is_drawn_or_refused() {
    holds_in_telling_cases(1500, 100, "[a-b{}\",x2 >:.\\\\界-]{0,24}", |text| {
        let Ok(rule) = text.parse::<Rule>() else { return false };
        let chart = tracelore::Chart::from(rule.clone());
        assert_eq!(Shared::from_file(&chart.export(ChartFormat::Svg, Theme::Light)).unwrap().charts[0].rule(), rule);
        true
    });
}

#[test]
fn impossible_zones_and_numbers_among_stamps_are_survived() {
    for odd in ["Mar 14 10:00:00-99", "-9223372036854775808", "9223372036854775807"] {
        let text = format!("case,activity,time\n1,a,Mar 14 10:00:00\n1,b,Mar 14 10:00:01\n1,c,{odd}\n");
        let workspace = Workspace::from_text(&text).unwrap();
        assert!((0..3).all(|event| workspace.event(1, event).is_some()), "{odd}");
    }
    for year in [1, 9999] {
        let text = format!("case,activity,time\n1,a,{year:04}-03-14 10:00:00\n");
        for since in ["00:00", "Mar 14 00:00"] {
            let outcome = open(&text, &ReadSettings { since: Some(since.into()), ..ReadSettings::default() });
            assert!(outcome.err().is_none_or(|error| error.kind() == tracelore::ErrorKind::Setting));
        }
    }
}
