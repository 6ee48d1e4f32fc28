//! Several keys over one reading, and filters.

use crate::command::{Folder, run};
use crate::support::*;
use std::cell::Cell;
use std::io::Read;
use std::rc::Rc;
use tracelore::{Memory, ReadSettings, Source, Workspace};

const TABLE: &str = "time,case,thread,activity,region
2026-03-01 09:00:00,1,t1,open,EU
2026-03-01 09:00:01,2,t1,open,US
2026-03-01 09:00:02,,t1,tick,
2026-03-01 09:00:03,1,t2,close,EU
2026-03-02 09:00:04,2,t1,fail,US
2026-03-02 10:00:00,3,t2,open,eu
";

fn by(key: &str) -> ReadSettings {
    ReadSettings { trace_by: Some(key.into()), ..ReadSettings::default() }
}

fn only(conditions: &[&str]) -> ReadSettings {
    ReadSettings {
        conditions: conditions.iter().map(|condition| condition.parse().unwrap()).collect(),
        ..ReadSettings::default()
    }
}

struct Counted(Memory, Rc<Cell<usize>>);

impl Source for Counted {
    fn name(&self) -> String {
        self.0.name()
    }

    fn open(&self, offset: u64) -> std::io::Result<Box<dyn Read>> {
        self.1.set(self.1.get() + 1);
        self.0.open(offset)
    }
}

#[test]
fn another_key_filter_or_hidden_kind_reads_nothing_and_gives_what_a_fresh_reading_does() {
    let opened = Rc::new(Cell::new(0));
    let first = Workspace::open(
        &[Rc::new(Counted(Memory::new("log", TABLE), opened.clone()))],
        &ReadSettings::default(),
        &|_| {},
    )
    .unwrap();
    let before = opened.get();
    let between = |since: &str, until: &str| ReadSettings {
        since: Some(since.into()),
        until: Some(until.into()),
        ..ReadSettings::default()
    };
    for (settings, expected) in [
        (by("thread"), "open, open, tick, fail | close, open"),
        (by("case+thread"), "open | open, fail | close | open"),
        (by("file"), "open, open, tick, close, fail, open"),
        (only(&["region=eu"]), "open, close | open"),
        (only(&["Region = EU", "activity!=close"]), "open"),
        (between("2026-03-01 09:00:01", "2026-03-02T09:59:59"), "open, fail"),
        (ReadSettings { hide: vec!["open".into()], ..ReadSettings::default() }, "close | fail"),
        (
            ReadSettings { split: [("open".into(), "thread".into())].into(), ..ReadSettings::default() },
            "open [t1], close | open [t1], fail | open [t2]",
        ),
    ] {
        assert_eq!(traces(&first.with_settings(&settings, &|_| {}).unwrap()), expected);
        assert_eq!(traces(&open(TABLE, &settings).unwrap()), expected);
    }
    assert_eq!((opened.get(), traces(&first).as_str()), (before, "open, close | open, fail | open"));

    let other_event = ReadSettings { event: Some("thread".into()), ..ReadSettings::default() };
    assert_eq!(traces(&first.with_settings(&other_event, &|_| {}).unwrap()), "t1, t2 | t1, t1 | t2");
    assert!(opened.get() > before);
}

#[test]
fn a_field_with_too_many_values_to_keep_is_read_again_when_it_is_asked_for() {
    let rows: String = (0..30_000).map(|row| format!("{},step{},key-{row}\n", row / 3, row % 3)).collect();
    let first = Workspace::from_text(&format!("case,activity,id\n{rows}")).unwrap();
    assert_eq!(first.event(10_000, 2).unwrap().not_kept, ["id"]);
    assert!(first.resliced(&only(&["id=key-29999"])).unwrap().is_none());
    assert_eq!(first.with_settings(&only(&["id=key-29999"]), &|_| {}).unwrap().summary().events, 3);
}

#[test]
fn a_start_line_begins_a_trace_within_its_key() {
    let starting =
        |key: &str| traces(&open(TABLE, &ReadSettings { trace_start: Some(",open,".into()), ..by(key) }).unwrap());
    assert_eq!(starting("file"), "open | open, tick, close, fail | open");
    assert_eq!(starting("thread"), "open | open, tick, fail | close | open");
}

#[test]
fn a_filter_is_named_in_what_it_changes_and_one_that_cannot_apply_is_refused() {
    let folder = Folder::new();
    let (log, rules) = (folder.file("log.csv", TABLE), folder.file("rules", "{open}, close"));
    let checked = run(&["check", &rules, &log, "--where", "activity=close"], "");
    assert_eq!(
        checked.out,
        "Passed: checked 1 trace (activity=close; 2 left out) against 1 rule. Not checked: 1 skipped record.\n"
    );
    for (words, cause) in [
        (["--where", "country=EU"], "There is no field “country”"),
        (["--where", "region=Mars"], "No trace passes the filter region=Mars"),
        (["--where", "region"], "Write FIELD=VALUE"),
        (["--where", "case>=2"], "Write FIELD=VALUE"),
        (["--since", "09:30"], "has no date"),
        (["--until", "teatime"], "cannot be placed"),
        (["--trace-by", "case+nothing"], "There is no field “nothing”"),
    ] {
        let refused = run(&[&["read", &log], &words[..]].concat(), "");
        assert!(refused.status == 2 && refused.errors.contains(cause), "{}", refused.errors);
    }
    assert!(run(&["read", "-", "--since", "2026-01-01"], "a b\n").errors.contains("no times"));
    let yearless = "case,activity,time\n1,a,Jan  2 10:00:00\n1,b,Jan  2 10:00:01\n";
    assert!(run(&["read", "-", "--since", "2030-01-01"], yearless).out.contains("the year in the filter was left out"));
}

#[test]
fn a_key_is_found_even_if_one_template_merges_all_steps() {
    let line = |order: usize, step: &str| {
        format!("2026-03-01 10:00:00 INFO Step {step} done now order={} took 4 ms\n", 1000 + order)
    };
    let log: String = (0..12).flat_map(|order| ["ask", "pay", "ship"].map(|step| line(order, step))).collect();
    assert_eq!(Workspace::from_text(&log).unwrap().summary().key, "order");
}

#[test]
fn lines_without_the_key_do_not_break_up_a_template() {
    let ids = ["aa30be", "c99aea", "1b2c3d", "eca89f"];
    let others = (0..8).map(|nth: usize| format!("{0}part {nth} {0}end", char::from(b'g' + nth as u8)));
    let lines = ids.map(|id| format!("Client unit-{id} gone.")).into_iter().chain(others);
    let log: String = lines.map(|line| format!("2026-03-01 10:00:00 INFO {line}\n")).collect();
    let kinds = Workspace::from_text(&log).unwrap().kinds("Client", 0, 9).rows;
    assert_eq!(kinds.iter().map(|kind| kind.name.as_str()).collect::<Vec<_>>(), ["Client * gone."]);
}

proptest::proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn grouping_agrees_with_a_plain_search(rows in proptest::collection::vec(("([0-9]{1,2}|1[0-9]{3}|[a-c]|1\\.[05])?", "[xy1]"), 1..40)) {
        let text = rows.iter().zip(0..).fold("case,thread,activity\n".to_owned(), |text, ((a, b), row)| format!("{text}{a},{b},e{row}\n"));
        for key in ["case", "case+thread"] {
            let mut groups: Vec<(String, Vec<String>)> = Vec::new();
            for ((a, b), row) in rows.iter().zip(0..).filter(|row| !row.0.0.is_empty()) {
                let value = if key == "case" { a.clone() } else { format!("{a} {b}") };
                match groups.iter_mut().find(|group| group.0 == value) {
                    Some(group) => group.1.push(format!("e{row}")),
                    None => groups.push((value, vec![format!("e{row}")])),
                }
            }
            let settings = ReadSettings { format: Some("csv".into()), time: Some("none".into()), ..by(key) };
            let expected = groups.iter().map(|group| group.1.join(", ")).collect::<Vec<_>>().join(" | ");
            proptest::prop_assert_eq!(open(&text, &settings).map(|log| traces(&log)).unwrap_or_default(), expected);
        }
    }
}
