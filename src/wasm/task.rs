//! A long computation, for a caller that must stay responsive.

use super::Js;
use wasm_bindgen::prelude::*;

/// Work that runs a few milliseconds at a time. To stop it, free it.
#[wasm_bindgen]
pub struct Task(Box<dyn FnMut() -> Option<crate::Result<JsValue>>>);

impl Task {
    pub(super) fn new<T: 'static, Out: Into<JsValue> + 'static>(
        mut task: crate::Task<T>,
        convert: fn(T) -> Out,
    ) -> Self {
        Task(Box::new(move || Some(task.step()?.map(|outcome| convert(outcome).into()))))
    }
}

#[wasm_bindgen]
impl Task {
    /// Works for a few milliseconds. Returns the outcome once, when it is there, and else nothing.
    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn step(&mut self) -> Js<JsValue> {
        Ok(self.0().transpose()?.unwrap_or(JsValue::UNDEFINED))
    }
}
