//! Reading a log, and what can be asked of it.

use super::evidence::{Checked, Inspection};
use super::search::Search;
use super::{Js, all_to_js, from_js, to_js, written};
use crate::view::{Direction, ExcerptRow, Flow, KindPage, PreviewRow, RawLine, Summary};
use crate::{Memory, Query, ReadSettings, RuleFile, Source, Theme};
use std::rc::Rc;
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A log that has been read.
#[wasm_bindgen]
pub struct Workspace(crate::Workspace);

#[wasm_bindgen]
impl Workspace {
    /// Reads files in a Web Worker. With `like`, the text of a rules file, they are read as its log was.
    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(
        files: Vec<web_sys::File>,
        settings: Ts<ReadSettings>,
        like: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "(bytes: number) => void")] progress: js_sys::Function,
    ) -> Js<Workspace> {
        let sources: Vec<Rc<dyn Source>> = files.into_iter().map(|file| Rc::new(file) as Rc<dyn Source>).collect();
        let progress = |bytes: u64| _ = progress.call1(&JsValue::NULL, &(bytes as f64).into());
        Workspace::open(&sources, Some(settings), like, &progress)
    }

    /// Reads a log from memory, plain or gzipped. With `like`, the text of a rules file, it is read as that one's log was.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        settings: Option<Ts<ReadSettings>>,
        like: Option<String>,
    ) -> Js<Workspace> {
        Workspace::open(&[Rc::new(Memory::new(name, bytes))], settings, like, &|_| {})
    }

    fn open(
        sources: &[Rc<dyn Source>],
        settings: Option<Ts<ReadSettings>>,
        like: Option<String>,
        progress: &dyn Fn(u64),
    ) -> Js<Workspace> {
        let settings = settings.map(from_js).transpose()?.unwrap_or_default();
        Ok(Workspace(match like {
            Some(rules) => crate::Workspace::open_like(&RuleFile::from_file(&rules)?, sources, &settings, progress)?,
            None => crate::Workspace::open(sources, &settings, progress)?,
        }))
    }

    /// How the files were understood.
    pub fn summary(&self) -> Js<Ts<Summary>> {
        to_js(self.0.summary())
    }

    /// The first records beside what they became.
    pub fn preview(&self, limit: usize) -> Js<Vec<Ts<PreviewRow>>> {
        all_to_js(self.0.preview(limit)?)
    }

    /// The kinds of event whose names have `filter`, commonest first.
    pub fn kinds(&self, filter: &str, offset: usize, limit: usize) -> Js<Ts<KindPage>> {
        to_js(&self.0.kinds(filter, offset, limit))
    }

    /// All kinds, as CSV or JSON.
    #[wasm_bindgen(js_name = kindsTable)]
    pub fn kinds_table(&self, csv: bool) -> String {
        written(self.0.kinds_table(), csv)
    }

    /// Event names that have `text`.
    pub fn complete(&self, text: &str, limit: usize) -> Vec<String> {
        self.0.complete(text, limit)
    }

    /// Some events of a trace (from 1).
    #[wasm_bindgen(js_name = traceRows)]
    pub fn trace_rows(&self, trace: usize, first: usize, limit: usize) -> Js<Vec<Ts<ExcerptRow>>> {
        all_to_js(self.0.trace_rows(trace, first, limit))
    }

    /// The raw text around an event of a trace.
    #[wasm_bindgen(js_name = rawLines)]
    pub fn raw_lines(&self, trace: usize, event: u32) -> Js<Vec<Ts<RawLine>>> {
        all_to_js(self.0.raw_lines(trace, event)?)
    }

    /// What comes after `root`, or what led to it.
    pub fn flow(&self, root: Vec<String>, direction: Ts<Direction>, theme: Ts<Theme>) -> Js<Ts<Flow>> {
        to_js(&self.0.flow(&root, from_js(direction)?, from_js(theme)?)?)
    }

    /// Prepares a search that up to `workers` may share.
    pub fn search(&self, query: Ts<Query>, workers: Option<usize>) -> Js<Search> {
        Ok(Search(self.0.search(&from_js(query)?, workers.unwrap_or(1))?))
    }

    /// Holds one rule, or one path, against the log.
    pub fn inspect(&self, rule: &str, path: Option<bool>) -> Js<Inspection> {
        let is_path = path.unwrap_or(false);
        Ok(Inspection(self.0.inspect(&crate::Rule::parse_steps(rule, None)?.0, is_path)?))
    }

    /// Holds the log against the text of a rules file, or of typed rules.
    pub fn check(&self, rules: &str) -> Js<Checked> {
        Ok(Checked(self.0.check(&RuleFile::from_file(rules)?)?))
    }
}

/// The names that the `format` setting takes.
#[wasm_bindgen(js_name = formatNames)]
pub fn format_names() -> Vec<String> {
    crate::view::format_names()
}
