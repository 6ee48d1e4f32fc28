//! Unpacking a container, and those within it, onto a shelf.

use crate::{Container, FREE_BYTES, MOST_BYTES, MOST_GROWTH, MOST_LAYERS, MOST_MEMBERS, columns, sheets, zstd};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

/// Where unpacked files are kept. What is written belongs to the file that the next call of `seal` returns.
pub trait Shelf: Write {
    /// A file on the shelf. A copy reads it from a position of its own.
    type File: Read + Seek + Clone;
    /// Ends the file that is being written.
    fn seal(&mut self) -> io::Result<Self::File>;
}

/// A file that is no container.
pub struct Member<F> {
    /// The container's name, and the path within it.
    pub name: String,
    /// Its bytes.
    pub file: F,
    /// Why it ends early, if it does.
    pub damage: Option<String>,
}

/// Counts what it puts on its shelf against the limits. Passing one is an error of the kind `FileTooLarge`.
pub struct Unpacker<S> {
    shelf: Bounded<S>,
    members: usize,
}

struct Bounded<S> {
    shelf: S,
    written: u64,
    most: u64,
    /// A full disk must not pass for a damaged file.
    failure: Option<io::Error>,
}

fn too_large(words: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, words)
}

impl<S: Write> Write for Bounded<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        let outcome = match self.written {
            written if written <= self.most => self.shelf.write_all(bytes),
            ..=MOST_BYTES => Err(too_large(format!(
                "it unpacks to over {} GiB and {MOST_GROWTH} times its size, which is past the limit.",
                FREE_BYTES >> 30
            ))),
            _ => Err(too_large(format!("it unpacks to over {} GiB, which is the limit.", MOST_BYTES >> 30))),
        };
        outcome.map(|()| bytes.len()).map_err(|failure| self.failure.insert(failure).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// As in a folder, names that begin with a dot are passed over. So is what macOS adds to a zip file.
fn is_hidden(path: &str) -> bool {
    path.split('/').any(|step| step == "__MACOSX" || (step.starts_with('.') && !matches!(step, "." | "..")))
}

type Members<S> = Vec<Member<<S as Shelf>::File>>;

impl<S: Shelf> Unpacker<S> {
    /// With nothing unpacked as yet.
    pub fn new(shelf: S) -> Self {
        Unpacker { shelf: Bounded { shelf, written: 0, most: MOST_BYTES, failure: None }, members: 0 }
    }

    /// Puts a container on the shelf as it is, for one that comes as a stream.
    pub fn store(&mut self, mut stream: impl Read) -> io::Result<S::File> {
        io::copy(&mut stream, &mut self.shelf.shelf)?;
        self.shelf.shelf.seal()
    }

    /// The files within `file`, by name.
    pub fn unpack(&mut self, name: String, file: S::File) -> io::Result<Members<S>> {
        let size = file.clone().seek(SeekFrom::End(0))?;
        self.shelf.most = MOST_BYTES.min(self.shelf.written + FREE_BYTES.max(size.saturating_mul(MOST_GROWTH)));
        let mut members = self.all_layers(Member { name, file, damage: None }, 0)?;
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(members)
    }

    fn all_layers(&mut self, outer: Member<S::File>, depth: usize) -> io::Result<Members<S>> {
        let Some(container) = Container::of(outer.file.clone()) else { return Ok(vec![outer]) };
        if depth == MOST_LAYERS {
            return Err(too_large(format!("it has more than {MOST_LAYERS} containers within each other.")));
        }
        let mut inner = Vec::new();
        let outcome = self.one_layer(container, &outer.name, outer.file.clone(), &mut inner);
        match (outcome.err().map(|error| error.to_string()).or(outer.damage), inner.last_mut()) {
            _ if self.shelf.failure.is_some() => self.shelf.failure.take().map_or(Ok(()), Err)?,
            (Some(damage), Some(last)) => _ = last.damage.get_or_insert(damage),
            // It stands as an empty file, which tells why when it is read.
            (damage, None) => inner.push(Member { name: outer.name, file: self.shelf.shelf.seal()?, damage }),
            (None, Some(_)) => {}
        }
        let layers = inner.into_iter().map(|member| self.all_layers(member, depth + 1));
        Ok(layers.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn add(
        &mut self,
        name: String,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Member<S::File>> {
        self.members += 1;
        if self.members > MOST_MEMBERS {
            self.shelf.failure =
                Some(too_large(format!("it holds more than {MOST_MEMBERS} files, which is the limit.")));
        }
        let damage = write(&mut self.shelf).err().map(|error| error.to_string());
        match &self.shelf.failure {
            Some(failure) => Err(failure.kind().into()),
            None => Ok(Member { name, file: self.shelf.shelf.seal()?, damage }),
        }
    }

    fn copy(&mut self, name: String, mut stream: impl Read) -> io::Result<Member<S::File>> {
        self.add(name, |out| io::copy(&mut stream, out).map(drop))
    }

    fn one_layer(&mut self, container: Container, name: &str, file: S::File, found: &mut Members<S>) -> io::Result<()> {
        let stream = BufReader::with_capacity(1 << 16, file);
        let within = |path: &str| format!("{name}/{}", path.trim_start_matches("./"));
        match container {
            Container::Gzip => found.push(self.copy(name.into(), flate2::bufread::MultiGzDecoder::new(stream))?),
            Container::Xz => found.push(self.copy(name.into(), lzma_rust2::XzReader::new(stream, true))?),
            Container::Bzip2 => found.push(self.copy(name.into(), bzip2::bufread::MultiBzDecoder::new(stream))?),
            Container::Zstd => found.push(self.add(name.into(), |out| zstd::decode(stream, out))?),
            Container::Parquet => found.push(self.add(name.into(), |out| columns::write_csv(stream, out))?),
            Container::Tar => {
                for entry in tar::Archive::new(stream).entries()? {
                    let entry = entry?;
                    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                    if entry.header().entry_type().is_file() && !is_hidden(&path) {
                        found.push(self.copy(within(&path), entry)?);
                    }
                }
            }
            Container::Zip => {
                let mut archive = zip::ZipArchive::new(stream)?;
                if archive.index_for_name("xl/workbook.xml").is_some() {
                    let mut workbook = sheets::Workbook::open(archive.into_inner())?;
                    for sheet in workbook.sheets() {
                        found.push(self.add(within(&sheet), |out| workbook.write_csv(&sheet, out))?);
                    }
                    return Ok(());
                }
                for index in 0..archive.len() {
                    let path = archive.name_for_index(index).transpose()?.unwrap_or_default().into_owned();
                    if !path.ends_with('/') && !is_hidden(&path) {
                        let write = |out: &mut dyn Write| io::copy(&mut archive.by_index(index)?, out).map(drop);
                        found.push(self.add(within(&path), write)?);
                    }
                }
            }
        }
        Ok(())
    }
}

/// For implementing [`Seek`] on a shelf's files.
pub fn position_after(seek: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    let moved = match seek {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::Current(distance) => position.checked_add_signed(distance),
        SeekFrom::End(distance) => length.checked_add_signed(distance),
    };
    moved.ok_or(io::ErrorKind::InvalidInput.into())
}
