//! Sequence charts: model, then layout, then SVG; and the same model as diagram source. `docs/charts.md` has the notation.

mod diagram;
mod exports;
mod json;
mod layout;
mod lifelines;
mod sentence;
mod svg;

pub(super) use svg::Live;

use super::style::Theme;
use crate::macros::{apply, shared_type};
use crate::scenario::{Rule, Scenario};
use serde::{Deserialize, Serialize};

/// A note on one step, such as “missing in 2”.
#[apply(shared_type)]
#[derive(PartialEq)]
pub struct Mark {
    /// The step, from 0.
    pub step: usize,
    /// A few words.
    pub text: String,
}

/// Everything that a chart shows. It is all that a link discloses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "json::ChartJson", into = "json::ChartJson")]
pub struct Chart {
    /// What it draws. It must be [valid](Scenario::validate).
    pub scenario: Scenario,
    /// How often the whole happens.
    pub support: Option<u32>,
    /// How often the premise happens; for a path without one, the number of traces.
    pub premise_support: Option<u32>,
    /// For a path, what its traces are called: `trace` or `visit`.
    pub path_of: Option<String>,
    /// Whether events without a caller are drawn as action boxes.
    pub actions: bool,
    /// Where it is broken.
    pub marks: Vec<Mark>,
    /// Shown above the sentence.
    pub title: String,
    /// Shown below the counts.
    pub note: String,
}

/// What a chart can be written as.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum ChartFormat {
    /// A picture that carries its rule.
    Svg,
    /// Mermaid source.
    Mermaid,
    /// PlantUML source.
    Plantuml,
    /// MscGen source.
    Mscgen,
}

impl From<Rule> for Chart {
    fn from(rule: Rule) -> Self {
        Scenario::from(&rule).into()
    }
}

impl From<Scenario> for Chart {
    fn from(scenario: Scenario) -> Self {
        Chart { scenario, ..Chart::default() }
    }
}

impl Chart {
    /// Its steps as a rule, in the order in which they are drawn.
    pub fn rule(&self) -> Rule {
        self.scenario.rule()
    }

    /// The picture alone, for a page that shows the sentence and counts itself.
    pub fn picture(&self, theme: Theme) -> String {
        svg::draw(self, theme, None, None)
    }

    pub(super) fn live_picture(&self, theme: Theme, live: &Live) -> String {
        svg::draw(self, theme, None, Some(live))
    }

    /// `carried` goes into an SVG as it is, for reopening it.
    pub(crate) fn write(&self, format: ChartFormat, theme: Theme, carried: &str) -> String {
        match format {
            ChartFormat::Svg => svg::draw(self, theme, Some(carried), None),
            ChartFormat::Mermaid => exports::mermaid(self),
            ChartFormat::Plantuml => exports::plantuml(self),
            ChartFormat::Mscgen => exports::mscgen(self),
        }
    }
}
