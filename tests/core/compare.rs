use crate::support::*;
use tracelore::{Comparison, Workspace};

fn compare(a: &str, b: &str) -> Comparison {
    let [a, b] = [a, b].map(|log| Workspace::from_text(log).unwrap());
    a.start_comparison(&b).finish().unwrap()
}

fn words(comparison: &Comparison) -> Vec<String> {
    comparison.differences.iter().map(|difference| difference.what.clone()).collect()
}

#[test]
fn one_run_against_one_shows_every_difference() {
    let lacking = compare("open read write close\n", "open read close\n");
    assert_eq!(words(&lacking), ["“write” is only in A"]);
    assert_eq!(lacking.chart.lines(), ["open", "read", "opt  only A", "  write [only in A]", "close"]);
    assert_eq!(
        words(&compare("open read close\n", "open read read close\n")),
        ["“read” happens 1× a trace in A, and 2× in B"]
    );
    assert!(words(&compare("a b c\n", "a c b\n")).contains(&"“b” comes next after “c” only in B: 1 time".to_owned()));
    assert_eq!(words(&compare("a b c\n", "a b c\n")), [""; 0]);
}

fn shop(seed: u64, coupons: usize, payment: &'static str, odd: Option<usize>) -> String {
    let mut random = Random(seed);
    orders(300, |order| {
        let steps = [
            (true, "Order received"),
            (random.below(100) < coupons, "Coupon applied"),
            (odd == Some(order), "Fraud checked"),
            (true, payment),
            (true, "Order shipped"),
        ];
        steps.into_iter().filter(|step| step.0).map(|step| step.1).collect()
    })
}

#[test]
fn one_chart_has_a_new_step_a_share_and_a_time_and_chance_is_no_difference() {
    let before = shop(1, 10, "Payment captured", None);
    for seed in 2..12 {
        assert_eq!(words(&compare(&before, &shop(seed, 10, "Payment captured", None))), [""; 0]);
    }
    let changed = compare(&before, &shop(2, 50, "+80 Payment captured", Some(9)));
    let [new, share, time] = &words(&changed)[..] else { panic!("{:?}", words(&changed)) };
    assert_eq!(new, "“Fraud checked” is only in B, in 1 of 300 traces");
    assert!(share.starts_with("“Coupon applied” is in "), "{share}");
    assert_eq!(time, "“Payment captured” usually comes after 5 ms in A, and after 85 ms in B");
    let marked: Vec<String> =
        changed.chart.marks.iter().map(|mark| changed.chart.rule().steps[mark.step].event.clone()).collect();
    assert!(changed.differences.iter().all(|difference| marked.contains(&difference.event)));
    changed.chart.scenario.validate().unwrap();
}
