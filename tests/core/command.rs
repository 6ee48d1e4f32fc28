//! The command as scripts use it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

fn command(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tracelore"));
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(words: &[&str], input: &str) -> Outcome {
    let mut child = command(words).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap().into()
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        Outcome {
            status: output.status.code().expect("an exit, and no abort"),
            out: String::from_utf8(output.stdout).unwrap(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }

    pub fn file(&self, name: &str, text: &str) -> String {
        std::fs::write(self.0.path().join(name), text).unwrap();
        self.0.path().join(name).to_str().unwrap().to_owned()
    }
}

fn locks() -> String {
    "lock write unlock\n".repeat(59) + "lock write\n"
}

#[test]
fn tables_have_the_documented_columns() {
    assert_eq!(run(&["rules", "-", "--output", "tsv"], &locks()).out, "59\t60\t{lock}\twrite\tunlock\n");
    assert_eq!(run(&["patterns", "-", "--min-support", "60", "--output", "tsv"], &locks()).out, "60\tlock\twrite\n");
    assert_eq!(
        run(&["paths", "-", "--kind", "maximal", "--min-support", "50%", "--output", "tsv"], &locks()).out,
        "59\tlock\twrite\tunlock\n"
    );
    assert_eq!(
        run(&["read", "-", "--output", "events"], "case,caller,callee,event\n\n7,a,b,go\n").out,
        "3\t1\ta\tb\tgo\n"
    );
    let summary: serde_json::Value =
        serde_json::from_str(&run(&["read", "-", "--output", "json"], &locks()).out).unwrap();
    assert_eq!(
        ["format", "traces", "events", "labels", "skipped"].map(|name| summary[name].to_string()),
        ["\"lines\"", "60", "179", "3", "0"]
    );
}

#[test]
fn check_exits_with_0_1_or_2() {
    let folder = Folder::new();
    let saved =
        folder.file("rules.json", &run(&["rules", "-", "--output", "json"], &"lock write unlock\n".repeat(60)).out);
    for rules in [saved, folder.file("rules.txt", "# Locks\r\n\r\n{lock}, unlock\r\n")] {
        assert_eq!(run(&["check", &rules, "-"], "lock write unlock\n").status, 0);
        let failed = run(&["check", &rules, "-", "--output", "tsv"], "lock write unlock\nlock write\n");
        assert_eq!((failed.status, failed.out.lines().count(), &failed.out[..2]), (1, 1, "2\t"));
        assert_eq!(run(&["check", &rules, "-"], "").status, 2);
    }
    let bad = run(&["check", &folder.file("bad.txt", "{a}, b\n{a, b\n"), "-"], "a b\n");
    assert!(bad.status == 2 && bad.errors.contains("bad.txt: Line 2"));
}

#[test]
fn a_folder_is_one_log_and_two_logs_compare() {
    let folder = Folder::new();
    let [first, second] = [folder.file("1.log", &locks()), folder.file("2.log", &"lock unlock write\n".repeat(40))];
    folder.file("picture.png", "\0\0\0\0");
    let read = run(&["read", folder.0.path().to_str().unwrap()], "").out;
    assert!(read.contains("100 traces") && read.contains("picture.png is binary"), "{read}");
    let differences = run(&["compare", &first, &second, "--output", "tsv"], "").out;
    assert_eq!(
        differences,
        format!("{first}\t59\t60\t0\t40\t{{lock}}, write, unlock\n{second}\t40\t40\t0\t60\t{{lock}}, unlock, write\n")
    );
}

#[test]
fn users_text_stays_text() {
    let log = "case,event\n".to_owned()
        + &(0..20).map(|case| format!("{case},=1+1\n{case},<script>\x1b[2Jx\n")).collect::<String>();
    assert!(!run(&["rules", "-"], &log).out.contains('\x1b'));
    assert!(run(&["patterns", "-", "--kind", "frequent", "--output", "csv"], &log).out.contains("\n'=1+1,1,20"));
    let report = run(&["report", "-"], &log).out;
    assert!(report.contains("&lt;script&gt;") && !report.contains("<script"));
}

#[test]
fn no_output_steers_a_terminal() {
    let (folder, odd) = (Folder::new(), "x\x1b[2J\x1bc\x07\u{9b}\u{202e}\ry".to_owned() + &"y".repeat(50));
    let rows = |case: usize| format!("{odd}{case},open\n{odd}{case},\"{}\"\n", if case == 9 { "open" } else { &odd });
    let log = folder.file("log", &("case,event\n".to_owned() + &(0..200).map(rows).collect::<String>()));
    let rules = folder.file("rules", "open, {open}");
    for job in [&["rules"][..], &["suspects"], &["patterns"], &["paths"], &["check", &rules], &["read"]] {
        for output in ["text", "json", "csv", if job == ["read"] { "events" } else { "tsv" }] {
            let out = run(&[job, &[&log, "--format", "csv", "--output", output]].concat(), "").out;
            assert!(out.len() > 20 && !out.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\r']), "{job:?} {output}");
        }
    }
    let patterns = run(&["patterns", &log, "--format", "csv", "--output", "json"], "").out;
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&patterns).unwrap()[0]["events"][1],
        odd.replace("\x1b[2J", "")
    );
}

#[test]
fn a_report_has_raw_lines_only_when_asked() {
    let log = "case,event,secret\n".to_owned()
        + &(0..40)
            .map(|case| format!("{case},open,s3cret\n{case},{},\n", if case == 9 { "open" } else { "close" }))
            .collect::<String>();
    let report = run(&["report", "-"], &log).out;
    assert!(report.contains("is missing after") && report.contains("<svg") && !report.contains("s3cret"));
    assert!(run(&["report", "-", "--raw-lines"], &log).out.contains("9,open,s3cret"));
}

fn endless(folder: &Folder) -> Command {
    let log = folder.file("wide.txt", &(0..60).map(|event| format!("e{event} ")).collect::<String>());
    command(&["paths", &log, "--kind", "frequent", "--min-support", "1", "--output", "tsv"])
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut child = endless(&folder).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
#[cfg(unix)]
fn an_error_or_ctrl_c_leaves_the_output_file_as_it_was() {
    let folder = Folder::new();
    let (out, files) = (folder.file("out.tsv", "before"), || folder.count());
    assert_eq!(run(&["rules", "-", "--out", &out], "").status, 2);
    let mut child = endless(&folder).args(["--out", &out]).spawn().unwrap();
    while files() < 3 {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(
        (child.wait().unwrap().code(), files(), std::fs::read_to_string(&out).unwrap().as_str()),
        (Some(130), 2, "before")
    );
}
