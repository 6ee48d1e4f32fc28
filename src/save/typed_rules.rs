//! Rules as people type them: one on each line, with `#` before a comment.

use crate::check::{RuleFile, SavedRule};
use crate::error::{Error, Result};

/// A comment, so that an older release reads the file alike.
const MAY_NEVER_TRIGGER: &str = "may never trigger";

pub fn parse(text: &str) -> Result<RuleFile> {
    let (mut rules, mut may_never_trigger) = (Vec::new(), false);
    let text = text.replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        if let Some(comment) = line.trim_start().strip_prefix('#') {
            may_never_trigger |= comment.trim_start().to_lowercase().starts_with(MAY_NEVER_TRIGGER);
            continue;
        }
        let rule = line.parse().map_err(|error: Error| error.on_line(number))?;
        rules.push(SavedRule {
            rule,
            may_never_trigger: std::mem::take(&mut may_never_trigger),
            ..SavedRule::default()
        });
    }
    Ok(RuleFile::typed(rules))
}
