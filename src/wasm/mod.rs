//! The boundary to JavaScript: conversions only. Types cross as [`Ts`], so their declarations are generated.

mod browser_file;
mod charts;
mod evidence;
mod learn;
mod pool;
mod scenarios;
mod search;
mod stored;
mod task;
mod workspace;

use crate::error::Limit;
use crate::view::Table;
use crate::{Audience, Error, limits};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::io;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

thread_local! {
    static AUDIENCE: Cell<Audience> = const { Cell::new(Audience::Command) };
}

/// Says who will read the errors and notices of this module from now on.
#[wasm_bindgen(js_name = setAudience)]
pub fn set_audience(audience: Ts<Audience>) -> Js<()> {
    from_js(audience).map(|audience| AUDIENCE.set(audience))
}

/// The message of a JavaScript error.
pub struct Thrown(String);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Thrown(error.words(AUDIENCE.get()))
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        JsError::new(&thrown.0).into()
    }
}

fn thrown(error: impl ToString) -> Thrown {
    Thrown(error.to_string())
}

type Js<T> = Result<T, Thrown>;

fn to_js<T: Tsify + Serialize>(value: &T) -> Js<Ts<T>> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    Ok(Ts::new_unchecked(value.serialize(&serializer).map_err(thrown)?))
}

fn all_to_js<T: Tsify + Serialize>(values: Vec<T>) -> Js<Vec<Ts<T>>> {
    values.iter().map(to_js).collect()
}

/// Through JSON, whose readers the module has anyway; a second set for JavaScript values would only add to its size.
fn from_js<T: Tsify + DeserializeOwned>(value: Ts<T>) -> Js<T> {
    let json = js_sys::JSON::stringify(&value.js_value()).ok().and_then(|json| json.as_string()).unwrap_or_default();
    serde_json::from_str(&json)
        .map_err(|error| thrown(error.to_string().split(" at line 1 column").next().unwrap_or("")))
}

/// Text that must fit in one JavaScript string.
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > limits::TABLE_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn written(table: Table, as_csv: bool) -> Js<String> {
    let mut text = Bounded(vec![]);
    if as_csv { table.write_csv(&mut text) } else { table.write_json(&mut text) }.or(Err(Error::from(Limit::Table)))?;
    String::from_utf8(text.0).map_err(thrown)
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
