//! Drawing a [`Plot`] as SVG.

mod axis;
mod backdrop;
mod canvas;
mod curves;
mod gauge;
mod probe;

use crate::base::verdict::{Annotation, AxisScale, Drawing, Plot};
use axis::PlotAxis;
use canvas::{Canvas, Drawn, FAINT, GRID, INK, PAPER, PICTURE_SIZE, RED, SIZE, SMALL_SIZE, font};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

/// The plot as a standalone SVG file. Any values can be drawn, non-finite ones included.
pub fn draw_svg(plot: &Plot) -> String {
    draw_figure(plot, &Default::default(), &[])
}

/// As [`draw_svg`], with the scales and worlds of a [`Figure`](crate::results::outcome::Figure).
pub(super) fn draw_figure(plot: &Plot, scales: &[AxisScale; 2], worlds: &[Option<String>]) -> String {
    let is_picture = matches!(plot.backdrop, Some(Drawing::Triangles(_)));
    svg_of_size(plot, scales, worlds, if is_picture { PICTURE_SIZE } else { SIZE })
}

/// As [`draw_svg`], for a plot that is shown small beside its text.
pub(super) fn draw_small_svg(plot: &Plot) -> String {
    svg_of_size(plot, &Default::default(), &[], SMALL_SIZE)
}

fn svg_of_size(plot: &Plot, scales: &[AxisScale; 2], worlds: &[Option<String>], size: (u32, u32)) -> String {
    let mut svg = String::new();
    let lone = gauge::lone_figure(plot);
    let (width, height) = if lone.is_some() { (size.0, gauge::HEIGHT) } else { size };
    let root = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
    // Writing to a string cannot fail.
    let probe = match lone {
        Some(value) => gauge::draw(plot, value, &root).map(|()| String::new()),
        None => draw(plot, scales, &root).map(|canvas| probe::attribute(plot, &canvas, worlds)),
    };
    let probe = probe.unwrap_or_default();
    drop(root);
    // Plotters draws in whole pixels, so we draw at twice the size. It also has no dashes short of one tag a dash.
    // Users' text has its quotes and brackets escaped, so none of these patterns can match it.
    let halved = format!(r#"width="{}" height="{}" role="img" shape-rendering="crispEdges""#, width / 2, height / 2);
    let smooth = r#"shape-rendering="geometricPrecision""#;
    svg.replacen(&format!(r#"width="{width}" height="{height}""#), &halved, 1)
        .replace(r#" opacity="1""#, "")
        .replace(r#" stroke="none""#, "")
        .replace(r#" opacity="0.9""#, r#" stroke-dasharray="12 8""#)
        .replace("<polyline ", &format!(r#"<polyline stroke-linejoin="round" {smooth} "#))
        .replace("<circle ", &format!("<circle {smooth} "))
        .replacen(" role=", &format!("{probe} role="), 1)
}

fn draw<'a, 'b>(plot: &Plot, scales: &[AxisScale; 2], root: &'a canvas::Area<'b>) -> Drawn<Canvas<'a, 'b>> {
    root.fill(&PAPER)?;
    let (width, height) = canvas::extent(root);
    let legend = curves::legend(&plot.series, width);
    let top = if plot.title.is_empty() && legend.is_empty() { 24 } else { 64 } + curves::legend_height(&legend);
    let right = if matches!(plot.backdrop, Some(Drawing::Grid(_))) { backdrop::KEY_WIDTH } else { 36 };
    let (x, y) = axes(plot, scales, (width - right - 130, height - top - 92));
    let y_ticks = (height as usize / 95).max(5);
    let widest = y.ticks(y_ticks).into_iter().map(|tick| y.tick_label(tick).len()).max().unwrap_or(0) as i32;
    let left = if matches!(plot.backdrop, Some(Drawing::Triangles(_))) { 130 } else { (70 + 15 * widest).max(130) };
    let mut chart = ChartBuilder::on(root)
        .margin_top(top)
        .margin_right(right)
        .margin_bottom(8)
        .x_label_area_size(84)
        .y_label_area_size(left)
        .build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(width as usize / 150)
        .y_labels(y_ticks)
        .bold_line_style(GRID.stroke_width(2))
        .axis_style(FAINT.stroke_width(2));
    mesh.label_style(font(24).color(&FAINT)).set_all_tick_mark_size(8).draw()?;
    let (across, down) = chart.plotting_area().get_pixel_range();
    let canvas = Canvas { root, x, y, across, down, taken: Default::default() };
    canvas.titles(&plot.title)?;
    plot.backdrop.iter().try_for_each(|drawing| backdrop::draw(&canvas, drawing))?;
    spans_and_events(&canvas, plot)?;
    curves::draw(&canvas, &plot.series, &legend, matches!(plot.backdrop, Some(Drawing::Grid(_))))?;
    limits_and_worst(&canvas, plot)?;
    name_events(&canvas, plot).map(|()| canvas)
}

/// Axes that hold everything in the plot, for a plotting area of this size.
fn axes(plot: &Plot, [x_scale, y_scale]: &[AxisScale; 2], (width, height): (i32, i32)) -> (PlotAxis, PlotAxis) {
    let mut points: Vec<(f64, f64)> = plot.backdrop.iter().flat_map(backdrop::corners).collect();
    let mut limit = f64::NAN;
    for annotation in &plot.annotations {
        match *annotation {
            Annotation::Limit { y, .. } => {
                limit = limit.max(y);
                points.push((f64::NAN, y));
            }
            Annotation::Worst { x, y, .. } => points.push((x, y)),
            Annotation::Window { .. } | Annotation::Event { .. } => {}
        }
    }
    let all = points.iter().chain(plot.series.iter().flat_map(|series| &series.points));
    let (xs, ys) = (all.clone().map(|point| point.0), all.map(|point| point.1));
    let dotted = plot.series.iter().any(|series| series.dots);
    let margins = match plot.backdrop {
        Some(Drawing::Grid(_)) => (0.0, 0.0),
        _ => (if dotted { 0.03 } else { 0.0 }, 0.1),
    };
    let x = PlotAxis::on(x_scale.clone(), &plot.x_label, xs, margins.0);
    let y = PlotAxis::on(y_scale.clone(), &plot.y_label, ys.clone(), margins.1);
    match plot.backdrop {
        Some(Drawing::Triangles(_)) => {
            let pixel = (x.span() / f64::from(width)).max(y.span() / f64::from(height));
            (x.widened_to(pixel * f64::from(width)), y.widened_to(pixel * f64::from(height)))
        }
        None if limit.is_finite() => (x, y.keeping_in_view(limit, ys)),
        _ => (x, y),
    }
}

/// The most events that are marked on one plot.
const MAX_EVENTS: usize = 200;

/// The columns and labels of the events that are in view, from the left.
fn events<'a>(canvas: &Canvas, plot: &'a Plot) -> Vec<(i32, &'a String)> {
    let events = plot.annotations.iter().filter_map(|annotation| match annotation {
        Annotation::Event { x, label } if canvas.shows(*x) => Some((canvas.column(*x), label)),
        _ => None,
    });
    let mut events: Vec<_> = events.collect();
    events.sort();
    events.truncate(MAX_EVENTS);
    events
}

fn spans_and_events(canvas: &Canvas, plot: &Plot) -> Drawn {
    let (top, bottom) = (canvas.down.start, canvas.down.end);
    let window = plot.annotations.iter().filter_map(|annotation| match annotation {
        Annotation::Window { from, to } if !from.is_nan() && !to.is_nan() => {
            Some((canvas.column(from.min(*to)), canvas.column(from.max(*to))))
        }
        _ => None,
    });
    // A window over the whole plot tells nothing.
    let parts: Vec<_> = window.filter(|(left, right)| right - left < canvas.across.len() as i32 * 97 / 100).collect();
    let shade = curves::COLOURS[0].mix(0.12).filled();
    for &(left, right) in &parts {
        canvas.root.draw(&Rectangle::new([(left, top), (right.max(left + 2), bottom)], shade))?;
    }
    if !parts.is_empty() {
        let end = canvas.across.end;
        canvas.root.draw(&Rectangle::new([(end - 128, 18), (end - 90, 42)], shade))?;
        canvas.text("judged", font(24).color(&FAINT), HPos::Right, (end, 30))?;
    }
    events(canvas, plot).into_iter().try_for_each(|(column, _)| canvas.dashes((column, top), (column, bottom), FAINT))
}

/// Events are named last, where the worst point and the limits leave room.
fn name_events(canvas: &Canvas, plot: &Plot) -> Drawn {
    let rows = [16, 48].map(|below| canvas.down.start + below);
    events(canvas, plot).into_iter().try_for_each(|(column, label)| canvas.label(label, FAINT, &[column + 8], &rows))
}

fn limits_and_worst(canvas: &Canvas, plot: &Plot) -> Drawn {
    let worst = plot.annotations.iter().filter_map(|annotation| match annotation {
        // A worst value that is not finite is off the top of the plot.
        Annotation::Worst { x, y, label } if x.is_finite() => {
            Some((canvas.pixel((*x, if y.is_nan() { f64::INFINITY } else { *y })), label))
        }
        _ => None,
    });
    let limits = plot.annotations.iter().filter_map(|annotation| match annotation {
        Annotation::Limit { y, label } if y.is_finite() => Some((canvas.pixel((0.0, *y)).1, label)),
        _ => None,
    });
    let (left, right) = (canvas.across.start, canvas.across.end);
    let middle = (left + right) / 2;
    limits.clone().try_for_each(|(row, _)| canvas.dashes((left, row), (right, row), RED))?;
    for ((column, row), label) in worst.clone() {
        // A pale edge keeps the ring in sight on a heat map.
        canvas.root.draw(&Circle::new((column, row), 11, PAPER.stroke_width(9)))?;
        canvas.root.draw(&Circle::new((column, row), 11, INK.stroke_width(4)))?;
        canvas.taken.borrow_mut().push([(column - 14, row - 14), (column + 14, row + 14)]);
        let (before, after) = (column - 20 - canvas::width_of(label), column + 22);
        let columns = if column > middle { [before, after] } else { [after, before] };
        canvas.label(label, INK, &columns, &[-22, 32, -54, 64].map(|down| row + down))?;
    }
    let worst_is_right = worst.clone().next().is_some_and(|((column, _), _)| column > middle);
    let columns = if worst_is_right { [left + 10, right, middle] } else { [right, left + 10, middle] };
    for (row, label) in limits {
        canvas.label(label, RED, &columns, &[-20, 20, -52, 52].map(|down| row + down))?;
    }
    if plot.backdrop.is_none() && !plot.series.iter().flat_map(|it| &it.points).any(|point| point.1.is_finite()) {
        let centre = (middle, (canvas.down.start + canvas.down.end) / 2);
        canvas.text("no finite values", font(26).color(&FAINT), HPos::Center, centre)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded;
    use crate::base::verdict::{Grid, Series};
    use proptest::prelude::*;

    fn curve(points: Vec<(f64, f64)>) -> Plot {
        Plot { series: vec![Series { points, ..Series::default() }], ..Plot::default() }
    }

    #[test]
    fn a_plot_shows_its_axes_limit_and_worst_frame_as_text() {
        let annotations = vec![
            Annotation::Limit { y: 2.0, label: "limit 2 deg".into() },
            Annotation::Worst { x: 1.0, y: 3.0, label: "<b>, frame 60".into() },
        ];
        let labels = Plot { x_label: "time (s)".into(), y_label: "lag (deg)".into(), annotations, ..curve(vec![]) };
        let svg = draw_svg(&labels);
        for words in ["time (s)", "lag (deg)", "limit 2 deg", "&lt;b&gt;, frame 60", "stroke-dasharray", "</svg>"] {
            assert!(svg.contains(words), "no {words} in {svg}");
        }
    }

    #[test]
    fn a_long_curve_is_thinned_and_keeps_its_spike() {
        let flat =
            |spike: f64| curve((0..200_000).map(|n| (f64::from(n), if n == 77_777 { spike } else { 0.0 })).collect());
        let svg = draw_svg(&flat(1.0));
        assert!(svg.len() < 40_000, "{}", svg.len());
        let points = svg.split("points=\"").max_by_key(|rest| rest.find('"')).unwrap().split('"').next().unwrap();
        let rows: std::collections::BTreeSet<_> = points.split_whitespace().map(|it| it.split(',').nth(1)).collect();
        assert_eq!(rows.len(), 2);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_values_can_be_drawn(
            values in prop::collection::vec(prop_oneof![prop::num::f64::ANY, -1.0..1.0, Just(1.0)], 16),
            count in 0..8usize,
            kind in 0..3,
        ) {
            let pairs: Vec<_> = values.chunks(2).map(|pair| (pair[0], pair[1])).collect();
            let grid = Grid { label: String::new(), x: pairs[0], y: pairs[1], columns: count, values: values.clone() };
            let triangles = Drawing::Triangles(vec![([pairs[2], pairs[3], pairs[4]], values[0])]);
            let plot = Plot {
                backdrop: [None, Some(Drawing::Grid(grid)), Some(triangles)][kind as usize].clone(),
                annotations: vec![
                    Annotation::Limit { y: values[15], label: "limit".into() },
                    Annotation::Worst { x: values[14], y: values[13], label: "worst".into() },
                    Annotation::Window { from: values[12], to: values[11] },
                    Annotation::Event { x: values[10], label: "reset".into() },
                ],
                ..curve(pairs[..count].to_vec())
            };
            let svg = draw_svg(&plot);
            prop_assert!(svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"));
        }
    }
}
