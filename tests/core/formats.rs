//! Each format and its traps, detected by content alone.

use crate::support::{open, outline, traces};
use tracelore::view::Fate;
use tracelore::{ReadSettings, Workspace};

#[track_caller]
pub fn reads(text: &str, format: &str, expected: &str) -> Workspace {
    let workspace = Workspace::from_text(text).unwrap();
    assert_eq!((workspace.summary().format.as_str(), traces(&workspace).as_str()), (format, expected));
    workspace
}

pub fn with(json: &str) -> ReadSettings {
    serde_json::from_str(json).unwrap()
}

#[test]
fn sequences() {
    reads("a b\n\nput(int,int) c", "lines", "a, b | put(int,int), c");
    reads("log in, \"buy, fast\"\nlog in,leave,\n", "lines", "log in, buy, fast | log in, leave");
    assert!(
        reads("@ITEM=1=apple\n1 -1 2 3 -1 -2\n2 -1 -2\n", "spmf", "apple, 2, 3 | 2").summary().notices[0]
            .contains("simultaneous")
    );
    reads("a b\n..\nc\n--\nc\n--\n", "texada", "a b, c | c");
}

#[test]
fn tables() {
    reads("Order Nr.;Step;When\n7;pay;2.1.26 9:00\n8;ask;1.1.26 9:00\n7;ask;13.12.25 9:00\n", "csv", "ask, pay | ask");
    reads("trace\tcaller\tcallee\tevent\n1\ta\tdb:5432\tget\n", "tsv", "a->\"db:5432\":get");
    reads(
        "c1,open,2026-01-01\nc2,open,2026-01-02\nc1,close,2026-01-03\nc2,close,2026-01-04\n",
        "csv",
        "open, close | open, close",
    );
    reads("case,activity,date,time\n1,b,2026-01-02,08:00\n1,a,2026-01-01,09:00\n", "csv", "a, b");
    reads("case,activity\n1,\"two\nlines\"\n1,b\n", "csv", "two\nlines, b");
}

#[test]
fn the_order_of_a_date_comes_from_the_whole_column_or_is_asked_for() {
    let open_dates = "case,activity,time\n1,a,01/02/2026\n1,b,02/01/2026\n";
    assert!(Workspace::from_text(open_dates).err().unwrap().to_string().contains("--date-order"));
    assert_eq!(traces(&open(open_dates, &with(r#"{"dateOrder":"dmy"}"#)).unwrap()), "b, a");
    let decided_late = format!("{open_dates}{}3,c,11/28/2026\n", "2,c,03/03/2026\n".repeat(6000));
    assert!(traces(&Workspace::from_text(&decided_late).unwrap()).starts_with("a, b | c"));
    reads("case,activity,time\n1,a,01/02/2026\n1,b,01/03/2026\n", "csv", "a, b");
}

#[test]
fn structured_records() {
    let lines = "web-1 | {\"ts\":1767225600.5,\"req\":{\"trace_id\":7},\"msg\":\"took 12 ms\"}\nweb-1 | {\"ts\":1767225600100,\"req\":{\"trace_id\":7},\"msg\":\"got it\"}\n";
    reads(lines, "jsonl", "->web-1:got it, ->web-1:took *");
    reads("[\n {\"case\": 1, \"event\": \"a\"},\n {\"case\": 1, \"event\": \"b\"}\n]", "json", "a, b");
    reads("{\"Records\": [{\"case\": 1, \"event\": \"a\"}, {\"case\": 2, \"event\": \"b\"}]}", "json", "a | b");
    reads("case=1 event=\"say \\\"hi\\\"\"\ncase=1 event=bye\n", "logfmt", "say \"hi\", bye");
    reads("case:1\tevent:a: b\tby:x\ncase:1\tevent:c|d\tby:x\n", "ltsv", "a: b, c|d");
    reads("case:1|event:a|by:x\ncase:2|event:b|by:x\n", "ltsv", "a | b");
}

#[test]
fn xes() {
    let event = |name: &str, stage: &str| {
        format!(
            r#"<event><string key="concept:name" value="{name}"><string key="concept:name" value="nested"/></string><string key="lifecycle:transition" value="{stage}"/></event>"#
        )
    };
    let trace = format!(
        r#"<trace><string key="concept:name" value="same"/>{}<!-- <event> -->{}</trace>"#,
        event("a &amp; b", "start"),
        event("c>", "end")
    );
    let head = r#"<?xml version="1.0"?><log><global scope="event"><string key="concept:name" value="x"/></global><classifier name="c" keys="concept:name lifecycle:transition"/>"#;
    reads(&format!("{head}{trace}{trace}</log>"), "xes", "a & b start, c> end | a & b start, c> end");
    let cut = reads(&format!("{head}{trace}{}", &trace[..90]), "xes", "a & b start, c> end");
    assert!(cut.summary().notices[0].contains("cut off") && cut.summary().skipped == 1);
}

#[test]
fn plain_logs_get_templates_components_and_a_key() {
    let vm = |id: usize| {
        ["Started", "Paused", "Resumed", "Stopped"]
            .map(|what| {
                format!("Dec 31 23:59:58 box vmm[{}]: [instance: i-{id}f3a] VM {what} after {id}.5 s\n", 70 + id % 2)
            })
            .concat()
    };
    let workspace =
        Workspace::from_text(&((100..130).map(vm).collect::<String>() + "\tat Some.where(Some.java:1)\n")).unwrap();
    let summary = workspace.summary();
    assert_eq!(
        (summary.format.as_str(), summary.key.as_str(), summary.traces, summary.labels, summary.skipped),
        ("plain", "instance", 30, 4, 0)
    );
    assert!(traces(&workspace).starts_with("->vmm:VM Started after *, "));
    reads("Dec 31 23:59:59 box a: old year\nJan  1 00:00:01 box a: new year\n", "plain", "->a:old year, ->a:new year");
    assert_eq!(
        traces(&open("x/1 go\ny/1 stop\n", &with(r#"{"pattern":"/(?<trace>\\d) (?<event>\\w+)"}"#)).unwrap()),
        "go, stop"
    );
}

#[test]
fn access_logs_become_visits() {
    let hit = |client: &str, time: &str, path: &str| {
        format!("shop.example {client} - - [01/Mar/2026:{time} +0000] \"GET {path} HTTP/1.1\" 200 5\n")
    };
    let log = [
        hit("a", "10:05:00", "/next?x=1"),
        hit("a", "10:00:00", "/"),
        hit("b", "10:01:00", "/a.png"),
        hit("a", "10:35:01", "/later"),
    ]
    .concat();
    assert_eq!(reads(&log, "access", "/, /next | /later").summary().hidden, 1);
    reads(&hit("b", "10:01:00", "/a.png"), "access", "/a.png");
    reads(
        "#Fields: date time c-ip cs-uri-stem\n2026-03-01 10:00:00 a /one\n#Fields: cs-uri-stem c-ip date time\n/two a 2026-03-01 10:01:00\n",
        "w3c",
        "/one, /two",
    );
}

#[test]
fn strace_and_ltrace() {
    let log = "execve(\"x\", [], 0) = 0\nclone(flags=CLONE_FILESstrace: Process 8 attached\n) = 8\n[pid 7] read(0,  <unfinished ...>\n[pid 8] write(1, \"a = b\", 5a = b\n) = 5\n\
               [pid 8] +++ exited with 0 +++\n<... read resumed>\"\", 1) = 0\n--- SIGCHLD {} ---\nexit_group(0) = ?\n";
    assert_eq!(reads(log, "strace", "execve, clone, read, exit_group | write").summary().skipped, 0);
    let files = "1 open(\"a\", 0) = 3\n1 open(\"b\", 0) = 4\n1 open(\"c\", 0) = -1 ENOENT (No)\n1 read(4, \"\", 1) = 0\n1 close(3 <unfinished ...>\n2 open(\"d\", 0) = 3\n1 <... close resumed>) = 0\n2 close(3) = 0\n";
    let by_resource = open(files, &with(r#"{"traceBy":"resource"}"#)).unwrap();
    assert_eq!(traces(&by_resource), "open, close | open, read | open, close");
    assert_eq!(by_resource.summary().notices, ["1 resource opened and never closed: fd 4 b (#2)."]);
    let handles = "x->fopen(\"a\", \"r\") = 0x10\nmalloc(8) = 0x20\nfputs(\"s\", 0x10) = 1\nfclose(0x10) = 0\nexit(0 <no return ...>\n+++ exited (status 0) +++\n";
    reads(handles, "ltrace", "fopen, malloc, fputs, fclose, exit");
    assert_eq!(traces(&open(handles, &with(r#"{"traceBy":"resource"}"#)).unwrap()), "fopen, fputs, fclose | malloc");
}

#[test]
fn spans_follow_the_call_tree_in_every_format() {
    // Id, parent, service, name, kind, start and end. `z` and `y` overlap, and the server's clock is early.
    let spans = [
        (1, 0, "web", "GET", "", 10, 90),
        (2, 1, "web", "call", "client", 20, 30),
        (3, 2, "db", "query", "server", 5, 8),
        (4, 1, "web", "z", "", 40, 60),
        (5, 1, "web", "y", "", 45, 55),
    ];
    let expected = "->web:GET, web->db:query, web->web:y, web->web:z";
    let otlp = spans.map(|(id, parent, service, name, kind, start, end)| {
        let span = format!(r#"{{"traceId":"t","spanId":"{id}","parentSpanId":"{parent}","name":"{name}","kind":"SPAN_KIND_{}","startTimeUnixNano":"17672256000000000{start:02}","endTimeUnixNano":17672256000000000{end:02}}}"#, kind.to_uppercase());
        format!(r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{span}]}}],"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"{service}"}}}}]}}}}]}}"#)
    });
    let workspace = reads(&format!("{{\"resourceMetrics\":[]}}\n{}", otlp.join("\n")), "otlp", expected);
    let chart = workspace.inspect(&"{GET}, query, y, z".parse().unwrap(), false).unwrap().chart;
    assert_eq!(outline(&chart.scenario.body), "{GET}, query, par(y | z)");
    let jaeger = spans.map(|(id, parent, service, name, kind, start, end)| {
        let tags = format!(r#""references":[{{"refType":"CHILD_OF","spanID":"{parent}"}}],"tags":[{{"key":"span.kind","value":"{kind}"}}]"#);
        format!(r#"{{"traceID":"t","spanID":"{id}","operationName":"{name}",{tags},"startTime":{start},"duration":{},"processID":"p{service}"}}"#, end - start)
    });
    reads(
        &format!(
            r#"{{"data":[{{"spans":[{}],"processes":{{"pweb":{{"serviceName":"web"}},"pdb":{{"serviceName":"db"}}}}}}]}}"#,
            jaeger.join(",")
        ),
        "jaeger",
        expected,
    );
    let zipkin = spans.map(|(id, parent, service, name, kind, start, end)| {
        let (id, parent) = if kind == "server" { (2, 1) } else { (id, parent) };
        format!(r#"{{"traceId":"t","id":"{id}","parentId":"{parent}","name":"{name}","kind":"{kind}","timestamp":{start},"duration":{},"localEndpoint":{{"serviceName":"{service}"}}}}"#, end - start)
    });
    reads(&format!("[{}]", zipkin.join(",")), "zipkin", expected);
}

#[test]
fn chrome_slices_nest_by_time() {
    let events = r#"[{"ph":"X","tid":1,"ts":0,"dur":2,"name":"inner"},{"ph":"X","tid":1,"ts":0,"dur":5,"name":"Ui::outer"},{"ph":"X","tid":2,"ts":0,"dur":5,"name":"Total x"},
        {"ph":"B","tid":1,"ts":5,"name":"next"},{"ph":"M","tid":1,"name":"thread_name"},{"ph":"E","tid":1,"ts":6},"#;
    assert!(reads(events, "chrome", "->Ui:Ui::outer, Ui->inner:inner, ->next:next").summary().notices.is_empty());
}

#[test]
fn damage_is_skipped_counted_and_shown_and_undecodable_bytes_are_kept() {
    let workspace = open(b"case,activity\n1,caf\xe9\n1,x,y\n1,\"open\n1,caf\xe8\n", &ReadSettings::default()).unwrap();
    assert_eq!(traces(&workspace), r"caf\xe9, caf\xe8");
    let account: Vec<_> = workspace
        .summary()
        .account
        .iter()
        .filter(|entry| entry.fate != Fate::Layout)
        .map(|entry| (entry.fate, entry.count, entry.examples[0].line))
        .collect();
    assert_eq!(account, [(Fate::Skipped, 1, 3), (Fate::Skipped, 1, 4), (Fate::Flawed, 2, 2)]);
    assert_eq!(
        reads(
            "[{\"case\":1,\"event\":\"a\"},\n{\"case\":1 \"event\"},\n{\"case\":1,\"event\":\"b\"},{\"ca",
            "json",
            "a, b"
        )
        .summary()
        .skipped,
        2
    );
}

#[test]
fn kinds_can_be_hidden_renamed_merged_and_split_and_keep_their_lines() {
    let log = "case,activity,result\n1,A.hashCode,\n1,pay,ok\n2,A.hashCode,\n3,pay,no\n3,post,\n3,mail,\n";
    let workspace =
        open(log, &with(r#"{"ignore":["hashCode"],"rename":{"post":"send","mail":"send"},"split":{"pay":"result"}}"#))
            .unwrap();
    assert_eq!(traces(&workspace), "pay [ok] | pay [no], send, send");
    assert_eq!(
        workspace.raw_lines(2, 0).unwrap().iter().map(|raw| (raw.line, raw.text.as_str())).collect::<Vec<_>>(),
        [(5, "3,pay,no"), (6, "3,post,"), (7, "3,mail,")]
    );
}

#[test]
fn traces_that_are_too_short_get_a_better_key() {
    let log: String = (0..60).map(|row| format!("{row},{},{}\n", row / 3, ["a", "b", "c"][row % 3])).collect();
    let workspace = Workspace::from_text(&format!("case,session,activity\n{log}")).unwrap();
    assert!(
        workspace.summary().notices.iter().any(|notice| notice.contains("too short") && notice.contains("“session”"))
    );
}

proptest::proptest! {
    #![proptest_config(crate::support::seeded(300))]

    /// An empty group in front, or a weekday, sends the same input down the general path.
    #[test]
    fn the_quick_paths_for_keys_and_stamps_agree_with_the_general_ones(words in proptest::collection::vec("(id |xid |id id )[a1.@ -]{1,5}", 1..6), stamps in proptest::collection::vec("2026-0[1-3]-[01][1-9][T ][01][0-9]:[0-5]0:0[0-9]([.,][0-9]{1,9})?([+-]0[0-9](:?30)?)?", 2..8)) {
        let log: String = words.iter().map(|words| format!("10:00:00 INFO went {words} on\n")).collect();
        for ending in [r"([\w.@-]*\w)", r"([\w.@-]*\d(?:[\w.@-]*\w)?)"] {
            let keys = |start: &str| {
                let workspace = open(&log, &ReadSettings { trace_by: Some(format!(r"{start}\bid {ending}")), ..with(r#"{"format":"plain"}"#) }).ok()?;
                Some(workspace.preview(9).unwrap().into_iter().map(|row| (row.raw.line, row.trace)).collect::<Vec<_>>())
            };
            proptest::prop_assert_eq!(keys(""), keys("(?:)"));
        }
        let order = |day: &str| {
            let rows: String = stamps.iter().enumerate().map(|(nth, stamp)| format!("1;e{nth};{day}{stamp}\n")).collect();
            traces(&Workspace::from_text(&format!("case;activity;time\n{rows}")).unwrap())
        };
        proptest::prop_assert_eq!(order(""), order("Mon "));
    }
}

/// Twelve orders, each with a line for every step.
fn orders(line: impl Fn(usize, usize, &str) -> String) -> Vec<String> {
    let steps = ["Order received", "Stock reserved", "Order shipped"];
    (0..36).map(|nth| line(nth, 11000 + nth / 3, steps[nth % 3]) + "\n").collect()
}

#[track_caller]
fn has_twelve_orders(text: &str) {
    let traces = traces(&Workspace::from_text(text).unwrap());
    let steps = |trace: &str| ["received", "reserved", "shipped"].map(|step| trace.find(step).unwrap());
    assert_eq!(traces.split(" | ").filter(|trace| steps(trace).is_sorted()).count(), 12, "{traces}");
}

#[test]
fn loggers_and_spreadsheets_as_they_come() {
    has_twelve_orders(&orders(|_, id, step| format!("INFO:shop.orders:{step} order_id={id}")).concat());
    let zap = |nth, id, step: &str| {
        format!("2026-03-04T10:00:{nth:02}Z\tINFO\tshop/order.go:14\t{step}\t{{\"order_id\": {id}, \"ms\": {nth}}}")
    };
    has_twelve_orders(&orders(zap).concat());
    let docker = |_, id, step: &str| format!(r#"{{"log":"{{\"msg\":\"{step}\",\"order_id\":{id}}}\n"}}"#);
    has_twelve_orders(&orders(docker).concat());
    let sheet = orders(|nth, id, step| format!("46085.4{nth:02},{id},{},{step}", ["al", "bo"][id % 2]));
    has_twelve_orders(&format!("When,Ticket No.,Name,Stage\n{}", sheet.concat()));
}

#[test]
fn a_file_with_the_newest_first_has_its_ties_reversed_too() {
    let mut rows = orders(|nth, id, step| format!("{id},{step},2026-03-04 10:00:{:02}", nth / 2));
    rows.reverse();
    has_twelve_orders(&format!("case,activity,time\n{}", rows.concat()));
}

#[test]
fn routes_keep_their_words_and_their_assets_stay_hidden() {
    let request = |path| format!("1.2.3.4 - - [04/Mar/2026:10:00:00 +0000] \"GET {path} HTTP/1.1\" 200 1\n");
    let log = ["/v2/product/7?a=1", "/a.css", "/orders/9f8e7d6c-1/pay", "/verify"].map(request).concat();
    let workspace = open(log, &with(r#"{"event":"method+path","templates":true}"#)).unwrap();
    assert_eq!(traces(&workspace), "GET /v2/product/*, GET /orders/*/pay, GET /verify");
}

#[test]
fn ltrace_follows_descriptors_as_well_as_handles() {
    let log = "open(\"a\", 0, 00) = 3\nwrite(1, \"abc\", 3) = 3\nread(3, \"x\", 1) = 1\nclose(3) = 0\n";
    assert_eq!(traces(&open(log, &with(r#"{"format":"ltrace","traceBy":"resource"}"#)).unwrap()), "open, read, close");
}

#[test]
fn kinds_typed_in_two_ways_are_named() {
    let workspace = reads("case,activity\n1,Pay\n1,ship\n2,pay.\n2,ship\n", "csv", "Pay, ship | pay., ship");
    assert!(workspace.summary().notices.iter().any(|notice| notice.starts_with("“Pay” and “pay.” differ only")));
}
