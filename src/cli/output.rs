//! The command's output.

use crate::files::about;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tracelore::Result;
use tracelore::words::{inert_json, visible};

pub fn notice(text: &str) {
    _ = writeln!(io::stderr(), "{}", visible(text));
}

/// Escapes what would steer a terminal. `serde_json` writes whole characters at a time, and so does a buffer in between.
struct InertJson<'a>(&'a mut Out);

impl Write for InertJson<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(inert_json(str::from_utf8(bytes).map_err(io::Error::other)?).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The files that are being written under another name, for Ctrl-C to remove. The last to be opened is closed first.
static UNFINISHED: Mutex<Vec<tempfile::TempPath>> = Mutex::new(Vec::new());

pub fn remove_unfinished() {
    _ = UNFINISHED.try_lock().map(|mut unfinished| unfinished.clear());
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
        static HANDLER: std::sync::Once = std::sync::Once::new();
        let mut handled = Ok(());
        HANDLER.call_once(|| handled = ctrlc::set_handler(interrupt));
        handled.map_err(io::Error::other)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            path.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (file, temporary) = builder.tempfile_in(folder).map_err(|error| about(&path, error.kind()))?.into_parts();
        _ = UNFINISHED.lock().map(|mut unfinished| unfinished.push(temporary));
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

    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        let mut writer = io::BufWriter::new(InertJson(self));
        serde_json::to_writer_pretty(&mut writer, value).map_err(io::Error::from)?;
        Ok(writer.write_all(b"\n").and_then(|()| writer.flush())?)
    }

    /// Puts the file in place if the command succeeded, and removes it if not.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        let unfinished = self.destination.as_ref().and_then(|_| UNFINISHED.lock().ok()?.pop());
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
