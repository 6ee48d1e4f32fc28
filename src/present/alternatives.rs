//! Other readings to offer beside one that is unsure.

use crate::macros::{apply, shared_type};
use crate::read::{Notice, ReadSettings};
use crate::slice::{Key, RatedKey, Sliced};
use crate::words::{count, shorten};

const KEYS_SUGGESTED: usize = 2;

/// Another way to read the same files.
#[apply(shared_type)]
#[non_exhaustive]
pub struct Alternative {
    /// What differs, in a few words.
    pub title: String,
    /// The settings that choose it, to be laid over those that were given.
    pub settings: ReadSettings,
    /// The same as options of the command.
    pub options: String,
}

fn alternative(title: String, settings: ReadSettings) -> Alternative {
    let quoted = |value: &str| format!("'{}'", value.replace('\'', r"'\''"));
    let ReadSettings { format, event, trace_by, join_by, .. } = &settings;
    let given = [("format", format), ("event", event), ("trace-by", trace_by), ("join-by", join_by)];
    let options: Vec<String> =
        given.iter().filter_map(|(name, value)| Some(format!("--{name} {}", quoted(value.as_ref()?)))).collect();
    Alternative { title, options: options.join(" "), settings }
}

pub(super) fn of(log: &Sliced) -> Vec<Alternative> {
    let doubts = || log.account.notices.iter().filter(|notice| notice.is_doubt());
    let is_about_key = |notice: &Notice| {
        matches!(
            notice,
            Notice::NoKey
                | Notice::LonelyKey { .. }
                | Notice::RivalKey { .. }
                | Notice::OddKey { .. }
                | Notice::ShortTraces { .. }
                | Notice::MostKeyless { .. }
        )
    };
    let (doubts_key, doubts_more) = (doubts().any(is_about_key), !doubts().all(is_about_key));
    let by_key = |key: &RatedKey| {
        let length = count((key.rating.events + key.rating.traces / 2) / key.rating.traces.max(1), "event");
        let join_by = key.join_by(&log.reading);
        let settings = ReadSettings { trace_by: Some(key.name.clone()), join_by, ..ReadSettings::default() };
        alternative(format!("Traces by {}, of about {length}", shorten(&key.name, 40)), settings)
    };
    let useful = log.keys.iter().skip(1).filter(|key| doubts_key && 2 * key.rating.events >= 3 * key.rating.traces);
    let by_file = (doubts_key && !matches!(log.keys[0].key, Key::File | Key::Record)).then(|| {
        alternative(
            "Each file as one trace".into(),
            ReadSettings { trace_by: Some("file".into()), ..ReadSettings::default() },
        )
    });
    let events = log.reading.other_events.iter().filter(|_| doubts_more).map(|event| {
        alternative(
            format!("{} as the event", shorten(event, 40)),
            ReadSettings { event: Some(event.clone()), ..ReadSettings::default() },
        )
    });
    let formats = log.other_formats.iter().filter(|_| doubts_more).map(|format| {
        alternative(
            format!("As {}", format.title),
            ReadSettings { format: Some(format.name.into()), ..ReadSettings::default() },
        )
    });
    formats.chain(events).chain(useful.take(KEYS_SUGGESTED).map(by_key)).chain(by_file).collect()
}
