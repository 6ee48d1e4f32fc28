//! A file as people really save it gives the clean file's result.

use crate::support::{open, traces};
use std::io::Write;
use tracelore::ReadSettings;

const TABLE: &str =
    "case,activity,time\n1,pay,2026-03-14 15:00:00\n2,ask,2026-03-02 09:30:00\n1,ask,2026-03-14 09:00:00\n";

fn read(bytes: impl AsRef<[u8]>) -> String {
    traces(&open(bytes, &ReadSettings::default()).unwrap())
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn line_ends_marks_blank_lines_and_compression_change_nothing() {
    let json = "{\"case\":1,\"event\":\"ask\"}\n{\"case\":1,\"event\":\"pay\"}\n{\"case\":2,\"event\":\"ask\"}\n";
    for clean in [
        TABLE,
        json,
        "ask pay\nask\n",
        "ask\npay\n--\nask\n",
        "1 ask() = 0\n1 pay() = 0\n2 ask() = 0\n",
        "case=1 event=ask\ncase=1 event=pay\ncase=2 event=ask\n",
    ] {
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let members = [gzipped(&clean.as_bytes()[..7]), gzipped(&clean.as_bytes()[7..])].concat();
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}{clean}"),
            format!("\n{}", clean.replace('\n', "\n\n")),
            clean.trim().into(),
        ];
        for variant in texts.map(String::into_bytes).into_iter().chain([utf16, members]) {
            assert_eq!(read(&variant), "ask, pay | ask", "{:?}", String::from_utf8_lossy(&variant));
        }
    }
}

#[test]
fn separators_quotes_titles_and_letter_case_change_nothing() {
    let quoted: String = TABLE.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let mut variants = vec![
        quoted,
        format!("Orders, all regions\n\n{TABLE}"),
        format!("Orders,,\n,,\n{TABLE},,\n"),
        format!("sep=,\n{TABLE}"),
    ];
    variants.extend([";", "\t", "|", ", "].map(|separator| TABLE.replace(',', separator)));
    variants.extend([TABLE.replace("case,activity,time", "Case ID,ACTIVITY,Time Stamp"), TABLE.replace('\n', ",\n")]);
    variants.into_iter().for_each(|variant| assert_eq!(read(&variant), "ask, pay | ask", "{variant:?}"));
}

#[test]
fn dates_may_be_spelled_in_any_usual_way() {
    for [later, earlier] in [
        ["14.03.2026 15:00", "14.3.2026 9:00"],
        ["3/14/26 3:00 PM", "3/14/26 9:00 AM"],
        ["3/14/26 1:00 AM", "3/14/26 12:30 AM"],
        ["2026-03-14T08:00:00-05:00", "2026-03-14T12:00:00Z"],
        ["\"April 1, 2026\"", "\"March 14th, 2026\""],
        ["01-Apr-26", "14-Mar-26"],
        ["Wed 1 Apr 2026 09:00:00 GMT", "Sat Mar 14 09:00:00 2026"],
        ["1773500400", "1773478800000"],
        ["20260401T090000", "20260314T150000"],
        ["46095.625", "46095.375"],
        ["10", "9"],
    ] {
        assert_eq!(read(format!("case,activity,time\n1,pay,{later}\n1,ask,{earlier}\n")), "ask, pay", "{later}");
    }
}
