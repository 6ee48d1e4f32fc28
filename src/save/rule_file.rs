//! Rules kept for checking other logs: the JSON that `tracelore rules` writes, or lines of typed rules.

use super::{load, store};
use crate::discover::Standing;
use crate::error::{Error, Result, fail};
use crate::macros::{apply, shared_type};
use crate::pattern::{Rule, with_event_budget};
use crate::read::ReadSettings;

/// A rule with the counts that it had where it was found.
#[apply(shared_type)]
pub struct SavedRule {
    /// The rule.
    pub rule: Rule,
    /// Instances of the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub support: Option<u32>,
    /// Instances of the premise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub premise_support: Option<u32>,
    /// For a rule of the overview, how far it can be trusted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    /// Whether breaking it is only a note, and does not fail the check.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub note_only: bool,
}

/// A kind of event in the log that the rules came from.
#[apply(shared_type)]
pub struct KnownKind {
    /// Its name.
    pub name: String,
    /// How many events had it.
    pub events: u32,
    /// How many traces had it.
    pub traces: u32,
}

/// Rules, and what else is needed to hold another log against them.
#[apply(shared_type)]
#[derive(Default)]
#[serde(default)]
pub struct RuleFile {
    /// How the log was read.
    pub reading: ReadSettings,
    /// How many traces it had.
    pub traces: usize,
    /// How many of its lines in a hundred were skipped.
    pub skipped_percent: u64,
    /// The rules shown.
    pub rules: Vec<SavedRule>,
    /// Further rules that (almost) always held.
    pub guards: Vec<SavedRule>,
    /// Its kinds. If there are none, no event is a stranger.
    pub kinds: Vec<KnownKind>,
}

impl RuleFile {
    /// As versioned JSON.
    pub fn to_file(&self) -> String {
        store("rules", self)
    }

    /// From that JSON, or from typed rules: one on each line, with `#` before a comment.
    pub fn from_file(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        // A typed rule may begin with `{"…"`, but no colon can follow that.
        let is_json = text
            .trim_start()
            .strip_prefix('{')
            .and_then(|rest| crate::log::json_string(rest.trim_start()))
            .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'));
        let file =
            with_event_budget(|| if is_json { load("rules", "rules file", text) } else { RuleFile::from_lines(text) })?;
        if let Some(bare) = file.rules.iter().chain(&file.guards).find(|saved| saved.rule.premise().next().is_none()) {
            fail!(
                "“{}” has no premise, so nothing can break it. Put the events that trigger it in braces: {{lock}}, unlock",
                crate::words::shorten(&bare.rule.to_string(), 80)
            );
        }
        if file.rules.is_empty() && file.kinds.is_empty() {
            fail!("There are no rules to check. Write one on each line, such as: {{lock}}, unlock");
        }
        Ok(file)
    }

    fn from_lines(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n");
        let lines = text
            .split(['\n', '\r'])
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let parse = |(line, number): (&str, usize)| {
            let rule = line.parse().map_err(|error| Error(format!("Line {number}: {error}")))?;
            Ok(SavedRule { rule, support: None, premise_support: None, standing: None, note_only: false })
        };
        Ok(RuleFile { rules: lines.map(parse).collect::<Result<_>>()?, ..RuleFile::default() })
    }
}
