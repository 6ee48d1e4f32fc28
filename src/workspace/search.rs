//! A running search. It advances in steps of a few milliseconds, and its results can be read between any two.

use super::pool::Mining;
use super::results::Results;
use super::{Listing, Query, Wanted, Workspace};
use crate::discover::{Overview, overview};
use crate::error::Result;
use crate::limits;
use crate::macros::{apply, shared_type};
use crate::mine::{Mined, Pairing, Plan, Spec, choose_support};
use crate::pattern::Found;
use crate::words::{count, number};
use crate::work::{Job, STEP};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// How a search stands.
#[apply(shared_type)]
pub struct Status {
    /// Whether nothing more will come.
    pub done: bool,
    /// How many groups, patterns or paths it holds.
    pub found: usize,
    /// The share of its tasks that are finished, where that is known.
    pub progress: Option<f64>,
    /// The minimum support as a count, once it is known.
    pub min_support: Option<u32>,
    /// If the results are incomplete: why, and what to try.
    pub partial: Option<String>,
}

/// What one try may cost while a support is being chosen: about a second.
const TRY_BUDGET: u64 = 400_000_000;

pub(super) enum Phase {
    Overview(Job<'static, ()>),
    ChoosingSupport(Job<'static, Result<Mined>>),
    /// Between two plans, or after the last.
    Next,
    Mining(Box<Mining>),
    Subsuming(Job<'static, Pairing>),
    Done,
}

/// A search and its results.
pub struct Search {
    pub(super) workspace: Workspace,
    pub(super) query: Query,
    pub(super) phase: Phase,
    pub(super) results: Results,
    specs: VecDeque<Spec>,
    pub(super) workers: usize,
    min_support: Option<u32>,
    partial: Option<String>,
    /// The groups in order, with the listing and the number of groups that it was made for.
    pub(super) sorted: RefCell<Option<(Listing, usize, Vec<u32>)>>,
}

impl Workspace {
    /// Prepares a search that up to `workers` may share. Nothing is searched until it is stepped or finished.
    pub fn search(&self, query: &Query, workers: usize) -> Result<Search> {
        let (mut specs, workspace) = (query.specs(self)?, self.clone());
        let mut results = Results::Found(Found::default());
        let phase = if query.wanted == Wanted::Overview {
            let focus = query.focus.as_deref().map(|name| self.require_kind(name)).transpose()?;
            let shown = Rc::new(RefCell::new(Overview::default()));
            results = Results::Overview(shown.clone());
            Phase::Overview(Job::new(|meter| async move {
                overview(workspace.log(), workspace.merged(), focus, &shown, &meter).await
            }))
        } else if query.min_support.is_none() {
            let (specs, enough) = (std::mem::take(&mut specs), if query.is_about_paths() { 150 } else { 500 });
            let floor = if query.is_about_paths() && self.log().traces.len() == 1 { 1 } else { 2 };
            let budget = TRY_BUDGET.max(40 * self.log().traces.events.len() as u64);
            Phase::ChoosingSupport(Job::new(|meter| async move {
                choose_support(workspace.log(), &specs, floor, enough, budget, &meter).await
            }))
        } else {
            Phase::Next
        };
        let (min_support, specs) = (specs.first().map(|spec| spec.min_support), specs.into());
        let (workspace, query, workers) = (self.clone(), query.clone(), workers.max(1));
        Ok(Search {
            workspace,
            query,
            phase,
            results,
            specs,
            workers,
            min_support,
            partial: None,
            sorted: RefCell::default(),
        })
    }
}

impl Search {
    /// Works for a few milliseconds. Returns whether the search is over.
    pub fn step(&mut self) -> Result<bool> {
        match &mut self.phase {
            Phase::Overview(job) => {
                if job.step(STEP).is_some() {
                    if let Results::Overview(overview) = &self.results
                        && let Overview { untried: untried @ 1.., picks, .. } = &*overview.borrow()
                        && picks.iter().all(|pick| pick.rule.standing != crate::discover::Standing::Strong)
                    {
                        self.partial = Some(format!(
                            "The overview's work ran out with {} untried. Focus on one, or hide some.",
                            count(*untried, "kind")
                        ));
                    }
                    self.end();
                }
            }
            Phase::ChoosingSupport(job) => {
                if let Some(mined) = job.step(STEP) {
                    self.phase = Phase::Next;
                    self.adopt(mined?);
                }
            }
            Phase::Mining(mining) => {
                let (found, is_over) = (mining.step(), mining.is_over());
                if is_over || found.is_err() {
                    self.phase = Phase::Next;
                }
                self.absorb(found?);
            }
            Phase::Next => self.begin_next(),
            Phase::Subsuming(job) => {
                if let Some(pairing) = job.step(STEP) {
                    self.results = Results::Rules(Box::new(pairing), vec![]);
                    self.results.regroup();
                    self.end();
                }
            }
            Phase::Done => {}
        }
        Ok(matches!(self.phase, Phase::Done))
    }

    fn end(&mut self) {
        self.phase = Phase::Done;
        self.sorted.take();
    }

    /// Ends the search now. What was found stays.
    pub fn stop(&mut self) {
        if !matches!(self.phase, Phase::Done) {
            self.partial.get_or_insert("The search was stopped, so this is only what it had found by then.".into());
            self.end();
        }
    }

    fn adopt(&mut self, Mined { min_support, found, partial }: Mined) {
        self.min_support = Some(min_support);
        self.partial = partial.then(|| {
            format!("Even at support {} the search is too large to finish quickly, so this is only a part. Set a support, or limit the length.", number(min_support))
        });
        for (nth, found) in found.into_iter().enumerate() {
            if nth == 1 {
                self.begin_pairing();
            }
            self.absorb(found);
        }
    }

    pub(super) fn absorb(&mut self, more: Found) {
        let found = match &mut self.results {
            Results::Found(found) => found,
            Results::Rules(pairing, _) => &mut pairing.closed,
            Results::Overview(_) => return,
        };
        if found.len() == 0 {
            *found = more
        } else {
            found.append(&more)
        }
        if found.is_full() {
            self.overflow();
        } else if matches!(self.phase, Phase::Mining(_)) {
            self.pair();
        }
    }

    fn overflow(&mut self) {
        let advice = number(self.min_support.unwrap_or(1).saturating_mul(2));
        let limit = format!("{} or {} in all", count(limits::RESULTS, "result"), count(limits::RESULT_EVENTS, "event"));
        self.partial = Some(format!(
            "The search reached the limit of {limit}, so this is only a part. Try a support of {advice} or more, or limit the length."
        ));
        self.phase = Phase::Next;
    }

    fn begin_pairing(&mut self) {
        if let Results::Found(generators) = &mut self.results {
            let rarity = |kind: u32| self.workspace.log().tallies[kind as usize].events;
            let pairing = Pairing::new(
                std::mem::take(generators),
                rarity,
                self.query.confidence(),
                self.query.min_density.unwrap_or_default(),
            );
            self.results = Results::Rules(Box::new(pairing), vec![]);
        }
    }

    /// Returns whether no closed pattern is waiting to be paired.
    fn pair(&mut self) -> bool {
        let Results::Rules(pairing, _) = &mut self.results else { return true };
        let (is_full, all_paired) = (pairing.rules.len() >= 10 * limits::RESULTS, pairing.pair(STEP));
        self.results.regroup();
        if is_full {
            self.overflow();
        }
        all_paired || is_full
    }

    fn begin_next(&mut self) {
        if let Some(spec) = self.specs.pop_front() {
            if self.query.wanted == Wanted::Rules && self.specs.is_empty() {
                self.begin_pairing();
            }
            self.phase = Phase::Mining(Box::new(Mining::new(Plan::new(self.workspace.log(), spec), self.workers)));
        } else if self.pair() {
            match &self.results {
                Results::Rules(pairing, _) if !self.query.keep_subsumed => {
                    // The provisional rules stay readable meanwhile.
                    let mut pairing = Pairing::clone(pairing);
                    self.phase = Phase::Subsuming(Job::new(|meter| async move {
                        pairing.rules = pairing.unsubsumed(&meter).await;
                        pairing
                    }));
                }
                _ => self.end(),
            }
        }
    }

    /// How many groups there are to show. Generators that wait for their closed patterns are none.
    pub(super) fn shown(&self) -> usize {
        if self.query.wanted == Wanted::Rules && matches!(self.results, Results::Found(_)) {
            0
        } else {
            self.results.len()
        }
    }

    /// How it stands.
    pub fn status(&self) -> Status {
        let progress = if let Phase::Mining(mining) = &self.phase { Some(mining.progress()) } else { None };
        Status {
            done: matches!(self.phase, Phase::Done),
            found: self.shown(),
            progress,
            min_support: self.min_support,
            partial: self.partial.clone(),
        }
    }
}
