//! Collider shapes and their groups.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// The radius of the sphere that stands in for a plane, in metres.
const STAND_IN_M: f64 = 1000.0;

/// A collider's geometry, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are the geometry's usual names")]
pub enum Shape {
    /// Keeps joints out or, with `inside`, in.
    Sphere { center: DVec3, radius: f64, inside: bool },
    /// Keeps joints out or, with `inside`, in.
    Capsule { from: DVec3, to: DVec3, radius: f64, inside: bool },
    /// Keeps joints on the side that `normal` points to.
    Plane { point: DVec3, normal: DVec3 },
}

/// A kind of shape. Its number is the one that kernels read, and `particle` meets colliders in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants are those of `Shape`")]
pub enum ShapeKind {
    Sphere,
    Capsule,
    Plane,
}

impl ShapeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Sphere, Self::Capsule, Self::Plane];

    /// What files, scripts and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sphere => "sphere",
            Self::Capsule => "capsule",
            Self::Plane => "plane",
        }
    }
}

impl Shape {
    /// Its kind.
    pub fn kind(&self) -> ShapeKind {
        match self {
            Self::Sphere { .. } => ShapeKind::Sphere,
            Self::Capsule { .. } => ShapeKind::Capsule,
            Self::Plane { .. } => ShapeKind::Plane,
        }
    }

    /// Whether it keeps joints in.
    pub fn is_inside(&self) -> bool {
        match *self {
            Self::Sphere { inside, .. } | Self::Capsule { inside, .. } => inside,
            Self::Plane { .. } => false,
        }
    }

    /// Its radius, if it has one.
    pub fn radius(mut self) -> Option<f64> {
        self.radius_mut().copied()
    }

    /// Its radius, if it has one.
    pub fn radius_mut(&mut self) -> Option<&mut f64> {
        match self {
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => Some(radius),
            Self::Plane { .. } => None,
        }
    }

    /// The segment and radius of a sphere or capsule that keeps joints out. `None` for any other collider.
    pub fn solid(&self) -> Option<([DVec3; 2], f64)> {
        match *self {
            Self::Sphere { center, radius, inside } => (!inside).then_some(([center; 2], radius)),
            Self::Capsule { from, to, radius, inside } => (!inside).then_some(([from, to], radius)),
            Self::Plane { .. } => None,
        }
    }

    /// The solid that is written in its place for engines without extended colliders.
    pub fn stand_in(self) -> Self {
        let sphere = |center, radius| Self::Sphere { center, radius, inside: false };
        match self {
            Self::Plane { point, normal } => sphere(point - normal.normalize_or(DVec3::Y) * STAND_IN_M, STAND_IN_M),
            _ if self.is_inside() => sphere(DVec3::NEG_Y * 10.0 * STAND_IN_M, 0.0),
            Self::Sphere { .. } | Self::Capsule { .. } => self,
        }
    }

    /// Its first point; the vector to a capsule's other end, or a plane's normal; and its radius, or 0.
    pub fn parts(&self) -> (DVec3, DVec3, f64) {
        match *self {
            Self::Sphere { center, radius, .. } => (center, DVec3::ZERO, radius),
            Self::Capsule { from, to, radius, .. } => (from, to - from, radius),
            Self::Plane { point, normal } => (point, normal, 0.0),
        }
    }

    /// Its points and directions, under the keys that scripts give them.
    pub fn named_vectors(&self) -> Vec<(&'static str, DVec3)> {
        match *self {
            Self::Sphere { center, .. } => vec![("center", center)],
            Self::Capsule { from, to, .. } => vec![("from", from), ("to", to)],
            Self::Plane { point, normal } => vec![("point", point), ("normal", normal)],
        }
    }

    /// The points that place it. A normal is not among them.
    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut DVec3> {
        let points = match self {
            Self::Sphere { center: point, .. } | Self::Plane { point, .. } => [Some(point), None],
            Self::Capsule { from, to, .. } => [Some(from), Some(to)],
        };
        points.into_iter().flatten()
    }

    /// This shape with each point `share` of the way to it from that of `start`, which is of the same kind.
    pub fn moved_from(mut self, mut start: Self, share: f64) -> Self {
        self.points_mut().zip(start.points_mut()).for_each(|(point, start)| *point = start.lerp(*point, share));
        self
    }

    /// The shape `share` of the way to `next`, which is of the same kind.
    pub fn lerp(self, next: Self, share: f64) -> Self {
        let ((_, first_normal, first_radius), mut shape) = (self.parts(), next.moved_from(self, share));
        match &mut shape {
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => {
                *radius = first_radius + (*radius - first_radius) * share;
            }
            Self::Plane { normal, .. } => *normal = first_normal.lerp(*normal, share).normalize_or(*normal),
        }
        shape
    }

    /// This shape under a node's matrix. Engines differ on whether radii scale, so the caller gives the factor.
    pub fn placed(mut self, matrix: &DAffine3, radius_scale: f64) -> Self {
        self.points_mut().for_each(|point| *point = matrix.transform_point3(*point));
        match &mut self {
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => *radius *= radius_scale,
            Self::Plane { normal, .. } => {
                *normal = (matrix.matrix3.inverse().transpose() * *normal).normalize_or(DVec3::Y);
            }
        }
        self
    }
}

/// A shape fixed to one of the avatar's nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collider {
    /// Unique within the rig; what scripts and reports call it.
    pub name: String,
    /// The JSON entry that it came from, for messages.
    pub entry: String,
    /// The node that carries it.
    pub node: usize,
    /// In that node's frame.
    pub shape: Shape,
    /// An extended shape that was passed over because its `specVersion` is wrong. UniVRM uses it in place of `shape`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unversioned: Option<Shape>,
    /// The base shape that its file gives an extended collider, unless that is [`Shape::stand_in`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Shape>,
}

impl Collider {
    /// The shapes that an edit must change, so that every model sees it.
    pub fn shapes_mut(&mut self) -> impl Iterator<Item = &mut Shape> {
        std::iter::once(&mut self.shape).chain(&mut self.unversioned)
    }

    /// `shape` on `node`, with no name yet.
    pub fn new(node: usize, shape: Shape) -> Self {
        Self { name: String::new(), entry: String::new(), node, shape, unversioned: None, base: None }
    }

    /// What it is to an engine without extended colliders.
    pub fn base_shape(&self) -> Shape {
        self.base.unwrap_or_else(|| self.shape.stand_in())
    }
}

/// Colliders that a chain selects together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColliderGroup {
    /// May be empty.
    pub name: String,
    /// Indices into [`super::Rig::colliders`], in listed order.
    pub colliders: Vec<usize>,
}
