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
