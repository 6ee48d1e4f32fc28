//! The playground, exercises and labs.

use super::{Js, from_js, to_js};
use crate::Theme;
use crate::learn::{Exercise, Grade, Lab, Moment, PlayStep, Played, Playground};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// Judges every trace of a playground.
#[wasm_bindgen]
pub fn play(playground: Ts<Playground>) -> Js<Ts<Played>> {
    to_js(&from_js(playground)?.play()?)
}

/// A playground after `time` events of one trace.
#[wasm_bindgen]
pub fn moment(
    playground: Ts<Playground>,
    trace: usize,
    time: usize,
    theme: Ts<Theme>,
    room: Option<u32>,
) -> Js<Ts<Moment>> {
    to_js(&from_js(playground)?.moment_within(trace, time, from_js(theme)?, room)?)
}

/// The text of a playground chart with these steps.
#[wasm_bindgen(js_name = chartText)]
pub fn chart_text(steps: Vec<Ts<PlayStep>>) -> Js<String> {
    Ok(Playground::chart_text(&steps.into_iter().map(from_js).collect::<Js<Vec<_>>>()?))
}

/// Grades an answer.
#[wasm_bindgen]
pub fn grade(exercise: Ts<Exercise>, answer: &str) -> Js<Ts<Grade>> {
    to_js(&from_js(exercise)?.grade(answer)?)
}

/// Draws a miner's structure for a small log.
#[wasm_bindgen(js_name = drawLab)]
pub fn draw_lab(lab: Ts<Lab>, theme: Ts<Theme>) -> Js<String> {
    Ok(from_js(lab)?.draw(from_js(theme)?)?)
}
