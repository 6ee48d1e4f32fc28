//! What leaves Tracelore and may come back: links, and versioned files of charts, rules and reading settings.
//!
//! Each format has structs and a version of its own. A change that an older release would misread must raise that
//! version, and add a migration from the one before.

mod link;
mod rule_file;
mod settings;
mod typed_rules;

pub use link::Shared;

use crate::error::{Error, Result, Stored, StoredError, fail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Declares the stored form of a live struct that has the same fields. A field added to the live one then does not
/// compile until it is added here, which is the moment to think about the version.
macro_rules! stored_form {
    ($(#[$outer:meta])* struct $name:ident of $live:ident { $($(#[$inner:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $(#[$outer])*
        pub(super) struct $name {
            $($(#[$inner])* #[serde(skip_serializing_if = "is_default")] $field: $type,)*
        }

        impl From<$live> for $name {
            fn from($live { $($field),* }: $live) -> Self {
                $name { $($field: $field.into()),* }
            }
        }

        impl From<$name> for $live {
            fn from($name { $($field),* }: $name) -> Self {
                $live { $($field: $field.into()),* }
            }
        }
    };
}
use stored_form;

impl Stored {
    /// What a file of this format says that it is.
    fn tag(self) -> &'static str {
        match self {
            Stored::Link | Stored::Charts => "charts",
            Stored::Rules => "rules",
            Stored::Reading => "reading",
        }
    }

    fn newest_version(self) -> u32 {
        match self {
            Stored::Link | Stored::Charts => link::VERSION,
            Stored::Rules => rule_file::VERSION,
            Stored::Reading => settings::VERSION,
        }
    }

    fn admit(self, version: u32) -> Result<u32> {
        if version > self.newest_version() {
            fail!(StoredError::Newer { what: self, version, known: self.newest_version() });
        }
        Ok(version)
    }

    fn parse<T: DeserializeOwned>(self, json: &[u8]) -> Result<T> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        serde_json::from_slice(json).map_err(|error| self.malformed(error))
    }

    fn malformed(self, cause: impl ToString) -> Error {
        StoredError::Malformed { what: self, cause: cause.to_string() }.into()
    }

    /// The version of a file, if it is of this format and can be read.
    fn version_of(self, text: &str) -> Result<u32> {
        #[derive(Deserialize)]
        struct Envelope {
            tracelore: String,
            version: u32,
        }
        let Envelope { tracelore, version } = self.parse(text.as_bytes())?;
        if tracelore != self.tag() {
            fail!(StoredError::OtherKind { what: self, found: tracelore });
        }
        self.admit(version)
    }

    fn write(self, version: u32, content: &impl Serialize) -> String {
        #[derive(Serialize)]
        struct Envelope<T> {
            tracelore: &'static str,
            version: u32,
            #[serde(flatten)]
            content: T,
        }
        let json = serde_json::to_string_pretty(&Envelope { tracelore: self.tag(), version, content });
        crate::words::inert_json(&json.unwrap_or_default()).into_owned() + "\n"
    }
}
