//! Tests of the library and the command, through their public faces. They are one program, so that they link once.

mod charts;
mod check;
mod command;
mod formats;
mod layers;
mod lessons;
mod miners;
mod monitor;
mod oracle;
mod overview;
mod papers;
mod scale;
mod shared_data;
mod stored;
mod support;
mod survival;
mod variants;
