use crate::oracle;
use crate::support::*;
use tracelore::view::{SavedRule, Standing};
use tracelore::{Query, Workspace};

#[test]
fn each_rule_is_a_true_generator_with_a_true_closed_pattern() {
    holds_in_telling_cases(300, 200, (logs(), 1..8usize), |(log, copies)| {
        let (generators, closed) = (oracle::generators(&log, 1), oracle::closed(&log, 1));
        let search = finished(&workspace(&vec![log; copies].concat()), &Query::default());
        for id in 0..search.status().found {
            let detail = search.detail(id, 0).unwrap();
            let premises = (0..detail.premise_count)
                .map(|nth| (search.detail(id, nth).unwrap().rule, detail.premises[nth].support));
            let similar = detail.similar.iter().map(|saved| (saved.rule.clone(), saved.premise_support.unwrap()));
            for (rule, support) in premises.chain(similar) {
                assert_eq!(
                    generators.get(&rule.premise().collect::<String>()).map(|once| once * copies as u32),
                    Some(support)
                );
                assert!(
                    closed.contains_key(&rule.steps.iter().map(|step| step.event.as_str()).collect::<String>()),
                    "{rule}"
                );
            }
        }
        search.status().found > 0
    });
}

const LENGTHS: [usize; 5] = [3, 5, 8, 12, 20];

/// Five interleaved protocols and noise, and the traces (from 1) that lost an event.
fn planted(seed: u64, count: usize) -> (Vec<Vec<String>>, Vec<usize>) {
    let (mut random, mut faulty) = (Random(seed), Vec::new());
    let mut trace = |number: usize| {
        let mut queue = |(name, length): (usize, usize)| {
            (0..length * (random.below(3) + usize::from(name == number % 5)))
                .rev()
                .map(|step| format!("p{name}.s{}", step % length))
                .collect()
        };
        let mut queues: Vec<Vec<String>> = LENGTHS.into_iter().enumerate().map(&mut queue).collect();
        if number % (count / 10 + 1) == 7 {
            let queue = &mut queues[number % 5];
            queue.remove(random.below(queue.len()));
            faulty.push(number);
        }
        let mut events = Vec::new();
        while queues.iter().any(|queue| !queue.is_empty()) {
            let noise = format!("noise{}", random.below(12).min(random.below(12)).min(random.below(12)));
            events.extend(queues.get_mut(random.below(6)).map_or(Some(noise), Vec::pop));
        }
        events
    };
    ((1..=count).map(&mut trace).collect(), faulty)
}

fn read(traces: &[Vec<String>], between: &str) -> Workspace {
    Workspace::from_text(&traces.iter().map(|trace| trace.join(" ")).collect::<Vec<_>>().join(between)).unwrap()
}

fn strong(workspace: &Workspace) -> Vec<SavedRule> {
    results(workspace, &Query::default()).into_iter().filter(|rule| rule.standing == Some(Standing::Strong)).collect()
}

#[test]
fn planted_protocols_come_first_and_their_faults_lead_the_suspects() {
    for (seed, count) in [(1, 200), (2, 400), (3, 1500), (4, 300)] {
        let (traces, faulty) = planted(seed, count);
        for between in ["\n", " "] {
            let mut first: Vec<String> = strong(&read(&traces, between))[..5]
                .iter()
                .map(|saved| saved.rule.to_string().replace(['{', '}'], ""))
                .collect();
            first.sort();
            let whole = LENGTHS.iter().enumerate().map(|(name, &length)| {
                (0..length).map(|step| format!("p{name}.s{step}")).collect::<Vec<_>>().join(", ")
            });
            assert_eq!(first, whole.collect::<Vec<_>>(), "seed {seed}, joined by {between:?}");
        }
        let mut suspects: Vec<usize> = finished(&read(&traces, "\n"), &Query::default())
            .suspects()
            .iter()
            .take(faulty.len())
            .map(|suspect| suspect.trace)
            .collect();
        suspects.sort_unstable();
        assert_eq!(suspects, faulty, "seed {seed}");
    }
}

#[test]
fn a_shuffled_log_has_no_strong_rule() {
    for seed in 1..4 {
        let (mut traces, mut random) = (planted(seed, 400).0, Random(seed));
        traces.iter_mut().for_each(|trace| random.shuffle(trace));
        assert_eq!(strong(&read(&traces, "\n")).len(), 0);
    }
}

#[test]
fn a_loop_is_not_unrolled_and_a_rare_protocol_is_found_beside_it() {
    let rare = "a b a b connect a b greet a b leave ".repeat(12);
    let rules: Vec<String> = strong(&Workspace::from_text(&("a b ".repeat(20_000) + &rare)).unwrap())
        .iter()
        .map(|saved| saved.rule.to_string())
        .collect();
    assert_eq!(rules[0], "{a}, b");
    assert!(
        rules.iter().all(|rule| !rule.replace(['{', '}'], "").contains("a, b, a, b") || rule.contains("connect")),
        "{rules:?}"
    );
    assert!(rules.iter().any(|rule| rule.contains("connect") && rule.contains("leave")), "{rules:?}");
}

#[test]
fn a_rule_with_few_instances_is_a_hint_and_a_focus_leads_with_its_event() {
    let workspace = Workspace::from_text(
        &("begin work abort end\n".repeat(91) + &"begin work yes1 yes2 yes3 commit end\n".repeat(9)),
    )
    .unwrap();
    let commits = |saved: &SavedRule| saved.rule.to_string().contains("commit");
    assert_eq!(results(&workspace, &Query::default()).into_iter().find(commits).unwrap().standing, Some(Standing::Few));
    let focused = results(&workspace, &Query { focus: Some("commit".into()), ..Query::default() });
    assert_eq!(focused[0].rule.to_string(), "begin, work, yes1, yes2, yes3, {commit}, end");
}
