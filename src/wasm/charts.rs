//! Drawing and exporting charts.

use super::{Js, from_js, to_js};
use crate::macros::{apply, shared_type};
use crate::{Chart, ChartFormat, Theme};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A chart with its words.
#[apply(shared_type)]
pub struct Drawn {
    svg: String,
    sentence: String,
    counts: String,
}

/// A chart's picture for a page, with its sentence and counts apart. `handles` makes its parts buttons, and one that is
/// wider than `room` pixels is packed.
#[wasm_bindgen(js_name = drawChart)]
pub fn draw_chart(chart: Ts<Chart>, theme: Ts<Theme>, handles: Option<bool>, room: Option<u32>) -> Js<Ts<Drawn>> {
    let (chart, theme) = (from_js(chart)?, from_js(theme)?);
    let svg = chart.picture_within(theme, room, handles == Some(true));
    to_js(&Drawn { svg, sentence: chart.sentence(), counts: chart.counts() })
}

/// A chart as a file that stands alone.
#[wasm_bindgen(js_name = exportChart)]
pub fn export_chart(chart: Ts<Chart>, format: Ts<ChartFormat>, theme: Option<Ts<Theme>>) -> Js<String> {
    Ok(from_js(chart)?.export(from_js(format)?, theme.map(from_js).transpose()?.unwrap_or_default()))
}

/// An event's name as it is written in a rule.
#[wasm_bindgen(js_name = eventText)]
pub fn event_text(name: &str) -> String {
    crate::view::Step::new(name, false).to_string()
}
