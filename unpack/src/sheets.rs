//! The sheets of an Excel workbook, as CSV.

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, Read, Seek, Write};

/// As many as a sheet can have.
const MOST_COLUMNS: usize = 1 << 14;

pub struct Workbook<R>(Xlsx<R>);

fn text(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(moment) if moment.is_datetime() => match moment.as_datetime() {
            // A time of day is stored as one in 1899.
            Some(stamp) if moment.as_f64() < 1.0 => stamp.time().to_string(),
            Some(stamp) => stamp.to_string(),
            None => moment.as_f64().to_string(),
        },
        other => Data::from(other.clone()).to_string(),
    }
}

impl<R: Read + Seek> Workbook<R> {
    pub fn open(file: R) -> io::Result<Self> {
        Xlsx::new(file).map(Workbook).map_err(io::Error::other)
    }

    /// Those that a person sees, and that have cells.
    pub fn sheets(&mut self) -> Vec<String> {
        let all = self.0.sheets_metadata().iter();
        let shown = all.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        let mut names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
        names.retain(|name| {
            !matches!(self.0.worksheet_cells_reader(name).and_then(|mut cells| cells.next_cell()), Ok(None))
        });
        names
    }

    /// An empty row is an empty line, so that lines have the numbers of their rows.
    pub fn write_csv(&mut self, sheet: &str, out: &mut dyn Write) -> io::Result<()> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(io::Error::other)?;
        let mut table = csv::WriterBuilder::new().flexible(true).from_writer(out);
        let (mut row, mut number) = (Vec::<String>::new(), 0);
        while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
            let (own_row, column) = (cell.get_position().0, cell.get_position().1 as usize);
            while number < own_row {
                table.write_record(&row)?;
                row.iter_mut().for_each(String::clear);
                number += 1;
            }
            if *cell.get_value() != DataRef::Empty && column < MOST_COLUMNS {
                row.resize(row.len().max(column + 1), String::new());
                row[column] = text(cell.get_value());
            }
        }
        table.write_record(&row)?;
        table.flush()
    }
}
