//! Looking around the log itself: its events, its kinds, and the flow of its paths.

use super::Workspace;
use crate::check::{ExcerptRow, RowRole};
use crate::error::Result;
use crate::log::{EventName, Kind, NONE};
use crate::macros::{apply, shared_type};
use crate::mine::{Direction, FlowNode, flow};
use crate::pattern::{BoundRule, Rule};
use crate::present::{Emphasis, Graph, GraphNode, Theme};
use crate::read::{KindRow, RawLine};
use crate::save::Table;
use crate::words::{count, percent};
use serde_json::json;
use std::cmp::Reverse;

/// One event of the log.
pub struct EventRow<'a> {
    /// Its line in its file.
    pub line: u64,
    /// Its trace's number, from 1.
    pub trace: usize,
    /// Its caller, callee and label.
    pub name: EventName<'a>,
}

/// A raw record beside what it became.
#[apply(shared_type)]
pub struct PreviewRow {
    /// The record.
    pub raw: RawLine,
    /// Its trace's key.
    pub trace: String,
    /// Its first events.
    pub events: Vec<String>,
}

/// Some of the kinds, commonest first.
#[apply(shared_type)]
pub struct KindPage {
    /// How many fit the filter.
    pub total: usize,
    /// Those asked for.
    pub rows: Vec<KindRow>,
}

/// A picture of the best-supported paths from one point.
#[apply(shared_type)]
pub struct Flow {
    /// Its boxes carry their number in `data-node`.
    pub svg: String,
    /// For each box, the path that ends or starts there.
    pub paths: Vec<Vec<String>>,
    /// That path as rule text.
    pub rules: Vec<Rule>,
}

impl Workspace {
    /// Every event, trace by trace.
    pub fn events(&self) -> impl Iterator<Item = EventRow<'_>> {
        let (log, files) = (self.log(), &self.0.reading.files);
        (0..log.traces.len()).flat_map(move |trace| {
            log.traces.range(trace).map(move |at| EventRow {
                line: files.line_of(log.place(trace, at)),
                trace: trace + 1,
                name: EventName::parse(log.name(log.traces.events[at])),
            })
        })
    }

    /// The events of a trace (from 1), from event `first` on.
    pub fn trace_rows(&self, trace: usize, first: usize, limit: usize) -> Vec<ExcerptRow> {
        let log = self.log();
        let Some(trace) = trace.checked_sub(1).filter(|&trace| trace < log.traces.len()) else { return vec![] };
        let row = |(event, at)| {
            ExcerptRow::new(
                RowRole::Context,
                log.name(log.traces.events[at]),
                event,
                self.0.reading.files.line_of(log.place(trace, at)),
            )
        };
        log.traces.range(trace).enumerate().skip(first).take(limit).map(row).collect()
    }

    /// The first records of the log that became events.
    pub fn preview(&self, limit: usize) -> Result<Vec<PreviewRow>> {
        let log = self.log();
        let first_events =
            |trace: usize| log.traces.range(trace).take(4 * limit).map(move |at| (log.place(trace, at), at, trace));
        let mut events: Vec<_> = (0..log.traces.len().min(limit)).flat_map(first_events).collect();
        events.sort_unstable();
        let records: Vec<_> = events.chunk_by(|a, b| a.0 == b.0).take(limit).collect();
        let raw = self.0.reading.files.fetch(&records.iter().map(|record| record[0].0).collect::<Vec<_>>(), 1)?;
        let row = |(record, raw): (&[(_, usize, usize)], Vec<RawLine>)| {
            let events = record.iter().take(12).map(|event| log.name(log.traces.events[event.1]).to_owned()).collect();
            Some(PreviewRow { raw: raw.into_iter().next()?, trace: log.trace_name(record[0].2), events })
        };
        Ok(records.into_iter().zip(raw).filter_map(row).collect())
    }

    /// The kinds as they were read, hidden ones too, whose names have `filter`.
    pub fn kinds(&self, filter: &str, offset: usize, limit: usize) -> KindPage {
        let (kinds, filter) = (&self.0.reading.kinds, filter.to_lowercase());
        let mut fitting: Vec<Kind> = (0..kinds.names.len() as Kind)
            .filter(|&kind| filter.is_empty() || kinds.names.text(kind).to_lowercase().contains(&filter))
            .collect();
        fitting.sort_by_key(|&kind| Reverse(kinds.events[kind as usize]));
        let row = |&kind: &Kind| KindRow {
            name: kinds.names.text(kind).to_owned(),
            events: kinds.events[kind as usize],
            hidden: kinds.kinds[kind as usize] == NONE,
        };
        KindPage { total: fitting.len(), rows: fitting.iter().skip(offset).take(limit).map(row).collect() }
    }

    /// All kinds as a table.
    pub fn kinds_table(&self) -> Table<'_> {
        let rows = self
            .kinds("", 0, usize::MAX)
            .rows
            .into_iter()
            .map(|kind| vec![json!(kind.name), json!(kind.events), json!(kind.hidden)]);
        Table::new(&["name", "events", "hidden"], rows)
    }

    /// The log's event names that have `text`, those whose label begins with it first, and then the commonest.
    pub fn complete(&self, text: &str, limit: usize) -> Vec<String> {
        let (log, text) = (self.log(), text.trim().to_lowercase());
        let mut names: Vec<_> = log
            .names
            .iter()
            .zip(&log.tallies)
            .filter(|(name, _)| name.to_lowercase().contains(&text))
            .take(50_000)
            .collect();
        names.sort_by_cached_key(|(name, tally)| {
            (!crate::present::short_label(name).to_lowercase().starts_with(&text), Reverse(tally.events))
        });
        names.into_iter().take(limit).map(|(name, _)| name.to_owned()).collect()
    }

    /// What comes after `root`, or what led to it. An empty root is the start or the end of every trace.
    pub fn flow(&self, root: &[String], direction: Direction, theme: Theme) -> Result<Flow> {
        let log = self.log();
        let root: Vec<Kind> = root.iter().map(|name| self.require_kind(name)).collect::<Result<_>>()?;
        let (nodes, unit) = (
            flow(log, &root, direction, log.traces.len().min(2) as u32),
            if self.summary().visits { "visit" } else { "trace" },
        );
        let mut paths = vec![root];
        for FlowNode { parent, kind, .. } in &nodes[1..] {
            let parts = [&paths[*parent][..], kind.as_slice()];
            paths.push(if direction == Direction::After { parts.concat() } else { [parts[1], parts[0]].concat() });
        }
        let widest = f64::from(nodes.iter().skip(1).map(|node| node.support).max().unwrap_or(1));
        let names = |path: &[Kind]| path.iter().map(|&kind| log.name(kind).to_owned()).collect::<Vec<_>>();
        let drawn = |node: &FlowNode| match node.kind {
            Some(kind) => GraphNode {
                name: log.name(kind).trim_start_matches("->").to_owned(),
                detail: format!(
                    "{} · {}",
                    count(node.support, unit),
                    percent(node.support.into(), nodes[node.parent].support.into())
                ),
                emphasis: Emphasis::None,
                parents: vec![node.parent],
                weight: f64::from(node.support) / widest,
            },
            None => {
                let name = if paths[0].is_empty() { format!("all {unit}s") } else { names(&paths[0]).join(" → ") };
                GraphNode { name, detail: count(node.support, unit), emphasis: Emphasis::Root, ..GraphNode::default() }
            }
        };
        let alternative = format!(
            "The commonest paths {}; the list has the same in words",
            if direction == Direction::After { "onwards" } else { "backwards" }
        );
        let svg = Graph {
            nodes: nodes.iter().map(drawn).collect(),
            alternative,
            mirrored: direction == Direction::Before,
            interactive: true,
        }
        .draw(theme);
        let rules = paths
            .iter()
            .map(|path| BoundRule { pattern: path.clone(), premise_steps: vec![] }.named(|kind| log.name(kind)))
            .collect();
        Ok(Flow { svg, paths: paths.iter().map(|path| names(path)).collect(), rules })
    }
}
