//! From wordings to kinds, after the last record: private parts are masked, and like messages get one template.

use super::account::{Account, Notice};
use super::builder::{PART, Roles};
use super::private::mask;
use super::settings::ReadSettings;
use super::template::{self, KnownTemplates};
use super::values::ValueNames;
use crate::log::{Column, EventName, EventTable, Field, NONE, Names, Value};
use foldhash::HashMap;
use std::borrow::Cow;

/// A wording's label, caller and callee, as the file has them.
fn parts(wordings: &Names, wording: usize) -> [&str; 3] {
    let mut parts = wordings.bytes(wording as u32).split(|&byte| byte == PART);
    [(); 3].map(|()| parts.next().and_then(|part| str::from_utf8(part).ok()).unwrap_or(""))
}

/// The text as it may stand in the name of a kind.
pub(crate) fn public<'a>(text: &'a str, settings: &ReadSettings) -> Cow<'a, str> {
    if settings.keep_private { text.into() } else { mask(text) }
}

/// A wording's own label, for splitting the template that it was merged into.
pub(crate) fn own_label<'a>(wordings: &'a Names, wording: usize, settings: &ReadSettings) -> Cow<'a, str> {
    public(parts(wordings, wording)[0], settings)
}

pub struct Naming<'a> {
    pub wordings: &'a Names,
    pub roles: &'a Roles,
    pub settings: &'a ReadSettings,
    pub known: &'a KnownTemplates,
}

impl Naming<'_> {
    pub fn name_kinds(&self, table: &mut EventTable, values: &mut ValueNames, account: &mut Account) {
        let Naming { wordings, roles, settings, known } = *self;
        let shapes: Vec<Cow<str>> = (0..wordings.len()).map(|nth| own_label(wordings, nth, settings)).collect();
        let templates = roles.templates.then(|| template::label(&shapes, known));
        let has_ends = roles.caller.is_some() || roles.callee.is_some();
        let mut masked = Vec::new();
        for (wording, shape) in shapes.iter().enumerate() {
            let [_, caller, callee] = parts(wordings, wording);
            let [caller, callee] = [caller, callee].map(|end| public(end, settings));
            let is_masked = [shape, &caller, &callee].iter().any(|part| matches!(part, Cow::Owned(_)));
            let label = templates.as_ref().map_or(&**shape, |templates| &templates[wording]);
            let kind = match has_ends || roles.templates {
                true => table.kinds.add(&EventName { caller, callee, label }),
                false => table.kinds.add_written(label),
            };
            table.kind_of_wording.push(kind);
            masked.extend(is_masked.then_some(kind));
        }
        let before = masked.len();
        masked.sort_unstable();
        masked.dedup();
        if masked.len() < before && !roles.templates {
            account.notice(Notice::MaskingMerged { lost: before - masked.len() });
        }
        if let Some(templates) = templates {
            keep_masked_words(table, &shapes, &templates, values);
        }
    }
}

/// Makes fields of the words that only merging showed to be values, such as `ann` in `session opened for user ann`.
fn keep_masked_words(table: &mut EventTable, shapes: &[Cow<str>], templates: &[String], names: &mut ValueNames) {
    let fields = &mut table.fields;
    let mut of_wording = |(shape, template): (&Cow<str>, &String)| {
        let named = template::masked_words(shape, template).into_iter().map(|(name, word)| {
            let field = name.map_or(NONE, |name| names.field(name.as_bytes(), fields));
            (if field == NONE { names.field(b"word", fields) } else { field }, fields.intern(word.as_bytes()))
        });
        named.filter(|value| value.0 != NONE).collect::<Vec<(Field, Value)>>()
    };
    let values: Vec<_> = shapes.iter().zip(templates).map(&mut of_wording).collect();
    if values.iter().all(Vec::is_empty) {
        return;
    }
    let mut columns: HashMap<Field, Column> = HashMap::default();
    for (row, wording) in table.wordings.iter().enumerate() {
        for &(field, value) in &values[wording as usize] {
            if columns.len() < crate::limits::KEPT_FIELDS || columns.contains_key(&field) {
                columns.entry(field).or_default().set(row, value.0);
            }
        }
    }
    columns.iter().for_each(|(&field, column)| table.fields.fill(field, column));
}
