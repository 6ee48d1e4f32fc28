//! What leaves Tracelore and may come back: versioned files and links, tables, and the report.

mod link;
mod report;
mod rule_file;
mod table;

pub use link::Shared;
pub(crate) use report::{Report, ReportSection};
pub use rule_file::{KnownKind, RuleFile, SavedRule};
pub use table::Table;

use crate::error::{Error, Result, fail};
use crate::read::ReadSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of every stored format. A change that an older release could misread must raise it and add a migration.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    tracelore: String,
    version: u32,
    #[serde(flatten)]
    content: T,
}

fn check_version(version: u32, what: &str) -> Result<()> {
    if version > VERSION {
        fail!(
            "This {what} was made by a newer Tracelore (format {version}; this one reads up to {VERSION}). Update, or reload the page."
        );
    }
    Ok(())
}

fn store<T: Serialize>(kind: &str, content: &T) -> String {
    let json = serde_json::to_string_pretty(&Stored { tracelore: kind.to_owned(), version: VERSION, content });
    crate::words::inert_json(&json.unwrap_or_default()).into_owned() + "\n"
}

fn load<T: DeserializeOwned>(kind: &str, what: &str, text: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Envelope {
        tracelore: String,
        version: u32,
    }
    let (text, damaged) =
        (text.trim_start_matches('\u{feff}'), |error| Error(format!("This is not a usable {what}: {error}.")));
    let envelope: Envelope = serde_json::from_str(text).map_err(damaged)?;
    if envelope.tracelore != kind {
        fail!("This is a Tracelore file of {}, not a {what}.", envelope.tracelore);
    }
    check_version(envelope.version, what)?;
    serde_json::from_str(text).map_err(damaged)
}

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    settings: ReadSettings,
}

impl ReadSettings {
    /// As a versioned file.
    pub fn to_file(&self) -> String {
        store("reading", &SettingsFile { settings: self.clone() })
    }

    /// From the text of such a file.
    pub fn from_file(text: &str) -> Result<Self> {
        load("reading", "file of reading settings", text).map(|file: SettingsFile| file.settings)
    }
}
