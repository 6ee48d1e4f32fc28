//! Any list as CSV or JSON.

use serde_json::Value;

/// Rows under named columns.
pub struct Table<'a> {
    columns: &'static [&'static str],
    rows: Box<dyn Iterator<Item = Vec<Value>> + 'a>,
}

fn cell(value: &Value) -> String {
    match value {
        // A spreadsheet would run text that begins like a formula.
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

impl<'a> Table<'a> {
    pub(crate) fn new(columns: &'static [&'static str], rows: impl Iterator<Item = Vec<Value>> + 'a) -> Self {
        Table { columns, rows: Box::new(rows) }
    }

    /// With a header row, for spreadsheets.
    pub fn to_csv(self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        _ = writer.write_record(self.columns);
        self.rows.for_each(|row| _ = writer.write_record(row.iter().map(cell)));
        String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
    }

    /// An array of objects, one on each line.
    pub fn to_json(self) -> String {
        let object = |row: Vec<Value>| {
            let members: Vec<String> = self
                .columns
                .iter()
                .zip(row)
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| format!("\"{name}\":{value}"))
                .collect();
            format!("\n  {{{}}}", members.join(","))
        };
        format!("[{}\n]\n", self.rows.map(object).collect::<Vec<_>>().join(","))
    }
}
