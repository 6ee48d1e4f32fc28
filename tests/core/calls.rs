//! Formats in which one party calls another: spans, slices, vector clocks, requests and system calls.

use crate::formats::{reads, with};
use crate::support::traces;
use std::rc::Rc;
use tracelore::{ReadSettings, Source, Workspace};

fn otlp(service: Option<&str>, spans: &[(u32, u32, &str, u32, &str)]) -> String {
    let span = |&(id, parent, name, kind, attribute): &(u32, u32, &str, u32, &str)| {
        let (key, value) = attribute.split_once('=').unwrap_or_default();
        let attributes = format!(r#"[{{"key":"{key}","value":{{"stringValue":"{value}"}}}}]"#);
        format!(
            r#"{{"traceId":"t","spanId":"{id}","parentSpanId":"{parent}","name":"{name}","kind":{kind},"startTimeUnixNano":{id}0,"endTimeUnixNano":{id}5,"attributes":{attributes}}}"#
        )
    };
    let resource = service.map(|name| {
        format!(r#","resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"{name}"}}}}]}}"#)
    });
    format!(
        "{{\"scopeSpans\":[{{\"spans\":[{}]}}]{}}}\n",
        spans.iter().map(span).collect::<Vec<_>>().join(","),
        resource.unwrap_or_default()
    )
}

#[test]
fn peers_get_lifelines_and_a_span_counts_once() {
    let own = [
        (1, 0, "pay", 2, "server.address=shop.example"),
        (2, 1, "SELECT", 3, "db.system=sqlite"),
        (3, 1, "POST", 3, "server.address=10.0.0.1"),
        (4, 1, "send", 4, "messaging.system=kafka"),
    ];
    let shop = otlp(Some("shop"), &own);
    let text = [
        otlp(None, &[(6, 1, "lost", 1, "")]),
        shop.clone(),
        shop,
        otlp(Some("worker"), &[(5, 4, "poll", 5, "messaging.system=kafka")]),
    ]
    .concat();
    reads(
        &text,
        "otlp",
        "->shop:pay, shop->sqlite:SELECT, shop->shop:POST, shop->kafka:send, kafka->worker:poll, shop->unknown_service:lost",
    );
}

#[test]
fn zipkin_in_both_versions_with_short_ids_and_late_data() {
    let note =
        |mark, service| format!(r#"{{"value":"{mark}","timestamp":5,"endpoint":{{"serviceName":"{service}"}}}}"#);
    let spans = [
        r#"{"traceId":"aaaaaaaaaaaaaaaa0000000000000001","id":"1","name":"pay","timestamp":1,"localEndpoint":{"serviceName":"shop"}}"#.to_owned(),
        r#"{"traceId":"0000000000000001","id":"1","localEndpoint":{"serviceName":"shop"},"tags":{"late":"yes"}}"#.to_owned(),
        format!(r#"{{"traceId":"0000000000000001","id":"2","parentId":"1","name":"charge","annotations":[{},{}]}}"#, note("cs", "shop"), note("sr", "bank")),
    ];
    let workspace = reads(&format!("[{}]", spans.join(",")), "zipkin", "->shop:pay, shop->bank:charge");
    assert!(workspace.event(1, 0).unwrap().fields.iter().any(|field| field.name == "late"));
}

#[test]
fn the_sdks_consoles() {
    let python = r#"{
    "name": "NAME", "context": {"trace_id": "0x07", "span_id": "0x0ID"}, "kind": "SpanKind.INTERNAL", "parent_id": "0x0PARENT",
    "start_time": "2026-03-04T10:00:00Z", "end_time": "2026-03-04T10:00:02Z", "resource": {"attributes": {"service.name": "SERVICE"}}
}"#;
    let go = r#"{"Name":"NAME","SpanContext":{"TraceID":"07","SpanID":"0ID"},"Parent":{"SpanID":"0PARENT"},"SpanKind":1,"StartTime":"2026-03-04T10:00:00Z","EndTime":"2026-03-04T10:00:02Z","Resource":[{"Key":"service.name","Value":{"Type":"STRING","Value":"SERVICE"}}]}"#;
    let node = "{\n  resource: {\n    attributes: {\n      'service.name': 'SERVICE'\n    }\n  },\n  traceId: '07',\n  parentId: '0PARENT',\n  name: 'NAME',\n  id: '0ID',\n  kind: 0,\n  timestamp: 1772618400000000,\n  duration: 2000000.5,\n  status: { code: 0 }\n}";
    let dotnet = "Activity.TraceId:   07\nActivity.SpanId:    0ID\nActivity.ParentSpanId: 0PARENT\nActivity.DisplayName: NAME\nActivity.StartTime: 2026-03-04T10:00:00.0000000Z\nActivity.Duration:  00:00:02.0000000\nResource associated with Activity:\n    service.name: SERVICE\n";
    for layout in [python, go, node, dotnet] {
        let span = |id, parent, name, service| {
            layout.replace("0ID", id).replace("0PARENT", parent).replace("NAME", name).replace("SERVICE", service)
        };
        let text = [span("02", "01", "charge", "bank"), "Listening on 8080".into(), span("01", "00", "pay", "shop")]
            .join("\n");
        let workspace = reads(&text, "otel-console", "->shop:pay, shop->bank:charge");
        assert_eq!(workspace.event(1, 0).unwrap().duration.as_deref(), Some("2 s"));
    }
}

#[test]
fn log_records_by_name_or_by_a_body_that_is_a_map() {
    let record = |time, rest| format!(r#"{{"traceId":"7","observedTimeUnixNano":"177261840{time}000000000",{rest}}}"#);
    let logs = |records: [String; 2]| {
        format!(r#"{{"resourceLogs":[{{"scopeLogs":[{{"logRecords":[{}]}}]}}]}}"#, records.join(","))
    };
    let expected = "->unknown_service:a, ->unknown_service:b";
    reads(
        &logs([record(2, r#""eventName":"b""#.to_owned()), record(1, r#""eventName":"a""#.to_owned())]),
        "otlp-logs",
        expected,
    );
    let map = |text| {
        format!(r#""body":{{"kvlistValue":{{"values":[{{"key":"message","value":{{"stringValue":"{text}"}}}}]}}}}"#)
    };
    reads(&logs([record(2, map("b")), record(1, map("a"))]), "otlp-logs", expected);
}

#[test]
fn a_slice_is_called_only_by_one_that_it_lies_within() {
    let slices = r#"[{"ph":"X","ts":0.1,"dur":0.2,"name":"a"},{"ph":"X","ts":0.3,"dur":20,"name":"b"},{"ph":"X","ts":10,"dur":30,"name":"c"},{"ph":"X","ts":12,"dur":28.5,"name":"d"}]"#;
    reads(slices, "chrome", "->a:a, ->b:b, ->c:c, c->d:d");
    let event = |(phase, id, name, time)| {
        format!(r#"{{"ph":"{phase}","cat":"x","id":{id},"name":"{name}","tid":{time},"ts":{time}}}"#)
    };
    let events = [
        ("b", 1, "get", 1),
        ("b", 2, "get", 2),
        ("b", 1, "query", 3),
        ("e", 1, "query", 4),
        ("e", 2, "get", 5),
        ("e", 1, "get", 6),
    ];
    reads(&format!("[{}]", events.map(event).join(",")), "chrome", "->get:get, get->query:query | ->get:get");
}

#[test]
fn vector_clocks_give_the_order_and_the_senders() {
    let events = [
        ("b {\"b\":1}", "ready"),
        ("b {\"a\":1, \"b\":2}", "got it"),
        ("c {\"a\":1, \"b\":2, \"c\":1}", "heard"),
        ("a {\"a\":1}", "ask"),
    ];
    let expected = "->b:ready, ->a:ask, a->b:got it, b->c:heard";
    reads(&events.map(|(clock, message)| format!("{clock}\n{message}\n")).concat(), "shiviz", expected);
    reads(&events.map(|(clock, message)| format!("{message}\n{clock}\n")).concat(), "shiviz", expected);
}

#[test]
fn har_and_zeek() {
    let entry = |(second, url)| {
        format!(
            r#"{{"pageref":"p","startedDateTime":"2026-03-04T10:00:0{second}Z","time":{second}0,"request":{{"url":"https://shop.example{url}"}}}}"#
        )
    };
    let har =
        format!(r#"{{"log":{{"entries":[{}]}}}}"#, [(2, "/pay?card=1"), (1, ""), (3, "/a.css")].map(entry).join(","));
    assert_eq!(
        reads(&har, "har", "->shop.example:/, ->shop.example:/pay").event(1, 1).unwrap().duration.as_deref(),
        Some("20 ms")
    );
    reads(
        "#separator \\x09\n#fields\tts\tid.orig_h\turi\treferrer\n1772618402\t10.0.0.1\t/b\t-\n1772618401\t10.0.0.1\t/a\t-\n#close\tx\n",
        "zeek",
        "/a, /b",
    );
    reads(
        "#Fields: date time cs(User-Agent) c-ip cs-uri-stem\n2026-03-01 10:00:00 \"An agent (X11)\" a /one\n",
        "w3c",
        "/one",
    );
}

#[test]
fn an_event_of_several_objects_is_in_the_trace_of_each() {
    let first = r#"{"ocel:global-log":{},"ocel:events":{"1":{"ocel:activity":"place","ocel:timestamp":"2026-03-04","ocel:omap":["o1","o2"]},
        "2":{"ocel:activity":"pay","ocel:timestamp":"2026-03-05","ocel:omap":["o2"]}},"ocel:objects":{"o1":{"ocel:type":"order"},"o2":{"ocel:type":"order"}}}"#;
    let second = r#"{"objectTypes":[],"eventTypes":[],"objects":[{"id":"o1","type":"order"},{"id":"o2","type":"order"}],"events":[
        {"type":"pay","time":"2026-03-05","relationships":[{"objectId":"o2"}]},{"type":"place","time":"2026-03-04","relationships":[{"objectId":"o2"},{"objectId":"o1"}]}]}"#;
    let xml = r#"<log><object-types></object-types><objects><object id="o1" type="order"/><object id="o2" type="order"/></objects><events>
        <event type="place" time="2026-03-04"><objects><relationship object-id="o1"/><relationship object-id="o2"/></objects></event>
        <event type="pay" time="2026-03-05"><objects><relationship object-id="o2"/></objects></event></events></log>"#;
    let flat = "ocel:activity,ocel:timestamp,ocel:type:order,price\nplace,2026-03-04,\"['o1','o2']\",4.99\npay,2026-03-05,['o2'],4.99\n";
    for text in [first, second, xml, flat] {
        let mut found: Vec<String> =
            traces(&Workspace::from_text(text).unwrap()).split(" | ").map(str::to_owned).collect();
        found.sort();
        assert_eq!(found, ["place", "place, pay"], "{text}");
    }
}

/// The recordings are of `examples/record/descriptors.c`, by strace itself.
#[test]
fn under_every_option_strace_shows_the_same_calls_and_only_the_real_leaks() {
    let open = |path: std::path::PathBuf, settings: &ReadSettings| {
        let files =
            std::fs::read_dir(&path).map_or(vec![path], |files| files.map(|file| file.unwrap().path()).collect());
        Workspace::open(
            &files.into_iter().map(|file| Rc::new(file) as Rc<dyn Source>).collect::<Vec<_>>(),
            settings,
            &|_| {},
        )
        .unwrap()
    };
    let recordings: Vec<_> =
        std::fs::read_dir("tests/fixtures/strace").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(recordings.len(), 9);
    for path in recordings {
        let summary = open(path.clone(), &ReadSettings::default()).summary().clone();
        assert_eq!(
            (summary.format.as_str(), summary.traces, summary.events, summary.skipped),
            ("strace", 3, 59, 0),
            "{path:?}"
        );
        let by_resource = open(path.clone(), &with(r#"{"traceBy":"resource"}"#));
        assert_eq!(
            by_resource.summary().notices,
            ["2 resources opened and never closed: fd 3 (#8); fd 6 (#11)."],
            "{path:?}"
        );
        assert!(
            traces(&by_resource)
                .starts_with("openat, read, close_range | openat, close_range | openat, close | openat, dup2"),
            "{path:?}"
        );
        assert!(traces(&by_resource).ends_with("| openat, close"), "{path:?}");
    }
}

#[test]
fn children_that_speak_before_two_forks_return_have_their_own_descriptors() {
    let log = "1 clone(flags=SIGCHLD) = 2\n1 vfork( <unfinished ...>\n2 vfork( <unfinished ...>\n\
        3 openat(AT_FDCWD, \"a\", O_RDONLY) = 3\n4 openat(AT_FDCWD, \"b\", O_RDONLY) = 3\n\
        1 <... vfork resumed>) = 3\n2 <... vfork resumed>) = 4\n3 close(3) = 0\n4 close(3) = 0\n";
    let settings = ReadSettings { trace_by: Some("resource".into()), ..ReadSettings::default() };
    assert_eq!(traces(&crate::support::open(log, &settings).unwrap()), "openat, close | openat, close");
}
