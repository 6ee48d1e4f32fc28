//! Any text as a rule, a rules file, a playground, a link or a shared file.

#![no_main]

use tracelore::learn::Playground;
use tracelore::{Chart, ChartFormat, Rule, RuleFile, Shared, Theme, Workspace};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let (Ok(rules), Ok(log)) = (RuleFile::from_file(text), Workspace::from_text("a b c\na c b b\n")) {
        _ = log.check(&rules).map(|audit| audit.junit());
    }
    let mut charts: Vec<Chart> = [Shared::from_link(text), Shared::from_file(text)]
        .into_iter()
        .flatten()
        .flat_map(|shared| shared.charts)
        .collect();
    if let Some(rule) = text.parse::<Rule>().ok().filter(|rule| rule.steps.len() < 500) {
        assert_eq!(rule.to_string().parse::<Rule>().as_ref(), Ok(&rule));
        charts.push(rule.into());
    }
    for chart in charts.iter().filter(|chart| chart.scenario.steps().count() < 500) {
        _ = [ChartFormat::Svg, ChartFormat::Mermaid].map(|format| chart.export(format, Theme::Light));
        _ = chart.picture_within(Theme::Light, Some(text.len() as u32), true);
    }
    let (chart, traces) = text.split_once('\n').unwrap_or((text, ""));
    let playground = Playground { chart: chart.into(), traces: traces.into(), ..Playground::default() };
    _ = (playground.play(), playground.moment(0, text.len() % 5, Theme::Light));
});
