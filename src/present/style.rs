//! Colours, the width of text, and the SVG elements that all pictures are made of.

use crate::macros::{apply, shared_type};
use std::fmt::Write;
use unicode_width::UnicodeWidthChar;

/// The colours of a picture. Dashes, shapes and words say the same as the colours do.
#[apply(shared_type)]
#[derive(Copy, PartialEq, Eq, Default)]
pub enum Theme {
    /// On white.
    #[default]
    Light,
    /// On near black.
    Dark,
    /// Darker inks and no tints, for paper.
    Print,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub paper: &'static str,
    pub band: &'static str,
    pub ink: &'static str,
    pub muted: &'static str,
    pub line: &'static str,
    pub premise: &'static str,
    pub consequence: &'static str,
    pub amber: &'static str,
    pub amber_tint: &'static str,
}

impl Theme {
    pub(super) fn palette(self) -> Palette {
        let [paper, band, ink, muted, line, premise, consequence, amber, amber_tint] = match self {
            Theme::Light => {
                ["#ffffff", "#f4f6f9", "#1b1f27", "#596273", "#b9c0cc", "#1459d0", "#c42332", "#7a4a00", "#ffedc2"]
            }
            Theme::Dark => {
                ["#14171d", "#1d222b", "#e8ebf0", "#9ea8b8", "#4a5362", "#79b0ff", "#ff8a85", "#ffd27a", "#47360f"]
            }
            Theme::Print => {
                ["#ffffff", "#ffffff", "#000000", "#333333", "#777777", "#003f9e", "#8f0f1a", "#4d2f00", "#ffffff"]
            }
        };
        Palette { paper, band, ink, muted, line, premise, consequence, amber, amber_tint }
    }
}

pub const FONT_SIZE: i32 = 13;
pub const LINE_HEIGHT: i32 = 16;
/// The width of a character cell. No common monospace font is wider than 0.61 em.
pub const CELL: i32 = 8;
pub const DASHES: &str = r#" stroke-dasharray="6 4""#;

pub fn escape(text: &str) -> std::borrow::Cow<'_, str> {
    quick_xml::escape::escape(text)
}

fn cells(character: char) -> i32 {
    character.width().unwrap_or(1) as i32
}

pub fn width(text: &str) -> i32 {
    text.chars().map(cells).sum::<i32>() * CELL
}

/// Text in lines of bounded width. If it needs too many, its middle is left out and a tooltip has the whole.
pub struct Wrapped {
    lines: Vec<String>,
    whole: Option<String>,
}

impl Wrapped {
    pub fn new(text: &str, most_cells: i32, most_lines: usize) -> Self {
        let (mut lines, mut rest) = (Vec::new(), text);
        while lines.len() < most_lines && (!rest.is_empty() || lines.is_empty()) {
            let mut used = 0;
            let full = rest.char_indices().find(|&(_, character)| {
                used += cells(character);
                used > most_cells
            });
            let cut = full.map_or(rest.len(), |(full, _)| {
                rest[..full].rfind([' ', '/', '.', ':', '_', '-']).filter(|&at| at > full / 2).map_or(full, |at| at + 1)
            });
            lines.push(rest[..cut].to_owned());
            rest = &rest[cut..];
        }
        // Long names often differ only at their ends.
        if let Some(last) = lines.last_mut().filter(|_| !rest.is_empty()) {
            let fitting = |characters: &mut dyn Iterator<Item = char>, mut room: i32| -> Vec<char> {
                characters.take_while(|&character| (room -= cells(character), room >= 0).1).collect()
            };
            let end = fitting(&mut text.chars().rev(), most_cells / 2);
            let start = fitting(&mut last.chars(), (most_cells - 1) / 2);
            *last = start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect();
        }
        Wrapped { lines, whole: (!rest.is_empty()).then(|| text.to_owned()) }
    }

    pub fn width(&self) -> i32 {
        self.lines.iter().map(|line| width(line)).max().unwrap_or(0)
    }

    pub fn text(&self) -> String {
        self.whole.clone().unwrap_or_else(|| self.lines.concat())
    }

    pub fn height(&self) -> i32 {
        self.lines.len() as i32 * LINE_HEIGHT
    }
}

/// SVG markup. It has no style sheet or `style` attribute, so it may stand inline under a strict content policy.
#[derive(Default)]
pub struct Canvas(pub String);

impl Canvas {
    pub fn put(&mut self, markup: std::fmt::Arguments) {
        _ = self.0.write_fmt(markup);
        self.0.push('\n');
    }

    pub fn rect(&mut self, [x, y, width, height]: [i32; 4], radius: i32, fill: &str, stroke: &str, more: &str) {
        self.put(format_args!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{stroke}"{more}/>"#));
    }

    pub fn path(&mut self, path: std::fmt::Arguments, stroke: &str, more: &str) {
        self.put(format_args!(r#"<path d="{path}" fill="none" stroke="{stroke}"{more}/>"#));
    }

    /// `x` is the left edge and `top` the top of the first line.
    pub fn text(&mut self, x: i32, top: i32, text: &Wrapped, fill: &str, more: &str) {
        let baseline = top + 12;
        let mut content: String = match &text.lines[..] {
            [line] => escape(line).into_owned(),
            lines => lines
                .iter()
                .zip(0..)
                .map(|(line, nth)| {
                    format!(r#"<tspan x="{x}" y="{}">{}</tspan>"#, baseline + nth * LINE_HEIGHT, escape(line))
                })
                .collect(),
        };
        content.extend(text.whole.iter().map(|whole| format!("<title>{}</title>", escape(whole))));
        self.put(format_args!(r#"<text x="{x}" y="{baseline}" fill="{fill}"{more}>{content}</text>"#));
    }

    pub fn word(&mut self, x: i32, top: i32, text: &str, fill: &str, more: &str) {
        self.text(x, top, &Wrapped::new(text, i32::MAX, 1), fill, more);
    }

    /// `attributes` give the picture's role and its text alternative.
    pub fn finish(self, [width, height]: [i32; 2], paper: &str, attributes: &str) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"{FONT_SIZE}\" {attributes}>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{paper}\"/>\n{}</svg>\n",
            self.0
        )
    }
}
