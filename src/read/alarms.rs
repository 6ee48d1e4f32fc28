//! Words and levels that say that something went wrong.

use regex::bytes::{Regex, RegexBuilder};
use std::sync::LazyLock;

static ALARM: LazyLock<Regex> = LazyLock::new(|| {
    let words = "error|panic|fatal|exception|traceback|segfault|segmentation fault|core dumped|abort|fail|critical|\
        severe|emerg|out of memory|killed|deadlock|corrupt|timed out|refused|denied|no such file|unable to";
    RegexBuilder::new(words).case_insensitive(true).unicode(false).build().expect("the expression is fixed")
});

/// What may stand around such a word in a line that reports health, as in `0 errors` and `error=nil`. A kind's name has
/// such a count as `*`.
const BEFORE_NOTHING: [&str; 5] = [" 0 ", " * ", " no ", " without ", "/"];
const AFTER_NOTHING: [&str; 7] = ["0", "nil", "<nil>", "null", "none", "false", "\"\""];

/// Whether a text tells of an error or a crash.
pub(crate) fn sounds_alarming(text: &[u8]) -> bool {
    ALARM.find_iter(text).any(|word| {
        let mut before = [b" ", &text[word.start().saturating_sub(9)..word.start()]].concat();
        before.make_ascii_lowercase();
        let rest = &text[word.end()..];
        let rest = &rest[rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()..];
        let is_nothing = |value: &[u8]| AFTER_NOTHING.iter().any(|own| value.eq_ignore_ascii_case(own.as_bytes()));
        let up_to = |value: &'_ [u8], ends: &[u8]| value.iter().take_while(|byte| !ends.contains(byte)).count();
        let has_nothing = match rest.strip_prefix(b"\"").unwrap_or(rest) {
            [b'=', b'*', ..] | [b':', b' ', b'0', b' ', ..] => true,
            [b'=', value @ ..] => is_nothing(&value[..up_to(value, b" ,;})")]),
            [b':', value @ ..] => is_nothing(value[..up_to(value, b",;})")].trim_ascii()),
            _ => false,
        };
        !has_nothing && !BEFORE_NOTHING.iter().any(|nothing| before.ends_with(nothing.as_bytes()))
    })
}

/// Whether a level is that of an error, or worse. Numbers count as in pino and Bunyan.
pub(crate) fn is_error_level(level: &str) -> bool {
    const LEVELS: &str = "e f err erro error fail fatal ftl severe crit critical alert emerg panic 50 60";
    LEVELS.split(' ').any(|known| known.eq_ignore_ascii_case(level))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_of_no_errors_is_no_alarm() {
        for text in ["panic: nil map", "java.io.IOException", "10 errors", "error: 0x1f", "0 errors, 2 failed"] {
            assert!(sounds_alarming(text.as_bytes()), "{text}");
        }
        for text in ["0 errors", "No failures", "done error=nil", "{\"error\":null}", "GET /error.html", "ready"] {
            assert!(!sounds_alarming(text.as_bytes()), "{text}");
        }
    }
}
