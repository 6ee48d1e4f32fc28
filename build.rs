//! Writes the table of zone abbreviations from the IANA database, so that the program need not carry all of that.

use chrono::{NaiveDate, Offset, TimeZone};
use chrono_tz::{OffsetName, TZ_VARIANTS};
use std::collections::BTreeMap;

fn main() -> std::io::Result<()> {
    let mut votes: BTreeMap<String, BTreeMap<i32, usize>> = BTreeMap::new();
    for moment in [1, 7].into_iter().filter_map(|month| NaiveDate::from_ymd_opt(2025, month, 15)?.and_hms_opt(0, 0, 0))
    {
        for offset in TZ_VARIANTS.iter().map(|zone| zone.offset_from_utc_datetime(&moment)) {
            if let Some(name) = offset.abbreviation() {
                *votes.entry(name.to_uppercase()).or_default().entry(offset.fix().local_minus_utc()).or_default() += 1;
            }
        }
    }
    // A name that means several offsets, as IST does, is kept only if two in three of its zones agree.
    let agreed = votes.iter().filter_map(|(name, offsets)| {
        let all: usize = offsets.values().sum();
        Some((name, offsets.iter().find(|(_, zones)| **zones * 3 >= all * 2)?.0))
    });
    println!("cargo::rerun-if-changed=build.rs");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("zones.rs"), format!("&{:?}", agreed.collect::<Vec<_>>()))
}
