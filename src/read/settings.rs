use crate::macros::{apply, shared_type};
use std::collections::BTreeMap;

/// How a date such as `01/02/03` is meant.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

/// How a log is to be read. Whatever is left out is guessed. A field is a name, a column number from 1, or `none`.
#[apply(shared_type)]
#[derive(Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct ReadSettings {
    /// The name of a format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// A field, a regular expression, or `file`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_by: Option<String>,
    /// The field that names the event, or several joined by `+`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// The field that names the caller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// The field that names the callee or component.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
    /// The field by which a trace's events are ordered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// Needed only where the whole column leaves it open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// A regular expression whose named groups are the fields of each line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// The line that ends a trace in a file of one event per line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    /// Whether values in the event's text are masked, so that like messages are one kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub templates: Option<bool>,
    /// Whether a web log's images, scripts and styles stay in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_assets: bool,
    /// Kinds that match one of these regular expressions are hidden.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Kinds to hide, by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// New names for kinds. Kinds that get the same name are merged.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, string>"))]
    pub rename: BTreeMap<String, String>,
    /// For kinds to split, the field to split by; `*` splits a template into the wordings that it merged.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, string>"))]
    pub split: BTreeMap<String, String>,
}

impl ReadSettings {
    /// These settings, with `base` wherever they are silent.
    pub fn over(self, base: ReadSettings) -> Self {
        ReadSettings {
            format: self.format.or(base.format),
            trace_by: self.trace_by.or(base.trace_by),
            event: self.event.or(base.event),
            caller: self.caller.or(base.caller),
            callee: self.callee.or(base.callee),
            time: self.time.or(base.time),
            date_order: self.date_order.or(base.date_order),
            pattern: self.pattern.or(base.pattern),
            separator: self.separator.or(base.separator),
            templates: self.templates.or(base.templates),
            keep_assets: self.keep_assets || base.keep_assets,
            ignore: [base.ignore, self.ignore].concat(),
            hide: [base.hide, self.hide].concat(),
            rename: base.rename.into_iter().chain(self.rename).collect(),
            split: base.split.into_iter().chain(self.split).collect(),
        }
    }
}

pub(crate) fn compile(pattern: &str) -> crate::Result<regex::bytes::Regex> {
    regex::bytes::RegexBuilder::new(pattern).unicode(false).build().map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or("").trim_start_matches("error: ");
        crate::Error(format!("“{pattern}” is not a regular expression that can be used: {cause}."))
    })
}
