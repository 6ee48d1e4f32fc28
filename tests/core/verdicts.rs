//! A check passes only what it has checked.

use crate::command::{Folder, run};

fn orders(count: usize) -> String {
    let order = |order| {
        ["Order received", "Order shipped"]
            .map(|step| format!("2026-03-01 10:00:00 INFO {step} order={}\n", 1000 + order))
    };
    (0..count).flat_map(order).collect()
}

#[test]
fn a_typed_premise_that_the_log_lacks_is_bad_input_unless_it_is_marked() {
    let folder = Folder::new();
    let check = |rules: &str| run(&["check", &folder.file("rules", rules), "-"], "lock write unlock\nlock unlock\n");
    let misspelt = check("{lock}, unlock\n{lokc}, unlock");
    assert!(
        misspelt.status == 2 && misspelt.out.is_empty() && misspelt.errors.contains("Did you mean “lock”"),
        "{}",
        misspelt.errors
    );

    let marked = check("{lock}, unlock\n# May never trigger: crashes are rare\n{crash}, restart");
    assert_eq!(
        (marked.status, marked.out.as_str()),
        (0, "Passed: checked 2 traces against 2 rules, of which 1 never triggered.\n")
    );
    let alone = check("# may never trigger\n{crash}, restart");
    assert!(alone.status == 0 && alone.out.starts_with("No rule was triggered"));
    assert_eq!(check("# may never trigger\n{crash}, restart\n{panic}, restart").status, 2);

    let consequence = check("{lock}, unlcok");
    assert!(consequence.status == 1 && consequence.errors.contains("Did you mean “unlock”"));
}

#[test]
fn a_check_that_left_out_a_file_or_most_of_one_does_not_pass() {
    let folder = Folder::new();
    let good = folder.file("good.log", &orders(200));
    let learnt = folder.file("learnt.json", &run(&["rules", &good, "--output", "json"], "").out);
    let typed = folder.file("typed", "{Order received order=*}, Order shipped order=*");
    let table = folder.file("other.csv", "case,activity\n1,a\n1,b\n");
    let binary = folder.file("core", &"\0\u{1}\u{2}".repeat(100));
    let keyless = folder.file("keyless.log", &(orders(2) + &"2026-03-01 10:00:00 INFO Order received\n".repeat(20)));
    for rules in [&learnt, &typed] {
        assert!(run(&["check", rules, &good], "").out.starts_with("Passed"));
        for (other, name) in [(&table, "other.csv"), (&binary, "core")] {
            for output in ["text", "tsv"] {
                let checked = run(&["check", rules, &good, &good, other, "--output", output], "");
                let said = checked.out + &checked.errors;
                assert!(
                    checked.status == 2
                        && !said.contains("Passed")
                        && said.lines().any(|line| line.contains(name) && line.ends_with("was not checked.")),
                    "{said}"
                );
            }
        }
        let checked = run(&["check", rules, &good, &keyless], "");
        assert!(
            !checked.out.contains("Passed") && checked.errors.contains("keyless.log has no trace key"),
            "{}",
            checked.errors
        );
    }
}

#[test]
#[cfg(unix)]
fn a_link_in_a_folder_that_is_not_followed_is_left_out_aloud() {
    let rules = Folder::new();
    let rules = rules.file("rules", "{a}, b");
    for target in ["nowhere", "."] {
        let folder = Folder::new();
        let log = std::path::PathBuf::from(folder.file("log", "a b\n"));
        std::os::unix::fs::symlink(target, log.with_file_name("more")).unwrap();
        let checked = run(&["check", &rules, log.parent().unwrap().to_str().unwrap()], "");
        assert!(checked.status == 2 && checked.out.starts_with("Incomplete"), "{}", checked.errors);
    }
}
