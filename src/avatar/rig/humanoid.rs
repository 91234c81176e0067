//! The 55 humanoid bones of VRM 1.0.

use serde::{Deserialize, Serialize};

macro_rules! bones {
    ($($variant:ident = $name:literal $(under $parent:ident)?,)*) => {
        /// A humanoid bone. Parents sort before their children.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum HumanBone {
            $(#[doc = $name] #[serde(rename = $name)] $variant,)*
        }

        impl HumanBone {
            /// Every bone, parents first.
            pub const ALL: &[HumanBone] = &[$(HumanBone::$variant,)*];

            /// The VRM 1.0 name.
            pub fn name(self) -> &'static str {
                match self { $(HumanBone::$variant => $name,)* }
            }

            /// The parent in a humanoid that has every bone.
            pub fn parent(self) -> Option<HumanBone> {
                match self { $(HumanBone::$variant => None$(.or(Some(HumanBone::$parent)))?,)* }
            }
        }
    };
}

bones! {
    Hips = "hips",
    Spine = "spine" under Hips,
    Chest = "chest" under Spine,
    UpperChest = "upperChest" under Chest,
    Neck = "neck" under UpperChest,
    Head = "head" under Neck,
    LeftEye = "leftEye" under Head,
    RightEye = "rightEye" under Head,
    Jaw = "jaw" under Head,
    LeftUpperLeg = "leftUpperLeg" under Hips,
    LeftLowerLeg = "leftLowerLeg" under LeftUpperLeg,
    LeftFoot = "leftFoot" under LeftLowerLeg,
    LeftToes = "leftToes" under LeftFoot,
    LeftShoulder = "leftShoulder" under UpperChest,
    LeftUpperArm = "leftUpperArm" under LeftShoulder,
    LeftLowerArm = "leftLowerArm" under LeftUpperArm,
    LeftHand = "leftHand" under LeftLowerArm,
    LeftThumbMetacarpal = "leftThumbMetacarpal" under LeftHand,
    LeftThumbProximal = "leftThumbProximal" under LeftThumbMetacarpal,
    LeftThumbDistal = "leftThumbDistal" under LeftThumbProximal,
    LeftIndexProximal = "leftIndexProximal" under LeftHand,
    LeftIndexIntermediate = "leftIndexIntermediate" under LeftIndexProximal,
    LeftIndexDistal = "leftIndexDistal" under LeftIndexIntermediate,
    LeftMiddleProximal = "leftMiddleProximal" under LeftHand,
    LeftMiddleIntermediate = "leftMiddleIntermediate" under LeftMiddleProximal,
    LeftMiddleDistal = "leftMiddleDistal" under LeftMiddleIntermediate,
    LeftRingProximal = "leftRingProximal" under LeftHand,
    LeftRingIntermediate = "leftRingIntermediate" under LeftRingProximal,
    LeftRingDistal = "leftRingDistal" under LeftRingIntermediate,
    LeftLittleProximal = "leftLittleProximal" under LeftHand,
    LeftLittleIntermediate = "leftLittleIntermediate" under LeftLittleProximal,
    LeftLittleDistal = "leftLittleDistal" under LeftLittleIntermediate,
    RightUpperLeg = "rightUpperLeg" under Hips,
    RightLowerLeg = "rightLowerLeg" under RightUpperLeg,
    RightFoot = "rightFoot" under RightLowerLeg,
    RightToes = "rightToes" under RightFoot,
    RightShoulder = "rightShoulder" under UpperChest,
    RightUpperArm = "rightUpperArm" under RightShoulder,
    RightLowerArm = "rightLowerArm" under RightUpperArm,
    RightHand = "rightHand" under RightLowerArm,
    RightThumbMetacarpal = "rightThumbMetacarpal" under RightHand,
    RightThumbProximal = "rightThumbProximal" under RightThumbMetacarpal,
    RightThumbDistal = "rightThumbDistal" under RightThumbProximal,
    RightIndexProximal = "rightIndexProximal" under RightHand,
    RightIndexIntermediate = "rightIndexIntermediate" under RightIndexProximal,
    RightIndexDistal = "rightIndexDistal" under RightIndexIntermediate,
    RightMiddleProximal = "rightMiddleProximal" under RightHand,
    RightMiddleIntermediate = "rightMiddleIntermediate" under RightMiddleProximal,
    RightMiddleDistal = "rightMiddleDistal" under RightMiddleIntermediate,
    RightRingProximal = "rightRingProximal" under RightHand,
    RightRingIntermediate = "rightRingIntermediate" under RightRingProximal,
    RightRingDistal = "rightRingDistal" under RightRingIntermediate,
    RightLittleProximal = "rightLittleProximal" under RightHand,
    RightLittleIntermediate = "rightLittleIntermediate" under RightLittleProximal,
    RightLittleDistal = "rightLittleDistal" under RightLittleIntermediate,
}

impl HumanBone {
    /// The bone with this VRM 1.0 name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|bone| bone.name().eq_ignore_ascii_case(name))
    }

    /// The name in VRM 0.x and, with a capital, in Unity. Only the thumbs differ from 1.0.
    pub fn old_name(self) -> &'static str {
        match self {
            Self::LeftThumbMetacarpal => "leftThumbProximal",
            Self::LeftThumbProximal => "leftThumbIntermediate",
            Self::RightThumbMetacarpal => "rightThumbProximal",
            Self::RightThumbProximal => "rightThumbIntermediate",
            bone => bone.name(),
        }
    }

    /// The bone with this VRM 0.x or Unity name, in any letter case.
    pub fn from_old_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|bone| bone.old_name().eq_ignore_ascii_case(name))
    }
}
