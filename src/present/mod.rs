//! Sequence charts: model, then layout, then SVG; and the same model as diagram source. `docs/charts.md` has the notation.

mod diagram;
mod exports;
mod graph;
mod layout;
mod sentence;
mod style;
mod svg;

pub(crate) use diagram::Diagram;
pub(crate) use graph::{Emphasis, Graph, GraphNode};
pub(crate) use sentence::{short_label, short_names};
pub use style::Theme;
pub(crate) use style::escape;
pub(crate) use svg::Live;

use crate::macros::{apply, shared_type};
use crate::pattern::Rule;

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
#[apply(shared_type)]
#[derive(Default, PartialEq)]
#[serde(default)]
pub struct Chart {
    /// The rule, or a pattern without a premise.
    pub rule: Rule,
    /// How often the whole happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub support: Option<u32>,
    /// How often the premise happens; for a path without one, the number of traces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub premise_support: Option<u32>,
    /// For a path, what its traces are called: `trace` or `visit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_of: Option<String>,
    /// Whether events without a caller are drawn as action boxes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub actions: bool,
    /// The first and last step of each stretch that runs in parallel.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parallel: Vec<(usize, usize)>,
    /// Where it is broken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// Shown above the sentence.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Shown below the counts.
    #[serde(skip_serializing_if = "String::is_empty")]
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
        Chart { rule, ..Chart::default() }
    }
}

impl Chart {
    /// The picture alone, for a page that shows the sentence and counts itself.
    pub fn picture(&self, theme: Theme) -> String {
        svg::draw(self, theme, None, None)
    }

    pub(crate) fn live_picture(&self, theme: Theme, live: &Live) -> String {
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
