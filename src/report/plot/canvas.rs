//! A plot's drawing surface, colours and text.

use super::axis::PlotAxis;
use crate::base::text::plain;
use plotters::coord::Shift;
use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::cell::RefCell;
use std::ops::Range;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
pub(super) type Pixel = (i32, i32);

pub(super) const SIZE: (u32, u32) = (1360, 640);
pub(super) const PICTURE_SIZE: (u32, u32) = (1360, 960);
pub(super) const SMALL_SIZE: (u32, u32) = (900, 380);

// `page/exhibits.css` swaps these for its dark theme by value.
pub(super) const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub(super) const FAINT: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub(super) const GRID: RGBColor = RGBColor(0xE6, 0xE9, 0xED);
pub(super) const RED: RGBColor = RGBColor(0xC4, 0x1E, 0x2B);

pub(super) fn extent(root: &Area) -> Pixel {
    let (width, height) = root.dim_in_pixel();
    (width as i32, height as i32)
}

/// A font of this height. Plotters divides sizes by 1.24.
pub(super) fn font(size: u32) -> FontDesc<'static> {
    ("sans-serif", f64::from(size) * 1.24).into_font()
}

/// How wide a label is in a wide font. Plotters guesses from the byte count, which is far off for Japanese.
pub(super) fn width_of(text: &str) -> i32 {
    let width = |letter| match letter {
        ' ' | '.' | ',' | ':' | '-' | '(' | ')' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 9,
        'm' | 'w' | 'M' | 'W' | '\u{1100}'.. => 24,
        'A'..='Z' => 17,
        _ => 15,
    };
    text.chars().map(width).sum()
}

/// `text`, cut to fit `width`.
pub(super) fn fitted(text: &str, width: i32) -> String {
    let text = plain(text);
    let mut used = 0;
    let cut = text.char_indices().find(|&(at, letter)| {
        used += width_of(&text[at..at + letter.len_utf8()]);
        used > width
    });
    cut.map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]))
}

/// The whole picture, and where in it the axes lie.
pub(super) struct Canvas<'a, 'b> {
    pub root: &'a Area<'b>,
    pub x: PlotAxis,
    pub y: PlotAxis,
    pub across: Range<i32>,
    pub down: Range<i32>,
    /// The corners of what no label may cover.
    pub taken: RefCell<Vec<[Pixel; 2]>>,
}

impl Canvas<'_, '_> {
    pub(super) fn size(&self) -> Pixel {
        extent(self.root)
    }

    pub(super) fn column(&self, x: f64) -> i32 {
        self.x.map(&x, (self.across.start, self.across.end - 1))
    }

    pub(super) fn pixel(&self, (x, y): (f64, f64)) -> Pixel {
        (self.column(x), self.y.map(&y, (self.down.end - 1, self.down.start)))
    }

    pub(super) fn shows(&self, x: f64) -> bool {
        (self.x.range().start..=self.x.range().end).contains(&x)
    }

    pub(super) fn text(&self, text: &str, style: TextStyle, side: HPos, at: Pixel) -> Drawn {
        self.root.draw(&Text::new(fitted(text, self.size().0 - 200), at, style.pos(Pos::new(side, VPos::Center))))
    }

    /// Text on a patch that hides the curves under it. It starts at the first of `rows` and `columns` at which, once it
    /// is moved within the axes, it covers no other label; if there is no such place, it is left out.
    pub(super) fn label(&self, text: &str, colour: RGBColor, columns: &[i32], rows: &[i32]) -> Drawn {
        let text = fitted(text, self.across.len() as i32 - 40);
        let width = width_of(&text);
        let patch = |column: i32, row: i32| {
            let column = column.min(self.across.end - width - 6).max(self.across.start + 6);
            let row = row.min(self.down.end - 16).max(self.down.start + 8);
            [(column - 3, row - 15), (column + width, row + 15)]
        };
        let is_free = |[low, high]: &[Pixel; 2]| {
            self.taken
                .borrow()
                .iter()
                .all(|[from, to]| high.0 < from.0 || to.0 < low.0 || high.1 < from.1 || to.1 < low.1)
        };
        let mut patches = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (column, row)));
        let found = patches.find_map(|(column, row)| Some(patch(column, row)).filter(is_free));
        let Some(patch @ [(left, top), _]) = found.filter(|_| width > 0) else { return Ok(()) };
        self.taken.borrow_mut().push(patch);
        self.root.draw(&Rectangle::new(patch, PAPER.mix(0.7).filled()))?;
        self.text(&text, font(24).color(&colour), HPos::Left, (left + 3, top + 15))
    }

    /// A dashed line. `draw_svg` knows it by its opacity.
    pub(super) fn dashes(&self, from: Pixel, to: Pixel, colour: RGBColor) -> Drawn {
        self.root.draw(&PathElement::new([from, to], colour.mix(0.9).stroke_width(3)))
    }

    pub(super) fn title(&self, title: &str) -> Drawn {
        self.text(title, font(26).style(FontStyle::Bold).color(&INK), HPos::Left, (20, 30))
    }

    /// The plot's title and those of its axes.
    pub(super) fn titles(&self, title: &str) -> Drawn {
        let middle = |range: &Range<i32>| (range.start + range.end) / 2;
        self.title(title)?;
        let below = (middle(&self.across), self.size().1 - 26);
        self.text(&self.x.label(), font(25).color(&INK), HPos::Center, below)?;
        self.upright(&self.y.label(), 26)
    }

    /// The name of a vertical scale.
    pub(super) fn upright(&self, label: &str, column: i32) -> Drawn {
        let style = font(25).transform(FontTransform::Rotate270).color(&INK);
        self.text(label, style, HPos::Center, (column, (self.down.start + self.down.end) / 2))
    }
}
