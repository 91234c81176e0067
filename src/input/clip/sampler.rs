//! The samplers of a glTF animation, as keys to be joined by straight lines.

use super::{Keys, MAX_KEYS};
use crate::avatar::vrm::{Entry, Gltf};
use crate::base::error::Result;
use glam::DQuat;

/// A cubic spline is sampled into straight pieces at this rate, in Hz.
const SPLINE_RATE: f64 = 240.0;
/// The most pieces between two keys of a spline. The error goes with their number, however long they last.
const MOST_SPLINE_PIECES: f64 = 256.0;

/// Reads samplers, and counts their keys against the limit.
pub(super) struct Samplers<'a> {
    gltf: &'a Gltf,
    keys: usize,
}

impl<'a> Samplers<'a> {
    pub fn new(gltf: &'a Gltf) -> Self {
        Self { gltf, keys: 0 }
    }

    /// A sampler's key times, of which there is at least one.
    pub fn times(&mut self, sampler: &Entry) -> Result<Vec<f64>> {
        let input = &sampler.get("input");
        let times: Vec<f64> = self.gltf.floats(input)?.into_iter().map(|[time]| f64::from(time)).collect();
        self.count_keys(input, times.len())?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(input.error(format!("time runs backwards at key {}", key + 1)));
        }
        if times.is_empty() { Err(input.error("the track has no keys")) } else { Ok(times) }
    }

    /// A sampler's rotations, each put through `convert`.
    pub fn rotations(
        &mut self,
        sampler: &Entry,
        times: &[f64],
        convert: impl Fn(DQuat) -> DQuat,
    ) -> Result<Keys<DQuat>> {
        let key = |(time, value)| match DQuat::from_array(value) {
            rotation if rotation.length() > 1e-6 => Ok((time, convert(rotation))),
            _ => Err(sampler.error(format!("the rotation at {time} s has zero length"))),
        };
        self.curve(sampler, times)?.into_iter().map(key).collect::<Result<_>>().map(Keys)
    }

    fn count_keys(&mut self, place: &Entry, more: usize) -> Result<()> {
        self.keys += more;
        if self.keys > MAX_KEYS {
            return Err(place.error(format!("the clip has more than {MAX_KEYS} keys, which is the limit")));
        }
        Ok(())
    }

    /// A sampler's curve as keys to be joined by straight lines.
    pub fn curve<const N: usize>(&mut self, sampler: &Entry, times: &[f64]) -> Result<Vec<(f64, [f64; N])>> {
        let (output, interpolation) = (sampler.get("output"), sampler.get("interpolation"));
        let values: Vec<[f64; N]> = self.gltf.floats(&output)?.into_iter().map(|value| value.map(f64::from)).collect();
        let kind = interpolation.text().unwrap_or("LINEAR");
        let wanted = times.len() * if kind == "CUBICSPLINE" { 3 } else { 1 };
        if values.len() != wanted {
            return Err(output.error(format!("it has {} values, and its key times call for {wanted}", values.len())));
        }
        match kind {
            "LINEAR" => Ok(times.iter().copied().zip(values).collect()),
            "STEP" => {
                let step = |key: usize| [(times[key], values[key.saturating_sub(1)]), (times[key], values[key])];
                Ok((0..times.len()).flat_map(step).collect())
            }
            "CUBICSPLINE" => {
                self.count_keys(sampler, times.windows(2).map(|pair| pieces(pair[1] - pair[0]) - 1).sum())?;
                Ok(sample_spline(times, &values))
            }
            _ => Err(interpolation.expected("LINEAR, STEP or CUBICSPLINE")),
        }
    }
}

fn pieces(span: f64) -> usize {
    (span * SPLINE_RATE).ceil().clamp(1.0, MOST_SPLINE_PIECES) as usize
}

/// Samples glTF's Hermite spline, whose `values` are each key's in-tangent, value and out-tangent.
fn sample_spline<const N: usize>(times: &[f64], values: &[[f64; N]]) -> Vec<(f64, [f64; N])> {
    let mut keys = vec![(times[0], values[1])];
    for (key, pair) in times.windows(2).enumerate() {
        let span = pair[1] - pair[0];
        let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|offset| values[3 * key + offset]);
        for piece in 1..=pieces(span) {
            let t = piece as f64 / pieces(span) as f64;
            let blend = t * t * (3.0 - 2.0 * t);
            let value = |axis: usize| {
                let tangents = span * t * (1.0 - t) * ((1.0 - t) * leaving[axis] - t * arriving[axis]);
                (1.0 - blend) * from[axis] + blend * to[axis] + tangents
            };
            keys.push((pair[0] + span * t, std::array::from_fn(value)));
        }
    }
    keys
}
