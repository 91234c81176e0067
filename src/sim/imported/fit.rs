//! Following a rigid body through a recording by the points that are fixed to it.

use crate::avatar::rig::rotation_between;
use glam::{DAffine3, DMat3, DVec3};

/// How far off a placed collider, or a point from where its body puts it, may be.
pub(super) const TOLERANCE_M: f64 = 1e-3;
/// Points closer together than this give no direction that can be trusted at a collider's distance.
const LEAST_SPREAD_M: f64 = 5e-3;

/// The points of a body in the bind pose, and the one to three of them that span it best.
pub(super) struct Fit {
    rest: Vec<DVec3>,
    corners: Vec<usize>,
}

impl Fit {
    /// `None` without points.
    pub fn new(rest: Vec<DVec3>) -> Option<Self> {
        let furthest = |distance: &dyn Fn(DVec3) -> f64| {
            (0..rest.len()).max_by(|&a, &b| distance(rest[a]).total_cmp(&distance(rest[b])))
        };
        let first = furthest(&|point| point.distance(rest[0]))?;
        let second = furthest(&|point| point.distance(rest[first]))?;
        let third = furthest(&|point| off_line(point, rest[first], rest[second]))?;
        let corners = if rest[first].distance(rest[second]) < LEAST_SPREAD_M {
            vec![0]
        } else if off_line(rest[third], rest[first], rest[second]) < LEAST_SPREAD_M {
            vec![first, second]
        } else {
            vec![first, second, third]
        };
        Some(Self { rest, corners })
    }

    /// Whether the points tell where `point` of the body goes. Two leave the body free to spin about their line.
    pub fn fixes(&self, point: DVec3) -> bool {
        match self.corners[..] {
            [only] => point.distance(self.rest[only]) <= TOLERANCE_M / 2.0,
            [first, second] => off_line(point, self.rest[first], self.rest[second]) <= TOLERANCE_M / 2.0,
            _ => true,
        }
    }

    /// The turn, even scale and shift that take the bind pose to `now`, and how far the worst point is from it.
    pub fn motion(&self, now: &[DVec3]) -> (DAffine3, f64) {
        let edge = |points: &[DVec3], corner: usize| points[self.corners[corner]] - points[self.corners[0]];
        let axes = |points: &[DVec3]| {
            let (along, normal) = (edge(points, 1).normalize(), edge(points, 1).cross(edge(points, 2)).normalize());
            DMat3::from_cols(along, normal.cross(along), normal)
        };
        let scale = || edge(now, 1).length() / edge(&self.rest, 1).length();
        let linear = match self.corners.len() {
            1 => DMat3::IDENTITY,
            2 => DMat3::from_quat(rotation_between(edge(&self.rest, 1), edge(now, 1))) * scale(),
            _ => axes(now) * axes(&self.rest).transpose() * scale(),
        };
        let motion =
            DAffine3::from_mat3_translation(linear, now[self.corners[0]] - linear * self.rest[self.corners[0]]);
        let placed = self.rest.iter().zip(now).filter(|(rest, _)| self.fixes(**rest));
        let misfit = placed.map(|(rest, now)| motion.transform_point3(*rest).distance(*now)).fold(0.0, f64::max);
        (motion, if motion.is_finite() { misfit } else { f64::INFINITY })
    }
}

fn off_line(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    (point - from).reject_from_normalized((to - from).normalize_or_zero()).length()
}
