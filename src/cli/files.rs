//! The command's inputs and its output.

use crate::arguments::Reading;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;
use tracelore::words::visible;
use tracelore::{Error, ReadSettings, Result, RuleFile, Source, Workspace};

fn about(path: &Path, error: impl std::fmt::Display) -> Error {
    io::Error::other(format!("{}: {error}", path.display())).into()
}

/// A stream, kept in a nameless file so that it can be read again.
struct Spool {
    name: String,
    file: Rc<std::fs::File>,
}

struct SpoolReader(Rc<std::fs::File>, u64);

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::Seek::seek(&mut &*self.0, io::SeekFrom::Start(self.1))?;
        (&*self.0).read(buffer).inspect(|count| self.1 += *count as u64)
    }
}

impl Source for Spool {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(SpoolReader(self.file.clone(), offset)))
    }
}

fn spool(name: String, stream: impl Read) -> io::Result<(Rc<dyn Source>, u64)> {
    let mut file = tempfile::tempfile()?;
    let size = io::copy(&mut stream.take(tracelore::limits::BYTES), &mut file)?;
    Ok((Rc::new(Spool { name, file: Rc::new(file) }), size))
}

/// Each file with its size. A folder stands for the files in it, hidden ones apart.
fn sources(paths: &[PathBuf]) -> Result<Vec<(Rc<dyn Source>, u64)>> {
    let mut sources = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            sources.push(spool("standard input".into(), io::stdin().lock())?);
            continue;
        }
        let metadata = std::fs::metadata(path).map_err(|error| about(path, error))?;
        if !metadata.is_file() && !metadata.is_dir() {
            sources.push(spool(path.name(), std::fs::File::open(path)?)?);
            continue;
        }
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let file = entry.map_err(|error| about(path, error))?.into_path();
            sources.extend(
                file.metadata()
                    .ok()
                    .filter(|metadata| metadata.is_file())
                    .map(|metadata| (Rc::new(file) as Rc<dyn Source>, metadata.len())),
            );
        }
    }
    Ok(sources)
}

/// Parses a small text file, such as one of rules or settings.
pub fn load<T>(path: &Path, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let stream: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        path.to_owned().open(0).map_err(|error| about(path, error))?
    };
    let text = io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(stream.take(1 << 30)))
        .map_err(|error| about(path, error))?;
    parse(&text).map_err(|error| about(path, error))
}

pub fn progress_bar(length: u64, template: &str) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template(template).ok().filter(|_| io::stderr().is_terminal());
    style.map_or_else(indicatif::ProgressBar::hidden, |style| {
        indicatif::ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
    })
}

pub fn notice(text: &str) {
    _ = writeln!(io::stderr(), "{}", visible(text));
}

impl Reading {
    fn settings(&self) -> Result<ReadSettings> {
        let pairs = |words: &[String]| words.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
        let given = ReadSettings {
            format: self.format.clone(),
            trace_by: self.trace_by.clone(),
            event: self.event.clone(),
            caller: self.caller.clone(),
            callee: self.callee.clone(),
            time: self.time.clone(),
            date_order: self.date_order,
            pattern: self.pattern.clone(),
            separator: self.separator.clone(),
            templates: self.templates,
            keep_assets: self.keep_assets,
            ignore: self.ignore.clone(),
            hide: self.hide.clone(),
            rename: pairs(&self.rename),
            split: pairs(&self.split),
        };
        Ok(given.over(
            self.settings.as_deref().map(|path| load(path, ReadSettings::from_file)).transpose()?.unwrap_or_default(),
        ))
    }

    /// Reads the files, as the log behind `like` was read if that is given.
    pub fn open_quietly(&self, paths: &[PathBuf], like: Option<&RuleFile>) -> Result<Workspace> {
        let (sources, sizes): (Vec<_>, Vec<u64>) = sources(paths)?.into_iter().unzip();
        let bar = progress_bar(sizes.iter().sum(), "Reading {bar:30} {bytes}/{total_bytes}");
        let progress = |bytes| bar.inc(bytes);
        match like {
            Some(rules) => Workspace::open_like(rules, &sources, &self.settings()?, &progress),
            None => Workspace::open(&sources, &self.settings()?, &progress),
        }
    }

    /// Also tells what was skipped or is doubtful.
    pub fn open(&self, paths: &[PathBuf], like: Option<&RuleFile>) -> Result<Workspace> {
        self.open_quietly(paths, like)
            .inspect(|workspace| workspace.summary().remarks().iter().for_each(|remark| notice(remark)))
    }
}

/// The file that `--out` is being written to under another name, for Ctrl-C to remove.
static UNFINISHED: Mutex<Option<tempfile::TempPath>> = Mutex::new(None);

pub fn remove_unfinished() {
    _ = UNFINISHED.try_lock().map(|mut unfinished| unfinished.take());
}

pub struct Out {
    writer: io::BufWriter<Box<dyn Write>>,
    destination: Option<PathBuf>,
}

impl Out {
    pub fn new(destination: Option<PathBuf>) -> Result<Self> {
        let buffered = |writer: Box<dyn Write>| io::BufWriter::with_capacity(1 << 16, writer);
        let Some(path) = destination else {
            return Ok(Out { writer: buffered(Box::new(io::stdout().lock())), destination });
        };
        // A device or a pipe cannot be replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Out {
                writer: buffered(Box::new(std::fs::File::create(&path).map_err(|error| about(&path, error))?)),
                destination: None,
            });
        }
        let interrupt = || {
            remove_unfinished();
            std::process::exit(130);
        };
        ctrlc::set_handler(interrupt).map_err(io::Error::other)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            path.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (file, temporary) = builder.tempfile_in(folder).map_err(|error| about(&path, error.kind()))?.into_parts();
        _ = UNFINISHED.lock().map(|mut unfinished| unfinished.replace(temporary));
        Ok(Out { writer: buffered(Box::new(file)), destination: Some(path) })
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.write_all(bytes.as_ref())?)
    }

    /// A line for a terminal, on which nothing from the log can steer it.
    pub fn line(&mut self, text: impl AsRef<str>) -> Result<()> {
        self.bytes(format!("{}\n", visible(text.as_ref())))
    }

    pub fn row(&mut self, cells: &[&str]) -> Result<()> {
        self.bytes(cells.iter().map(|cell| visible(cell)).collect::<Vec<_>>().join("\t") + "\n")
    }

    /// Puts the file in place if the command succeeded, and removes it if not.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        let unfinished = UNFINISHED.lock().ok().and_then(|mut unfinished| unfinished.take());
        outcome?;
        self.flush()?;
        drop(self.writer);
        unfinished
            .zip(self.destination)
            .map_or(Ok(()), |(unfinished, path)| unfinished.persist(&path).map_err(|error| about(&path, error)))
    }
}

/// A reader that has seen enough, as `head` does, is no error. The check's verdict still stands.
fn unless_closed<T>(outcome: io::Result<T>) -> io::Result<T> {
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        std::process::exit(crate::STATUS.load(std::sync::atomic::Ordering::Relaxed).into());
    }
    outcome
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.writer.flush())
    }
}
