//! A scene as an animated GIF, in the colours of the report's player.

use super::raster::{self, Ink, Pen, Raster, SIDE};
use crate::avatar::rig::Shape;
use crate::base::error::{At, Error, Result};
use crate::report::scene::{PlayerScene, Point, axis_of, floor_under};
use glam::{Quat, Vec2, Vec3};
use std::ops::Range;

/// A GIF counts time in hundredths of a second, so 25 pictures a second are exact.
const PICTURE_CS: u16 = 4;
/// The most pictures in one GIF: a minute's.
const MAX_PICTURES: usize = 1_500;
/// How far the camera looks down, in radians.
const PITCH: f32 = 0.25;

/// For each picture, the position of the recorded frame that it shows.
pub(super) fn frames(times: &[f64], window: Range<usize>, speed: f64) -> Result<Vec<usize>> {
    if !(speed > 0.0 && speed.is_finite()) {
        return Err(Error::input("speed", "it must be a finite number above 0"));
    }
    let shown = times.get(window.clone()).unwrap_or_default();
    let (Some(first), Some(last)) = (shown.first(), shown.last()) else { return Ok(Vec::new()) };
    let step = speed * f64::from(PICTURE_CS) / 100.0;
    let steps = ((last - first) / step).ceil() as usize;
    if steps > MAX_PICTURES {
        let cause = format!("the GIF would have {steps} pictures; the limit is {MAX_PICTURES}, so show fewer frames");
        return Err(Error::input("animation", cause));
    }
    let reached = |picture: usize| shown.partition_point(|time| time - first <= (picture as f64 + 1e-6) * step);
    Ok((0..=steps).map(|picture| window.start + reached(picture).saturating_sub(1)).collect())
}

pub(super) fn gif(scene: &PlayerScene, marked: Option<usize>, yaw: f32) -> Result<Vec<u8>> {
    let (targets, radius) = scene.framing();
    let turn = Quat::from_rotation_x(PITCH) * Quat::from_rotation_y(-yaw);
    let mut encoder = gif::Encoder::new(Vec::new(), SIDE, SIDE, &raster::palette()).at("GIF")?;
    encoder.set_repeat(gif::Repeat::Infinite).at("GIF")?;
    for (index, &target) in targets.iter().enumerate() {
        let mut picture = Picture { raster: Raster::blank(), scene, index, target, turn, radius };
        picture.draw(marked, floor_under(targets[0], radius));
        let frame = gif::Frame::from_indexed_pixels(SIDE, SIDE, picture.raster.0, None);
        encoder.write_frame(&gif::Frame { delay: PICTURE_CS, ..frame }).at("GIF")?;
    }
    encoder.into_inner().at("GIF")
}

struct Picture<'a> {
    raster: Raster,
    scene: &'a PlayerScene,
    index: usize,
    target: Vec3,
    turn: Quat,
    radius: f32,
}

fn pen(ink: Ink, width: f32, strength: f32) -> Pen {
    Pen { ink, width, strength }
}

impl Picture<'_> {
    fn draw(&mut self, marked: Option<usize>, floor: f32) {
        let (scene, index, step) = (self.scene, self.index, self.radius / 4.0);
        self.grid((self.target - self.target % step).with_y(floor), Vec3::X, Vec3::Z, pen(Ink::Grey, 1.0, 0.15));
        self.meshes();
        scene.colliders.iter().for_each(|collider| self.collider(&collider.shapes[index]));
        self.links(
            |point| (point.skeleton && scene.meshes.is_empty()).then_some(&point.path),
            pen(Ink::Grey, 3.0, 0.6),
        );
        self.links(|point| point.ghost.as_ref(), pen(Ink::Grey, 1.0, 0.4));
        self.links(|point| (!point.skeleton).then_some(&point.path), pen(Ink::Blue, 1.8, 1.0));
        let size = if scene.points.len() > 60 { 3.0 } else { 5.0 };
        for point in scene.points.iter().filter(|point| !point.skeleton) {
            let pushed = point.contacts.binary_search(&index).is_ok();
            let dot = if pushed { pen(Ink::Orange, size + 4.0, 1.0) } else { pen(Ink::Blue, size, 1.0) };
            self.line(point.path[index], point.path[index], dot);
        }
        if let Some(spot) = marked.map(|marked| self.spot(scene.points[marked].path[index])) {
            self.raster.outline(spot, spot, 9.0, pen(Ink::Red, 2.5, 1.0));
        }
        self.raster.number(scene.frames[index], Vec2::splat(12.0), pen(Ink::Grey, 2.0, 1.0));
        let played = Vec2::new((index + 1) as f32 / scene.frames.len() as f32, 1.0) * f32::from(SIDE);
        self.raster.line(played.with_x(0.0), played, pen(Ink::Grey, 6.0, 0.6));
    }

    /// The body in grey and the cloth in blue, lit from the camera. Clipped cloth is red, and shows through the body.
    fn meshes(&mut self) {
        let mut nearest = vec![f32::NEG_INFINITY; self.raster.0.len()];
        for mesh in &self.scene.meshes {
            for (number, (corners, &triangle)) in mesh.posed(self.index).into_iter().zip(&mesh.drawn).enumerate() {
                let [a, b, c] = corners.map(|corner| self.turn * (corner - self.target));
                let slant = 1.0 - (b - a).cross(c - a).normalize_or_zero().z.abs();
                let (ink, strength, lift) = match mesh.clipped[self.index].binary_search(&number) {
                    Ok(_) => (Ink::Red, 0.9, 4.0 * self.radius),
                    Err(_) => {
                        (if mesh.outfit.is_cloth(triangle) { Ink::Blue } else { Ink::Grey }, 0.15 + 0.45 * slant, 0.0)
                    }
                };
                let seen = [0, 1, 2].map(|corner| self.spot(corners[corner]).extend([a, b, c][corner].z + lift));
                self.raster.fill(seen, &mut nearest, ink, strength);
            }
        }
    }

    fn pixels_per_metre(&self) -> f32 {
        0.47 * f32::from(SIDE) / self.radius
    }

    fn spot(&self, place: Vec3) -> Vec2 {
        let seen = self.turn * (place - self.target) * self.pixels_per_metre();
        Vec2::new(seen.x, -seen.y) + f32::from(SIDE) / 2.0
    }

    fn line(&mut self, from: Vec3, to: Vec3, pen: Pen) {
        self.raster.line(self.spot(from), self.spot(to), pen);
    }

    /// Joins each point that has a `path` to its parent.
    fn links(&mut self, path: impl Fn(&Point) -> Option<&Vec<Vec3>>, pen: Pen) {
        let points = &self.scene.points;
        for (from, to) in points.iter().filter_map(|point| path(&points[point.parent?]).zip(path(point))) {
            self.line(from[self.index], to[self.index], pen);
        }
    }

    fn grid(&mut self, centre: Vec3, u: Vec3, v: Vec3, pen: Pen) {
        let radius = self.radius;
        for (along, across) in [(u * radius, v * radius), (v * radius, u * radius)] {
            for middle in (-4..=4i8).map(|line| centre + across * f32::from(line) / 4.0) {
                self.line(middle - along, middle + along, pen);
            }
        }
    }

    fn collider(&mut self, shape: &Option<Shape>) {
        let (from, to, radius) = axis_of(shape);
        let (normal, pen) = ((to - from).as_vec3().normalize_or(Vec3::Y), pen(Ink::Green, 1.0, 0.6));
        let (from, to) = (from.as_vec3(), to.as_vec3());
        match shape {
            Some(Shape::Plane { .. }) => {
                let (u, v) = normal.any_orthonormal_pair();
                self.grid(self.target + normal * (from - self.target).dot(normal), u, v, pen);
            }
            Some(Shape::Sphere { .. } | Shape::Capsule { .. }) | None => {
                self.raster.outline(self.spot(from), self.spot(to), radius as f32 * self.pixels_per_metre(), pen);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_of_the_run_is_a_second_of_film() {
        let times: Vec<f64> = (0..=100).map(|frame| f64::from(frame) / 100.0).collect();
        assert_eq!(frames(&times, 0..101, 1.0).unwrap(), Vec::from_iter((0..=100).step_by(4)));
        assert_eq!(frames(&times, 10..13, 0.25).unwrap()[..3], [10, 11, 12]);
        assert!(frames(&times, 0..101, 1e-3).unwrap_err().to_string().contains("the limit is 1500"));
    }
}
