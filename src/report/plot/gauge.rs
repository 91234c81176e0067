//! A plot of one figure, drawn as a point on a scale between its limits.

use super::axis::PlotAxis;
use super::canvas::{self, Area, Canvas, Drawn, FAINT, INK, PAPER, RED, font, width_of};
use super::curves::COLOURS;
use crate::base::verdict::{Annotation, Plot, amount};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub(super) const HEIGHT: u32 = 250;
const SCALE_ROW: i32 = 160;

/// The figure of a plot that has one point and nothing along x.
pub(super) fn lone_figure(plot: &Plot) -> Option<f64> {
    let [series] = &plot.series[..] else { return None };
    let [(_, value)] = series.points[..] else { return None };
    (plot.x_label.is_empty() && plot.backdrop.is_none()).then_some(value)
}

pub(super) fn draw(plot: &Plot, value: f64, root: &Area) -> Drawn {
    let limits = plot.annotations.iter().filter_map(|annotation| match annotation {
        Annotation::Limit { y, label } if y.is_finite() => Some((*y, label)),
        _ => None,
    });
    let x = PlotAxis::spanning(&plot.y_label, limits.clone().map(|(limit, _)| limit).chain([value]), 0.25);
    let across = 60..canvas::extent(root).0 - 60;
    let canvas = Canvas { root, y: x.clone(), x, across, down: 56..SCALE_ROW, taken: Default::default() };
    root.fill(&PAPER)?;
    canvas.title(&plot.title)?;
    scale(&canvas)?;
    for (limit, label) in limits {
        let column = canvas.column(limit);
        canvas.dashes((column, 94), (column, SCALE_ROW), RED)?;
        canvas.label(label, RED, &[column - width_of(label) / 2, column + width_of(label) / 2 + 16, 0], &[76])?;
    }
    let worst = plot.annotations.iter().find_map(|annotation| match annotation {
        Annotation::Worst { label, .. } => Some(label.clone()),
        _ => None,
    });
    let label = worst.unwrap_or_else(|| amount(value, ""));
    if !value.is_finite() {
        return canvas.label(&label, RED, &[0], &[SCALE_ROW - 36]);
    }
    root.draw(&Circle::new((canvas.column(value), SCALE_ROW), 11, COLOURS[0].filled()))?;
    canvas.label(&label, INK, &[canvas.column(value) - width_of(&label) / 2], &[SCALE_ROW - 36])
}

fn scale(canvas: &Canvas) -> Drawn {
    let (left, right) = (canvas.across.start, canvas.across.end);
    canvas.root.draw(&PathElement::new([(left, SCALE_ROW), (right, SCALE_ROW)], FAINT.stroke_width(2)))?;
    for tick in canvas.x.ticks(8) {
        let column = canvas.column(tick);
        canvas.root.draw(&PathElement::new([(column, SCALE_ROW), (column, SCALE_ROW + 8)], FAINT.stroke_width(2)))?;
        canvas.text(&canvas.x.tick_label(tick), font(24).color(&FAINT), HPos::Center, (column, SCALE_ROW + 30))?;
    }
    canvas.text(&canvas.x.label(), font(25).color(&INK), HPos::Center, ((left + right) / 2, HEIGHT as i32 - 24))
}
