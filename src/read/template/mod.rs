//! Templates for messages. Each message is masked to a shape as it is read; shapes are merged only after the last one.

mod cluster;
mod known;
mod learnt;
mod prepare;
mod shape;

pub use cluster::masked_words;
pub use known::KnownTemplates;
pub(crate) use known::digest;
pub use learnt::{Learnt, label};
pub use prepare::{LEAST_HEXADECIMAL_ID, blank_hexadecimal_ids, without_context};
pub use shape::Shaper;
