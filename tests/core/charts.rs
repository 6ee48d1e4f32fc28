use crate::support::seeded;
use proptest::prelude::*;
use regex::bytes::RegexBuilder;
use tracelore::view::{Mark, Step};
use tracelore::{Chart, ChartFormat, Rule, Shared, Theme};
use unicode_width::UnicodeWidthChar;

fn chart(rule: &str) -> Chart {
    rule.parse::<Rule>().unwrap().into()
}

fn captures(pattern: &str, text: &str) -> Vec<Vec<String>> {
    let regex = RegexBuilder::new(pattern).unicode(false).build().unwrap();
    regex
        .captures_iter(text.as_bytes())
        .map(|found| {
            found.iter().skip(1).map(|part| String::from_utf8_lossy(part.unwrap().as_bytes()).into()).collect()
        })
        .collect()
}

/// The left, top, right and bottom of each line of text, in a 13 px font whose cells are 0.61 em wide.
fn text_boxes(svg: &str) -> Vec<[f64; 4]> {
    let lines = captures(r#"<(?:text|tspan) x="(-?\d+)" y="(-?\d+)"[^>]*>([^<]+)"#, svg);
    let place = |line: Vec<String>| {
        let cells: usize = quick_xml::escape::unescape(&line[2]).unwrap().chars().map(|c| c.width().unwrap()).sum();
        let (x, y) = (line[0].parse::<f64>().unwrap(), line[1].parse::<f64>().unwrap());
        [x, y - 11.0, x + cells as f64 * 0.61 * 13.0, y + 3.0]
    };
    lines.into_iter().map(place).collect()
}

fn charts() -> impl Strategy<Value = Chart> {
    let party = prop_oneof![Just(String::new()), "[a-f]", "[a-c]{20,40}", "[界面]{1,30}"];
    let label = prop_oneof!["[a-c]", "[a-z <&\n]{1,70}x", "[界😀a]{1,40}", "[a-z/]{200,400}"];
    let step = (party.clone(), party, label, any::<bool>(), prop_oneof![4 => Just(1), 1 => 2..9usize]);
    (prop::collection::vec(step, 1..14), any::<bool>(), "[a-z ]{0,120}", 0..14usize, 0..9usize).prop_map(
        |(steps, actions, title, at, length)| {
            let steps = steps.into_iter().flat_map(|(caller, callee, label, premise, times)| {
                vec![Step { event: format!("{caller}->{callee}:{label}"), premise }; times]
            });
            let marks = vec![Mark { step: at, text: "missing in 1,234".into() }];
            Chart {
                rule: Rule { steps: steps.collect() },
                actions,
                title,
                marks,
                parallel: vec![(at, at + length)],
                support: Some(3),
                premise_support: Some(4),
                ..Chart::default()
            }
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_label_overlaps_another_or_leaves_the_picture(chart in charts()) {
        let svg = chart.export(ChartFormat::Svg, Theme::Light);
        let size: Vec<f64> = captures(r#"width="(\d+)" height="(\d+)""#, &svg)[0].iter().map(|number| number.parse().unwrap()).collect();
        let boxes = text_boxes(&svg);
        prop_assert!(boxes.len() > 3);
        for (nth, a) in boxes.iter().enumerate() {
            prop_assert!(a[0] >= 0.0 && a[1] >= 0.0 && a[2] <= size[0] && a[3] <= size[1], "{:?} leaves {:?}", a, size);
            for b in &boxes[..nth] {
                prop_assert!(a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1], "{:?} overlaps {:?}", a, b);
            }
        }
    }
}

#[test]
fn each_element_of_the_notation_is_as_it_was() {
    let marks = vec![Mark { step: 4, text: "missing in 2".into() }];
    let calls = Chart {
        marks,
        support: Some(8),
        premise_support: Some(10),
        ..chart("->a:enter, {a->b:call}, b->b:think, {b->a:reply}, Store.save")
    };
    let boxes = Chart {
        actions: true,
        parallel: vec![(1, 2)],
        ..chart("{->web:start}, ->db:left, ->cache:right, tick, tick, tick, tick")
    };
    for (name, chart, theme) in [
        ("calls_and_bands", &calls, Theme::Light),
        ("prechart_actions_and_frames", &boxes, Theme::Dark),
        ("bare_pattern", &chart("a, b"), Theme::Print),
    ] {
        insta::assert_snapshot!(name, chart.picture(theme));
    }
    let sources = [ChartFormat::Mermaid, ChartFormat::Plantuml, ChartFormat::Mscgen]
        .map(|format| calls.export(format, Theme::Light) + &boxes.export(format, Theme::Light));
    insta::assert_snapshot!("diagram_sources", sources.concat());
}

#[test]
fn the_hexagon_is_drawn_only_for_a_prefix_premise() {
    let has_hexagon = |rule| chart(rule).picture(Theme::Light).contains("prechart");
    assert_eq!(["{a}, {b}, c", "a, {b}, c", "{a}, b, {c}", "a, b"].map(has_hexagon), [true, false, false, false]);
}

#[test]
fn lifelines_are_ordered_to_keep_arrows_short() {
    let picture = chart("a->b:one, a->c:two, c->a:three, a->c:four").picture(Theme::Light);
    assert_eq!(captures(r#"font-weight="700">(\w)<"#, &picture).concat(), ["a", "c", "b"]);
}

#[test]
fn a_long_loop_folds_and_an_exported_picture_reopens() {
    let long = Chart { title: "</svg><script>".into(), ..chart("{start}, {{ a, b }} x 100000, end") };
    let svg = long.export(ChartFormat::Svg, Theme::Light);
    assert!(svg.len() < 6000 && svg.contains("× 100,000") && !svg.contains("<script"));
    assert!(Shared::from_file(&svg).unwrap().charts == [long]);
}
