//! Walking the tags of an XML file too large to hold.

use crate::error::Result;
use crate::read::input::Input;
use quick_xml::events::attributes::Attributes;
use quick_xml::parser::{ElementParser, Parser};
use std::borrow::Cow;

/// Moves to the next tag, and returns its length. The tag is parsed where it lies, so that no byte is copied and bytes
/// that do not decode cost only their own value.
#[inline(always)]
pub fn next_tag(input: &mut Input) -> Result<Option<usize>> {
    loop {
        let text = memchr::memchr(b'<', input.ahead()).unwrap_or(input.ahead().len());
        input.advance(text);
        let ahead = input.ahead();
        let closing: Option<&[u8]> = [(&b"<!--"[..], &b"-->"[..]), (b"<![CDATA[", b"]]>")]
            .into_iter()
            .find(|marks| ahead.get(1) == Some(&b'!') && ahead.starts_with(marks.0))
            .map(|marks| marks.1);
        let length = match closing {
            Some(closing) => memchr::memmem::find(ahead, closing).map(|at| at + closing.len()),
            None => ElementParser::default().feed(ahead).map(|at| at + 1),
        };
        if length.is_some() || !input.fill()? {
            return Ok(length);
        }
    }
}

/// The values of two attributes of a tag, still escaped.
#[inline(always)]
pub fn attributes<'a>(tag: &'a str, from: usize, names: [&str; 2]) -> [Option<Cow<'a, str>>; 2] {
    let mut values = [None, None];
    for attribute in Attributes::new(tag, from).with_checks(false).map_while(|attribute| attribute.ok()) {
        if let Some(slot) = names.iter().position(|name| *name == attribute.key.0) {
            values[slot] = Some(attribute.value);
        }
    }
    values
}

#[inline(always)]
pub fn unescaped(value: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(value).unwrap_or(value.into())
}

/// The name in a tag without its namespace, and where that ends.
#[inline(always)]
pub fn element_name(tag: &str) -> (&str, usize) {
    let length = tag.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(tag.len());
    (&tag[tag[..length].bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1)..length], length)
}
