//! Archives and the like, unpacked into one nameless temporary file. The page unpacks them before the engine sees them.

use super::source::{Failing, Source, is_container};
use crate::error::{Error, Result};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;
use tracelore_unpack::{Member, Shelf, Unpacker, position_after};

#[derive(Clone)]
struct Stretch {
    file: Rc<File>,
    bytes: Range<u64>,
    position: u64,
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.bytes.start.saturating_add(self.position).min(self.bytes.end);
        (&*self.file).seek(SeekFrom::Start(start))?;
        (&*self.file).take(self.bytes.end - start).read(buffer).inspect(|&count| self.position += count as u64)
    }
}

impl Seek for Stretch {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.bytes.end - self.bytes.start)?;
        Ok(self.position)
    }
}

/// Stretches are read while the next is written, so each write finds the end anew.
struct Appending(Rc<File>);

impl Write for Appending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self.0).seek(SeekFrom::End(0))?;
        (&*self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Spool {
    out: BufWriter<Appending>,
    sealed: u64,
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Shelf for Spool {
    type File = Stretch;

    fn seal(&mut self) -> io::Result<Stretch> {
        self.flush()?;
        let file = self.out.get_ref().0.clone();
        let end = file.metadata()?.len();
        Ok(Stretch { file, bytes: std::mem::replace(&mut self.sealed, end)..end, position: 0 })
    }
}

impl Source for Member<Stretch> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&self, position: u64) -> io::Result<Box<dyn Read>> {
        let damage = Failing(self.damage.clone().map(io::Error::other));
        Ok(Box::new(Stretch { position, ..self.file.clone() }.chain(damage)))
    }
}

/// The sources with each container replaced by what it holds.
pub(crate) fn unpacked(sources: &[Rc<dyn Source>]) -> Result<Vec<Rc<dyn Source>>> {
    let (mut unpacker, mut files) = (None, Vec::new());
    for source in sources {
        if !is_container(&**source) {
            files.push(source.clone());
            continue;
        }
        let mut members = || {
            let unpacker = match &mut unpacker {
                Some(unpacker) => unpacker,
                None => {
                    let out = BufWriter::with_capacity(1 << 18, Appending(Rc::new(tempfile::tempfile()?)));
                    unpacker.insert(Unpacker::new(Spool { out, sealed: 0 }))
                }
            };
            let stored = unpacker.store(source.open(0)?)?;
            unpacker.unpack(source.name(), stored)
        };
        let members = members().map_err(|error| Error::from(error).in_file(source.name()))?;
        files.extend(members.into_iter().map(|member| Rc::new(member) as Rc<dyn Source>));
    }
    Ok(files)
}
