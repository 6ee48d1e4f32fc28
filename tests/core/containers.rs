//! Archives, compressed files, workbooks and Parquet. Their own makers' tools wrote the fixtures, from one small table.

use crate::support::{open, traces};
use std::io::Write;
use tracelore::ReadSettings;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/fixtures/containers/{name}")).unwrap()
}

#[test]
fn every_container_gives_the_table_within() {
    let names: Vec<String> = std::fs::read_dir("tests/fixtures/containers")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert_eq!(names.len(), 9);
    for name in names {
        let workspace = open(fixture(&name), &ReadSettings::default()).unwrap();
        assert_eq!(
            (traces(&workspace).as_str(), &workspace.summary().notices[..]),
            ("open, close | open, fail", &[][..]),
            "{name}"
        );
        assert!(workspace.raw_lines(2, 1).unwrap().iter().any(|raw| raw.text.contains("fail")), "{name}");
    }
}

#[test]
fn a_damaged_container_gives_what_it_has_or_a_clear_error() {
    for name in ["log.zip", "log.tar.xz", "log.zst", "log.bz2", "log.xlsx", "zstd.parquet"] {
        let whole = fixture(name);
        let error = open(&whole[..whole.len() / 2], &ReadSettings::default()).err().unwrap().to_string();
        assert!(error.contains("cannot be read"), "{name}: {error}");
    }
    let twice = [fixture("log.zst"), fixture("log.zst")[..20].to_vec()].concat();
    assert!(open(twice, &ReadSettings::default()).unwrap().summary().notices[0].contains("cut off or damaged"));
}

#[test]
fn containers_within_each_other_have_a_limit() {
    // A zstd frame with no size and one raw block.
    let wrap = |inner: Vec<u8>| {
        let mut frame = vec![0x28, 0xb5, 0x2f, 0xfd, 0, 0x38];
        frame.write_all(&(inner.len() << 3 | 1).to_le_bytes()[..3]).unwrap();
        [frame, inner].concat()
    };
    let nested = |layers| open((1..layers).fold(fixture("log.zst"), |inner, _| wrap(inner)), &ReadSettings::default());
    assert!(nested(tracelore::limits::CONTAINER_NESTING).is_ok());
    assert!(nested(tracelore::limits::CONTAINER_NESTING + 1).err().unwrap().to_string().contains("within each other"));
}
