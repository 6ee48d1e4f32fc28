//! The one facade that the page, the command and other programs call.

mod audit;
mod browse;
mod inspect;
mod listing;
mod pool;
mod query;
mod report;
mod results;
mod search;

pub use audit::{Audit, AuditedRule, Finding, FindingKind};
pub use browse::{EventRow, Flow, KindPage, PreviewRow};
pub use inspect::{Case, CaseSet, FaultGroup, Inspection};
pub use listing::{Detail, Listing, Order, PremiseChoice, Row, Suspect};
#[cfg(target_arch = "wasm32")]
pub(crate) use pool::Helper;
pub use query::{Query, Wanted};
pub use search::{Search, Status};

use crate::error::Result;
use crate::log::{EventName, Kind, Log, MergedLog, NONE};
use crate::pattern::{BoundRule, Rule};
use crate::read::{self, ReadSettings, Reading, Source, Summary};
use crate::save::RuleFile;
use foldhash::HashMap;
use std::cell::OnceCell;
use std::rc::Rc;

struct Opened {
    reading: Reading,
    merged: OnceCell<MergedLog>,
    /// The kind with each label, or [`NONE`] where several have it.
    by_label: OnceCell<HashMap<String, Kind>>,
    /// Each kind's name as a cell of tab-separated values, with the tab before it.
    cells: OnceCell<Vec<Box<[u8]>>>,
}

/// A log that has been read. Cloning it is cheap.
#[derive(Clone)]
pub struct Workspace(Rc<Opened>);

/// A typed rule in the log's kinds. Events that the log does not have are numbered after those that it has.
struct Binding {
    rule: BoundRule,
    unknown: Vec<String>,
}

impl Workspace {
    /// Reads `sources` as one log. `progress` is told each count of stored bytes as it is read.
    pub fn open(sources: &[Rc<dyn Source>], settings: &ReadSettings, progress: &dyn Fn(u64)) -> Result<Self> {
        read::read(sources, settings, &[], progress).map(Workspace::new)
    }

    /// Reads a log given as text, guessing how.
    pub fn from_text(text: &str) -> Result<Self> {
        Workspace::open(&[Rc::new(read::Memory::new("text", text))], &ReadSettings::default(), &|_| {})
    }

    /// Reads a log the way that the log behind `rules` was read, as far as that fits and `settings` are silent.
    pub fn open_like(
        rules: &RuleFile,
        sources: &[Rc<dyn Source>],
        settings: &ReadSettings,
        progress: &dyn Fn(u64),
    ) -> Result<Self> {
        let known: Vec<&str> = rules.kinds.iter().map(|kind| EventName::parse(&kind.name).label).collect();
        let saved = rules.reading.clone();
        let ReadSettings { keep_assets, ignore, hide, rename, .. } = saved.clone();
        let portable =
            settings.clone().over(ReadSettings { keep_assets, ignore, hide, rename, ..ReadSettings::default() });
        let read = |settings: &ReadSettings| read::read(sources, settings, &known, progress);
        let (Some(format), detected) = (saved.format.as_deref(), read::detect_format(sources)?) else {
            return read(&portable).map(Workspace::new);
        };
        // These formats are told by their looks alone, so a short file may not be recognised.
        let is_open = |format: &str| ["lines", "texada", "plain", "pattern"].contains(&format);
        let applies = format == detected
            || format == "pattern"
            || (is_open(detected) && (is_open(format) && format != "texada" || detected == "lines"));
        let as_saved = applies.then(|| read(&settings.clone().over(saved.clone())));
        let mut reading = match as_saved {
            Some(Ok(reading)) => return Ok(Workspace::new(reading)),
            Some(Err(error)) => read(&portable).map_err(|_| error)?,
            None => read(&portable)?,
        };
        reading
            .summary
            .notices
            .push("The saved format or fields do not fit this log, so they were guessed afresh.".into());
        Ok(Workspace::new(reading))
    }

    fn new(reading: Reading) -> Self {
        Workspace(Rc::new(Opened {
            reading,
            merged: OnceCell::new(),
            by_label: OnceCell::new(),
            cells: OnceCell::new(),
        }))
    }

    /// How the files were understood.
    pub fn summary(&self) -> &Summary {
        &self.0.reading.summary
    }

    fn log(&self) -> &Log {
        &self.0.reading.log
    }

    fn merged(&self) -> &MergedLog {
        self.0.merged.get_or_init(|| MergedLog::new(self.log()))
    }

    /// By its name, or by a label that only one kind has.
    fn find_kind(&self, name: &str) -> Option<Kind> {
        let by_label = || {
            let mut kinds = HashMap::default();
            for (name, kind) in self.log().names.iter().zip(0..) {
                for label in [EventName::parse(name).label, crate::present::short_label(name)]
                    .into_iter()
                    .filter(|label| *label != name)
                {
                    kinds
                        .entry(label.to_owned())
                        .and_modify(|only| *only = if *only == kind { kind } else { NONE })
                        .or_insert(kind);
                }
            }
            kinds
        };
        self.log()
            .names
            .find(name)
            .or_else(|| self.0.by_label.get_or_init(by_label).get(name).copied().filter(|&kind| kind != NONE))
    }

    /// With `exactly`, a name must be the whole name, as it is in a saved rule.
    fn bind(&self, rule: &Rule, exactly: bool) -> Binding {
        let mut unknown = crate::log::Names::default();
        let find = |event: &str| if exactly { self.log().names.find(event) } else { self.find_kind(event) };
        let rule = BoundRule::new(rule, |event| {
            find(event).unwrap_or_else(|| self.log().names.len() as Kind + unknown.intern(event))
        });
        Binding { rule, unknown: unknown.iter().map(str::to_owned).collect() }
    }
}

impl Binding {
    fn name<'a>(&'a self, log: &'a Log, kind: Kind) -> &'a str {
        (kind as usize).checked_sub(log.names.len()).map_or_else(|| log.name(kind), |nth| &self.unknown[nth])
    }
}
