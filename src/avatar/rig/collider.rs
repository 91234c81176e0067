//! Collider shapes and their groups.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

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

impl Shape {
    /// This shape under a node's matrix. Engines differ on whether radii scale, so the caller gives the factor.
    pub fn placed(self, matrix: &DAffine3, radius_scale: f64) -> Self {
        let point = |local| matrix.transform_point3(local);
        match self {
            Self::Sphere { center, radius, inside } => {
                Self::Sphere { center: point(center), radius: radius * radius_scale, inside }
            }
            Self::Capsule { from, to, radius, inside } => {
                Self::Capsule { from: point(from), to: point(to), radius: radius * radius_scale, inside }
            }
            Self::Plane { point: on, normal } => {
                let normal = matrix.matrix3.inverse().transpose() * normal;
                Self::Plane { point: point(on), normal: normal.normalize_or(DVec3::Y) }
            }
        }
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
}

/// Colliders that a chain selects together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColliderGroup {
    /// May be empty.
    pub name: String,
    /// Indices into [`super::Rig::colliders`], in listed order.
    pub colliders: Vec<usize>,
}
