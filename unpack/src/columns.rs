//! A Parquet file, as CSV. A column within a group is named `group.column`.

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::{RowGroupReader, SerializedPageReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use parquet::schema::types::Type;
use std::io::{self, Read, Write};
use std::sync::Arc;

/// The library's own zstd is written in C, which the browser's build has no compiler for. So such pages are fetched as
/// they are stored, and decoded here.
struct ZstdPages(SerializedPageReader<Bytes>);

impl Iterator for ZstdPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let mut page = self.0.get_next_page()?;
        let (buffer, levels) = match &mut page {
            Some(Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. }) => (buf, 0),
            Some(Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, is_compressed: true, .. }) => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            _ => return Ok(page),
        };
        let (levels, packed) = buffer.split_at(levels.min(buffer.len()));
        let mut plain = levels.to_vec();
        crate::zstd::decode(packed, &mut plain)?;
        *buffer = plain.into();
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

struct Rows<'a>(Arc<Bytes>, &'a RowGroupMetaData);

impl RowGroupReader for Rows<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.1
    }

    fn num_columns(&self) -> usize {
        self.1.num_columns()
    }

    fn get_column_page_reader(&self, nth: usize) -> Result<Box<dyn PageReader>> {
        let pages = |column| SerializedPageReader::new(self.0.clone(), column, self.1.num_rows() as usize, None);
        let column = self.1.column(nth);
        if !matches!(column.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(pages(column)?));
        }
        let as_stored = column.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(ZstdPages(pages(&as_stored)?)))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

/// The members of a plain group. A list or a map is one cell.
fn members(column: &Type) -> Option<&[Arc<Type>]> {
    let is_plain = column.is_group() && column.get_basic_info().converted_type() == parquet::basic::ConvertedType::NONE;
    is_plain.then(|| column.get_fields())
}

fn headings(columns: &[Arc<Type>], prefix: &str) -> Vec<String> {
    let of_column = |column: &Arc<Type>| match members(column) {
        Some(inner) => headings(inner, &format!("{prefix}{}.", column.name())),
        None => vec![format!("{prefix}{}", column.name())],
    };
    columns.iter().flat_map(of_column).collect()
}

fn write_cells(columns: &[Arc<Type>], row: Option<&Row>, table: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()> {
    let mut values = row.into_iter().flat_map(Row::get_column_iter).map(|cell| cell.1);
    columns.iter().try_for_each(|column| match (members(column), values.next()) {
        (Some(inner), Some(Field::Group(group))) => write_cells(inner, Some(group), table),
        (Some(inner), _) => write_cells(inner, None, table),
        (None, None | Some(Field::Null)) => table.write_field(""),
        (None, Some(Field::Str(text))) => table.write_field(text),
        (None, Some(Field::Bytes(bytes))) => table.write_field(bytes.data()),
        (None, Some(Field::Double(number))) => table.write_field(number.to_string()),
        (None, Some(Field::Float(number))) => table.write_field(number.to_string()),
        (None, Some(other)) => table.write_field(other.to_string()),
    })
}

pub fn write_csv(mut stream: impl Read, out: &mut dyn Write) -> io::Result<()> {
    let mut stored = Vec::new();
    stream.read_to_end(&mut stored)?;
    let file = Arc::new(Bytes::from(stored));
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&*file)?;
    let (columns, mut table) = (metadata.file_metadata().schema().get_fields(), csv::Writer::from_writer(out));
    table.write_record(headings(columns, ""))?;
    for group in metadata.row_groups() {
        for row in Rows(file.clone(), group).get_row_iter(None)? {
            write_cells(columns, Some(&row?), &mut table)?;
            table.write_record(None::<&[u8]>)?;
        }
    }
    table.flush()
}
