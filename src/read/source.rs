//! Where bytes come from, and how they become one stream of UTF-8 with line feeds.

use crate::error::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

/// A log file. It is opened more than once: to sample it, to read it, and to show its raw lines.
pub trait Source {
    /// The name to show.
    fn name(&self) -> String;
    /// The stored bytes from `offset` on.
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>>;
}

impl Source for PathBuf {
    fn name(&self) -> String {
        self.display().to_string()
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = std::fs::File::open(self)?;
        io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }
}

/// A log that is already in memory.
pub struct Memory {
    name: String,
    bytes: Arc<[u8]>,
}

impl Memory {
    /// `name` is only shown; the format is found from the content.
    pub fn new(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Memory { name: name.to_owned(), bytes: bytes.as_ref().into() }
    }
}

impl Source for Memory {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut cursor = Cursor::new(self.bytes.clone());
        cursor.set_position(offset);
        Ok(Box::new(cursor))
    }
}

struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(&mut [u8])> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1(&mut buffer[..count]);
        Ok(count)
    }
}

/// Reads the first `length` bytes ahead. An error among them comes up again when the stream gets there.
fn peek<'a>(mut stream: Box<dyn Read + 'a>, length: u64) -> (Vec<u8>, Box<dyn Read + 'a>) {
    struct Failed(Option<io::Error>);
    impl Read for Failed {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0.take().map_or(Ok(0), Err)
        }
    }
    let mut head = Vec::new();
    let error = stream.by_ref().take(length).read_to_end(&mut head).err();
    (head.clone(), Box::new(Cursor::new(head).chain(Failed(error)).chain(stream)))
}

pub(crate) struct Decoded<'a> {
    pub stream: Box<dyn Read + 'a>,
    /// Whether the stream is the stored bytes themselves, so that an offset in it can be opened directly.
    pub is_stored: bool,
}

/// `progress` is told each count of stored bytes that has been read.
pub(crate) fn decode<'a>(source: &dyn Source, progress: &'a dyn Fn(u64)) -> Result<Decoded<'a>> {
    let stored = source.open(0).map_err(|error| Error::from(error).in_file(source.name()))?;
    let (stored_head, mut stream) =
        peek(Box::new(Watched(stored, |bytes: &mut [u8]| progress(bytes.len() as u64))), 4096);
    if stored_head.starts_with(&[0x1f, 0x8b]) {
        stream = Box::new(MultiGzDecoder::new(io::BufReader::with_capacity(1 << 18, stream)));
    }
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
    let (head, mut stream) = peek(Box::new(text), 1 << 16);
    let bare_returns = head.contains(&b'\r')
        && !head.contains(&b'\n')
        && head.iter().position(|&byte| byte == b'\r') != Some((1 << 16) - 1);
    if bare_returns {
        let feed =
            |bytes: &mut [u8]| bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
        stream = Box::new(Watched(stream, feed));
    }
    Ok(Decoded { stream, is_stored: !bare_returns && head.starts_with(&stored_head) })
}
