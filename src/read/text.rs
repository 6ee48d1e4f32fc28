//! From a record's bytes to its text.

use std::borrow::Cow;

pub const ESCAPE: u8 = 0x1b;

/// Text with each byte that does not decode written as `\xNN`, so that different bytes stay different.
#[inline]
pub fn mended(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
    })
}

/// Without a terminal's codes for colours and the cursor.
#[inline]
pub fn without_colours(text: Cow<str>) -> Cow<str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return text;
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next();
    let after_code = |piece: &'_ str| piece.find(|c: char| c.is_ascii_alphabetic()).map_or(0, |at| at + 1);
    first.into_iter().chain(pieces.map(|piece| &piece[after_code(piece)..])).collect::<String>().into()
}
