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

/// Endings of files and hosts that no method is called.
const FILE_ENDINGS: &str = "asp aspx bak bat bin bz2 c cc cfg cgi cjs com conf cpp crt cs css csv dat db dll doc docx edu \
    env exe gif gov gz h hpp htm html ico ini io jar java jpeg jpg js json jsonl jsp jsx kt md mjs mp3 mp4 org parquet pdf \
    pem php pid png properties py pyc rb rs sh so sock sqlite svg tar tgz tmp toml ts tsv tsx txt wasm webp xls xlsx xml \
    xz yaml yml zst";
/// Endings that are also methods, as in `Logger.log`. After a name in small letters they are a file's.
const SHARED_ENDINGS: &str = "go log net sql zip";

/// Whether `config.yaml` or `example.org` is meant, rather than a method of a class.
pub(crate) fn is_file_or_host(label: &str) -> bool {
    label.rsplit_once('.').is_some_and(|(name, ending)| {
        let is_among = |endings: &str| endings.split(' ').any(|known| known.eq_ignore_ascii_case(ending));
        is_among(FILE_ENDINGS) || (is_among(SHARED_ENDINGS) && !name.contains(char::is_uppercase))
    })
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

    /// With the class in `Class.method` or `Class::method` as the callee, where the event names no other.
    pub(crate) fn with_class(self) -> Self {
        let head = self.label.split('(').next().unwrap_or(self.label);
        let is_name = |text: &str| {
            text.starts_with(|c: char| c.is_alphabetic() || "_$~".contains(c))
                && text.chars().all(|c| c.is_alphanumeric() || "_$.:<>~".contains(c))
        };
        match head.rsplit_once("::").or(head.rsplit_once('.').filter(|_| !is_file_or_host(self.label))) {
            Some((class, method))
                if is_name(class)
                    && (is_name(method) || method == "<init>")
                    && (self.callee.is_empty() || self.callee == class) =>
            {
                EventName { callee: class.into(), label: &self.label[head.len() - method.len()..], ..self }
            }
            _ => self,
        }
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
