//! A scene as binary glTF. Each bone is a node that follows its recorded world position, so any engine's run can be
//! shown, with or without rotations.

use crate::avatar::rig::Shape;
use crate::avatar::vrm::Gltf;
use crate::base::error::Result;
use crate::report::scene::{PlayerScene, Point, axis_of};
use crate::trajectories::ColliderPath;
use glam::{Quat, Vec3};
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};

const SIDES: u32 = 24;
/// Positions are held within this many metres, so that the distances between them stay finite.
const FARTHEST_M: f32 = 1e9;

/// The meshes of one colour, of unit size.
#[derive(Clone, Copy)]
struct Kit {
    ball: usize,
    /// From the origin along +Y.
    tube: usize,
}

struct GlbAnimator {
    gltf: Gltf,
    /// The positions of the scene's frames whose times rise, as glTF requires.
    keys: Vec<usize>,
    /// The accessor of those times.
    times: usize,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    /// The radius of a link, in metres.
    thickness: f32,
}

pub(super) fn glb(scene: &PlayerScene, marked: Option<usize>) -> Result<Vec<u8>> {
    let mut writer = GlbAnimator::new(scene);
    let chains = writer.kit("chains", [0.02, 0.2, 0.7, 1.0]);
    let skeleton = writer.kit("skeleton", [0.5, 0.5, 0.5, 1.0]);
    let glass = writer.kit("colliders", [0.1, 0.6, 0.3, 0.25]);
    let mut groups = [("chains", Vec::new()), ("skeleton", Vec::new()), ("colliders", Vec::new())];
    for (index, point) in scene.points.iter().enumerate() {
        let kit = match point.skeleton {
            _ if marked == Some(index) => writer.kit("marked", [0.8, 0.02, 0.02, 1.0]),
            true => skeleton,
            false => chains,
        };
        let node = writer.point(point, point.parent.map(|parent| &scene.points[parent]), kit);
        groups[usize::from(point.skeleton)].1.push(node);
    }
    groups[2].1 = scene.colliders.iter().map(|collider| writer.collider(collider, glass)).collect();
    let GlbAnimator { mut gltf, channels, samplers, .. } = writer;
    let filled = groups.iter().filter(|(_, nodes)| !nodes.is_empty());
    let top = Vec::from_iter(filled.map(|(name, nodes)| gltf.add("nodes", json!({ "name": name, "children": nodes }))));
    gltf.json["scene"] = json!(gltf.add("scenes", json!({ "nodes": top })));
    gltf.add("animations", json!({ "name": "run", "channels": channels, "samplers": samplers }));
    gltf.to_glb()
}

impl GlbAnimator {
    fn new(scene: &PlayerScene) -> Self {
        let start = scene.times[0].min(0.0);
        let mut keys: Vec<usize> = (0..scene.times.len()).collect();
        let time = |index: usize| (scene.times[index] - start) as f32;
        keys.dedup_by(|later, earlier| time(*later) <= time(*earlier));
        let mut gltf = Gltf::empty();
        let times = gltf.add_floats(&Vec::from_iter(keys.iter().map(|&index| [time(index)])));
        Self { gltf, keys, times, channels: Vec::new(), samplers: Vec::new(), thickness: scene.framing().1 / 200.0 }
    }

    fn kit(&mut self, name: &str, colour: [f32; 4]) -> Kit {
        let material = json!({
            "name": name,
            "pbrMetallicRoughness": { "baseColorFactor": colour, "metallicFactor": 0 },
            "alphaMode": if colour[3] < 1.0 { "BLEND" } else { "OPAQUE" },
            "doubleSided": true,
        });
        let material = self.gltf.add("materials", material);
        let meridian = (0..=12u8).map(|ring| libm::sincosf(PI * f32::from(ring) / 12.0)).map(|(sin, cos)| (sin, -cos));
        let ball = self.lathe(&meridian.collect::<Vec<_>>(), material);
        Kit { ball, tube: self.lathe(&[(1.0, 0.0), (1.0, 1.0)], material) }
    }

    /// The mesh swept by turning `(radius, height)` pairs about Y.
    fn lathe(&mut self, profile: &[(f32, f32)], material: usize) -> usize {
        let around = || (0..SIDES).map(|side| libm::sincosf(TAU * side as f32 / SIDES as f32));
        let ring =
            |&(radius, height): &(f32, f32)| around().map(move |(sin, cos)| [radius * sin, height, radius * cos]);
        let positions = self.gltf.add_floats(&Vec::from_iter(profile.iter().flat_map(ring)));
        let quads = (0..profile.len() as u32 - 1)
            .flat_map(|band| (0..SIDES).map(move |side| [side, (side + 1) % SIDES].map(|side| band * SIDES + side)));
        let indices = Vec::from_iter(quads.flat_map(|[a, b]| [a, b, b + SIDES, a, b + SIDES, a + SIDES]));
        let indices = self.gltf.add_indices(&indices);
        let primitive = json!({ "attributes": { "POSITION": positions }, "indices": indices, "material": material });
        self.gltf.add("meshes", json!({ "primitives": [primitive] }))
    }

    /// Sets one property of `node` on each key. A position is always animated, and the others only if they change.
    fn animate<const N: usize>(&mut self, node: usize, path: &str, value: impl Fn(usize) -> [f32; N]) {
        let values: Vec<[f32; N]> = self.keys.iter().map(|&index| value(index)).collect();
        self.gltf.json["nodes"][node][path] = json!(values[0].as_slice());
        if path == "translation" || values.iter().any(|value| *value != values[0]) {
            self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
            self.samplers.push(json!({ "input": self.times, "output": self.gltf.add_floats(&values) }));
        }
    }

    fn ball(&mut self, name: &str, kit: Kit, radius: impl Fn(usize) -> f32) -> usize {
        let node = self.gltf.add("nodes", json!({ "name": name, "mesh": kit.ball }));
        self.animate(node, "scale", |index| [radius(index); 3]);
        node
    }

    fn tube(&mut self, name: &str, kit: Kit, span: impl Fn(usize) -> Vec3, radius: impl Fn(usize) -> f32) -> usize {
        let node = self.gltf.add("nodes", json!({ "name": name, "mesh": kit.tube }));
        self.animate(node, "rotation", |index| upright(span(index)));
        self.animate(node, "scale", |index| [radius(index), span(index).length(), radius(index)]);
        node
    }

    fn carrier(&mut self, name: &str, children: &[usize], path: &[Vec3]) -> usize {
        let node = self.gltf.add("nodes", json!({ "name": name, "children": children }));
        self.animate(node, "translation", |index| path[index].to_array());
        node
    }

    fn point(&mut self, point: &Point, parent: Option<&Point>, kit: Kit) -> usize {
        let (path, thickness) = (held(point.path.iter().copied()), self.thickness);
        let mut parts = vec![self.ball(&format!("{}.joint", point.label), kit, |_| 2.0 * thickness)];
        if let Some(above) = parent.map(|parent| held(parent.path.iter().copied())) {
            let span = |index: usize| above[index] - path[index];
            parts.push(self.tube(&format!("{}.link", point.label), kit, span, |_| thickness));
        }
        self.carrier(&point.label, &parts, &path)
    }

    /// A collider that is removed shrinks to nothing, and a plane is a flat disc.
    fn collider(&mut self, ColliderPath { name, shapes }: &ColliderPath, kit: Kit) -> usize {
        let axes = || shapes.iter().map(axis_of);
        let from = held(axes().map(|(from, ..)| from.as_vec3()));
        let to = held(axes().map(|(_, to, _)| to.as_vec3()));
        let radii: Vec<f32> = axes().map(|(.., radius)| (radius as f32).clamp(0.0, FARTHEST_M)).collect();
        let span = |index: usize| to[index] - from[index];
        let near = self.ball(&format!("{name}.shape"), kit, |index| radii[index]);
        let mut parts = vec![near];
        match shapes.iter().flatten().next() {
            Some(Shape::Capsule { .. }) => {
                let far = self.ball(&format!("{name}.end"), kit, |index| radii[index]);
                self.animate(far, "translation", |index| span(index).to_array());
                parts.extend([far, self.tube(&format!("{name}.side"), kit, span, |index| radii[index])]);
            }
            Some(Shape::Plane { .. }) => {
                let reach = |index: usize| if shapes[index].is_some() { 400.0 } else { 0.0 };
                let thickness = self.thickness;
                self.animate(near, "rotation", |index| upright(span(index)));
                self.animate(near, "scale", |index| (Vec3::new(1.0, 1e-4, 1.0) * reach(index) * thickness).to_array());
            }
            Some(Shape::Sphere { .. }) | None => {}
        }
        self.carrier(name, &parts, &from)
    }
}

/// The rotation that takes +Y to `direction`.
fn upright(direction: Vec3) -> [f32; 4] {
    Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y)).normalize().to_array()
}

/// `path` with the last finite position in place of any other, as glTF has no NaN.
fn held(path: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut last = Vec3::ZERO;
    let hold = |place: Vec3| {
        last = if place.is_finite() { place.clamp(Vec3::splat(-FARTHEST_M), Vec3::splat(FARTHEST_M)) } else { last };
        last
    };
    path.map(hold).collect()
}
