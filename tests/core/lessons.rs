use serde_json::{Value, from_value};
use tracelore::Theme;
use tracelore::learn::{Exercise, Lab, Playground};

#[test]
fn every_example_runs_every_model_answer_is_right_and_every_wrong_one_gets_a_counterexample() {
    let mut verdicts = String::new();
    let mut paths: Vec<_> = std::fs::read_dir("www/lessons").unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(paths.len() >= 10);
    for path in paths {
        let lesson: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let blocks = lesson["blocks"].as_array().unwrap();
        assert!(blocks.last().unwrap().get("exercise").is_some(), "{path:?} must end in an exercise");
        for block in blocks {
            if let Ok(playground) = from_value::<Playground>(block["playground"].clone()) {
                let played = playground.play().unwrap();
                verdicts += &format!(
                    "{}: {:?}\n",
                    lesson["title"],
                    played.traces.iter().map(|trace| trace.verdict).collect::<Vec<_>>()
                );
            } else if let Ok(lab) = from_value::<Lab>(block["lab"].clone()) {
                assert!(lab.draw(Theme::Light).unwrap().contains("<text"));
            } else if let Ok(exercise) = from_value::<Exercise>(block["exercise"].clone()) {
                let [model, wrong] =
                    ["answer", "wrongAnswer"].map(|name| exercise.grade(block[name].as_str().unwrap()).unwrap());
                assert!(
                    model.right && !wrong.right,
                    "{}: {} / {}",
                    exercise.prompt,
                    model.explanation,
                    wrong.explanation
                );
                assert!(!wrong.counterexample.unwrap().play().unwrap().traces.is_empty());
            } else {
                assert!(block["text"].is_string(), "{path:?}: {block}");
            }
        }
    }
    // The lessons' prose describes these verdicts.
    insta::assert_snapshot!(verdicts);
}
