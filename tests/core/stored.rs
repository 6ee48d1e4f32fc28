//! What users stored with a release must open in every later one, so these fixtures never change.

use crate::support::outline;
use tracelore::{ReadSettings, RuleFile, Shared, Workspace};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("tests/fixtures/v1/{name}")).unwrap()
}

#[test]
fn version_1_charts_open_from_a_link_a_file_and_a_picture() {
    for shared in [
        Shared::from_link(&fixture("chart.link")),
        Shared::from_file(&fixture("charts.json")),
        Shared::from_file(&fixture("chart.svg")),
    ] {
        let chart = &shared.unwrap().charts[0];
        assert_eq!(chart.rule().to_string(), "{a->b:open}, b->c:read, b->d:log, a->b:close");
        assert_eq!(
            (chart.counts().as_str(), chart.title.as_str(), chart.note.as_str()),
            ("Holds in 59 of 60 cases (98.3%)", "Files", "One leak")
        );
        assert_eq!(
            (chart.marks[0].step, outline(&chart.scenario.body).as_str()),
            (3, "{open}, par(read | log), close")
        );
    }
}

#[test]
fn version_1_playgrounds_and_exercises_open() {
    assert_eq!(
        Shared::from_link(&fixture("playground.link")).unwrap().playground.unwrap().play().unwrap().traces[0].verdict,
        tracelore::learn::Verdict::LeftCold
    );
    assert!(Shared::from_link(&fixture("exercise.link")).unwrap().exercise.unwrap().grade("a a b").unwrap().right);
}

#[test]
fn version_1_rules_and_settings_open() {
    let rules = RuleFile::from_file(&fixture("rules.json")).unwrap();
    assert_eq!(
        (rules.traces, rules.kinds.len(), rules.rules[0].rule.to_string().as_str()),
        (60, 3, "{lock}, write, unlock")
    );
    assert_eq!(
        Workspace::from_text("lock write unlock\nlock unlock\n").unwrap().check(&rules).unwrap().failed_traces,
        1
    );
    let settings = ReadSettings::from_file(&fixture("reading.json")).unwrap();
    let workspace =
        crate::support::open("who,what,when\n1,b,02/01/26\n1,a,01/02/26\n1,noise,01/02/26\n", &settings).unwrap();
    assert_eq!(crate::support::traces(&workspace), "first, b");
}

#[test]
fn newer_damaged_and_oversized_links_and_files_say_so() {
    let link = fixture("chart.link");
    let error = |text: &str| Shared::from_link(text).unwrap_err().to_string();
    assert!(error(&link.replacen("1.", "3.", 1)).contains("newer Tracelore"));
    assert!(error(&link[..link.len() - 9]).contains("damaged") && error("nonsense").contains("damaged"));
    let huge = tracelore::Chart { note: "x".repeat(17 << 20), .."{a}".parse::<tracelore::Rule>().unwrap().into() };
    assert!(error(&Shared { charts: vec![huge], ..Shared::default() }.to_link()).contains("too large"));
    let repeats = [r#"{"rule":"{{ a }} x 3000000"}"#; 2].join(",");
    assert!(
        Shared::from_file(&format!(r#"{{"tracelore":"charts","version":1,"charts":[{repeats}]}}"#))
            .unwrap_err()
            .to_string()
            .contains("too long")
    );
    assert!(
        RuleFile::from_file(&fixture("rules.json").replace("\"version\": 1", "\"version\": 3"))
            .unwrap_err()
            .to_string()
            .contains("newer Tracelore")
    );
}

fn second(name: &str) -> String {
    std::fs::read_to_string(format!("tests/fixtures/v2/{name}")).unwrap()
}

#[test]
fn version_2_charts_open_and_only_they_need_that_version() {
    for shared in [Shared::from_link(&second("chart.link")), Shared::from_file(&second("charts.json"))] {
        let shared = shared.unwrap();
        let expected = "{a}, alt(loop 1..Some(3)(b) | opt(c)), par(d | e), never(f)";
        assert_eq!((outline(&shared.charts[0].scenario.body).as_str(), shared.charts[0].support), (expected, Some(3)));
        assert!(shared.to_link().starts_with("2.") && shared.to_file() == second("charts.json"));
    }
    let straight = "{a}, b".parse::<tracelore::Rule>().unwrap().into();
    assert!(Shared { charts: vec![straight], ..Shared::default() }.to_link().starts_with("1."));
}

#[test]
fn version_2_rules_and_settings_open() {
    let rules = RuleFile::from_file(&second("rules.json")).unwrap();
    let failing = |steps: &[&str]| {
        let log: String = steps.iter().map(|step| format!("2026-03-01 10:00:00 INFO {step} order=1234\n")).collect();
        let source = std::rc::Rc::new(tracelore::Memory::new("log", log));
        Workspace::open_like(&rules, &[source], &ReadSettings::default(), &|_| {})
            .unwrap()
            .check(&rules)
            .unwrap()
            .failing
    };
    let mail = "Mail sent to bob@example.org";
    assert_eq!(
        [
            failing(&["Order received", mail, "Coupon used"]),
            failing(&["Order received", mail, "Coupon lost"]),
            failing(&["Order received", "Coupon used"])
        ],
        [0, 1, 1]
    );
    assert_eq!(rules.to_file(), second("rules.json"));
    let settings = ReadSettings::from_file(&second("reading.json")).unwrap();
    assert_eq!(
        (settings.trace_start.as_deref(), settings.conditions.len(), settings.keep_private),
        (Some("received"), 1, true)
    );
    assert_eq!(settings.to_file(), second("reading.json"));
}

#[test]
fn version_1_rules_are_checked_without_masking() {
    let old = fixture("rules.json").replace("write", "mail(ann@example.org)");
    let (rules, log) = (RuleFile::from_file(&old).unwrap(), "lock mail(ann@example.org) unlock\n");
    let source = std::rc::Rc::new(tracelore::Memory::new("log", log));
    let audit =
        Workspace::open_like(&rules, &[source], &ReadSettings::default(), &|_| {}).unwrap().check(&rules).unwrap();
    assert_eq!((audit.failing, audit.rules[0].support), (0, 1));
}

#[test]
fn version_1_settings_about_an_address_touch_only_that_address() {
    let settings =
        ReadSettings::from_file(r#"{"tracelore":"reading","version":1,"settings":{"hide":["ping 10.0.0.1"]}}"#)
            .unwrap();
    let workspace = crate::support::open("case,activity\n1,ping 10.0.0.1\n1,ping 10.0.0.2\n", &settings).unwrap();
    assert_eq!(crate::support::traces(&workspace), "ping 10.0.0.2");
}

fn reserving(steps: &[&str]) -> String {
    let usual = ["Order received", "Reserved sku=1", "Committed sku=1", "Closed with status=200"];
    crate::support::orders(3, |order| if order == 1 { steps.to_vec() } else { usual.to_vec() }) + "panic: known\n"
}

#[test]
fn version_2_norms_open() {
    use tracelore::view::FindingKind::*;
    let rules = RuleFile::from_file(&second("norms.json")).unwrap();
    assert_eq!(rules.to_file(), second("norms.json"));
    for (steps, kinds) in [
        (&["Order received", "Reserved sku=1", "Released sku=1", "Closed with status=200"][..], &[][..]),
        (&["Order received", "Reserved sku=1", "Released sku=2", "Closed with status=200"], &[Object]),
        (&["Order received", "Reserved sku=1", "Released sku=1", "Closed with status=500"], &[Outcome]),
        (&["Order received", "Reserved sku=1", "+900 Released sku=1", "Closed with status=200"], &[Time]),
        (&["Reserved sku=1", "Released sku=1", "Closed with status=200"], &[Violation]),
    ] {
        let audit = crate::support::checked(&rules, &reserving(steps));
        assert_eq!(audit.findings.failing().map(|finding| finding.kind).collect::<Vec<_>>(), kinds, "{steps:?}");
    }
}

#[test]
fn norms_that_were_edited_by_hand_are_checked_or_refused() {
    use serde_json::{Value, json};
    fn places(value: &Value, path: String, found: &mut Vec<String>) {
        let members: Vec<(String, &Value)> = match value {
            Value::Object(members) => members.iter().map(|(name, own)| (name.replace('/', "~1"), own)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(nth, own)| (nth.to_string(), own)).collect(),
            _ => vec![],
        };
        members.into_iter().for_each(|(name, own)| places(own, format!("{path}/{name}"), found));
        found.push(path);
    }
    let (file, mut paths): (Value, _) = (serde_json::from_str(&second("norms.json")).unwrap(), Vec::new());
    places(&file["norms"], "/norms".into(), &mut paths);
    let log = Workspace::from_text(&reserving(&["Committed sku=2", "Reserved sku=1", "ERROR Closed with status=500"]))
        .unwrap();
    let mut checks = 0;
    for (path, edit) in paths.iter().flat_map(|path| {
        [
            json!(0),
            json!(u32::MAX),
            json!(-1e300),
            json!(""),
            json!("Order received"),
            json!(null),
            json!([]),
            json!({}),
        ]
        .map(|edit| (path, edit))
    }) {
        let mut edited = file.clone();
        *edited.pointer_mut(path).unwrap() = edit;
        let text =
            format!("{{\"tracelore\":\"rules\",{}", &edited.to_string().replace("\"tracelore\":\"rules\",", "")[1..]);
        if let Ok(rules) = RuleFile::from_file(&text) {
            checks += usize::from(log.check(&rules).unwrap().findings.iter().count() > 0);
        }
    }
    assert!(checks > 100, "{checks}");
}
