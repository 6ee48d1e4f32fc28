//! A check in CI: calling findings normal, several good runs, JUnit, and the guide's recipe.

use crate::command::{Folder, run};
use crate::support::orders;
use std::fs::read_to_string;

const STEPS: [&str; 3] = ["Order received", "Payment captured", "Order shipped"];

fn faulty() -> String {
    orders(100, |order| match order {
        10 | 20 => vec![STEPS[0], STEPS[2]],
        30 => vec![STEPS[0], "+3000 Payment captured", STEPS[2]],
        40 => vec![STEPS[0], "Gift <b>wrapped</b> & \u{1b}sealed", STEPS[1], STEPS[2]],
        _ => STEPS.to_vec(),
    })
}

fn learn(folder: &Folder) -> String {
    folder.file("rules.json", &run(&["rules", "-", "--output", "json"], &orders(100, |_| STEPS.to_vec())).out)
}

#[test]
fn a_finding_that_is_called_normal_changes_a_few_lines_and_hides_no_other() {
    let folder = Folder::new();
    let (rules, log) = (learn(&folder), folder.file("new.log", &faulty()));
    let check = |more: &[&str]| run(&[&["check", &rules, &log], more].concat(), "");
    assert!(check(&[]).out.contains("Failed: 4 faults in 4 traces"));
    let before = read_to_string(&rules).unwrap();
    let refused = check(&["--accept", "1,9"]);
    assert!(
        refused.status == 2 && refused.errors.contains("no finding 9") && read_to_string(&rules).unwrap() == before
    );

    let accepted = check(&["--accept", "1", "--out", &folder.file("report", "")]);
    assert!(accepted.status == 1 && accepted.errors.contains("Now normal: “Payment captured"), "{}", accepted.errors);
    assert!(check(&[]).out.contains("Failed: 2 faults in 2 traces"));
    assert_eq!(check(&["--accept", "all"]).status, 0);
    let after = read_to_string(&rules).unwrap();
    let added: Vec<&str> = after.lines().filter(|line| !before.contains(line)).map(str::trim).collect();
    assert!(added.len() <= 9 && added.contains(&"\"missing: Payment captured\""), "{added:?}");

    let worse = orders(100, |order| match order {
        10 => vec![STEPS[0], "Gift <b>wrapped</b> & \u{1b}sealed", STEPS[1]],
        30 => vec![STEPS[0], "+90000 Payment captured", STEPS[2]],
        _ => STEPS.to_vec(),
    });
    assert!(run(&["check", &rules, "-"], &worse).out.contains("Failed: 2 faults in 2 traces"));

    let typed = run(&["check", &folder.file("typed", "{a}, b"), "-", "--accept", "all"], "a b\na\n");
    assert!(typed.status == 2 && typed.errors.contains("change the rule"));
}

#[test]
fn several_good_runs_are_learnt_from_though_their_keys_are_the_same() {
    let folder = Folder::new();
    let wrapped = orders(100, |_| vec![STEPS[0], "Gift wrapped", STEPS[1], STEPS[2]]);
    let runs = [folder.file("1.log", &orders(100, |_| STEPS.to_vec())), folder.file("2.log", &wrapped)];
    let learn = |more: &[&str]| run(&[&["rules", &runs[0], &runs[1], "--output", "json"], more].concat(), "");
    let (guessed, joined) = (learn(&[]), learn(&["--runs=false"]));
    assert!(guessed.out.contains("\"traces\": 200") && guessed.errors.contains("a run of its own"));
    assert!(guessed.out == learn(&["--runs"]).out && !joined.out.contains("\"traces\": 200"));
    let rules = folder.file("rules.json", &guessed.out);
    // Two services that each log a request's start and end.
    let services = [["Order received", "+50 Order shipped"], ["+10 Order received", "Order shipped"]];
    let [outer, inner] =
        [0, 1].map(|nth| folder.file(&format!("service{nth}"), &orders(100, |_| services[nth].to_vec())));
    assert!(run(&["read", &outer, &inner], "").out.contains("100 traces"));
    assert_eq!(runs.map(|log| run(&["check", &rules, &log], "").status), [0, 0]);
    assert_eq!(
        run(&["check", &rules, "-"], &orders(100, |order| STEPS[usize::from(order == 50)..].to_vec())).status,
        1
    );
}

/// The names of an XML document's elements, in order.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                names.push(AsRef::<str>::as_ref(&tag.name()).to_owned());
            }
            quick_xml::events::Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn junit_has_a_failed_case_for_each_group_and_keeps_the_logs_text_as_text() {
    let folder = Folder::new();
    let junit = |log: &str| run(&["check", &learn(&folder), "-", "--output", "junit"], log);
    let failed = junit(&faulty());
    assert!(failed.status == 1 && failed.out.contains("tests=\"4\" failures=\"4\"") && !failed.out.contains('\u{1b}'));
    let expected = [&["testsuites", "testsuite"][..], &["testcase", "failure"].repeat(4), &["system-out"]].concat();
    assert_eq!(elements(&failed.out), expected);
    assert_eq!(
        elements(&junit(&orders(9, |_| STEPS.to_vec())).out),
        ["testsuites", "testsuite", "testcase", "system-out"]
    );
}

#[test]
#[cfg(unix)]
fn the_guides_recipe_passes_a_healthy_run_and_fails_a_faulty_one() {
    let guide = read_to_string("docs/guide.md").unwrap();
    let section = guide.split("## 7. Gate CI").nth(1).unwrap();
    let commands: Vec<&str> = section
        .lines()
        .filter_map(|line| line.find("tracelore ").filter(|_| !line.contains('`')).map(|at| &line[at..]))
        .collect();
    let [learning, checking] = commands[..] else { panic!("{commands:?}") };
    let folder = Folder::new();
    let good = orders(100, |_| STEPS.to_vec());
    let home = std::path::PathBuf::from(folder.file("good-1.log", &good)).parent().unwrap().to_owned();
    folder.file("good-2.log", &good);
    let shell = |command: &str| {
        let command = command.replacen("tracelore", &format!("'{}'", env!("CARGO_BIN_EXE_tracelore")), 1);
        std::process::Command::new("sh").args(["-c", &command]).current_dir(&home).output().unwrap().status.code()
    };
    assert_eq!(shell(learning), Some(0));
    for (log, status) in [(good, 0), (faulty(), 1)] {
        folder.file("app.log", &log);
        assert_eq!(shell(checking), Some(status));
        assert_eq!(read_to_string(home.join("tracelore.xml")).unwrap().contains("<failure"), status == 1);
    }
}
