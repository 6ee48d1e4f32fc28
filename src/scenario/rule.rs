use crate::error::{Error, Limit, Result, RuleError, Token, fail};
use crate::limits;
use crate::log::{json_string, quote};
use serde::{Deserialize, Serialize};
use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

/// One event of a rule.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The event's name, with its caller and callee where they are known.
    pub event: String,
    /// Whether it belongs to the premise.
    pub premise: bool,
}

impl Step {
    pub(crate) fn new(event: &str, premise: bool) -> Self {
        Step { event: event.to_owned(), premise }
    }
}

/// A pattern whose premise events are marked, written `lock, {fopen}, fclose, unlock`. Without marks it is a bare pattern.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rule {
    /// The events in order.
    pub steps: Vec<Step>,
}

/// A stretch of `length` steps from `start` that stands `times` in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Repeat {
    pub start: usize,
    pub length: usize,
    pub times: usize,
}

/// Text stays in the paper's notation until writing it out would be unreadable.
const FOLD_TEXT_FROM: usize = 50;

/// Splits the steps into stretches. Only stretches that cover at least `least` steps are folded.
pub(crate) fn repeats<T: PartialEq>(steps: &[T], least: usize) -> Vec<Repeat> {
    const LONGEST_BODY: usize = 64;
    let (mut repeats, mut start) = (Vec::new(), 0);
    while start < steps.len() {
        let rest = &steps[start..];
        let mut best = Repeat { start, length: 1, times: 1 };
        for length in 1..=LONGEST_BODY.min(rest.len() / 2) {
            let times = 1 + rest.iter().zip(&rest[length..]).take_while(|(a, b)| a == b).count() / length;
            if times > 1 && length * times >= least && length * times > best.length * best.times {
                best = Repeat { start, length, times };
                if length * times > 2 * LONGEST_BODY {
                    break;
                }
            }
        }
        start += best.length * best.times;
        repeats.push(best);
    }
    repeats
}

impl Rule {
    /// The premise's events.
    pub fn premise(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter(|step| step.premise).map(|step| step.event.as_str())
    }

    /// Whether there is a premise, and it is the rule's beginning. Only then has the rule an LSC's shape.
    pub fn has_prechart(&self) -> bool {
        super::Scenario::from(self).has_prechart()
    }

    /// Property 4: between the first and last mark, every event of a premise kind must be marked.
    pub(crate) fn check_marks(&self) -> Result<()> {
        let kinds: HashSet<&str> = self.premise().collect();
        let first = self.steps.iter().position(|step| step.premise).unwrap_or(0);
        let last = self.steps.iter().rposition(|step| step.premise).unwrap_or(0);
        match (first..last).find(|&at| !self.steps[at].premise && kinds.contains(self.steps[at].event.as_str())) {
            None => Ok(()),
            Some(at) => fail!(RuleError::UnmarkedInPremise { step: at + 1, event: self.steps[at].event.clone() }),
        }
    }

    /// Reads the syntax without judging the marks. `suffix` may follow any event; the flags say which it followed.
    pub(crate) fn parse_steps(text: &str, suffix: Option<char>) -> Result<(Rule, Vec<bool>)> {
        with_event_budget(|| Rule::parse_within_budget(text, suffix))
    }

    fn parse_within_budget(text: &str, suffix: Option<char>) -> Result<(Rule, Vec<bool>)> {
        let mut parser = Parser { text, rest: text, suffix, steps: Vec::new(), flags: Vec::new() };
        if text.trim().is_empty() {
            fail!(RuleError::Empty);
        }
        loop {
            parser.item()?;
            if parser.rest.trim().is_empty() {
                return Ok((Rule { steps: parser.steps }, parser.flags));
            }
            parser.expect(",", Token::Comma)?;
        }
    }
}

thread_local! {
    /// Events unfolded from repeats within the outermost [`with_event_budget`].
    static UNFOLDED: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

/// Lets all rules that `parse` reads share one limit, so that a short link of many repeats cannot fill the memory.
pub(crate) fn with_event_budget<T>(parse: impl FnOnce() -> T) -> T {
    let outer = UNFOLDED.replace(UNFOLDED.get().or(Some(0)));
    let parsed = parse();
    UNFOLDED.set(outer.and(UNFOLDED.get()));
    parsed
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    suffix: Option<char>,
    steps: Vec<Step>,
    flags: Vec<bool>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, expected: Token) -> Error {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        RuleError::Syntax { column, expected }.into()
    }

    fn expect(&mut self, token: &str, what: Token) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// An event, `{events}`, or a repeat: `{{events}} x 500`. Double braces can be nothing else, since marks do not nest.
    fn item(&mut self) -> Result<()> {
        if !self.eat("{{") {
            return self.marked_or_plain();
        }
        let start = self.steps.len();
        self.marked_or_plain()?;
        while self.eat(",") {
            self.marked_or_plain()?;
        }
        self.expect("}}", Token::RepeatEnd)?;
        self.expect("x", Token::Times)?;
        self.rest = self.rest.trim_start();
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let times: usize = digits.parse().ok().filter(|&n| n > 0).ok_or_else(|| self.expected(Token::Count))?;
        self.rest = rest;
        let body = start..self.steps.len();
        let bytes: usize = self.steps[body.clone()].iter().map(|step| step.event.len()).sum();
        let cost = body.len().max(bytes / 64).saturating_mul(times);
        UNFOLDED.set(UNFOLDED.get().map(|unfolded| unfolded.saturating_add(cost)));
        if UNFOLDED.get().unwrap_or(0) > limits::RULE_EVENTS {
            fail!(Limit::RuleEvents);
        }
        for _ in 1..times {
            self.steps.extend_from_within(body.clone());
            self.flags.extend_from_within(body.clone());
        }
        Ok(())
    }

    fn marked_or_plain(&mut self) -> Result<()> {
        let premise = self.eat("{");
        self.event(premise)?;
        while premise && self.eat(",") {
            self.event(true)?;
        }
        if premise { self.expect("}", Token::PremiseEnd) } else { Ok(()) }
    }

    fn event(&mut self, premise: bool) -> Result<()> {
        self.rest = self.rest.trim_start();
        let (event, rest) = if self.rest.starts_with('"') {
            json_string(self.rest).ok_or_else(|| self.expected(Token::ClosingQuote))?
        } else {
            let bare = self.rest.split([',', '{', '}', '"']).next().unwrap_or("").trim_end();
            let bare = self.suffix.and_then(|suffix| bare.strip_suffix(suffix)).unwrap_or(bare).trim_end();
            (bare.to_owned(), &self.rest[bare.len()..])
        };
        if event.is_empty() {
            return Err(self.expected(Token::Event));
        }
        self.rest = rest;
        let flag = self.suffix.is_some_and(|suffix| self.eat(&suffix.to_string()));
        self.flags.push(flag);
        self.steps.push(Step { event, premise });
        Ok(())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, _) = Rule::parse_steps(text, None)?;
        rule.check_marks()?;
        Ok(rule)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let event = &self.event;
        // A leading `#` would begin a comment in a file of typed rules.
        let plain = !event.contains(|c: char| ",{}\"".contains(c) || c.is_control())
            && event.trim() == event
            && !event.starts_with('#');
        let event = if plain { event } else { &quote(event) };
        if self.premise { write!(out, "{{{event}}}") } else { out.write_str(event) }
    }
}

/// A rule's text, from that of each step.
pub(crate) fn rule_text<T: Borrow<str> + PartialEq>(steps: &[T]) -> String {
    if steps.len() < FOLD_TEXT_FROM {
        return steps.join(", ");
    }
    let part = |Repeat { start, length, times }| match (steps[start..start + length].join(", "), times) {
        (body, 1) => body,
        (body, _) => format!("{{{{ {body} }}}} x {times}"),
    };
    repeats(steps, FOLD_TEXT_FROM).into_iter().map(part).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&rule_text(&self.steps.iter().map(Step::to_string).collect::<Vec<_>>()))
    }
}

crate::macros::stored_as_text!(Rule);
