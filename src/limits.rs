//! Every size past which Tracelore refuses its input. `docs/limits.md` explains them.

/// Bytes of all files together, after decompression.
pub const BYTES: u64 = 1 << 36;
/// Lines of all files together.
pub const LINES: u64 = 250_000_000;
/// Bytes in one line or record.
pub const RECORD_BYTES: usize = 64 << 20;
/// Levels of JSON or XML nesting.
pub const NESTING: usize = 120;
/// Events in a log. A browser gives a module 4 GiB.
pub const EVENTS: usize = if cfg!(target_arch = "wasm32") { 60_000_000 } else { 1_000_000_000 };
/// Distinct kinds of event.
pub const KINDS: usize = 2_000_000;
/// Distinct field names in a log; further names are not offered as choices.
pub const FIELDS: usize = 10_000;
/// Results of one search that are held in memory.
pub const RESULTS: usize = 5_000_000;
/// Events in all those results together.
pub const RESULT_EVENTS: usize = 100_000_000;
/// Positions stored in the published algorithm's lattice.
pub const LATTICE_POSITIONS: usize = 200_000_000;
/// Events in a typed or saved rule, with repeats written out.
pub const RULE_EVENTS: usize = 4_000_000;
/// Characters in a link that mail and chat programs still pass on whole.
pub const SAFE_LINK: usize = 8_000;
/// Bytes in a link or a shared file, after decompression.
pub const LINK_BYTES: usize = 16 << 20;
/// Rows that a chart draws after folding its repeats; the rest is summed up in one row.
pub const CHART_ROWS: usize = 4_000;
/// Events in a playground chart, and in each of its traces.
pub const PLAYGROUND_EVENTS: usize = 500;
