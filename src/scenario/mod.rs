//! The one chart type: a tree of steps and fragments, some of whose steps are its premise. A [`Rule`] is its straight
//! form. `docs/semantics.md` says what each fragment means.

mod rule;

pub(crate) use rule::{Repeat, repeats, rule_text, with_event_budget};
pub use rule::{Rule, Step};

use crate::error::{Limit, Result, RuleError, fail};
use crate::limits;
use crate::log::EventName;
use crate::macros::{apply, shared_type};
use foldhash::HashMap;
use std::borrow::Cow;

/// One step of a scenario. Steps are numbered from 0 in the order in which they are written.
#[apply(shared_type)]
#[derive(Default, PartialEq, Eq)]
#[serde(default)]
pub struct Message {
    /// The caller; empty if unknown.
    pub from: String,
    /// The callee, or the component that acts; empty if unknown.
    pub to: String,
    /// What happens.
    pub label: String,
    /// Whether it belongs to the premise.
    pub premise: bool,
    /// Whether a live sequence chart may be left here without fault.
    pub cold: bool,
}

/// Steps and fragments in order, within a fragment.
#[apply(shared_type)]
#[derive(Default, PartialEq, Eq)]
#[serde(default)]
pub struct Branch {
    /// Words to draw beside it, such as a condition or a count. They do not change its meaning.
    pub note: String,
    /// What happens in it.
    pub body: Vec<Node>,
}

/// A step or a fragment.
#[apply(shared_type)]
#[derive(PartialEq, Eq)]
#[non_exhaustive]
pub enum Node {
    /// One event.
    Step(Message),
    /// Exactly one of the branches.
    Alt(Vec<Branch>),
    /// The branch, or nothing.
    Opt(Branch),
    /// The branch, several times in a row.
    Loop {
        /// The fewest rounds.
        min: u32,
        /// The most, if there is a limit.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<u32>,
        /// One round.
        round: Branch,
    },
    /// The branch, several times at once. The events of one copy stand together, as those of a call do.
    FanOut {
        /// The fewest copies.
        min: u32,
        /// The most, if there is a limit.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<u32>,
        /// One copy.
        round: Branch,
    },
    /// All of the branches, interleaved in any way.
    Par(Vec<Branch>),
    /// None of these, between the step before and the step after.
    Never(Vec<Message>),
}

/// What must happen around each instance of a premise.
#[apply(shared_type)]
#[derive(Default, PartialEq, Eq)]
pub struct Scenario {
    /// Its steps and fragments, in order.
    pub body: Vec<Node>,
}

/// Steps of a rule that run beside each other: where each branch begins, and last where they all end. Ascending.
pub type Parallel = Vec<usize>;

/// The lifeline of a message that names none.
pub(crate) const SYSTEM: &str = "system";

impl Message {
    pub(crate) fn new(event: EventName, premise: bool) -> Self {
        let EventName { caller, callee, label } = event;
        Message { from: caller.into(), to: callee.into(), label: label.into(), premise, cold: false }
    }

    pub(crate) fn event(&self) -> EventName<'_> {
        EventName { caller: self.from.as_str().into(), callee: self.to.as_str().into(), label: &self.label }
    }

    /// Its ends as lifelines, and what is left of its label. The callee is never empty.
    pub(crate) fn on_lifelines(&self) -> EventName<'_> {
        let event = self.event().with_class();
        if event.callee.is_empty() { EventName { callee: SYSTEM.into(), ..event } } else { event }
    }
}

/// For each event, the shortest name that tells it from the others: its label, or else its whole name.
pub(crate) fn short_names<'a>(events: impl Iterator<Item = EventName<'a>>) -> Vec<Cow<'a, str>> {
    let events: Vec<(&str, EventName)> = events.map(|event| (event.clone().with_class().label, event)).collect();
    let mut owners: HashMap<&str, Option<&EventName>> = HashMap::default();
    for (label, event) in &events {
        owners.entry(label).and_modify(|owner| *owner = owner.filter(|owner| *owner == event)).or_insert(Some(event));
    }
    events
        .iter()
        .map(|(label, event)| if owners[label].is_some() { Cow::from(*label) } else { event.to_string().into() })
        .collect()
}

impl From<Vec<Node>> for Branch {
    fn from(body: Vec<Node>) -> Self {
        Branch { note: String::new(), body }
    }
}

impl Node {
    pub(crate) fn branches(&self) -> &[Branch] {
        match self {
            Node::Alt(branches) | Node::Par(branches) => branches,
            Node::Opt(branch) | Node::Loop { round: branch, .. } | Node::FanOut { round: branch, .. } => {
                std::slice::from_ref(branch)
            }
            Node::Step(_) | Node::Never(_) => &[],
        }
    }

    /// Those that are not within a branch.
    pub(crate) fn own_steps(&self) -> &[Message] {
        match self {
            Node::Step(step) => std::slice::from_ref(step),
            Node::Never(steps) => steps,
            _ => &[],
        }
    }
}

/// The nodes and all within them, in the order in which they are written, each with its depth.
pub(crate) fn descendants(nodes: &[Node]) -> impl Iterator<Item = (&Node, usize)> {
    let mut open = vec![(nodes.iter(), 0)];
    std::iter::from_fn(move || {
        loop {
            let (rest, depth) = open.last_mut()?;
            let (node, depth) = (rest.next(), *depth);
            match node {
                Some(node) => {
                    open.extend(node.branches().iter().rev().map(|branch| (branch.body.iter(), depth + 1)));
                    return Some((node, depth));
                }
                None => _ = open.pop(),
            }
        }
    })
}

pub(crate) fn steps_of(nodes: &[Node]) -> impl Iterator<Item = &Message> {
    descendants(nodes).flat_map(|(node, _)| node.own_steps())
}

impl From<&Rule> for Scenario {
    fn from(rule: &Rule) -> Self {
        Scenario::of(rule.steps.iter().map(|step| Message::new(EventName::parse(&step.event), step.premise)), &[])
    }
}

impl Scenario {
    /// The steps in order, but for the stretches in `parallel`. One that does not fit is passed over.
    pub(crate) fn of(steps: impl ExactSizeIterator<Item = Message>, parallel: &[Parallel]) -> Self {
        let count = steps.len();
        let (mut steps, mut body) = (steps.map(Node::Step), Vec::new());
        for bounds in parallel {
            let taken = count - steps.len();
            if let [first, _, .., last] = bounds[..]
                && taken <= first
                && last <= count
                && bounds.is_sorted_by(|a, b| a < b)
            {
                body.extend(steps.by_ref().take(first - taken));
                let branch = |ends: &[usize]| steps.by_ref().take(ends[1] - ends[0]).collect::<Vec<_>>().into();
                body.push(Node::Par(bounds.windows(2).map(branch).collect()));
            }
        }
        body.extend(steps);
        Scenario { body }
    }

    pub(crate) fn with_parallel(rule: &Rule, parallel: &[Parallel]) -> Self {
        Scenario::of(rule.steps.iter().map(|step| Message::new(EventName::parse(&step.event), step.premise)), parallel)
    }

    /// The same fragments around other steps.
    pub(crate) fn with_steps(&self, mut steps: impl Iterator<Item = Message>) -> Self {
        fn replace(nodes: &mut [Node], steps: &mut dyn Iterator<Item = Message>) {
            for node in nodes {
                match node {
                    Node::Step(own) => *own = steps.next().unwrap_or_default(),
                    Node::Never(own) => *own = steps.take(own.len()).collect(),
                    Node::Opt(branch) | Node::Loop { round: branch, .. } | Node::FanOut { round: branch, .. } => {
                        replace(&mut branch.body, steps)
                    }
                    Node::Alt(branches) | Node::Par(branches) => {
                        branches.iter_mut().for_each(|branch| replace(&mut branch.body, steps));
                    }
                }
            }
        }
        let mut scenario = self.clone();
        replace(&mut scenario.body, &mut steps);
        scenario
    }

    /// Its steps, in the order in which they are written.
    pub fn steps(&self) -> impl Iterator<Item = &Message> {
        steps_of(&self.body)
    }

    /// Its steps as a rule. That says the same only if it [is straight](Self::is_straight).
    pub fn rule(&self) -> Rule {
        Rule {
            steps: self.steps().map(|step| Step { event: step.event().to_string(), premise: step.premise }).collect(),
        }
    }

    /// The rule that says all that it does, if there is one.
    pub fn as_rule(&self) -> Option<Rule> {
        self.is_straight().then(|| self.rule()).filter(|rule| Scenario::from(rule) == *self)
    }

    /// Whether it has no fragment.
    pub fn is_straight(&self) -> bool {
        self.body.iter().all(|node| matches!(node, Node::Step(_)))
    }

    /// Whether the order in which its steps are written is one that it allows.
    pub(crate) fn allows_written_order(&self) -> bool {
        descendants(&self.body).all(|(node, _)| matches!(node, Node::Step(_) | Node::Par(_)))
    }

    /// Whether there is a premise, and it is the beginning. Only then has a scenario an LSC's shape.
    pub fn has_prechart(&self) -> bool {
        let marked = self.steps().filter(|step| step.premise).count();
        marked > 0 && self.body.iter().take(marked).all(|node| matches!(node, Node::Step(step) if step.premise))
    }

    /// Refuses what has no meaning, or is nested too deeply. Code that recurses over a scenario relies on this.
    pub fn validate(&self) -> Result<()> {
        if descendants(&self.body).any(|(_, depth)| depth > limits::FRAGMENT_NESTING) {
            fail!(Limit::FragmentNesting);
        }
        if self.body.is_empty() {
            fail!(RuleError::EmptyFragment);
        }
        for (node, _) in descendants(&self.body).filter(|(node, _)| !matches!(node, Node::Step(_))) {
            let within = std::slice::from_ref(node);
            let has_never = || descendants(within).any(|(inner, _)| matches!(inner, Node::Never(_)));
            match node {
                _ if steps_of(within).next().is_none() => fail!(RuleError::EmptyFragment),
                Node::Loop { min, max: Some(max), .. } | Node::FanOut { min, max: Some(max), .. }
                    if *max == 0 || max < min =>
                {
                    fail!(RuleError::BadLoopBounds)
                }
                Node::Loop { .. } | Node::FanOut { .. } | Node::Par(_) if has_never() => {
                    fail!(RuleError::NeverInLoopOrPar)
                }
                Node::Par(_) => {}
                _ if steps_of(within).any(|step| step.premise) => fail!(RuleError::PremiseInFragment),
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the two steps are in different branches of one `par`, or may be in different copies of one fan-out.
    pub(crate) fn concurrency(&self) -> impl Fn(u32, u32) -> bool + use<> {
        const ANY_COPY: usize = usize::MAX;
        // For each step, the `par`s around it and its branch in each, outermost first.
        fn note(nodes: &[Node], around: &mut Vec<(usize, usize)>, places: &mut Vec<Vec<(usize, usize)>>) {
            for node in nodes {
                let first = places.len();
                places.extend(node.own_steps().iter().map(|_| around.clone()));
                for (nth, branch) in node.branches().iter().enumerate() {
                    let depth = around.len();
                    around.extend(matches!(node, Node::Par(_)).then_some((first, nth)));
                    around.extend(matches!(node, Node::FanOut { .. }).then_some((first, ANY_COPY)));
                    note(&branch.body, around, places);
                    around.truncate(depth);
                }
            }
        }
        let mut places = Vec::new();
        note(&self.body, &mut vec![], &mut places);
        move |a, b| {
            places[a as usize]
                .iter()
                .zip(&places[b as usize])
                .any(|(a, b)| a.0 == b.0 && (a.1 != b.1 || a.1 == ANY_COPY))
        }
    }
}
