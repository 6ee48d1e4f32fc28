//! Sharing without a server: `VERSION.BASE64URL(ZLIB(JSON))`, in a link's fragment or an SVG's attribute.

use super::{VERSION, check_version, load, store};
use crate::error::{Error, Result, fail};
use crate::learn::{Exercise, Playground};
use crate::limits;
use crate::macros::{apply, shared_type};
use crate::present::{Chart, ChartFormat, Theme};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use std::io::Read;

/// What a link holds.
#[apply(shared_type)]
#[derive(Default)]
#[serde(default)]
pub struct Shared {
    /// Rules or paths with their counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub charts: Vec<Chart>,
    /// A state of the playground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playground: Option<Playground>,
    /// An exercise to hand out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exercise: Option<Exercise>,
}

impl Shared {
    /// The text that follows `#/s/` in a link.
    pub fn to_link(&self) -> String {
        let (json, mut packed) = (serde_json::to_vec(self).unwrap_or_default(), Vec::new());
        _ = ZlibEncoder::new(&json[..], Compression::best()).read_to_end(&mut packed);
        format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed))
    }

    /// From that text.
    pub fn from_link(text: &str) -> Result<Self> {
        let damaged = || {
            Error(
                "This link is damaged or incomplete. It may have been cut when it was copied; ask for it again.".into(),
            )
        };
        let (version, payload) = text.trim().split_once('.').ok_or_else(damaged)?;
        check_version(version.parse().map_err(|_| damaged())?, "link")?;
        let (packed, mut json) = (URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?, Vec::new());
        ZlibDecoder::new(&packed[..])
            .take(limits::LINK_BYTES as u64 + 1)
            .read_to_end(&mut json)
            .map_err(|_| damaged())?;
        if json.len() > limits::LINK_BYTES {
            fail!("This link is too large: it unpacks to more than the limit of {} MB.", limits::LINK_BYTES >> 20);
        }
        crate::pattern::with_event_budget(|| serde_json::from_slice::<Shared>(&json))
            .map_err(|error| Error(format!("This link cannot be opened: {error}.")))?
            .checked()
    }

    /// As a file, for what is too long for a link.
    pub fn to_file(&self) -> String {
        store("charts", self)
    }

    /// From such a file, or from an exported SVG.
    pub fn from_file(text: &str) -> Result<Self> {
        match text.split_once(" data-tracelore=\"").filter(|_| text.trim_start().starts_with('<')) {
            Some((_, rest)) => Shared::from_link(rest.split('"').next().unwrap_or("")),
            None => {
                crate::pattern::with_event_budget(|| load::<Shared>("charts", "file of shared charts", text))?.checked()
            }
        }
    }

    fn checked(self) -> Result<Self> {
        if self.charts.iter().any(|chart| chart.rule.steps.is_empty())
            || (self.charts.is_empty() && self.playground.is_none() && self.exercise.is_none())
        {
            fail!("This link holds nothing to show.");
        }
        Ok(self)
    }
}

impl Chart {
    /// As a file that stands alone. Dropping the SVG on the page reopens the chart.
    pub fn export(&self, format: ChartFormat, theme: Theme) -> String {
        self.write(format, theme, &Shared { charts: vec![self.clone()], ..Shared::default() }.to_link())
    }
}
