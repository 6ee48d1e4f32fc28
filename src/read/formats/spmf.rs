//! SPMF's sequence databases: items, `-1` after each itemset, `-2` after each sequence.

use super::{Format, Layout, first_lines};
use crate::error::{Reason, Result};
use crate::read::account::Notice;
use crate::read::input::Input;
use crate::read::records::Records;
use foldhash::HashMap;

pub const FORMAT: Format =
    Format { name: "spmf", title: "SPMF sequences", detect, read, layout: Layout::Sequences, ..Format::CALLS };

fn is_remark(line: &str) -> bool {
    line.starts_with(['@', '#', '%'])
}

fn detect(head: &str) -> bool {
    let ends_a_sequence = |line: &&str| {
        line.split_ascii_whitespace().rev().take(2).eq(["-2", "-1"]) || line.ends_with(" -2") && line.contains(" -1 ")
    };
    let lines = first_lines(head).filter(|line| !is_remark(line));
    head.trim_start().starts_with("@CONVERTED_FROM")
        || head.contains("@ITEM=")
        || lines.clone().filter(ends_a_sequence).count() * 2 > lines.count()
}

fn read(input: &mut Input, records: &mut Records) -> Result<()> {
    let mut names: HashMap<String, String> = HashMap::default();
    records.each_line(input, |records, line, text| {
        if is_remark(text) {
            let item = text
                .strip_prefix("@ITEM=")
                .and_then(|item| item.split_once('='))
                .filter(|item| !item.1.trim().is_empty());
            names.extend(item.map(|(id, name)| (id.to_owned(), name.trim().to_owned())));
            records.account.add(Reason::ItemName, line.place, line.text);
            return Ok(());
        }
        // `<3>` is the time of an itemset.
        let words: Vec<&str> = text.split_ascii_whitespace().filter(|word| !word.starts_with('<')).collect();
        if !line.terminated && words.last() != Some(&"-2") {
            records.account.notice(Notice::CutOff);
        }
        for sequence in words.split(|&word| word == "-2").filter(|sequence| sequence.iter().any(|&word| word != "-1")) {
            if sequence.split(|&word| word == "-1").any(|itemset| itemset.len() > 1) {
                records.account.notice(Notice::Itemsets);
            }
            let items = sequence.iter().filter(|&&word| word != "-1");
            records.sequence(line.place, items.map(|&item| names.get(item).map_or(item, String::as_str).as_bytes()))?;
        }
        Ok(())
    })
}
