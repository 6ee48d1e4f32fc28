//! Numbers and users' text as they appear in sentences.

use std::borrow::Cow;

/// `12345` as `12,345`.
pub fn number(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or(0).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 trace`, `2 traces`.
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    let value = value.try_into().unwrap_or(0);
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// Rounded down, so that only a whole share reads as 100%.
pub fn percent(part: u64, whole: u64) -> String {
    let tenths = (u128::from(part) * 1000).checked_div(u128::from(whole)).unwrap_or(0);
    if tenths.is_multiple_of(10) { format!("{}%", tenths / 10) } else { format!("{}.{}%", tenths / 10, tenths % 10) }
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// At most `most` characters, with an ellipsis where the rest was.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// A name without its middle, since long names often differ only at their ends.
pub fn shorten_name(name: &str, most: usize) -> Cow<'_, str> {
    let end = name.char_indices().nth_back(most / 3).map_or(0, |(at, _)| at);
    if name.chars().nth(most).is_none() { name.into() } else { shorten(name, most - most / 3 - 1) + &name[end..] }
}

/// Whether it would steer a terminal, reorder a line or break an XML document.
fn steers(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn escaped(text: &str, needs_it: impl Fn(char) -> bool, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |all, byte| all & (byte <= b'~') & ((byte >= b' ') | (byte == b'\n')));
    if (is_plain && !(needs_it('\n') && text.contains('\n'))) || !text.contains(&needs_it) {
        return text.into();
    }
    text.chars().map(|c| if needs_it(c) { escape(c) } else { c.to_string() }).collect()
}

/// With each character that steers written out.
pub fn visible(text: &str) -> Cow<'_, str> {
    escaped(text, steers, |c| c.escape_default().to_string())
}

/// The same JSON with each character that steers as an escape. JSON itself escapes only those below a space.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    escaped(json, |c| c > '~' && steers(c), |c| format!("\\u{:04x}", u32::from(c)))
}
