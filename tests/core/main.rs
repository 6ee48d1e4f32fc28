//! Tests of the library and the command, through their public faces. They are one program, so that they link once.

mod calls;
mod charts;
mod check;
mod command;
mod containers;
mod events;
mod formats;
mod layers;
mod lessons;
mod miners;
mod monitor;
mod oracle;
mod outlines;
mod overview;
mod papers;
mod privacy;
mod reading;
mod scale;
mod scenarios;
mod shared_data;
mod slicing;
mod stored;
mod support;
mod survival;
mod variants;
mod verdicts;
