//! The boundary to JavaScript: conversions only. Types cross as [`Ts`], so their declarations are generated.

mod browser_file;
mod charts;
mod evidence;
mod learn;
mod search;
mod stored;
mod workspace;

use crate::view::Table;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

type Js<T> = Result<T, JsError>;

fn to_js<T: Tsify + Serialize>(value: &T) -> Js<Ts<T>> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    Ok(Ts::new_unchecked(value.serialize(&serializer)?))
}

fn all_to_js<T: Tsify + Serialize>(values: Vec<T>) -> Js<Vec<Ts<T>>> {
    values.iter().map(to_js).collect()
}

/// Through JSON, whose readers the module has anyway; a second set for JavaScript values would only add to its size.
fn from_js<T: Tsify + DeserializeOwned>(value: Ts<T>) -> Js<T> {
    let json = js_sys::JSON::stringify(&value.js_value()).ok().and_then(|json| json.as_string()).unwrap_or_default();
    serde_json::from_str(&json)
        .map_err(|error| JsError::new(error.to_string().split(" at line 1 column").next().unwrap_or("")))
}

fn written(table: Table, as_csv: bool) -> String {
    if as_csv { table.to_csv() } else { table.to_json() }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
