//! A plot's values and where its axes lie, which `page/plots.js` reads to say what is under the pointer.

use super::axis::PlotAxis;
use super::canvas::Canvas;
use crate::base::text::plain;
use crate::base::verdict::{AxisScale, Drawing, Plot, Series};
use serde_json::{Value, json};

/// The most curves whose values are kept. The others have no colour or name of their own.
const MAX_PROBED_CURVES: usize = 6;

/// An attribute for the `svg` element, with a space before it.
pub(super) fn attribute(plot: &Plot, canvas: &Canvas, worlds: &[Option<String>]) -> String {
    let axis = |axis: &PlotAxis, from: i32, to: i32| {
        let log = axis.scale == AxisScale::Log;
        json!({ "name": plain(&axis.name), "low": axis.low, "high": axis.high, "log": log, "from": from, "to": to })
    };
    let mut probe = json!({
        "x": axis(&canvas.x, canvas.across.start, canvas.across.end - 1),
        "y": axis(&canvas.y, canvas.down.end - 1, canvas.down.start),
        "worlds": worlds,
    });
    match &plot.backdrop {
        Some(Drawing::Triangles(_)) => return String::new(),
        Some(Drawing::Grid(grid)) if !worlds.is_empty() => {
            let values = rounded(grid.values.iter().copied());
            probe["cells"] = json!({ "name": plain(&grid.label), "columns": grid.columns, "values": values });
        }
        _ => probe["curves"] = curves(&plot.series).into(),
    }
    // JSON can spell any letter by its number, so nothing of a user's is left that markup would obey.
    let escaped = |text: String, letter: char| text.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    format!(" data-probe='{}'", "<>&'".chars().fold(probe.to_string(), escaped))
}

/// A curve that has the `x` of the one before it leaves them out.
fn curves(all: &[Series]) -> Vec<Value> {
    let mut last = Vec::new();
    let curve = |series: &Series| {
        let Series { points, .. } = Series::thinned("", series.points.iter().copied());
        let (x, y) = (rounded(points.iter().map(|point| point.0)), rounded(points.iter().map(|point| point.1)));
        let is_new = std::mem::replace(&mut last, x.clone()) != x;
        json!({ "label": plain(&series.label), "x": is_new.then_some(x), "y": y })
    };
    all.iter().take(MAX_PROBED_CURVES).map(curve).collect()
}

/// To five digits. JSON writes those that are not finite as `null`.
fn rounded(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let rounded = |value: f64| {
        let power = 4.0 - libm::log10(value.abs()).floor();
        // Only these powers of ten are exact, and so give a number that prints in five digits.
        let scale = (0.0..=22.0).contains(&power).then(|| libm::exp10(power))?;
        Some((value * scale).round() / scale)
    };
    values.map(|value| rounded(value).unwrap_or(value)).collect()
}
