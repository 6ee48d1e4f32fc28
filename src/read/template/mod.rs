//! Templates for messages. Each message is masked to a shape as it is read; shapes are merged only after the last one.

mod cluster;
mod shape;

pub use cluster::label;
pub use shape::Shaper;
