//! Capsules that follow the skin of a body in its bind pose.

use crate::avatar::rig::{HumanBone, Rig};
use crate::checks::cloth::Outfit;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

/// A stretch of a limb is fitted to its own vertices if it has this many, and else to the whole limb's.
const LEAST_POINTS: usize = 12;
/// A limb's radius takes in this share of its vertices.
const ENCLOSED: f64 = 0.75;
/// The share of a part's vertices at each side that its box leaves out, so that a buckle or a stray vertex has no say.
const TRIMMED: f64 = 0.02;

/// Parts of the body whose capsules share one margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BodyRegion {
    UpperThigh,
    LowerThigh,
    Knee,
    Ankle,
    Hips,
    Torso,
    Head,
    UpperArm,
    Forearm,
}

/// A capsule, in the bind pose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pad {
    pub region: BodyRegion,
    pub bone: HumanBone,
    pub ends: [DVec3; 2],
    pub radius: f64,
}

/// How a pad is fitted to its bone's vertices.
#[derive(Clone, Copy)]
enum PadFit {
    /// Along the bone, between these shares of the way to the given bone.
    Limb(HumanBone, [f64; 2]),
    /// From side to side, as deep as the part.
    Across,
    Ball,
}

impl BodyRegion {
    /// The least and the most that a search adds to its pads' radii, in metres for an adult.
    pub fn margins(self) -> (f64, f64) {
        match self {
            Self::UpperThigh => (-0.03, 0.06),
            Self::LowerThigh | Self::Knee | Self::Ankle => (-0.03, 0.09),
            Self::Hips | Self::Torso | Self::Head | Self::UpperArm | Self::Forearm => (-0.04, 0.04),
        }
    }

    pub fn is_thigh(self) -> bool {
        matches!(self, Self::UpperThigh | Self::LowerThigh)
    }

    fn fits(self) -> Vec<(HumanBone, PadFit)> {
        use HumanBone::*;
        let limbs = |bones: [[HumanBone; 2]; 2], stretch| bones.map(|[bone, end]| (bone, PadFit::Limb(end, stretch)));
        let thighs = [[LeftUpperLeg, LeftLowerLeg], [RightUpperLeg, RightLowerLeg]];
        let shins = [[LeftLowerLeg, LeftFoot], [RightLowerLeg, RightFoot]];
        let shoulders = [[LeftShoulder, LeftUpperArm], [RightShoulder, RightUpperArm]];
        let arms = [[LeftUpperArm, LeftLowerArm], [RightUpperArm, RightLowerArm]];
        let forearms = [[LeftLowerArm, LeftHand], [RightLowerArm, RightHand]];
        let hands = [[LeftHand, LeftMiddleProximal], [RightHand, RightMiddleProximal]];
        match self {
            Self::UpperThigh => limbs(thighs, [0.15, 0.55]).into(),
            Self::LowerThigh => limbs(thighs, [0.55, 1.0]).into(),
            Self::Knee => limbs(shins, [0.0, 0.5]).into(),
            Self::Ankle => limbs(shins, [0.5, 1.0]).into(),
            Self::Hips => vec![(Hips, PadFit::Across)],
            Self::Torso => [Spine, Chest, UpperChest].map(|bone| (bone, PadFit::Across)).into(),
            Self::Head => vec![(Head, PadFit::Ball), (Neck, PadFit::Ball)],
            Self::UpperArm => [limbs(shoulders, [0.5, 1.0]), limbs(arms, [0.1, 1.0])].concat(),
            Self::Forearm => [limbs(forearms, [0.0, 1.0]), limbs(hands, [0.4, 1.2])].concat(),
        }
    }
}

/// The pads of these `regions`. A bone that the avatar lacks, or that moves none of its body, has none.
pub(super) fn fit(rig: &Rig, outfit: &Outfit, regions: &[BodyRegion]) -> Vec<Pad> {
    let skin = skin_by_part(outfit);
    let place = |bone: HumanBone| Some(outfit.bind[*rig.humanoid.get(&bone)?].translation);
    let pad = |region, (bone, fit): (HumanBone, PadFit)| {
        let points = skin.get(&bone)?;
        let (ends, radius) = match fit {
            PadFit::Limb(end, stretch) => limb([place(bone)?, place(end)?], stretch, points)?,
            PadFit::Across => {
                let [low, high] = trimmed_box(points);
                let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
                ([-1.0, 1.0].map(|side| middle + DVec3::X * side * (half.x - half.z).max(0.0)), half.z)
            }
            PadFit::Ball => {
                let [low, high] = trimmed_box(points);
                let middle = low.midpoint(high);
                ([middle; 2], quantile(points.iter().map(|point| point.distance(middle)), 0.5))
            }
        };
        (radius > 0.0).then_some(Pad { region, bone, ends, radius })
    };
    regions.iter().flat_map(|&region| region.fits().into_iter().filter_map(move |it| pad(region, it))).collect()
}

/// The body's vertices by part. The fixed top of a skirt would widen a thigh, so materials of cloth are left out where a part
/// has others.
fn skin_by_part(outfit: &Outfit) -> BTreeMap<HumanBone, Vec<DVec3>> {
    let (mesh, palette) = (&outfit.mesh, outfit.mesh.palette(&outfit.bind));
    let material = |triangle: usize| mesh.triangles[triangle].material;
    let of_cloth: BTreeSet<u32> = outfit.cloth.samples.iter().map(|it| material(it.triangle as usize)).collect();
    let mut vertices: BTreeMap<HumanBone, [BTreeSet<u32>; 2]> = BTreeMap::new();
    for (triangle, part) in outfit.body.iter().filter_map(|&(triangle, part)| Some((triangle, part?))) {
        let kind = usize::from(of_cloth.contains(&material(triangle)));
        vertices.entry(part).or_default()[kind].extend(mesh.triangles[triangle].corners);
    }
    let points = |(part, [skin, clothes]): (HumanBone, [BTreeSet<u32>; 2])| {
        let chosen = if skin.len() >= LEAST_POINTS { skin } else { &skin | &clothes };
        (part, chosen.into_iter().map(|vertex| mesh.vertex(&palette, vertex).as_dvec3()).collect())
    };
    vertices.into_iter().map(points).collect()
}

/// A capsule parallel to a bone, through the middle of the vertices that lie beside a `stretch` of it.
fn limb([from, to]: [DVec3; 2], stretch: [f64; 2], points: &[DVec3]) -> Option<([DVec3; 2], f64)> {
    let (axis, length) = ((to - from).try_normalize()?, from.distance(to));
    let (u, v) = axis.any_orthonormal_pair();
    let is_beside = |point: &&DVec3| (stretch[0]..=stretch[1]).contains(&((**point - from).dot(axis) / length));
    let mut beside: Vec<&DVec3> = points.iter().filter(is_beside).collect();
    if beside.len() < LEAST_POINTS {
        beside = points.iter().collect();
    }
    let flat =
        Vec::from_iter(beside.into_iter().map(|point| DVec3::new((*point - from).dot(u), (*point - from).dot(v), 0.0)));
    let [low, high] = trimmed_box(&flat);
    let middle = low.midpoint(high);
    let radius = quantile(flat.iter().map(|point| point.distance(middle)), ENCLOSED);
    Some((stretch.map(|share| from.lerp(to, share) + u * middle.x + v * middle.y), radius))
}

fn trimmed_box(points: &[DVec3]) -> [DVec3; 2] {
    let corner = |share| [0, 1, 2].map(|axis| quantile(points.iter().map(|point| point[axis]), share)).into();
    [TRIMMED, 1.0 - TRIMMED].map(corner)
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let rank = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limb_that_lies_beside_its_bone_is_found_with_its_radius() {
        let ring = |step: u32| {
            let (sin, cos) = libm::sincos(f64::from(step % 16) * std::f64::consts::TAU / 16.0);
            DVec3::new(0.02 + 0.05 * cos, -0.04 * f64::from(step / 16), 0.05 * sin)
        };
        let points: Vec<DVec3> = (0..160).map(ring).collect();
        let (ends, radius) = limb([DVec3::ZERO, DVec3::NEG_Y * 0.4], [0.5, 1.0], &points).unwrap();
        assert!(
            ends[0].distance(DVec3::new(0.02, -0.2, 0.0)) < 1e-9 && (radius - 0.05).abs() < 1e-9,
            "{ends:?} {radius}"
        );
    }
}
