//! JSON values as tracing systems write them, which is not always as their schemas say.

use std::borrow::Cow;

/// A JSON value that may be written as text or as a number.
#[derive(serde::Deserialize, Default)]
#[serde(transparent)]
pub struct Scalar<'a>(#[serde(borrow)] Option<&'a serde_json::value::RawValue>);

impl<'a> Scalar<'a> {
    pub fn text(&self) -> &'a str {
        self.0.map_or("", |raw| raw.get().trim_matches('"'))
    }

    /// With its escapes undone; empty for an array or an object.
    pub fn scalar(&self) -> Cow<'a, str> {
        match self.0.map_or("", |raw| raw.get()) {
            json if json.starts_with(['[', '{']) => "".into(),
            json if json.contains('\\') => serde_json::from_str::<String>(json).unwrap_or_default().into(),
            _ => self.text().into(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// Exact, where a float would round nanoseconds.
    pub fn times(&self, unit: i64) -> i64 {
        self.text()
            .parse::<i64>()
            .map_or_else(|_| (self.number().unwrap_or(0.0) * unit as f64) as i64, |whole| whole.saturating_mul(unit))
    }
}

/// A JSON string that may be null or absent.
#[derive(serde::Deserialize, Default)]
#[serde(transparent)]
pub struct Text(Option<String>);

impl Text {
    pub fn get(&self) -> &str {
        self.0.as_deref().unwrap_or("")
    }
}
