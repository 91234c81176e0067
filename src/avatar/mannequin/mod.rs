//! The mannequin's skeleton, colliders, hair and skirt.

mod surface;

use crate::avatar::mesh::MeshSource;
use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::{Chain, Collider, ColliderGroup, Joint, JointParams, Node, Rig, Shape, Transform, Version};
use crate::avatar::vrm::{EXPRESSION_PRESETS, Gltf, add_bones, export_with, t_pose};
use crate::base::error::Result;
use glam::{DVec3, dvec3};

const HAIR_STRANDS: u32 = 14;
const HAIR_LINKS: u32 = 8;
const FRINGE_STRANDS: u32 = 4;
const SKIRT_STRANDS: u32 = 16;
const SKIRT_LINKS: u32 = 5;

/// A humanoid with all 55 bones, 200 spring joints and 13 colliders. It has no gravity, so at rest nothing moves.
pub fn rig() -> Rig {
    let expressions = EXPRESSION_PRESETS.iter().map(|preset| preset.0.into()).collect();
    let mesh = MeshSource::made_by(document);
    let mut rig = Rig { version: Version::Vrm1, expressions, mesh, ..Rig::default() };
    add_bones(&mut rig, HumanBone::ALL.iter().copied(), "", t_pose);
    let upper_body = add_group(&mut rig, "upper_body", &upper_body());
    let lower_body = add_group(&mut rig, "lower_body", &lower_body());
    let hands = [(LeftHand, 0.06), (RightHand, -0.06)].map(|(hand, x)| (hand, sphere(dvec3(x, 0.0, 0.0), 0.05)));
    let hands = add_group(&mut rig, "hands", &hands);

    let params = |stiffness, drag, radius| JointParams { stiffness, drag, radius, ..JointParams::default() };
    let hair = Strands { name: "hair", bone: Head, params: params(1.0, 0.5, 0.015), groups: [upper_body, hands] };
    let fringe = Strands { name: "fringe", params: params(1.5, 0.5, 0.008), ..hair };
    let skirt = Strands { name: "skirt", bone: Hips, params: params(1.2, 0.5, 0.025), groups: [lower_body, hands] };
    hair.add(&mut rig, HAIR_STRANDS, HAIR_LINKS, hair_point);
    fringe.add(&mut rig, FRINGE_STRANDS, 2, fringe_point);
    skirt.add(&mut rig, SKIRT_STRANDS, SKIRT_LINKS, skirt_point);
    rig
}

/// The mannequin as a VRM 1.0 file, with its body, hair and skirt.
pub fn document() -> Result<Gltf> {
    export_with(&rig(), Version::Vrm1, "mannequin", surface::patches)
}

fn sphere(center: DVec3, radius: f64) -> Shape {
    Shape::Sphere { center, radius, inside: false }
}

fn capsule(from: DVec3, to: DVec3, radius: f64) -> Shape {
    Shape::Capsule { from, to, radius, inside: false }
}

fn limb(bone: HumanBone, end: HumanBone, radius: f64) -> (HumanBone, Shape) {
    (bone, capsule(DVec3::ZERO, t_pose(end) - t_pose(bone), radius))
}

fn upper_body() -> [(HumanBone, Shape); 6] {
    [
        (Head, sphere(dvec3(0.0, 0.09, 0.0), 0.095)),
        limb(Neck, Head, 0.045),
        (UpperChest, capsule(dvec3(-0.06, 0.02, 0.0), dvec3(0.06, 0.02, 0.0), 0.095)),
        (Spine, capsule(DVec3::ZERO, dvec3(0.0, 0.16, 0.0), 0.1)),
        limb(LeftUpperArm, LeftLowerArm, 0.045),
        limb(RightUpperArm, RightLowerArm, 0.045),
    ]
}

fn lower_body() -> [(HumanBone, Shape); 5] {
    [
        (Hips, capsule(dvec3(-0.04, 0.0, 0.0), dvec3(0.04, 0.0, 0.0), 0.1)),
        limb(LeftUpperLeg, LeftLowerLeg, 0.07),
        limb(RightUpperLeg, RightLowerLeg, 0.07),
        limb(LeftLowerLeg, LeftFoot, 0.05),
        limb(RightLowerLeg, RightFoot, 0.05),
    ]
}

/// Adds a group of colliders, each named after its bone, and gives its index.
fn add_group(rig: &mut Rig, name: &str, shapes: &[(HumanBone, Shape)]) -> usize {
    let first = rig.colliders.len();
    for &(bone, shape) in shapes {
        let entry = format!("extensions.VRMC_springBone.colliders[{}]", rig.colliders.len());
        rig.colliders.push(Collider { name: bone.name().into(), entry, ..Collider::new(rig.humanoid[&bone], shape) });
    }
    rig.groups.push(ColliderGroup { name: name.into(), colliders: (first..rig.colliders.len()).collect() });
    rig.groups.len() - 1
}

/// A set of like chains on one bone.
#[derive(Clone, Copy)]
struct Strands {
    name: &'static str,
    bone: HumanBone,
    params: JointParams,
    groups: [usize; 2],
}

impl Strands {
    /// Adds chains `<name>1` and up. `point` places a node from its strand's share of the row and its number.
    fn add(self, rig: &mut Rig, strands: u32, links: u32, point: fn(f64, f64) -> DVec3) {
        for strand in 0..strands {
            let name = format!("{}{}", self.name, strand + 1);
            let (mut parent, mut parent_position) = (rig.humanoid[&self.bone], t_pose(self.bone));
            let mut joints = Vec::new();
            for number in 0..=links {
                let position = point((f64::from(strand) + 0.5) / f64::from(strands), f64::from(number));
                // Whole tenths of a millimetre keep the exported file, and scripts made from it, readable.
                let rest = Transform::at(((position - parent_position) * 1e4).round() / 1e4);
                rig.nodes.push(Node { name: format!("{name}_{number}"), parent: Some(parent), rest });
                (parent, parent_position) = (rig.nodes.len() - 1, position);
                joints.push(Joint::new(parent, self.params));
            }
            let entry = format!("extensions.VRMC_springBone.springs[{}]", rig.chains.len());
            rig.chains.push(Chain { name, entry, joints, groups: self.groups.into(), ..Chain::default() });
        }
    }
}

/// The level direction that lies `degrees` from the front, toward the left.
fn heading(degrees: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    dvec3(sin, 0.0, cos)
}

/// From behind the left ear round to the right, falling clear of the shoulders and never quite vertically.
fn hair_point(across: f64, number: f64) -> DVec3 {
    let out = heading(100.0 + 160.0 * across);
    let on_head = out * (0.095 + 0.035 * number.min(1.0));
    let on_back = dvec3(0.14 * out.x, 0.0, 0.04 * out.z - 0.115 - 0.006 * number);
    on_head.lerp(on_back, ((number - 1.0) / 2.5).clamp(0.0, 1.0)) + DVec3::Y * (1.6 - 0.07 * number)
}

fn fringe_point(across: f64, number: f64) -> DVec3 {
    heading(50.0 - 100.0 * across) * (0.065 + number * (0.045 - 0.009 * number)) + DVec3::Y * (1.64 - 0.035 * number)
}

/// From the front round by the left, flaring from the waist to above the knee.
fn skirt_point(across: f64, number: f64) -> DVec3 {
    let flare = 0.027 * number;
    heading(360.0 * across) * dvec3(0.155 + flare, 0.0, 0.125 + flare) + DVec3::Y * (0.98 - 0.075 * number)
}
