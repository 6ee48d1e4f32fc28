//! Everything that people read or look at: words for errors, notices and findings; charts; tables; and the report.

mod audience;
mod audit;
pub(crate) mod browse;
mod chart;
mod errors;
pub(crate) mod event;
mod excerpt;
mod faults;
mod grading;
mod graph;
mod inspection;
mod lab;
mod listing;
mod narrate;
mod notices;
mod playground;
mod report;
mod style;
mod summary;
mod table;
mod tsv;

pub use audience::Audience;
pub use audit::{Audit, AuditedRule, Finding, FindingKind, Findings};
pub use browse::{EventRow, Flow, KindPage, KindRow, PreviewRow};
pub use chart::{Chart, ChartFormat, Mark};
pub use event::{EventDetail, FieldValue};
pub use excerpt::{ExcerptRow, RowRole};
pub use grading::Grade;
pub use inspection::{Case, CaseSet, FaultGroup, Inspection};
pub use lab::{Lab, LabView};
pub use listing::{Detail, PremiseChoice, Row, Status, Suspect};
pub use playground::{AttemptRow, Cell, Moment, PlayStep, Played, PlayedTrace};
pub use style::Theme;
pub use summary::{AccountEntry, KeyChoice, Summary};
pub use table::Table;
