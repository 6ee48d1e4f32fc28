//! What a search has found so far, seen as numbered groups: one pattern with its premises, if it has any.

use crate::check::Standing;
use crate::discover::{GrownRule, Overview};
use crate::log::Kind;
use crate::mine::{Pairing, RulePair};
use crate::pattern::{BoundRule, Found, embedding};
use std::cell::RefCell;
use std::rc::Rc;

pub enum Results {
    Overview(Rc<RefCell<Overview>>),
    /// Patterns, paths or path rules; or the generators, before any rule can be made.
    Found(Found),
    /// With the index of each group's first rule.
    Rules(Box<Pairing>, Vec<u32>),
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub length: usize,
    pub support: u32,
    /// Of the leading premise.
    pub premise_support: Option<u32>,
    pub premises: usize,
    pub standing: Option<Standing>,
}

impl Figures {
    pub fn of_grown(rule: &GrownRule) -> Self {
        Figures {
            length: rule.pattern.len(),
            support: rule.support,
            premise_support: Some(rule.premises[0].support),
            premises: rule.premises.len(),
            standing: Some(rule.standing),
        }
    }
}

impl Results {
    pub fn len(&self) -> usize {
        match self {
            Results::Overview(overview) => overview.borrow().picks.len(),
            Results::Found(found) => found.len(),
            Results::Rules(_, starts) => starts.len(),
        }
    }

    /// Notes the groups among rules that have come since the last call.
    pub fn regroup(&mut self) {
        if let Results::Rules(pairing, starts) = self {
            let (rules, from) = (&pairing.rules, starts.pop().unwrap_or(0) as usize);
            starts.extend(
                (from..rules.len())
                    .filter(|&rule| rule == from || rules[rule].closed != rules[rule - 1].closed)
                    .map(|rule| rule as u32),
            );
        }
    }

    fn rules_of<'a>(pairing: &'a Pairing, starts: &[u32], group: usize) -> &'a [RulePair] {
        &pairing.rules[starts[group] as usize..starts.get(group + 1).map_or(pairing.rules.len(), |&end| end as usize)]
    }

    pub fn with_pattern<T>(&self, group: usize, look: impl FnOnce(&[Kind]) -> T) -> T {
        match self {
            Results::Overview(overview) => look(&overview.borrow().picks[group].rule.pattern),
            Results::Found(found) => look(found.patterns.get(group)),
            Results::Rules(pairing, starts) => {
                look(pairing.closed.patterns.get(pairing.rules[starts[group] as usize].closed as usize))
            }
        }
    }

    pub fn figures(&self, group: usize) -> Figures {
        let (support, premises) = match self {
            Results::Overview(overview) => return Figures::of_grown(&overview.borrow().picks[group].rule),
            Results::Found(found) => (found.supports[group], usize::from(!found.splits.is_empty())),
            Results::Rules(pairing, starts) => {
                let rules = Results::rules_of(pairing, starts, group);
                (pairing.closed.supports[rules[0].closed as usize], rules.len())
            }
        };
        let premise_support = (premises > 0).then(|| self.premise(group, 0).1);
        Figures { length: self.with_pattern(group, <[Kind]>::len), support, premise_support, premises, standing: None }
    }

    /// A premise of the group, and its support.
    pub fn premise(&self, group: usize, nth: usize) -> (Vec<Kind>, u32) {
        match self {
            Results::Overview(overview) => {
                let premise = &overview.borrow().picks[group].rule.premises[nth];
                (premise.kinds.clone(), premise.support)
            }
            Results::Found(found) => {
                (found.patterns.get(group)[..found.splits[group][0] as usize].to_vec(), found.splits[group][1])
            }
            Results::Rules(pairing, starts) => {
                let generator = Results::rules_of(pairing, starts, group)[nth].generator as usize;
                (pairing.generators.patterns.get(generator).to_vec(), pairing.generators.supports[generator])
            }
        }
    }

    /// The group's pattern with one of its premises marked, if it has any.
    pub fn rule(&self, group: usize, nth: usize) -> BoundRule {
        let pattern = self.with_pattern(group, <[Kind]>::to_vec);
        let premise_steps = match self {
            Results::Found(found) => found.splits.get(group).map(|split| (0..split[0]).collect()),
            _ => embedding(&self.premise(group, nth).0, &pattern),
        };
        BoundRule { pattern, premise_steps: premise_steps.unwrap_or_default() }
    }
}
