//! Any list as CSV or JSON, written a row at a time.

use crate::words::{inert_json, visible};
use serde_json::Value;
use std::io::{self, Write};

/// Rows under named columns.
pub struct Table<'a> {
    columns: &'static [&'static str],
    rows: Box<dyn Iterator<Item = Vec<Value>> + 'a>,
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => {
            // A spreadsheet would run text that begins like a formula.
            let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            // A cell may have several lines, but nothing else that steers a terminal.
            guard.to_owned() + &text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
        }
        Value::Null => String::new(),
        other => inert_json(&other.to_string()).into_owned(),
    }
}

impl<'a> Table<'a> {
    pub(crate) fn new(columns: &'static [&'static str], rows: impl Iterator<Item = Vec<Value>> + 'a) -> Self {
        Table { columns, rows: Box::new(rows) }
    }

    /// With a header row, for spreadsheets.
    pub fn write_csv(self, out: impl Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.columns)?;
        for row in self.rows {
            writer.write_record(row.iter().map(cell))?;
        }
        writer.flush()
    }

    /// An array of objects, one on each line.
    pub fn write_json(self, mut out: impl Write) -> io::Result<()> {
        let mut line = Vec::new();
        out.write_all(b"[")?;
        for (nth, row) in self.rows.enumerate() {
            line.clear();
            line.extend(if nth == 0 { &b"\n  {"[..] } else { b",\n  {" });
            for (member, (name, value)) in self.columns.iter().zip(row).filter(|cell| !cell.1.is_null()).enumerate() {
                write!(line, "{}\"{name}\":", if member == 0 { "" } else { "," })?;
                serde_json::to_writer(&mut line, &value)?;
            }
            line.push(b'}');
            out.write_all(inert_json(&String::from_utf8_lossy(&line)).as_bytes())?;
        }
        out.write_all(b"\n]\n")
    }

    /// [`Table::write_csv`] to a string.
    pub fn to_csv(self) -> String {
        written(|out| self.write_csv(out))
    }

    /// [`Table::write_json`] to a string.
    pub fn to_json(self) -> String {
        written(|out| self.write_json(out))
    }
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).ok().and_then(|()| String::from_utf8(bytes).ok()).unwrap_or_default()
}
