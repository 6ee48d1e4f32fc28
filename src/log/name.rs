use std::borrow::Cow;
use std::fmt;

/// The parts of an event's name. It is written `label`, or `caller->callee:label` where either end may be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EventName<'a> {
    /// Who made the call; empty if unknown.
    pub caller: Cow<'a, str>,
    /// Who took the call, or the component that acted; empty if unknown.
    pub callee: Cow<'a, str>,
    /// What happened.
    pub label: &'a str,
}

pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The JSON string at the start of `text`, and what follows it.
pub(crate) fn json_string(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let value = text.starts_with('"').then(|| strings.next()?.ok())??;
    Some((value, &text[strings.byte_offset()..]))
}

fn party<'a>(text: &'a str, end: &str) -> Option<(Cow<'a, str>, &'a str)> {
    match json_string(text) {
        Some((party, rest)) => Some((party.into(), rest.strip_prefix(end)?)),
        // `a -> b: c` is prose, as in a change of state.
        None => {
            text.split_once(end).filter(|(party, _)| party.trim() == *party).map(|(party, rest)| (party.into(), rest))
        }
    }
}

impl<'a> EventName<'a> {
    /// Splits a name into its parts. A name of any other shape is all label.
    pub fn parse(name: &'a str) -> Self {
        let parts = party(name, "->").and_then(|(caller, rest)| {
            let (callee, label) = party(rest, ":")?;
            // `node->Tree::insert` is a C++ expression.
            (!label.is_empty() && !label.starts_with(':')).then_some(EventName { caller, callee, label })
        });
        parts.unwrap_or(EventName { label: name, ..Self::default() })
    }
}

impl fmt::Display for EventName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let party = |text: &str| {
            let plain = !text.contains([':', '"']) && !text.contains("->") && text.trim() == text;
            if plain { text.to_owned() } else { quote(text) }
        };
        if self.caller.is_empty() && self.callee.is_empty() {
            return out.write_str(self.label);
        }
        write!(out, "{}->{}:{}", party(&self.caller), party(&self.callee), self.label)
    }
}
