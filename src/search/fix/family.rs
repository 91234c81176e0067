//! Chains that hang from the same part of the body. Families do not touch each other, so each is fitted alone.

use super::pads::BodyRegion::{self, Ankle, Forearm, Head, Hips, Knee, LowerThigh, Torso, UpperArm, UpperThigh};
use crate::avatar::rig::HumanBone;
use crate::checks::cloth::Outfit;

/// A family of chains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClothFamily {
    /// From the hips or the legs: skirts and tails.
    Skirt,
    /// From the head.
    Hair,
    /// From the spine or the neck: capes, hoods and ties.
    Cape,
}

/// Which colliders a family is given.
#[derive(Clone, Copy)]
pub(super) struct ColliderLayout {
    /// Whether it keeps those that it has.
    pub keeps_authored: bool,
    /// The parts of the body to which new ones are fitted.
    pub regions: &'static [BodyRegion],
    /// How far forward those of the thighs are moved, in metres for an adult. A running thigh pushes with its front.
    pub thigh_shift: f64,
}

impl ClothFamily {
    pub const ALL: [Self; 3] = [Self::Skirt, Self::Hair, Self::Cape];

    /// What reports call it.
    pub fn name(self) -> &'static str {
        ["skirt", "hair", "cape"][self as usize]
    }

    /// The family of a node. Flesh has none, and nor has a sleeve, which no collider could keep out of its own arm.
    pub fn of(outfit: &Outfit, node: usize) -> Option<Self> {
        let lineage = std::iter::successors(outfit.parts[outfit.roots[node]?], |bone| bone.parent());
        let decides = |bone| match bone {
            HumanBone::LeftShoulder | HumanBone::RightShoulder => Some(None),
            HumanBone::Head => Some(Some(Self::Hair)),
            HumanBone::Spine => Some(Some(Self::Cape)),
            HumanBone::Hips => Some(Some(Self::Skirt)),
            _ => None,
        };
        lineage.filter_map(decides).next()?
    }

    pub(super) fn layouts(self) -> Vec<ColliderLayout> {
        const LEGS: &[BodyRegion] = &[UpperThigh, LowerThigh, Knee, Ankle];
        let fitted = |regions| ColliderLayout { keeps_authored: false, regions, thigh_shift: 0.0 };
        let added = |regions| ColliderLayout { keeps_authored: true, ..fitted(regions) };
        match self {
            Self::Skirt => vec![
                fitted(LEGS),
                ColliderLayout { thigh_shift: 0.02, ..fitted(LEGS) },
                fitted(&[UpperThigh, LowerThigh, Knee, Ankle, Hips, Torso, Forearm]),
                added(LEGS),
                added(&[]),
            ],
            Self::Hair => {
                vec![fitted(&[Head, Torso, UpperArm, Forearm]), added(&[Torso, UpperArm, Forearm]), added(&[])]
            }
            Self::Cape => {
                let near = &[Torso, Hips, UpperArm, Forearm, UpperThigh, LowerThigh];
                vec![fitted(near), added(near), added(&[])]
            }
        }
    }
}
