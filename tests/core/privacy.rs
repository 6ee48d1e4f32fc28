//! Nothing that is made to be passed on holds a credential, an address, a trace key or a line seen once.

use crate::command::{Folder, run};
use crate::support::*;
use tracelore::{ChartFormat, Listing, Query, ReadSettings, RuleFile, Shared, Theme, Workspace};

/// Each message never varies, so nothing but its form marks the secret in it. All values are made up.
const MESSAGES: &[(&str, &str)] = &[
    ("Connecting to postgres://admin:hunter@db.internal/shop", "hunter"),
    ("Login with password=opensesame", "opensesame"),
    ("Set \"api_key\": \"wombat kettle\" for the client", "kettle"),
    ("Header Authorization: Bearer abcDEFghiJKL", "abcDEF"),
    ("Mail sent to alice@example.org", "alice"),
    ("GET https://example.org/reset?token=zebrafish&lang=en", "zebrafish"),
    ("Redirect to /unsubscribe/bob%40example.org", "bob"),
    ("Peer 203.0.113.77 connected", "113.77"),
    ("Peer 2001:db8::8a2e:370:7334 connected again", "8a2e"),
    ("Running job --password swordfish", "swordfish"),
    ("Session eyJhbGciOiJub25lIn0.eyJzdWIiOiJtZSJ9.c2ln opened", "eyJ"),
];

fn log(messages: &[&str]) -> String {
    let trace = |user: usize| {
        let rare = (user == 7).then_some("Patient Quixote was discharged");
        let steps = messages.iter().copied().take(messages.len() - usize::from(user == 3)).chain(rare);
        steps.map(move |step| format!("2026-03-01 10:00:00 INFO {step} user=member{user:04}x\n"))
    };
    (0..1200).flat_map(trace).collect()
}

/// The rules file, the report, and the best rule and scenario as a link's content and as each export.
fn passed_on(workspace: &Workspace) -> Vec<String> {
    let (mut search, scenarios) =
        (finished(workspace, &Query::default()), workspace.scenarios(Default::default()).unwrap());
    search.explain(&scenarios);
    let rule = workspace.inspect(&search.detail(0, 0).unwrap().rule, false).unwrap().chart;
    let charts = vec![rule, scenarios.iter().next().unwrap().chart()];
    let formats = [ChartFormat::Svg, ChartFormat::Mermaid, ChartFormat::Plantuml, ChartFormat::Mscgen];
    let files = [
        search.rule_file(&Listing::default()).unwrap().to_file(),
        search.report(&Listing::default(), false).unwrap(),
        Shared { charts: charts.clone(), ..Shared::default() }.to_file(),
        workspace.summary().settings.to_file(),
    ];
    files
        .into_iter()
        .chain(charts.iter().flat_map(|chart| formats.map(|format| chart.export(format, Theme::Light))))
        .collect()
}

#[test]
fn constant_secrets_keys_and_rare_lines_stay_out_unless_asked_for() {
    let text = log(&MESSAGES.iter().map(|message| message.0).collect::<Vec<_>>());
    let by_user = ReadSettings { trace_by: Some("user".into()), ..ReadSettings::default() };
    let workspace = open(&text, &by_user).unwrap();
    let outputs = passed_on(&workspace);
    assert!(outputs[1].contains("Mail sent to") && outputs[1].contains("trace 4, line"));
    for secret in MESSAGES.iter().map(|message| message.1).chain(["member0003x", "Quixote"]) {
        assert!(text.contains(secret));
        assert_eq!(outputs.iter().position(|output| output.contains(secret)), None, "{secret}");
    }
    let with_lines = finished(&workspace, &Query::default()).report(&Listing::default(), true).unwrap();
    assert!(with_lines.contains("member0003x") && with_lines.contains("Quixote"));
    assert!(
        passed_on(&open(&text, &ReadSettings { keep_private: true, ..by_user }).unwrap())[0].contains("opensesame")
    );
}

#[test]
fn secrets_are_masked_in_every_format() {
    let rows = |row: &dyn Fn(usize, &str) -> String| {
        (0..20).flat_map(|case| ["/", "/u/carol@example.org/home"].map(|event| row(case, event))).collect::<String>()
    };
    for text in [
        "start mail(carol@example.org) end\n".repeat(20),
        format!("case,activity\n{}", rows(&|case, event| format!("{case},{event}\n"))),
        format!(
            "case,activity,caller,callee\n{}",
            rows(&|case, event| format!("{case},{event},carol@example.org,203.0.113.7\n"))
        ),
        rows(&|case, event| {
            format!(
                "{{\"traceId\":{case},\"msg\":\"{} {event}\"}}\n",
                if event == "/" { "Began at" } else { "Then the user went on to" }
            )
        }),
        rows(&|case, event| {
            format!("203.0.113.{case} - - [01/Mar/2026:10:00:00 +0000] \"GET {event} HTTP/1.1\" 200 1\n")
        }),
        (0..20)
            .map(|trace| crate::events::spans(trace, &[(1, 0, "GET /", 0, 9), (2, 1, "mail carol@example.org", 1, 2)]))
            .collect(),
    ] {
        let outputs = passed_on(&Workspace::from_text(&text).unwrap()).concat();
        assert!(!outputs.contains("carol") && !outputs.contains("203.0.113"), "{}", &text[..80]);
    }
}

#[test]
fn ordinary_names_are_left_alone() {
    let names = [
        "Token expired",
        "token: invalid",
        "Password changed",
        "auth: started",
        "Started getty@tty1.service",
        "std::vector::push_back",
        "org.example.AbstractSingletonProxyFactoryBean.getObject",
        "GET /api/v1/users",
        "Failed password for root",
        "basic block",
        "Boarding pass: issued",
        "Second pass: optimise",
        "Invalid signature: retrying",
        "Refreshing token: user not found",
        "password:reset",
    ];
    let text = format!("case,activity\n{}", names.map(|name| format!("1,{name}\n")).concat());
    assert_eq!(
        traces(&open(text, &ReadSettings { templates: Some(false), ..ReadSettings::default() }).unwrap()),
        names.join(", ")
    );
}

#[test]
fn a_kind_that_is_only_a_digest_is_still_known() {
    let text = "case,activity\n".to_owned()
        + &(0..40).map(|case| format!("{case},start\n{case},mail to dan@example.org\n")).collect::<String>()
        + "7,Quixote\n";
    let workspace = Workspace::from_text(&text).unwrap();
    let file = finished(&workspace, &Query::default()).rule_file(&Listing::default()).unwrap().to_file();
    assert!(!file.contains("Quixote"));
    let rules = RuleFile::from_file(&file).unwrap();
    let failing = |text: &str| Workspace::from_text(text).unwrap().check(&rules).unwrap().failing;
    assert_eq!([failing(&text), failing(&text.replace("Quixote", "Panza"))], [0, 1]);
}

#[test]
fn a_typed_rule_never_stands_for_more_than_it_names() {
    let (folder, log) = (Folder::new(), "case,activity\n1,login\n1,connect 10.0.0.1\n");
    let status = |rule: &str| run(&["check", &folder.file("rules", rule), "-"], log).status;
    let rules =
        ["{login}, connect 10.0.0.1", "{login}, connect 10.0.0.9", "{login}, connect *", "login, {connect 10.0.0.9}"];
    assert_eq!(rules.map(status), [0, 1, 0, 2]);
    let masked = Workspace::from_text(log).unwrap().check(&RuleFile::from_file(rules[3]).unwrap());
    assert!(masked.err().unwrap().to_string().contains("write “connect *”"));
}

#[test]
fn secrets_are_masked_however_they_are_quoted() {
    for name in [
        r#"body {\"password\":\"hunter\"}"#,
        "form user[password]=hunter",
        "spawn ['--password', 'hunter']",
        "env SECRET_KEY_BASE=hunter",
        "<password>hunter</password>",
        "/cb?next=%2Fa%3Ftoken%3Dhunter",
        "jdbc:oracle:thin:scott/hunter@db:1521",
        "curl -u admin:hunter",
        "mysql -u root -phunter",
        "from 10.1.2.99.443",
        "nic aa-bb-cc-dd-ee-99",
        "token: hunter",
        "login password:hunter",
    ] {
        let text = serde_json::json!({ "case": 1, "event": name }).to_string();
        let masked = traces(
            &open(format!("{text}\n{text}\n"), &ReadSettings { templates: Some(false), ..ReadSettings::default() })
                .unwrap(),
        );
        assert!(masked.contains('*') && !masked.contains("hunter") && !masked.contains("99"), "{masked}");
    }
}
