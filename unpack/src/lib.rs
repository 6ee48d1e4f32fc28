//! Turns archives, compressed files, workbooks and Parquet into the text files that Tracelore reads.
//!
//! It is a crate of its own so that the page can fetch it as a second module, and only for a file that needs it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "decoders")]
mod archive;
#[cfg(all(feature = "decoders", target_arch = "wasm32"))]
mod browser;
#[cfg(feature = "decoders")]
mod columns;
#[cfg(feature = "decoders")]
mod sheets;
#[cfg(feature = "decoders")]
mod zstd;

#[cfg(feature = "decoders")]
pub use archive::{Member, Shelf, Unpacker, position_after};

use std::io::Read;

/// Bytes of all files together, after decompression.
pub const MOST_BYTES: u64 = 1 << 36;
/// Past this many bytes, a container may unpack to at most [`MOST_GROWTH`] times its size. Logs shrink 10 to 100 times.
pub const FREE_BYTES: u64 = 1 << 30;
/// See [`FREE_BYTES`].
pub const MOST_GROWTH: u64 = 1_000;
/// Containers within each other.
pub const MOST_LAYERS: usize = 4;
/// Files in all containers together.
pub const MOST_MEMBERS: usize = 100_000;

/// A file that holds others, or a table in a binary form. A lone gzipped file is none: it is read as it streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Container {
    Zip,
    Tar,
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Parquet,
}

fn head(stream: impl Read, length: u64) -> Vec<u8> {
    let mut head = Vec::new();
    // A file that cannot be read is no container; whoever reads it next reports why.
    _ = stream.take(length).read_to_end(&mut head);
    head
}

impl Container {
    fn by_signature(head: &[u8]) -> Option<Container> {
        Some(match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Container::Zip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Container::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Container::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, 0x26, ..] => Container::Bzip2,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Container::Parquet,
            _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0) => Container::Tar,
            _ => return None,
        })
    }

    /// What the first bytes of `stream` show it to be.
    pub fn of(stream: impl Read) -> Option<Container> {
        let stored = head(stream, 1 << 12);
        if stored.starts_with(&[0x1f, 0x8b]) {
            return Container::by_signature(&head(flate2::read::GzDecoder::new(&*stored), 512))
                .and(Some(Container::Gzip));
        }
        Container::by_signature(&stored)
    }
}
