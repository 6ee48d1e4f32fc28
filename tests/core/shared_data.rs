//! Real logs, which belong to other people and so live outside the project, in `../shared`.

use crate::command::{Folder, run};
use crate::support::Random;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

/// The path of a shared file. Without the folder a test says that it was skipped; in CI the folder is required.
macro_rules! shared {
    ($($path:tt)*) => {{
        if !std::path::Path::new("../shared/data").exists() {
            assert!(std::env::var_os("TRACELORE_REQUIRE_SHARED").is_none(), "../shared is missing");
            _ = writeln!(std::io::stderr(), "skipped: the test at {}:{} needs ../shared", file!(), line!());
            return;
        }
        format!("../shared/{}", format!($($path)*))
    }};
}

fn lines(words: &[&str]) -> Vec<String> {
    let outcome = run(words, "");
    assert!(outcome.status < 2, "{words:?}: {}", outcome.errors);
    outcome.out.lines().map(|line| line.replace('\t', " ")).collect()
}

fn overview(path: &str, options: &[&str]) -> Vec<String> {
    lines(&[&["rules", path, "--output", "tsv"], options].concat())
        .iter()
        .map(|row| row.replace(['{', '}'], "") + " ")
        .collect()
}

#[test]
fn every_sample_gives_its_counts_under_a_meaningless_name() {
    for row in std::fs::read_to_string(shared!("samples/expected.tsv")).unwrap().lines().skip(1) {
        let (cells, folder): (Vec<&str>, _) = (row.split('\t').collect(), Folder::new());
        let copy = folder.file("x", "");
        std::fs::write(&copy, std::fs::read(shared!("samples/{}", cells[0])).unwrap()).unwrap();
        let words: Vec<&str> = ["read", &copy, "--output", "json"]
            .into_iter()
            .chain(cells[1].split(' ').filter(|word| *word != "-"))
            .collect();
        let summary: serde_json::Value = serde_json::from_str(&lines(&words).concat()).unwrap();
        for (name, expected) in
            ["traces", "events", "labels"].into_iter().zip(&cells[2..]).filter(|(_, expected)| **expected != "-")
        {
            assert_eq!(summary[name].to_string(), *expected, "{name} of {}", cells[0]);
        }
    }
}

#[test]
fn templates_group_loghubs_lines_as_its_labels_do() {
    let mut right = 0;
    for system in ["Apache", "HDFS", "Linux", "OpenStack", "Proxifier", "Spark", "Zookeeper"] {
        let (log, mut ours, mut theirs) = (
            shared!("samples/loghub/{system}_2k.log"),
            BTreeMap::<_, BTreeSet<usize>>::new(),
            BTreeMap::<_, BTreeSet<usize>>::new(),
        );
        for row in run(&["read", &log, "--trace-by", "file", "--output", "events"], "")
            .out
            .lines()
            .map(|row| row.split('\t').collect::<Vec<_>>())
        {
            ours.entry(row[4].to_owned()).or_default().insert(row[0].parse().unwrap());
        }
        for (row, line) in
            csv::Reader::from_path(log + "_structured.csv").unwrap().records().map(Result::unwrap).zip(1..)
        {
            theirs.entry(row[row.len() - 2].to_owned()).or_default().insert(line);
        }
        right += ours
            .values()
            .filter(|group| theirs.values().any(|labelled| labelled == *group))
            .map(BTreeSet::len)
            .sum::<usize>();
    }
    assert!(right * 100 >= 90 * 7 * 2000, "{right}");
}

#[test]
fn real_logs_lead_with_their_telling_rules() {
    assert!(
        overview(&shared!("samples/ltrace/threads.log"), &[])[0]
            .contains("59 60 snprintf pthread_mutex_lock fopen fputs fclose pthread_mutex_unlock")
    );
    assert!(overview(&shared!("samples/xes/08_receipt.xes.gz"), &[])[0].starts_with("1268 "));
    assert!(overview(&shared!("data/hdfs_normal.txt"), &[])[..5].iter().any(|rule| rule.contains(" 22 26 26 26 ")));
    let life_cycle = &overview(&shared!("samples/loghub/OpenStack_2k.log"), &[])[0];
    assert!(["VM Started", "VM Paused", "VM Resumed", "VM Stopped"].iter().all(|step| life_cycle.contains(step)));
    let votes = overview(
        &shared!("samples/csv/two_phase_commit.log"),
        &["--caller", "1", "--callee", "2", "--event", "3", "--trace-by", "4"],
    );
    assert!(
        votes
            .iter()
            .any(|rule| rule.starts_with("9 9 ")
                && rule.contains("0->TM:commit 1->TM:commit 2->TM:commit TM->0:tx_commit")),
        "{votes:?}"
    );

    let calls = overview(&shared!("data/syscalls.txt"), &[]);
    let noise = calls
        .iter()
        .position(|rule| rule.contains("openat openat") || rule.contains("close close"))
        .unwrap_or(99)
        .min(10);
    assert!(
        calls[..noise].iter().any(|rule| rule.contains(" vfork ") && rule.contains(" wait4 "))
            && calls[..noise].iter().any(|rule| rule.contains("socket connect"))
    );
    let planted = overview(&shared!("data/planted.txt"), &[]);
    assert_eq!(planted[..5].iter().map(|rule| rule.matches(".step").count()).collect::<Vec<_>>(), [20, 12, 8, 5, 3]);
}

#[test]
fn the_papers_settings_give_the_case_studys_rules() {
    let rules = lines(&[
        "rules",
        &shared!("data/transactions.txt"),
        "--all",
        "--min-support",
        "65%",
        "--min-density",
        "80%",
        "--output",
        "tsv",
    ]);
    assert!(rules.iter().any(|rule| rule.split(' ').count() == 2 + 45 && rule.contains("rollbackResources}")));
    assert!(rules.iter().any(|rule| rule.contains("lock} ") && rule.contains("unlock")));
}

#[test]
fn closed_paths_have_spmfs_counts() {
    for (name, least, expected) in [
        ("sign", "100", 38_039),
        ("hdfs_normal", "2000", 3245),
        ("tcas", "867", 8),
        ("bms1", "50", 7811),
        ("msnbc", "2000", 892),
    ] {
        assert_eq!(
            lines(&[
                "paths",
                &shared!("data/{name}.txt"),
                "--kind",
                "closed",
                "--min-support",
                least,
                "--output",
                "tsv"
            ])
            .len(),
            expected,
            "{name}"
        );
    }
}

#[test]
fn rules_from_half_of_hdfs_find_its_faults() {
    let (normal, abnormal, folder) = (
        std::fs::read_to_string(shared!("data/hdfs_normal.txt")).unwrap(),
        shared!("data/hdfs_abnormal.txt"),
        Folder::new(),
    );
    let score = |seed: u64| {
        let mut traces: Vec<&str> = normal.lines().collect();
        Random(seed).shuffle(&mut traces);
        let (learnt, held_out) = traces.split_at(traces.len() / 2);
        let rules = folder.file("rules.json", &run(&["rules", "-", "--output", "json"], &learnt.join("\n")).out);
        let flagged = |log: &str| {
            lines(&["check", &rules, log, "--output", "tsv"])
                .iter()
                .filter_map(|row| row.split(' ').next())
                .collect::<BTreeSet<_>>()
                .len() as f64
        };
        // At the full data set's mix.
        let (false_alarms, caught) = (
            flagged(&folder.file("other.txt", &held_out.join("\n"))) / held_out.len() as f64 * 553_366.0,
            flagged(&abnormal) / 4209.0 * 16_838.0,
        );
        2.0 * caught / (caught + false_alarms + 16_838.0)
    };
    let mut scores: Vec<f64> = (1..=10).map(score).collect();
    scores.sort_by(f64::total_cmp);
    assert!(scores[4].midpoint(scores[5]) >= 0.97, "{scores:?}");
}
