//! A scene as gzipped JSON, which `page/scene.js` reads.

use super::limits::DrawnLimit;
use super::{PlayerScene, SceneMesh, axis_of, floor_under};
use crate::avatar::rig::{Shape, ShapeKind};
use crate::base::files::gzip;
use crate::trajectories::{ColliderPath, Mark};
use flate2::Compression;
use glam::{DVec3, Vec3};
use serde::Serialize;

/// The version of this layout. `merge` carries scenes from one report into another's page. Adding a field that
/// may be absent does not change it.
const FORMAT: u32 = 1;
/// Positions are rounded to this share of the rig's radius: 0.2 mm on an adult.
const PRECISION: f64 = 1.0 / 5000.0;

/// Every x, then every y, then every z: each the change, in quanta, of the offset from that frame's camera target.
/// `None` stands for a position that is absent or not finite.
type PackedTrack = Vec<Option<i64>>;

#[derive(Serialize)]
struct PackedScene<'a> {
    format: u32,
    frames: &'a [u32],
    times: Vec<f32>,
    targets: Vec<DVec3>,
    radius: f32,
    floor: f32,
    quantum: f64,
    ghost: &'a Option<String>,
    marks: &'a [Mark],
    points: Vec<PackedPoint<'a>>,
    colliders: Vec<PackedCollider<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    limits: Vec<PackedLimit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<PackedGhost<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    meshes: Vec<PackedMesh<'a>>,
}

/// The lists about vertices are flat: three numbers to a position or an sRGB colour, and four joints and weights to a vertex.
#[derive(Default, Serialize)]
struct PackedMesh<'a> {
    /// The size of a position's unit, before skinning.
    unit: f32,
    positions: Vec<i32>,
    colours: Vec<u8>,
    joints: Vec<usize>,
    /// In thousandths.
    weights: Vec<u16>,
    corners: Vec<usize>,
    bones: Vec<PackedBone>,
    /// On each frame, the triangles that clip.
    clipped: &'a [Vec<usize>],
}

/// A skinning matrix, as where it takes `pivot` and the three points that lie `span` from that along the axes. They are
/// among the vertices that it moves, so rounding their tracks moves those vertices no further.
#[derive(Serialize)]
struct PackedBone {
    pivot: Vec3,
    span: f32,
    tracks: [PackedTrack; 4],
}

/// Another run's track for each of the scene's points.
#[derive(Serialize)]
struct PackedGhost<'a> {
    label: &'a str,
    tracks: Vec<Option<PackedTrack>>,
}

/// A cone has no `yaw`. `axes` are the ends of limit space's X and Y.
#[derive(Serialize)]
struct PackedLimit {
    point: usize,
    angle: f64,
    yaw: Option<f64>,
    axes: [PackedTrack; 2],
}

#[derive(Serialize)]
struct PackedPoint<'a> {
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    chain: Option<&'a str>,
    skeleton: bool,
    parent: Option<usize>,
    radius: f32,
    path: PackedTrack,
    ghost: Option<PackedTrack>,
    contacts: &'a [usize],
}

/// A sphere has `from` alone. A plane's `to` lies along its normal.
#[derive(Serialize)]
struct PackedCollider<'a> {
    name: &'a str,
    plane: bool,
    inside: bool,
    from: PackedTrack,
    to: Option<PackedTrack>,
    radii: Vec<f32>,
}

struct Packer {
    targets: Vec<DVec3>,
    quantum: f64,
}

impl Packer {
    fn track(&self, places: impl Iterator<Item = DVec3>) -> PackedTrack {
        let quanta = |(place, target): (DVec3, &DVec3)| {
            let offset = (place - *target) / self.quantum;
            offset.is_finite().then(|| offset.clamp_length_max(1e9).round().as_i64vec3())
        };
        let offsets: Vec<_> = places.zip(&self.targets).map(quanta).collect();
        let changes = |axis: usize| {
            offsets.iter().scan(0, move |last, offset| {
                Some(offset.map(|offset| offset[axis] - std::mem::replace(last, offset[axis])))
            })
        };
        (0..3).flat_map(changes).collect()
    }

    fn path(&self, path: &[Vec3]) -> PackedTrack {
        self.track(path.iter().map(|place| place.as_dvec3()))
    }

    fn limit(&self, &DrawnLimit { point, angles: (angle, yaw), ref axes }: &DrawnLimit) -> PackedLimit {
        PackedLimit { point, angle, yaw, axes: axes.each_ref().map(|path| self.path(path)) }
    }

    fn mesh<'a>(&self, scene: &'a SceneMesh) -> PackedMesh<'a> {
        let mesh = &scene.outfit.mesh;
        let extent = mesh.positions.iter().map(|it| it.abs().max_element()).fold(f32::MIN_POSITIVE, f32::max);
        let mut packed = PackedMesh { unit: extent / 16384.0, clipped: &scene.clipped, ..PackedMesh::default() };
        let (mut vertices, mut joints) = (vec![None; mesh.positions.len()], vec![None; mesh.joints.len()]);
        let mut boxes: Vec<(usize, [Vec3; 2])> = Vec::new();
        for (triangle, corner) in scene.drawn.iter().flat_map(|&triangle| [0, 1, 2].map(|corner| (triangle, corner))) {
            let vertex = mesh.triangles[triangle].corners[corner] as usize;
            let number = *vertices[vertex].get_or_insert_with(|| {
                let (position, mut influences) = (mesh.positions[vertex], mesh.influences[vertex].iter());
                packed.positions.extend((position / packed.unit).round().as_ivec3().to_array());
                // A corner's own texel may be beyond the edge of the painted part.
                packed.colours.extend(mesh.colour(triangle, Vec3::splat(0.15) + Vec3::AXES[corner] * 0.55));
                for influence in [(); 4].map(|()| influences.next()) {
                    let bone = influence.map_or(0, |(joint, _)| {
                        let bone = *joints[joint].get_or_insert(boxes.len());
                        boxes.resize(boxes.len().max(bone + 1), (joint, [position; 2]));
                        boxes[bone].1 = [boxes[bone].1[0].min(position), boxes[bone].1[1].max(position)];
                        bone
                    });
                    packed.joints.push(bone);
                    packed.weights.push(influence.map_or(0, |(_, weight)| (weight * 1000.0).round() as u16));
                }
                packed.positions.len() / 3 - 1
            });
            packed.corners.push(number);
        }
        let bone = |(joint, [low, high]): (usize, [Vec3; 2])| {
            let (pivot, span) = (low.midpoint(high), ((high - low).max_element() / 2.0).max(extent / 100.0));
            let track =
                |point| self.track(scene.palettes.iter().map(|it| it[joint].transform_point3(point).as_dvec3()));
            PackedBone {
                pivot,
                span,
                tracks: [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| track(pivot + axis * span)),
            }
        };
        PackedMesh { bones: boxes.into_iter().map(bone).collect(), ..packed }
    }

    fn collider<'a>(&self, path: &'a ColliderPath) -> PackedCollider<'a> {
        let parts = || path.shapes.iter().map(axis_of);
        let shape = path.shapes.iter().flatten().next();
        let (plane, has_second_point) = match shape.map(Shape::kind) {
            Some(ShapeKind::Sphere) => (false, false),
            Some(ShapeKind::Capsule) | None => (false, true),
            Some(ShapeKind::Plane) => (true, true),
        };
        PackedCollider {
            name: &path.name,
            plane,
            inside: shape.is_some_and(Shape::is_inside),
            from: self.track(parts().map(|(from, ..)| from)),
            to: has_second_point.then(|| self.track(parts().map(|(_, to, _)| to))),
            radii: parts().map(|(.., radius)| radius as f32).collect(),
        }
    }
}

impl PlayerScene {
    pub(in crate::report) fn packed(&self) -> Vec<u8> {
        let (targets, radius) = self.framing();
        let floor = floor_under(targets[0], radius);
        let targets = targets.iter().map(|target| target.as_dvec3()).collect();
        let packer = Packer { targets, quantum: f64::from(radius) * PRECISION };
        let points = self.points.iter().map(|point| PackedPoint {
            label: &point.label,
            chain: point.chain.as_deref(),
            skeleton: point.skeleton,
            parent: point.parent,
            radius: point.radius,
            path: packer.path(&point.path),
            ghost: point.ghost.as_ref().map(|ghost| packer.path(ghost)),
            contacts: &point.contacts,
        });
        let others = self.others.iter().map(|(label, paths)| PackedGhost {
            label,
            tracks: paths.iter().map(|path| path.as_ref().map(|path| packer.path(path))).collect(),
        });
        let packed = PackedScene {
            others: others.collect(),
            meshes: self.meshes.iter().map(|mesh| packer.mesh(mesh)).collect(),
            format: FORMAT,
            frames: &self.frames,
            times: self.times.iter().map(|&time| time as f32).collect(),
            ghost: &self.ghost,
            marks: &self.marks,
            points: points.collect(),
            colliders: self.colliders.iter().map(|path| packer.collider(path)).collect(),
            limits: self.limits.iter().map(|limit| packer.limit(limit)).collect(),
            radius,
            floor,
            quantum: packer.quantum,
            targets: packer.targets,
        };
        gzip(&serde_json::to_vec(&packed).expect("a scene has no map with keys other than text"), Compression::new(3))
    }
}
