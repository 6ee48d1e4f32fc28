//! The parts for a log of several files, which need not agree in their formats or their columns.

use super::{Guess, Guesser};
use crate::error::Result;
use crate::log::Field;
use crate::read::account::Notice;
use crate::read::formats::{Family, Headers, Layout, known};
use crate::read::passes::{Casting, Reader, Sample};
use crate::read::records::Record;
use crate::read::settings::ReadSettings;
use crate::read::vocabulary;

fn has(records: &[Record], field: Field) -> bool {
    records.iter().any(|record| record.get(field).is_some())
}

/// Where each message is itself a line of a plain log, as in Docker's files and in exports: the header of those lines.
fn headers_within<'a>(messages: impl Iterator<Item = &'a [u8]>, stored: Option<&str>) -> Option<Headers> {
    let first_lines = messages.take(1000).filter_map(|message| str::from_utf8(message).ok()?.lines().next());
    let text = first_lines.collect::<Vec<_>>().join("\n");
    let headers = Headers::stored_or_learnt(stored, &text);
    (!headers.has_two_lines && ((headers.has_stamp() && !headers.takes_any_line()) || headers.has_cells()))
        .then_some(headers)
}

/// The guess for most of the log, and the parts in each file.
pub fn cast(reader: &Reader, sample: &Sample) -> Result<(Guess, Casting)> {
    let (settings, fields) = (&reader.request.settings, &sample.records.fields);
    let is_usual = |file: &usize| reader.files[*file].format.name == reader.format.name;
    let usual: Vec<&Record> = (0..reader.files.len()).filter(is_usual).flat_map(|file| sample.of_file(file)).collect();
    let guess = Guesser::new(reader.format, settings, fields, &usual).guess(sample.records.classifier.as_deref());
    let mut guess = guess.map_err(|error| error.in_file(reader.files[0].source.name()))?;
    let message = guess.roles.event.first().copied().filter(|_| guess.roles.templates && !settings.is_first_edition());
    let messages = usual.iter().filter_map(|record| record.get(message?));
    let start = settings.trace_start.clone().or_else(|| known::start_in(messages.clone()).map(str::to_owned));
    let inner = message
        .filter(|_| !reader.format.is_prose)
        .and_then(|field| Some((field, headers_within(messages, settings.header.as_deref())?)));
    if inner.as_ref().is_some_and(|inner| inner.1.has_component())
        && guess.roles.callee.is_none()
        && settings.callee.is_none()
    {
        guess.roles.callee = Some(fields.names.find("component").unwrap_or(fields.names.len() as Field));
        // It is found again with the header.
        guess.settings.callee = None;
    }
    let mut casting = Casting { roles: vec![guess.roles.clone()], of_file: vec![0; reader.files.len()], start, inner };

    for (nth, file) in reader.files.iter().enumerate().filter(|(_, file)| file.format.family == Family::Records) {
        let (records, main) = (sample.of_file(nth), &guess.roles);
        let has_parts =
            main.event.iter().any(|&field| has(records, field)) && main.time.is_none_or(|field| has(records, field));
        let is_fixed = !matches!(file.format.layout, Layout::Free) || settings.is_first_edition();
        if (is_usual(&nth) && (has_parts || is_fixed)) || records.is_empty() {
            continue;
        }
        let is_here = |name: &String| {
            name == "none"
                || name.split('+').all(|part| vocabulary::find(fields, part).is_some_and(|field| has(records, field)))
        };
        // Choices that were saved for several formats are those of the first.
        let is_meant = is_usual(&nth) || !settings.format.as_ref().is_some_and(|names| names.contains(','));
        let [event, caller, callee, time] = [&settings.event, &settings.caller, &settings.callee, &settings.time]
            .map(|name| name.clone().filter(|name| is_meant && is_here(name)));
        let own = ReadSettings {
            event,
            caller,
            callee,
            time,
            templates: settings.templates.filter(|_| is_meant),
            ..settings.clone()
        };
        let Ok(own) = Guesser::new(file.format, &own, fields, &records.iter().collect::<Vec<_>>()).guess(None) else {
            continue;
        };
        if is_usual(&nth) && own.roles.event != main.event {
            guess
                .notices
                .push(Notice::OtherEvent { file: file.source.name(), field: own.settings.event.unwrap_or_default() });
        }
        guess.notices.extend(own.notices.into_iter().filter(|notice| matches!(notice, Notice::UnreadTime { .. })));
        casting.of_file[nth] = casting.roles.iter().position(|known| *known == own.roles).unwrap_or_else(|| {
            casting.roles.push(own.roles);
            casting.roles.len() - 1
        });
    }
    let mut formats = vec![reader.format.name];
    reader
        .files
        .iter()
        .for_each(|file| formats.extend((!formats.contains(&file.format.name)).then_some(file.format.name)));
    guess.settings.format = Some(formats.join(","));
    Ok((guess, casting))
}
