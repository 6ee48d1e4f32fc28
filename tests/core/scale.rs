//! Large ordinary jobs stay within their memory, and their work grows with their input. Work is counted, never timed.

use crate::command::{Folder, Outcome};
use crate::support::*;
use tracelore::{Claim, Listing, Query, RuleFile, Target, Task, Wanted, Workspace};

/// Runs of the same steps, each of which is lost once in `lost` and followed by noise once in `noise`.
fn chains(runs: usize, steps: usize, lost: usize, noise: usize) -> String {
    let mut random = Random(1);
    let mut step = |step: usize| match (random.below(lost), random.below(noise)) {
        (1, _) => String::new(),
        (_, 1) => format!("s{step} noise{} ", random.below(500)),
        _ => format!("s{step} "),
    };
    (0..runs).map(|_| (0..steps).map(&mut step).collect::<String>() + "\n").collect()
}

/// The command, with so many megabytes of address space.
fn capped(megabytes: usize, words: &[&str]) -> Outcome {
    let script = format!("ulimit -v {}; exec \"$0\" \"$@\"", megabytes << 10);
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_tracelore")]).args(words).env("MALLOC_ARENA_MAX", "1");
    command.output().unwrap().into()
}

#[test]
fn the_overview_of_lossy_chains_takes_work_about_linear_in_the_log() {
    let mut search = Workspace::from_text(&chains(100, 2000, 100, 1)).unwrap().search(&Query::default(), 1).unwrap();
    let steps = (0..).take_while(|_| !search.step().unwrap()).take(600).count();
    assert!(steps < 600 && search.count(&Listing::default()) >= 10, "{steps}");
}

#[test]
#[cfg(target_os = "linux")]
fn long_chains_give_their_one_path_and_pattern_in_little_memory() {
    let log = Folder::new();
    let log = log.file("chains", &chains(30, 15_000, 1, 1));
    for job in ["paths", "patterns"] {
        let rows = capped(150, &[job, &log, "--output", "tsv", "--threads", "1"]).out;
        assert_eq!((rows.lines().count(), rows.split('\t').count()), (1, 15_001), "{job}");
    }
    let rules = capped(150, &["rules", &log, "--output", "json"]);
    assert!(rules.status == 0 && (100_000..5_000_000).contains(&rules.out.len()), "{}", rules.out.len());
    let all = capped(150, &["rules", &log, "--all", "--filter", "absent"]);
    assert!(all.errors.contains("Partial result") && all.out.contains("in the part of the search that was done"));
}

#[test]
#[cfg(target_os = "linux")]
fn chains_whose_steps_also_occur_apart_take_memory_linear_in_their_length() {
    let folder = Folder::new();
    let alone: String = (0..3000).map(|step| format!("s{step}\n")).collect();
    let log = folder.file("chains", &(chains(3, 3000, 1, 1) + &alone));
    let rows = capped(100, &["patterns", &log, "--output", "tsv", "--threads", "1", "--min-support", "3"]);
    assert!(rows.out.lines().any(|row| row.split('\t').count() == 3001), "{}", rows.errors);
    let log = folder.file("chains", &chains(3, 3000, 1, 1));
    let deep = ["paths", &log, "--kind", "frequent", "--min-length", "9999", "--threads", "1"];
    assert!(capped(100, &deep).errors.contains("Partial result"));
}

#[test]
fn long_closed_paths_match_the_published_search() {
    let workspace = Workspace::from_text(&chains(6, 150, 60, 30)).unwrap();
    for target in [Target::Closed, Target::Maximal] {
        let fast = mined(&workspace, &query(Wanted::Paths, target, 4));
        assert!(fast.len() > 5);
        assert!(fast == mined(&workspace, &Query { published: true, ..query(Wanted::Paths, target, 4) }));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn tables_are_written_row_by_row() {
    let folder = Folder::new();
    let log = folder.file("chain", &chains(1, 18, 1, 1));
    for output in ["csv", "json"] {
        let words =
            ["patterns", &log, "--kind", "frequent", "--min-support", "1", "--threads", "1", "--output", output];
        assert!(capped(100, &words).out.lines().count() >= 1 << 18, "{output}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_refusal_that_leaves_no_file() {
    let folder = Folder::new();
    let (log, out) = (folder.file("chain", &chains(1, 30, 1, 1)), folder.file("out", "before"));
    let words = ["patterns", &log, "--kind", "frequent", "--min-support", "1", "--threads", "1", "--out", &out];
    let outcome = capped(60, &words);
    assert!(outcome.status == 2 && outcome.errors.contains("The memory ran out"), "{}", outcome.errors);
    assert_eq!((folder.count(), std::fs::read_to_string(out).unwrap().as_str()), (2, "before"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_hundred_rules_broken_in_twenty_thousand_traces_are_listed_in_little_memory() {
    let folder = Folder::new();
    let steps: String = (0..100).map(|step| format!("s{step} ")).collect();
    let log = folder.file("log", &(0..20_000).map(|trace| format!("{steps}u{trace}\n")).collect::<String>());
    let rules = folder.file("rules", &(0..100).map(|rule| format!("{{s{rule}}}, t{rule}\n")).collect::<String>());
    let checked = capped(250, &["check", &rules, &log]);
    assert!(checked.status == 1 && checked.out.contains("2,000,000 faults in 20,000 traces"), "{}", checked.errors);
    assert_eq!(capped(250, &["check", &rules, &log, "--output", "json", "--out", "/dev/null"]).status, 1);
}

#[test]
fn checks_inspections_reports_and_guards_run_in_steps() {
    fn steps<T>(mut task: Task<T>) -> usize {
        (1..).find(|_| task.step().transpose().unwrap().is_some()).unwrap()
    }
    let workspace = Workspace::from_text(&chains(20_000, 40, 30, 10)).unwrap();
    let search = finished(&workspace, &Query::default());
    let rule = (1..40).fold("{s0}".to_owned(), |rule, step| format!("{rule}, s{step}"));
    let all = [
        steps(workspace.start_check(RuleFile::from_file(&rule).unwrap())),
        steps(workspace.start_inspect(&rule.parse().unwrap(), Claim::Typed).unwrap()),
        steps(search.start_report(&Listing::default(), false)),
        steps(search.start_rule_file(&Listing::default()).unwrap()),
        steps(workspace.start_comparison(&workspace)),
    ];
    assert!(all.iter().all(|&steps| steps > 3), "{all:?}");
}

#[test]
fn fifty_thousand_different_messages_are_recognised_again() {
    let mut random = Random(3);
    let mut word = || (0..7).map(|_| char::from(b'a' + random.below(26) as u8)).collect::<String>();
    let line = |line: usize| {
        format!("2026-03-01 10:00:00 INFO {} {} {} {} job={}\n", word(), word(), word(), word(), 1000 + line / 5)
    };
    let text: String = (0..50_000).map(line).collect();
    let first = Workspace::from_text(&text).unwrap();
    let again = first
        .open_beside(&[std::rc::Rc::new(tracelore::Memory::new("again", &text))], &Default::default(), &|_| {})
        .unwrap();
    assert_eq!((first.summary().labels, traces(&again) == traces(&first)), (50_000, true));
}
