//! Visitors and paths, as web logs of any format write them.

use std::net::IpAddr;

pub fn is_method(word: &[u8]) -> bool {
    matches!(word, b"GET" | b"POST" | b"PUT" | b"DELETE" | b"PATCH" | b"HEAD" | b"OPTIONS" | b"CONNECT")
}

pub fn before_query(path: &[u8]) -> &[u8] {
    &path[..memchr::memchr2(b'?', b'#', path).map_or(path.len(), |at| at.max(1))]
}

/// The first of a list of addresses, without its port, which differs with each connection.
#[inline]
pub fn visitor(addresses: &[u8]) -> &[u8] {
    let Some(at) = memchr::memchr3(b',', b':', b' ', addresses) else { return addresses };
    let first = addresses.split(|byte| b", ".contains(byte)).next().unwrap_or(addresses);
    match first {
        [b'[', inside @ ..] => inside.split(|&byte| byte == b']').next().unwrap_or(inside),
        _ if first[..at].contains(&b'.') => &first[..at],
        _ => first,
    }
}

pub fn is_address(addresses: &[u8]) -> bool {
    str::from_utf8(visitor(addresses)).is_ok_and(|first| first.parse::<IpAddr>().is_ok())
}

/// What stands before a path that a message names.
pub const PATH_SIGNS: [&str; 3] = ["path=", "uri=", "url="];
