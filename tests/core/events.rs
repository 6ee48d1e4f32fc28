//! What an event keeps: its time, duration, outcome, parent and fields.

use crate::support::*;
use tracelore::view::FieldValue;
use tracelore::{CheckVerdict, Listing, Query, ReadSettings, RuleFile, Workspace};

fn pairs(fields: &[FieldValue]) -> String {
    fields.iter().map(|field| format!("{}={}", field.name, field.value)).collect::<Vec<_>>().join(" ")
}

/// An OTLP line for each of: id, parent, name, start and end in milliseconds.
pub fn spans(trace: usize, spans: &[(u32, u32, &str, u64, u64)]) -> String {
    let line = |&(id, parent, name, start, end): &(u32, u32, &str, u64, u64)| {
        let [start, end] = [start, end].map(|time| (1_767_225_600_000 + 1000 * trace as u64 + time) * 1_000_000);
        let status = if name == "charge" {
            r#","status":{"code":2},"attributes":[{"key":"card","value":{"stringValue":"visa"}}]"#
        } else {
            ""
        };
        let span = format!(
            r#"{{"traceId":"t{trace}","spanId":"{id}","parentSpanId":"{parent}","name":"{name}","startTimeUnixNano":"{start}","endTimeUnixNano":"{end}"{status}}}"#
        );
        format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"shop"}}}}]}},"scopeSpans":[{{"spans":[{span}]}}]}}]}}"#
        ) + "\n"
    };
    spans.iter().map(line).collect()
}

#[test]
fn a_plain_line_keeps_its_time_level_and_masked_values() {
    let line = |order: usize, second: usize, text: &str| {
        format!("2026-03-01T10:{:02}:{second:02}.250+01:00 {text} order={}\n", order, 1000 + order)
    };
    let log: String = (0..30)
        .map(|order| {
            line(order, 0, "INFO Received")
                + &line(order, 2, &format!("WARN Retried after {}ms, attempt {order}", 40 + order))
        })
        .collect();
    let event = Workspace::from_text(&log).unwrap().event(4, 1).unwrap();
    assert_eq!(
        (event.line, event.time.unwrap().as_str(), event.since_previous.unwrap().as_str()),
        (8, "2026-03-01 10:03:02.250 +01:00", "2 s")
    );
    assert_eq!(pairs(&event.outcome), "level=WARN");
    assert!(
        ["=43ms", "attempt=3", "order=1003"].iter().all(|value| pairs(&event.fields).contains(value)),
        "{:?}",
        event.fields
    );
}

#[test]
fn a_span_keeps_its_duration_status_parent_and_attributes() {
    let event = Workspace::from_text(&spans(0, &[(1, 0, "checkout", 0, 900), (2, 1, "charge", 5, 130)]))
        .unwrap()
        .event(1, 1)
        .unwrap();
    assert_eq!(
        [event.time, event.duration, event.parent].map(Option::unwrap),
        ["2026-01-01 00:00:00.005", "125 ms", "checkout"]
    );
    assert_eq!(pairs(&event.outcome), "status=error");
    assert!(pairs(&event.fields).contains("card=visa"));
}

#[test]
fn a_call_and_a_request_keep_how_they_went() {
    let calls = "7 10:00:00.000100 openat(AT_FDCWD, \"/x\", O_RDONLY) = -1 ENOENT (No such file or directory) <0.000012>\n7 10:00:00.000300 close(3) = 0 <0.000002>\n";
    let call = Workspace::from_text(calls).unwrap().event(1, 0).unwrap();
    assert_eq!(
        (call.time.unwrap().as_str(), call.duration.unwrap().as_str(), pairs(&call.outcome).as_str()),
        ("10:00:00.000100", "12 µs", "errno=ENOENT")
    );
    let requests = "10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 503 12 \"-\" \"Mozilla\"\n".repeat(2);
    assert_eq!(pairs(&Workspace::from_text(&requests).unwrap().event(1, 0).unwrap().outcome), "status=503");
}

fn visits(times: &[&str]) -> usize {
    let rows = (1..4).flat_map(|client| {
        times.iter().zip(["/", "/a", "/b", "/c"]).map(move |(time, path)| format!("10.0.0.{client},{time},{path}\n"))
    });
    let workspace = Workspace::from_text(&format!("client,time,path\n{}", rows.collect::<String>())).unwrap();
    assert!(workspace.summary().visits);
    workspace.summary().traces
}

#[test]
fn only_a_true_pause_ends_a_visit() {
    assert_eq!(visits(&["101", "102", "103", "104"]), 3);
    assert_eq!(visits(&["1767225601", "1767225602", "1767225603", "1767225604"]), 3);
    assert_eq!(visits(&["2025-12-31 23:59:59", "2026-01-01 00:00:01"]), 3);
    assert_eq!(visits(&["Dec 31 23:59:59", "Jan  1 00:00:01"]), 3);
    assert_eq!(visits(&["2026-01-01 00:00:01", "2026-01-01 00:30:02"]), 6);
}

#[test]
fn spans_in_several_files_make_one_tree() {
    let files = [spans(0, &[(3, 2, "query", 20, 30)]), spans(0, &[(2, 1, "load", 10, 40), (1, 0, "GET", 0, 50)])];
    let workspace = open_all(&files, &ReadSettings::default()).unwrap();
    assert_eq!(traces(&workspace), "->shop:GET, shop->shop:load, shop->shop:query");
    assert_eq!(workspace.event(1, 2).unwrap().parent.unwrap(), "load");
}

#[test]
fn spans_that_overlap_have_no_order() {
    let log = |auth: (u64, u64), write: (u64, u64)| {
        let trace = |trace| {
            spans(trace, &[(1, 0, "GET", 0, 99), (2, 1, "auth", auth.0, auth.1), (3, 1, "write", write.0, write.1)])
        };
        Workspace::from_text(&(0..40).map(trace).collect::<String>()).unwrap()
    };
    let (overlapping, in_order, reversed) = (log((10, 60), (12, 20)), log((10, 20), (30, 40)), log((30, 40), (10, 20)));
    let typed = RuleFile::from_file("auth, {write}").unwrap();
    let audit = overlapping.check(&typed).unwrap();
    assert_eq!(
        (audit.failed_traces, audit.findings.iter().next().unwrap().what.contains("overlaps “auth”")),
        (40, true)
    );
    assert_eq!(in_order.check(&typed).unwrap().verdict, CheckVerdict::Passed);

    // What was learnt from overlapping spans allows either order, and what was learnt in order allows no overlap.
    let learnt = |log: &Workspace| {
        RuleFile::from_file(&finished(log, &Query::default()).rule_file(&Listing::default()).unwrap().to_file())
            .unwrap()
    };
    for other in [&overlapping, &in_order, &reversed] {
        assert_eq!(other.check(&learnt(&overlapping)).unwrap().verdict, CheckVerdict::Passed);
    }
    assert_eq!(overlapping.check(&learnt(&in_order)).unwrap().failed_traces, 40);
}

proptest::proptest! {
    #![proptest_config(seeded(200))]

    /// A stamp in the same hour as the one before takes a short cut; a stamp on its own does not.
    #[test]
    fn a_stamp_reads_the_same_whatever_came_before(layout in 0..4usize, clocks in proptest::collection::vec((9..11u32, 0..60u32, 0..60u32, 0..1000u32), 2..9)) {
        let row = |&(hour, minute, second, part): &(u32, u32, u32, u32)| {
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            let stamps = [format!("2026-03-01T{clock}.{part:03}+05:30"), format!("01/Mar/2026:{clock} -0800"), format!("Mar  1 {clock}"), format!("{clock}.{part:03}")];
            format!("{part}{minute}{second}{hour},a,{}\n", stamps[layout])
        };
        let settings = ReadSettings { format: Some("csv".into()), ..ReadSettings::default() };
        let times = |rows: &str| {
            let log = open(format!("case,activity,time\n{rows}"), &settings).unwrap();
            (1..=log.summary().traces).map(|trace| log.event(trace, 0).unwrap().time.unwrap()).collect::<Vec<_>>()
        };
        let alone: Vec<String> = clocks.iter().flat_map(|clock| times(&row(clock))).collect();
        proptest::prop_assert_eq!(times(&clocks.iter().map(row).collect::<String>()), alone);
    }
}
