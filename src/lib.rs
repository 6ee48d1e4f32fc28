//! Tracelore reads a log, finds the rules that it follows, draws them as sequence charts, and shows where they break.
//!
//! Everything starts from a [`Workspace`], which is one log that has been read:
//!
//! ```
//! use tracelore::{CaseSet, ChartFormat, Listing, Query, Theme, Workspace};
//!
//! let log = "lock write unlock\n".repeat(59) + "lock write\n";
//! let workspace = Workspace::from_text(&log)?;
//!
//! let mut overview = workspace.search(&Query::default(), 1)?;
//! overview.finish(|_| Ok(()))?;
//! let best = overview.results(&Listing::default()).next().unwrap();
//! assert_eq!(best.rule.to_string(), "{lock}, write, unlock");
//!
//! let inspection = workspace.inspect(&best.rule, false)?;
//! let fault = inspection.cases(CaseSet::Broken, 0).next().unwrap();
//! assert_eq!((fault.line, fault.what.as_deref()), (60, Some("“unlock” is missing after “write”")));
//! assert!(inspection.chart.export(ChartFormat::Svg, Theme::Light).starts_with("<svg"));
//! # Ok::<(), tracelore::Error>(())
//! ```
//!
//! The types that those calls take and return are in [`view`]; the playground is in [`learn`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod check;
mod discover;
mod error;
pub mod learn;
pub mod limits;
mod log;
mod macros;
mod mine;
mod pattern;
mod present;
mod read;
mod save;
#[cfg(target_arch = "wasm32")]
mod wasm;
#[doc(hidden)]
pub mod words;
mod work;
mod workspace;

pub use error::{Error, Result};
pub use mine::Target;
pub use pattern::Rule;
pub use present::{Chart, ChartFormat, Theme};
pub use read::{Memory, ReadSettings, Source};
pub use save::{RuleFile, Shared};
pub use workspace::{Audit, CaseSet, Inspection, Listing, Query, Search, Wanted, Workspace};

/// The plain data within queries, settings and results.
pub mod view {
    pub use crate::check::{ExcerptRow, RowRole};
    pub use crate::discover::Standing;
    pub use crate::log::EventName;
    pub use crate::mine::Direction;
    pub use crate::pattern::{Share, Step, Support};
    pub use crate::present::Mark;
    pub use crate::read::{AccountEntry, DateOrder, Fate, KeyChoice, KindRow, RawLine, Summary, format_names};
    pub use crate::save::{KnownKind, SavedRule, Table};
    pub use crate::workspace::{
        AuditedRule, Case, Detail, EventRow, FaultGroup, Finding, FindingKind, Flow, KindPage, Order, PremiseChoice,
        PreviewRow, Row, Status, Suspect,
    };
}
