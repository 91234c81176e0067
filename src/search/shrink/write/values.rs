//! Numbers, shapes and motions, as plainly as a style allows.

use super::lua::Lua;
use crate::avatar::rig::Shape;
use crate::sim::plan::Clock;
use glam::{DQuat, DVec3};

/// How much detail a script keeps.
#[derive(Clone, Copy, Debug)]
pub(in crate::search::shrink) struct Style {
    /// How far any part of a motion may lie from the line between its keyframes.
    pub tolerance: f64,
    /// What measures are rounded to; exact if `None`.
    pub decimals: Option<i32>,
}

/// A value on one frame: a number, a vector or a quaternion.
pub(super) type Parts = Vec<f64>;

/// Writes the values of one run.
pub(super) struct ValueWriter<'a> {
    pub style: Style,
    pub clock: &'a Clock,
}

impl ValueWriter<'_> {
    pub fn number(&self, number: f64) -> Lua {
        let scale = self.style.decimals.map(|decimals| libm::exp10(decimals.into()));
        Lua::number(scale.map_or(number, |scale| (number * scale).round() / scale))
    }

    pub fn parts(&self, parts: &[f64]) -> Lua {
        match parts {
            &[number] => self.number(number),
            _ => Lua::list(parts.iter().map(|&part| self.number(part))),
        }
    }

    /// `parts`, unless they would be written as `default` is.
    pub fn unless(&self, parts: &[f64], default: &[f64]) -> Option<Lua> {
        Some(self.parts(parts)).filter(|written| *written != self.parts(default))
    }

    /// A constant, or `lab.keyframes`.
    pub fn track(&self, frames: &[Parts]) -> Lua {
        let mut keys: Vec<(usize, Lua)> = thinned(frames, self.style.tolerance)
            .into_iter()
            .map(|frame| (frame, self.parts(&frames[frame])))
            .collect();
        while matches!(keys.as_slice(), [.., before, last] if before.1 == last.1) {
            keys.pop();
        }
        if keys.len() == 1 {
            return keys.swap_remove(0).1;
        }
        let times = self.clock.times();
        let time = |frame: usize| match self.clock {
            Clock::Steady { fps, .. } if frame > 0 => Lua::code(format!("{frame} / {fps}")),
            _ => Lua::number(times[frame.min(times.len() - 1)]),
        };
        Lua::list(keys.into_iter().map(|(frame, value)| Lua::list([time(frame), value]))).passed_to("lab.keyframes")
    }

    pub fn vectors(&self, vectors: impl IntoIterator<Item = DVec3>) -> Lua {
        self.track(&Vec::from_iter(vectors.into_iter().map(|vector| vector.to_array().to_vec())))
    }

    /// Each is given the sign that is nearer to the one before, so that thinning sees no jump.
    pub fn rotations(&self, rotations: impl IntoIterator<Item = DQuat>) -> Lua {
        let near = |before: &mut DQuat, rotation: DQuat| {
            *before = if before.dot(rotation) < 0.0 { -rotation } else { rotation };
            Some(before.to_array().to_vec())
        };
        self.track(&Vec::from_iter(rotations.into_iter().scan(DQuat::IDENTITY, near)))
    }

    /// `lab.sphere`, `lab.capsule` or `lab.plane`, with `more` fields after its name.
    pub fn collider(&self, name: &str, shapes: &[Shape], more: Vec<(&str, Option<Lua>)>) -> Lua {
        let (first, mut fields) = (shapes[0], [vec![("name", Some(Lua::text(name)))], more].concat());
        for (index, (key, _)) in first.named_vectors().into_iter().enumerate() {
            fields.push((key, Some(self.vectors(shapes.iter().map(|shape| shape.named_vectors()[index].1)))));
        }
        let radii: Option<Vec<Parts>> = shapes.iter().map(|shape| Some(vec![shape.radius()?])).collect();
        fields.push(("radius", radii.map(|radii| self.track(&radii))));
        fields.push(("inside", first.is_inside().then(|| Lua::code(true))));
        Lua::fields(fields).passed_to(&format!("lab.{}", first.kind().name()))
    }
}

/// The frames to keep so that straight lines between them miss no other by more than `tolerance` (Douglas-Peucker).
fn thinned(frames: &[Parts], tolerance: f64) -> Vec<usize> {
    let (mut kept, mut ends) = (vec![0], Vec::from_iter(Some(frames.len() - 1).filter(|&last| last > 0)));
    while let Some(&end) = ends.last() {
        let start = kept[kept.len() - 1];
        let miss = |frame: usize| {
            let share = (frame - start) as f64 / (end - start) as f64;
            let parts = frames[start].iter().zip(&frames[end]).zip(&frames[frame]);
            parts.map(|((from, to), part)| (from + (to - from) * share - part).abs()).fold(0.0, f64::max)
        };
        match (start + 1..end).map(|frame| (miss(frame), frame)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((miss, frame)) if miss > tolerance => ends.push(frame),
            _ => kept.extend(ends.pop()),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_corners() {
        let frames = [0.0, 1.0, 2.01, 3.0, 3.0, 3.0].map(|value| vec![value]);
        assert_eq!(thinned(&frames, 0.1), [0, 3, 5]);
        assert_eq!(thinned(&frames, 0.008), [0, 2, 3, 5]);
        assert_eq!(thinned(&frames[..1], 0.1), [0]);
    }
}
