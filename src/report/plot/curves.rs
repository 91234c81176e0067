//! A plot's curves and their legend.

use super::canvas::{Canvas, Drawn, FAINT, INK, Pixel, RED, fitted, font, width_of};
use crate::base::verdict::Series;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use std::collections::BTreeSet;

/// After Okabe and Ito's colours, which colour-blind readers can tell apart, and legible on white and on black.
pub(super) const COLOURS: [RGBColor; 6] = [
    RGBColor(0x1C, 0x7F, 0xD6),
    RGBColor(0xE0, 0x6C, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xC2, 0x5F, 0xA8),
    RGBColor(0xA8, 0x8E, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
];

/// The most curves that are drawn. Those past the colours are grey.
const MAX_CURVES: usize = 24;
const HALO: RGBColor = RGBColor(0xF4, 0xF4, 0xF4);
const LEGEND_ROW: i32 = 34;
const SWATCH: i32 = 46;

/// A legend entry: where it is, its curve, and its text.
pub(super) struct LegendEntry {
    at: Pixel,
    curve: usize,
    text: String,
}

pub(super) fn legend(curves: &[Series], room: i32) -> Vec<LegendEntry> {
    let named = curves.iter().take(COLOURS.len()).enumerate().filter(|(_, curve)| !curve.label.is_empty());
    let mut texts: Vec<_> = named.map(|(index, curve)| (index, fitted(&curve.label, 560))).collect();
    match curves.len() {
        count if count > MAX_CURVES => {
            texts.push((COLOURS.len(), format!("{} of {} more", MAX_CURVES - COLOURS.len(), count - COLOURS.len())));
        }
        count if count > COLOURS.len() => texts.push((COLOURS.len(), format!("{} more", count - COLOURS.len()))),
        _ => {}
    }
    let mut next = (20, 70);
    let place = |(curve, text): (usize, String)| {
        let width = SWATCH + width_of(&text) + 30;
        let at = if next.0 + width > room { (20, next.1 + LEGEND_ROW) } else { next };
        next = (at.0 + width, at.1);
        LegendEntry { at, curve, text }
    };
    texts.into_iter().map(place).collect()
}

pub(super) fn legend_height(legend: &[LegendEntry]) -> i32 {
    legend.last().map_or(0, |entry| entry.at.1 - 70 + LEGEND_ROW)
}

fn style(curve: usize) -> ShapeStyle {
    match COLOURS.get(curve) {
        Some(colour) => colour.stroke_width(if curve == 0 { 5 } else { 3 }),
        None => FAINT.mix(0.35).stroke_width(2),
    }
}

pub(super) fn draw(canvas: &Canvas, curves: &[Series], legend: &[LegendEntry], on_colours: bool) -> Drawn {
    // The first is the most telling, so it lies on top; of two, the thinner does, or it could be hidden.
    let mut order: Vec<usize> = (0..curves.len().min(MAX_CURVES)).collect();
    if curves.len() > 2 {
        order.reverse();
    }
    for index in order {
        // A pale edge keeps a curve legible whatever the heat map's colour under it.
        if on_colours && !curves[index].dots {
            draw_curve(canvas, &curves[index], HALO.stroke_width(style(index).stroke_width + 4))?;
        }
        draw_curve(canvas, &curves[index], style(index))?;
    }
    for &LegendEntry { at: (column, row), curve, ref text } in legend {
        if curves[curve].dots {
            canvas.root.draw(&Circle::new((column + SWATCH / 2, row), 7, style(curve).filled()))?;
        } else {
            canvas.root.draw(&PathElement::new([(column, row), (column + SWATCH - 10, row)], style(curve)))?;
        }
        canvas.text(text, font(24).color(&INK), HPos::Left, (column + SWATCH, row))?;
    }
    Ok(())
}

fn draw_curve(canvas: &Canvas, curve: &Series, style: ShapeStyle) -> Drawn {
    let finite = |&(x, y): &(f64, f64)| x.is_finite() && y.is_finite();
    let mut dots = Vec::new();
    for stretch in curve.points.split(|point| !finite(point)) {
        let pixels = stretch.iter().map(|&point| canvas.pixel(point));
        if curve.dots || stretch.len() == 1 {
            dots.extend(pixels);
        } else if !stretch.is_empty() {
            canvas.root.draw(&PathElement::new(thinned(&pixels.collect::<Vec<_>>()), style))?;
        }
    }
    let radius = if dots.len() > 300 { 4 } else { 7 };
    let mut covered = BTreeSet::new();
    for dot in dots.into_iter().filter(|(column, row)| covered.insert((column / 7, row / 7))) {
        canvas.root.draw(&Circle::new(dot, radius, style.filled()))?;
    }
    // A curve that ends in NaN must not look like one that merely ends.
    if let Some(&(x, _)) = curve.points.last().filter(|(x, y)| x.is_finite() && !y.is_finite()) {
        canvas.root.draw(&Cross::new((canvas.column(x), canvas.down.start + 10), 9, RED.stroke_width(4)))?;
    }
    Ok(())
}

/// The same line with fewer points: the ends and extremes of each narrow column, and no point within a level stretch.
fn thinned(pixels: &[Pixel]) -> Vec<Pixel> {
    let mut kept: Vec<Pixel> = Vec::new();
    for column in pixels.chunk_by(|a, b| a.0 / 2 == b.0 / 2) {
        let rows = || (0..column.len()).map(|at| (column[at].1, at));
        let extremes = [rows().min(), rows().max()].map(|found| found.map_or(0, |(_, at)| at));
        for at in BTreeSet::from([0, extremes[0], extremes[1], column.len() - 1]) {
            let next = column[at];
            if let [.., a, b] = kept[..]
                && (a.1, b.1) == (next.1, next.1)
                && (a.0..=next.0).contains(&b.0)
            {
                kept.pop();
            }
            kept.push(next);
        }
    }
    kept
}
