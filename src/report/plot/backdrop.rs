//! Heat maps and shaded triangles.

use super::axis::PlotAxis;
use super::canvas::{Canvas, Drawn, FAINT, font};
use crate::base::verdict::{Drawing, Grid};
use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// The room that a heat map's colour key takes.
pub(super) const KEY_WIDTH: i32 = 200;

/// The most cells drawn along x and y. In a finer grid, a cell shows the greatest value that it covers.
const MAX_CELLS: (usize, usize) = (160, 80);
const SHADES: u32 = 48;

/// Points that the axes must hold.
pub(super) fn corners(drawing: &Drawing) -> Vec<(f64, f64)> {
    match drawing {
        Drawing::Grid(grid) => vec![(grid.x.0, grid.y.0), (grid.x.1, grid.y.1)],
        Drawing::Triangles(triangles) => triangles.iter().flat_map(|(corners, _)| *corners).collect(),
    }
}

pub(super) fn draw(canvas: &Canvas, drawing: &Drawing) -> Drawn {
    match drawing {
        Drawing::Grid(grid) => heat_map(canvas, grid),
        Drawing::Triangles(triangles) => {
            let finite = triangles.iter().filter(|(corners, _)| corners.iter().all(|(x, y)| (x + y).is_finite()));
            finite.into_iter().try_for_each(|(corners, brightness)| {
                let shade = blend(&[[0x2B, 0x2F, 0x38], [0xE8, 0xDF, 0xD5]], *brightness);
                canvas.root.draw(&Polygon::new(corners.map(|corner| canvas.pixel(corner)), shade.filled()))
            })
        }
    }
}

/// The colour `share` of the way through evenly spaced stops.
fn blend(stops: &[[u8; 3]], share: f64) -> RGBColor {
    let along = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let below = (along as usize).min(stops.len() - 2);
    let channel = |at: usize| {
        let (from, to) = (f64::from(stops[below][at]), f64::from(stops[below + 1][at]));
        (from + (to - from) * (along - below as f64)) as u8
    };
    RGBColor(channel(0), channel(1), channel(2))
}

/// Dark to light through the viridis hues, so that the order survives colour blindness and grey print.
fn heat(shade: u32) -> ShapeStyle {
    let stops = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
    blend(&stops, f64::from(shade) / f64::from(SHADES - 1)).filled()
}

fn heat_map(canvas: &Canvas, grid: &Grid) -> Drawn {
    let rows: Vec<&[f64]> = grid.values.chunks(grid.columns.max(1)).collect();
    let scale = PlotAxis::spanning(&grid.label, grid.values.iter().copied(), 0.0).telling_apart(&grid.values);
    let block = (grid.columns.div_ceil(MAX_CELLS.0).max(1), rows.len().div_ceil(MAX_CELLS.1).max(1));
    let corner = |column: usize, row: usize| {
        let share = |at: usize, of: usize| at.min(of) as f64 / of as f64;
        let x = canvas.x.between(grid.x, share(column * block.0, grid.columns));
        canvas.pixel((x, canvas.y.between(grid.y, share(row * block.1, rows.len()))))
    };
    for (row, band) in rows.chunks(block.1).enumerate() {
        let shade = |column: usize| {
            let covered = band.iter().flat_map(|values| values.iter().skip(column * block.0).take(block.0));
            let greatest = covered.copied().filter(|value| value.is_finite()).reduce(f64::max)?;
            Some((scale.share(greatest) * f64::from(SHADES - 1)).round() as u32)
        };
        let shades: Vec<Option<u32>> = (0..grid.columns.div_ceil(block.0)).map(shade).collect();
        let mut column = 0;
        for alike in shades.chunk_by(|a, b| a == b) {
            if let Some(shade) = alike[0] {
                let corners = [corner(column, row), corner(column + alike.len(), row + 1)];
                canvas.root.draw(&Rectangle::new(corners, heat(shade)))?;
            }
            column += alike.len();
        }
    }
    colour_key(canvas, &scale)
}

fn colour_key(canvas: &Canvas, scale: &PlotAxis) -> Drawn {
    let (left, bottom, height) = (canvas.across.end + 24, canvas.down.end, canvas.down.len() as i32);
    let row = |shade: u32| bottom - height * shade as i32 / SHADES as i32;
    for shade in 0..SHADES {
        canvas.root.draw(&Rectangle::new([(left, row(shade + 1)), (left + 24, row(shade))], heat(shade)))?;
    }
    for tick in scale.ticks(6) {
        let at = (left + 32, scale.map(&tick, (bottom, canvas.down.start)));
        canvas.text(&scale.tick_label(tick), font(24).color(&FAINT), HPos::Left, at)?;
    }
    canvas.upright(&scale.label(), canvas.size().0 - 24)
}
