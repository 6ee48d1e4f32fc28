//! Any bytes as a log: read as detected and as each format, then mined and reported.

#![no_main]

use std::rc::Rc;
use tracelore::view::ScenarioQuery;
use tracelore::{ChartFormat, Listing, Memory, Query, ReadSettings, Source, Theme, Workspace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formats = tracelore::view::format_names();
    let forced = formats.get(bytes.len() % (2 * formats.len())).cloned();
    let trace_by = bytes.len().is_multiple_of(7).then(|| "resource".to_owned());
    let source: Rc<dyn Source> = Rc::new(Memory::new("log", bytes));
    let settings = ReadSettings { format: forced, trace_by, ..ReadSettings::default() };
    if let Ok(workspace) = Workspace::open(&[source], &settings, &|_| {}) {
        workspace.preview(3).unwrap();
        if workspace.summary().events < 40 {
            let mut search = workspace.search(&Query::default(), 1).unwrap();
            search.finish(|_| Ok(())).unwrap();
            search.explain(&workspace.scenarios(ScenarioQuery { detail: 3, quick: true }).unwrap());
            workspace.trace(1).unwrap().chart().export(ChartFormat::Svg, Theme::Light);
            search.report(&Listing::default(), true).unwrap();
        }
    }
});
