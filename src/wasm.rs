//! The boundary to JavaScript: conversions only. Types cross as [`Ts`], so their declarations are generated.

use crate::learn::{Exercise, Grade, Lab, Moment, PlayStep, Played, Playground};
use crate::view::{
    Case, Detail, Direction, ExcerptRow, FaultGroup, Flow, KindPage, PreviewRow, RawLine, Row, Status, Summary,
    Suspect, Table,
};
use crate::{
    Audit, CaseSet, Chart, ChartFormat, Listing, Memory, Query, ReadSettings, RuleFile, Shared, Source, Theme,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, Read};
use std::rc::Rc;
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

crate::shared_types! {
    /// A chart with its words.
    pub struct Drawn {
        svg: String,
        sentence: String,
        counts: String,
    }

    /// A rule held against the log.
    pub struct Inspected {
        chart: Chart,
        faults: Vec<FaultGroup>,
        unknown_events: Vec<String>,
    }

    /// An audit without its findings, which are fetched a page at a time.
    pub struct AuditSummary {
        audit: Audit,
        findings: usize,
        failing: usize,
        /// The rules that hold clearly less often than they did.
        changed: Vec<crate::view::AuditedRule>,
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Each call into the browser costs about as much as reading 300 kB.
const FILE_CHUNK: usize = 8 << 20;

struct FileReader {
    file: web_sys::File,
    offset: f64,
    chunk: js_sys::Uint8Array,
    used: u32,
    /// Doubles up to [`FILE_CHUNK`], so that a look at a few lines reads little.
    next_size: usize,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.used == self.chunk.length() && self.offset < self.file.size() {
            let slice = self.file.slice_with_f64_and_f64(self.offset, self.offset + self.next_size as f64);
            let bytes = slice.and_then(|slice| web_sys::FileReaderSync::new()?.read_as_array_buffer(&slice));
            let bytes = bytes.map_err(|_| {
                io::Error::other("the browser can no longer read the file, which may have changed; open it again")
            })?;
            (self.chunk, self.used, self.next_size) =
                (js_sys::Uint8Array::new(&bytes), 0, FILE_CHUNK.min(2 * self.next_size));
            self.offset += f64::from(self.chunk.length());
        }
        let count = buffer.len().min((self.chunk.length() - self.used) as usize);
        self.chunk.subarray(self.used, self.used + count as u32).copy_to(&mut buffer[..count]);
        self.used += count as u32;
        Ok(count)
    }
}

impl Source for web_sys::File {
    fn name(&self) -> String {
        web_sys::File::name(self)
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(FileReader {
            file: self.clone(),
            offset: offset as f64,
            chunk: js_sys::Uint8Array::new_with_length(0),
            used: 0,
            next_size: 1 << 19,
        }))
    }
}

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

/// A search and its results.
#[wasm_bindgen]
pub struct Search(crate::Search);

#[wasm_bindgen]
impl Search {
    /// Works for a few milliseconds. Returns whether the search is over.
    pub fn step(&mut self) -> Js<bool> {
        Ok(self.0.step()?)
    }

    /// Runs to the end.
    pub fn finish(&mut self) -> Js<()> {
        Ok(self.0.finish(|_| Ok(()))?)
    }

    /// Ends it now. What was found stays.
    pub fn stop(&mut self) {
        self.0.stop();
    }

    /// How it stands.
    pub fn status(&self) -> Js<Ts<Status>> {
        to_js(&self.0.status())
    }

    /// How many results the listing has.
    pub fn count(&self, listing: Ts<Listing>) -> Js<usize> {
        Ok(self.0.count(&from_js(listing)?))
    }

    /// Up to `limit` results from `offset` on.
    pub fn rows(&self, listing: Ts<Listing>, offset: usize, limit: usize) -> Js<Vec<Ts<Row>>> {
        all_to_js(self.0.rows(&from_js(listing)?, offset, limit))
    }

    /// One result, with premise number `premise` marked.
    pub fn detail(&self, id: usize, premise: usize) -> Js<Option<Ts<Detail>>> {
        self.0.detail(id, premise).as_ref().map(to_js).transpose()
    }

    /// The oddest traces, once an overview is done.
    pub fn suspects(&self) -> Js<Vec<Ts<Suspect>>> {
        all_to_js(self.0.suspects())
    }

    /// The suspects, as CSV or JSON.
    #[wasm_bindgen(js_name = suspectsTable)]
    pub fn suspects_table(&self, csv: bool) -> String {
        written(self.0.suspects_table(), csv)
    }

    /// The listing, as CSV or JSON.
    pub fn table(&self, listing: Ts<Listing>, csv: bool) -> Js<String> {
        Ok(written(self.0.table(&from_js(listing)?), csv))
    }

    /// The rows as the command writes them. Streamed patterns and paths are then forgotten.
    #[wasm_bindgen(js_name = drainTsv)]
    pub fn drain_tsv(&mut self) -> Js<String> {
        let mut rows = Vec::new();
        self.0.drain_tsv(&Listing::default(), &mut rows);
        Ok(String::from_utf8(rows)?)
    }

    /// The text of a rules file.
    #[wasm_bindgen(js_name = ruleFile)]
    pub fn rule_file(&self) -> Js<String> {
        Ok(self.0.rule_file(&Listing::default())?.to_file())
    }

    /// One self-contained HTML file.
    pub fn report(&self, listing: Ts<Listing>, raw_lines: bool) -> Js<String> {
        Ok(self.0.report(&from_js(listing)?, raw_lines)?)
    }

    /// For a pool: the plan under way.
    #[wasm_bindgen(js_name = planName)]
    pub fn plan_name(&self) -> Option<String> {
        self.0.plan_name()
    }

    /// For a pool: how many helpers are worth starting now.
    #[wasm_bindgen(js_name = helpersWanted)]
    pub fn helpers_wanted(&mut self) -> usize {
        self.0.helpers_wanted()
    }

    /// For a pool: what a helper needs of the log.
    #[wasm_bindgen(js_name = packedCorpus)]
    pub fn packed_corpus(&mut self) -> Vec<u32> {
        self.0.packed_corpus()
    }

    /// For a pool: whether only the helpers have work left.
    #[wasm_bindgen(js_name = isWaiting)]
    pub fn is_waiting(&self) -> bool {
        self.0.is_waiting()
    }

    /// For a pool: the next task of `plan`, if there is one.
    pub fn claim(&mut self, plan: &str) -> Option<usize> {
        self.0.claim(plan)
    }

    /// For a pool: takes what a helper has found.
    pub fn deliver(&mut self, plan: &str, found: &[u32], finished_tasks: usize) {
        self.0.deliver(plan, found, finished_tasks);
    }
}

/// Runs tasks of another worker's search.
#[wasm_bindgen]
pub struct Helper(crate::workspace::Helper);

#[wasm_bindgen]
impl Helper {
    /// From a search's plan name and packed corpus.
    #[wasm_bindgen(constructor)]
    pub fn new(plan: &str, corpus: &[u32]) -> Js<Helper> {
        Ok(Helper(crate::workspace::Helper::new(plan, corpus)?))
    }

    /// Begins a claimed task.
    pub fn start(&mut self, task: usize) {
        self.0.miner.start(self.0.tasks[task]);
    }

    /// Works for a few milliseconds. Returns whether the task is done.
    pub fn step(&mut self) -> Js<bool> {
        self.0.miner.step()?;
        Ok(!self.0.miner.is_busy())
    }

    /// What was found since the last call, to be delivered.
    pub fn take(&mut self) -> Vec<u32> {
        self.0.miner.take().pack()
    }
}

/// A rule or path with its evidence.
#[wasm_bindgen]
pub struct Inspection(crate::Inspection);

#[wasm_bindgen]
impl Inspection {
    /// Its chart, counts and groups of violations.
    pub fn summary(&self) -> Js<Ts<Inspected>> {
        to_js(&Inspected {
            chart: self.0.chart.clone(),
            faults: self.0.faults.iter().take(200).cloned().collect(),
            unknown_events: self.0.unknown_events().to_vec(),
        })
    }

    /// One instance or violation.
    pub fn case(&self, set: Ts<CaseSet>, nth: usize) -> Js<Option<Ts<Case>>> {
        self.0.cases(from_js(set)?, nth).next().as_ref().map(to_js).transpose()
    }

    /// The number of the first violation in a trace (from 1).
    #[wasm_bindgen(js_name = firstBrokenIn)]
    pub fn first_broken_in(&self, trace: usize) -> Option<usize> {
        self.0.first_broken_in(trace)
    }

    /// A set of cases, as CSV or JSON.
    pub fn table(&self, set: Ts<CaseSet>, csv: bool) -> Js<String> {
        Ok(written(self.0.table(from_js(set)?), csv))
    }

    /// The rule beside one of its cases.
    pub fn playground(&self, set: Ts<CaseSet>, nth: usize) -> Js<Ts<Playground>> {
        to_js(&self.0.playground(from_js(set)?, nth))
    }
}

/// The outcome of a check.
#[wasm_bindgen]
pub struct Checked(Audit);

#[wasm_bindgen]
impl Checked {
    /// Everything but the findings.
    pub fn summary(&self) -> Js<Ts<AuditSummary>> {
        let Audit { traces, failed_traces, rules, findings } = &self.0;
        let audit = Audit { traces: *traces, failed_traces: *failed_traces, rules: rules.clone(), findings: vec![] };
        to_js(&AuditSummary {
            audit,
            findings: findings.len(),
            failing: findings.iter().filter(|finding| finding.fails).count(),
            changed: self.0.changed().cloned().collect(),
        })
    }

    /// Some findings: those that fail the check, and then the notes.
    pub fn findings(&self, offset: usize, limit: usize) -> Js<Vec<Ts<crate::view::Finding>>> {
        let those = |fails: bool| self.0.findings.iter().filter(move |finding| finding.fails == fails);
        those(true).chain(those(false)).skip(offset).take(limit).map(to_js).collect()
    }

    /// All findings, as CSV or JSON.
    pub fn table(&self, csv: bool) -> String {
        written(self.0.table(), csv)
    }
}

/// A chart's picture for a page, with its sentence and counts apart.
#[wasm_bindgen(js_name = drawChart)]
pub fn draw_chart(chart: Ts<Chart>, theme: Ts<Theme>) -> Js<Ts<Drawn>> {
    let chart = from_js(chart)?;
    to_js(&Drawn { svg: chart.picture(from_js(theme)?), sentence: chart.sentence(), counts: chart.counts() })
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

/// The text that follows `#/s/` in a link.
#[wasm_bindgen(js_name = toLink)]
pub fn to_link(shared: Ts<Shared>) -> Js<String> {
    Ok(from_js(shared)?.to_link())
}

/// What a link holds.
#[wasm_bindgen(js_name = fromLink)]
pub fn from_link(text: &str) -> Js<Ts<Shared>> {
    to_js(&Shared::from_link(text)?)
}

/// The most characters in a link that is safe to send.
#[wasm_bindgen(js_name = safeLinkLength)]
pub fn safe_link_length() -> usize {
    crate::limits::SAFE_LINK
}

/// A file in place of a link that would be too long.
#[wasm_bindgen(js_name = toSharedFile)]
pub fn to_shared_file(shared: Ts<Shared>) -> Js<String> {
    Ok(from_js(shared)?.to_file())
}

/// What such a file, or an exported SVG, holds.
#[wasm_bindgen(js_name = fromSharedFile)]
pub fn from_shared_file(text: &str) -> Js<Ts<Shared>> {
    to_js(&Shared::from_file(text)?)
}

/// Reading settings as a versioned file.
#[wasm_bindgen(js_name = toSettingsFile)]
pub fn to_settings_file(settings: Ts<ReadSettings>) -> Js<String> {
    Ok(from_js(settings)?.to_file())
}

/// The settings in such a file.
#[wasm_bindgen(js_name = fromSettingsFile)]
pub fn from_settings_file(text: &str) -> Js<Ts<ReadSettings>> {
    to_js(&ReadSettings::from_file(text)?)
}

/// The names that the `format` setting takes.
#[wasm_bindgen(js_name = formatNames)]
pub fn format_names() -> Vec<String> {
    crate::view::format_names()
}

/// Judges every trace of a playground.
#[wasm_bindgen]
pub fn play(playground: Ts<Playground>) -> Js<Ts<Played>> {
    to_js(&from_js(playground)?.play()?)
}

/// A playground after `time` events of one trace.
#[wasm_bindgen]
pub fn moment(playground: Ts<Playground>, trace: usize, time: usize, theme: Ts<Theme>) -> Js<Ts<Moment>> {
    to_js(&from_js(playground)?.moment(trace, time, from_js(theme)?)?)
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
