//! Reading a search's results: sorted, filtered and a page at a time, or whole as a table or a rules file.

use super::results::{Figures, Results};
use super::{Query, Search, Wanted};
use crate::discover::{GrownRule, NEAR_CERTAIN, Reason, Standing, guards};
use crate::error::Result;
use crate::log::Kind;
use crate::macros::{apply, shared_type};
use crate::pattern::{BoundRule, Rule, Share, distinct};
use crate::present::short_names;
use crate::save::{KnownKind, RuleFile, SavedRule, Table};
use crate::words::{count, visible};
use crate::work::Job;
use serde_json::json;
use std::cell::Ref;

/// How results are sorted, highest first.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq, Default)]
pub enum Order {
    /// The overview's own order; rules and patterns by length; paths by support.
    #[default]
    Best,
    /// By the number of events.
    Length,
    /// By support.
    Support,
    /// By confidence.
    Confidence,
    /// By the number of violations.
    Violations,
}

/// Which results, in which order.
#[apply(shared_type)]
#[derive(Default, PartialEq)]
#[serde(default)]
pub struct Listing {
    /// The order.
    pub order: Order,
    /// Only results with an event whose name has this text, in any letter case.
    pub filter: String,
}

/// One result, briefly.
#[apply(shared_type)]
pub struct Row {
    /// Its number within the search.
    pub id: usize,
    /// The short names of its first events.
    pub events: Vec<String>,
    /// Which of those are the premise.
    pub marks: Vec<usize>,
    /// The short names of the premise's events.
    pub premise: Vec<String>,
    /// The number of its events.
    pub length: usize,
    /// Its support.
    pub support: u32,
    /// Its leading premise's support.
    pub premise_support: Option<u32>,
    /// For the overview, how far it can be trusted.
    pub standing: Option<Standing>,
}

/// One of the premises that a pattern has.
#[apply(shared_type)]
pub struct PremiseChoice {
    /// The short names of its events.
    pub events: Vec<String>,
    /// Its support.
    pub support: u32,
}

/// One result in full.
#[apply(shared_type)]
pub struct Detail {
    /// With the chosen premise marked.
    pub rule: Rule,
    /// Its first premises.
    pub premises: Vec<PremiseChoice>,
    /// How many it has in all.
    pub premise_count: usize,
    /// Near-copies that the overview has folded under it.
    pub similar: Vec<SavedRule>,
}

/// One of the oddest traces.
#[apply(shared_type)]
pub struct Suspect {
    /// Its number, from 1.
    pub trace: usize,
    /// Its key.
    pub name: String,
    /// Higher is odder.
    pub score: f64,
    /// What is odd about it, gravest first.
    pub reasons: Vec<String>,
    /// The result that it breaks most gravely, and with which premise.
    pub breaks: Option<(usize, usize)>,
}

const SHOWN_EVENTS: usize = 24;
const SHOWN_PREMISES: usize = 200;

impl Search {
    fn named(&self, rule: &BoundRule) -> Rule {
        rule.named(|kind| self.workspace.log().name(kind))
    }

    fn sorted(&self, listing: &Listing) -> Ref<'_, [u32]> {
        let is_fresh =
            self.sorted.borrow().as_ref().is_some_and(|sorted| sorted.0 == *listing && sorted.1 == self.shown());
        if !is_fresh {
            self.sorted.replace(Some((listing.clone(), self.shown(), self.sort(listing))));
        }
        Ref::map(self.sorted.borrow(), |sorted| sorted.as_ref().map_or(&[][..], |sorted| &sorted.2))
    }

    fn sort(&self, listing: &Listing) -> Vec<u32> {
        let (results, text) = (&self.results, listing.filter.trim().to_lowercase());
        let fits: Vec<bool> = self
            .workspace
            .log()
            .names
            .iter()
            .take_while(|_| !text.is_empty())
            .map(|name| name.to_lowercase().contains(&text))
            .collect();
        let is_shown = |&group: &usize| {
            text.is_empty() || results.with_pattern(group, |pattern| pattern.iter().any(|&kind| fits[kind as usize]))
        };
        let key = |group: usize| {
            let Figures { length, support, premise_support, standing, .. } = results.figures(group);
            let (length, whole) = (length as u32, premise_support.unwrap_or(support));
            let (major, minor) = match listing.order {
                Order::Best if self.query.wanted == Wanted::Overview => (u32::MAX - group as u32, 0),
                Order::Best if self.query.is_about_paths() => (support, length),
                Order::Best | Order::Length => (length, support),
                Order::Support => (support, length),
                Order::Confidence => ((u64::from(support) * u64::from(u32::MAX) / u64::from(whole)) as u32, support),
                Order::Violations => (whole - support, support),
            };
            (standing.is_some_and(|standing| standing != Standing::Strong), !major, !minor, group as u32)
        };
        let mut keys: Vec<_> =
            (0..self.shown()).filter(is_shown).filter(|&group| self.meets_thresholds(group)).map(key).collect();
        // Ties go by content, since the order of arrival depends on the workers.
        keys.sort_unstable_by(|a, b| {
            let by_content = || {
                let (a, b) = (a.3 as usize, b.3 as usize);
                let by_premise = || results.rule(a, 0).premise_steps.cmp(&results.rule(b, 0).premise_steps);
                results.with_pattern(a, |a| results.with_pattern(b, |b| a.cmp(b))).then_with(by_premise)
            };
            (a.0, a.1, a.2).cmp(&(b.0, b.1, b.2)).then_with(by_content)
        });
        keys.into_iter().map(|key| key.3).collect()
    }

    /// The overview needs no thresholds, but heeds those that are given.
    fn meets_thresholds(&self, group: usize) -> bool {
        let Query { wanted: Wanted::Overview, min_support, min_confidence, min_density, max_premise, .. } = self.query
        else {
            return true;
        };
        let (figures, rule) = (self.results.figures(group), self.results.rule(group, 0));
        min_support.is_none_or(|least| figures.support >= least.count(self.workspace.log().traces.len()))
            && min_confidence.is_none_or(|least| least.reached(figures.support, figures.premise_support.unwrap_or(0)))
            && min_density
                .is_none_or(|least| least.reached(distinct(&rule.pattern).len() as u32, figures.length as u32))
            && max_premise.is_none_or(|most| rule.premise_steps.len() <= most as usize)
    }

    /// How many results the listing has.
    pub fn count(&self, listing: &Listing) -> usize {
        self.sorted(listing).len()
    }

    /// Up to `limit` results from `offset` on.
    pub fn rows(&self, listing: &Listing, offset: usize, limit: usize) -> Vec<Row> {
        let row = |&group: &u32| {
            let (id, Figures { length, support, premise_support, standing, .. }) =
                (group as usize, self.results.figures(group as usize));
            let rule = self.results.rule(id, 0);
            let names = self.short(&[&rule.pattern[..length.min(SHOWN_EVENTS)], &rule.premise()].concat());
            let (events, premise) = names.split_at(length.min(SHOWN_EVENTS));
            let marks =
                rule.premise_steps.iter().map(|&step| step as usize).filter(|&step| step < SHOWN_EVENTS).collect();
            Row {
                id,
                events: events.to_vec(),
                marks,
                premise: premise.to_vec(),
                length,
                support,
                premise_support,
                standing,
            }
        };
        self.sorted(listing).iter().skip(offset).take(limit).map(row).collect()
    }

    fn short(&self, kinds: &[Kind]) -> Vec<String> {
        short_names(&self.named(&BoundRule { pattern: kinds.to_vec(), premise_steps: vec![] }))
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    /// One result, with premise number `premise` marked.
    pub fn detail(&self, id: usize, premise: usize) -> Option<Detail> {
        let premise_count = (id < self.shown()).then(|| self.results.figures(id).premises)?;
        let rule = self.results.rule(id, premise.min(premise_count.saturating_sub(1)));
        let choices: Vec<_> = (0..premise_count.min(SHOWN_PREMISES)).map(|nth| self.results.premise(id, nth)).collect();
        let mut names = self.short(&choices.iter().flat_map(|choice| choice.0.clone()).collect::<Vec<_>>()).into_iter();
        let premises = choices
            .into_iter()
            .map(|(kinds, support)| PremiseChoice { events: names.by_ref().take(kinds.len()).collect(), support })
            .collect();
        let similar = match &self.results {
            Results::Overview(overview) => {
                overview.borrow().picks[id].similar.iter().map(|similar| self.saved_candidate(similar)).collect()
            }
            _ => vec![],
        };
        Some(Detail { rule: self.named(&rule), premises, premise_count, similar })
    }

    /// The oddest traces, once an overview is done.
    pub fn suspects(&self) -> Vec<Suspect> {
        let Results::Overview(overview) = &self.results else { return vec![] };
        let (overview, log) = (overview.borrow(), self.workspace.log());
        let mut faults = std::collections::HashMap::new();
        let mut suspects = Vec::new();
        for suspicion in &overview.suspects {
            let explain = |reason: &Reason| match *reason {
                Reason::Has(kind) => format!(
                    "has “{}”, which is in only {}",
                    self.short(&[kind])[0],
                    count(log.tallies[kind as usize].traces, "trace")
                ),
                Reason::Breaks(pick, premise) => {
                    let faults = faults
                        .entry((pick, premise))
                        .or_insert_with(|| self.workspace.first_faults(&overview.picks[pick].rule.rule(premise)));
                    format!("{} (rule {})", faults(suspicion.trace), pick + 1)
                }
            };
            let reasons = suspicion.reasons.iter().map(explain).collect();
            let breaks = suspicion.reasons.iter().find_map(|reason| {
                if let Reason::Breaks(pick, premise) = *reason { Some((pick, premise)) } else { None }
            });
            suspects.push(Suspect {
                trace: suspicion.trace + 1,
                name: log.trace_name(suspicion.trace),
                score: suspicion.score.round(),
                reasons,
                breaks,
            });
        }
        suspects
    }

    /// Every rule or pattern of the listing, with its support and its premise's. The overview gives leading premises only.
    fn each(&self, listing: &Listing) -> impl Iterator<Item = (BoundRule, Figures)> + use<'_> {
        let groups = self.sorted(listing).to_vec();
        groups.into_iter().map(|group| group as usize).flat_map(move |group| {
            let figures = self.results.figures(group);
            let premises = if self.query.wanted == Wanted::Rules { figures.premises } else { 1 };
            let premise_support = move |nth| figures.premise_support.map(|_| self.results.premise(group, nth).1);
            (0..premises).map(move |nth| {
                (self.results.rule(group, nth), Figures { premise_support: premise_support(nth), ..figures })
            })
        })
    }

    /// Every result of the listing, with its rule written out.
    pub fn results(&self, listing: &Listing) -> impl Iterator<Item = SavedRule> + use<'_> {
        self.each(listing)
            .map(|(rule, figures)| self.saved(&rule, figures.support, figures.premise_support, figures.standing))
    }

    /// The listing as a table.
    pub fn table(&self, listing: &Listing) -> Table<'_> {
        let row = |SavedRule { rule, support, premise_support, standing, .. }| {
            let events: Vec<&str> = rule.steps.iter().map(|step| step.event.as_str()).collect();
            vec![
                json!(rule),
                json!(events.len()),
                json!(support),
                json!(premise_support),
                json!(standing),
                json!(events),
            ]
        };
        Table::new(
            &["rule", "length", "support", "premiseSupport", "standing", "events"],
            self.results(listing).map(row),
        )
    }

    /// The suspects as a table.
    pub fn suspects_table(&self) -> Table<'_> {
        let row = |suspect: Suspect| {
            vec![json!(suspect.trace), json!(suspect.name), json!(suspect.score), json!(suspect.reasons.join("; "))]
        };
        Table::new(&["trace", "name", "score", "reasons"], self.suspects().into_iter().map(row))
    }

    fn write_row(
        &self,
        out: &mut Vec<u8>,
        names: &[Box<[u8]>],
        counts: [Option<u32>; 2],
        pattern: &[Kind],
        is_marked: impl Fn(usize) -> bool,
    ) {
        for (nth, number) in counts.into_iter().flatten().enumerate() {
            out.extend((nth > 0).then_some(b'\t'));
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        for (step, &kind) in pattern.iter().enumerate() {
            let name = &names[kind as usize];
            if is_marked(step) {
                out.extend(b"\t{".iter().chain(&name[1..]).chain(b"}"))
            } else {
                out.extend_from_slice(name)
            }
        }
        out.push(b'\n');
    }

    /// Appends the rows that are final, as tab-separated values. Patterns and paths come in the order of the search and are
    /// then forgotten, so any number of them can be streamed. Rules come at the end, in the listing's order.
    pub fn drain_tsv(&mut self, listing: &Listing, out: &mut Vec<u8>) {
        let is_streamed =
            self.query.min_support.is_some() && *listing == Listing::default() && self.query.wanted != Wanted::Rules;
        let workspace = self.workspace.clone();
        let cell = |name: &str| [b"\t", visible(name).as_bytes()].concat().into();
        let names = workspace.0.cells.get_or_init(|| workspace.log().names.iter().map(cell).collect());
        if let Results::Found(found) = &mut self.results
            && is_streamed
        {
            let found = std::mem::take(found);
            for (nth, pattern) in found.patterns.iter().enumerate() {
                let split = found.splits.get(nth);
                let marked = split.map_or(0, |split| split[0] as usize);
                self.write_row(out, names, [Some(found.supports[nth]), split.map(|split| split[1])], pattern, |step| {
                    step < marked
                });
            }
        } else if self.status().done {
            for (rule, figures) in self.each(listing) {
                self.write_row(out, names, [Some(figures.support), figures.premise_support], &rule.pattern, |step| {
                    rule.premise_steps.contains(&(step as u32))
                });
            }
        }
    }

    fn saved(
        &self,
        rule: &BoundRule,
        support: u32,
        premise_support: Option<u32>,
        standing: Option<Standing>,
    ) -> SavedRule {
        let whole = premise_support.unwrap_or(support);
        let held_always = NEAR_CERTAIN.reached(support, whole)
            || (whole == support + 1 && Share::per_mille(980).reached(support, whole));
        // A rule that was met a few times among thousands of traces has hardly been tested.
        let is_tested = support >= 20 || (support >= 5 && support as usize * 20 >= self.workspace.log().traces.len());
        let note_only = !held_always || standing.is_some_and(|standing| standing == Standing::Chance || !is_tested);
        SavedRule { rule: self.named(rule), support: Some(support), premise_support, standing, note_only }
    }

    fn saved_candidate(&self, candidate: &GrownRule) -> SavedRule {
        self.saved(&candidate.rule(0), candidate.support, Some(candidate.premises[0].support), Some(candidate.standing))
    }

    /// The rules, with what is needed to check another log. For an overview this also mines the guards, which takes a moment.
    pub fn rule_file(&self, listing: &Listing) -> Result<RuleFile> {
        let (log, merged) = (self.workspace.log(), self.workspace.merged());
        let rules: Vec<SavedRule> = self.results(listing).collect();
        let mut guarding = Vec::new();
        if let Results::Overview(overview) = &self.results {
            let overview = &*overview.borrow();
            let found = Job::new(|meter| async move { guards(log, merged, overview, &meter).await }).finish()?;
            guarding.extend(
                found
                    .iter()
                    .map(|guard| SavedRule { standing: None, ..self.saved_candidate(guard) })
                    .filter(|guard| !guard.note_only && rules.iter().all(|shown| shown.rule != guard.rule)),
            );
        }
        let kinds = log.names.iter().zip(&log.tallies).map(|(name, tally)| KnownKind {
            name: name.to_owned(),
            events: tally.events,
            traces: tally.traces,
        });
        Ok(RuleFile {
            reading: self.workspace.summary().settings.clone(),
            traces: log.traces.len(),
            skipped_percent: self.workspace.skipped_percent(),
            rules,
            guards: guarding,
            kinds: kinds.collect(),
        })
    }
}
