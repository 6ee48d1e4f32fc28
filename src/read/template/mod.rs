//! Templates for messages. Each message is masked to a shape as it is read; shapes are merged only after the last one.

mod cluster;
mod known;
mod shape;

pub use cluster::{label, masked_words};
pub use known::KnownTemplates;
pub(crate) use known::digest;
pub use shape::Shaper;
