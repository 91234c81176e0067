//! The ways in which real engines depart from the specification's algorithm. A model is a set of them.

use crate::base::error::by_name;
use serde::{Deserialize, Serialize};

macro_rules! departures {
    ($($variant:ident = $name:literal: $what:literal,)*) => {
        /// A named difference from the `vrm` model, which can be switched on or off alone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        #[non_exhaustive]
        pub enum Departure {
            $(#[doc = $what] #[serde(rename = $name)] $variant,)*
        }

        impl Departure {
            /// Every departure.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its key in a script's `departures`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What the engine does, as a clause that can follow "behaves as if".
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $what,)* }
            }
        }
    };
}

departures! {
    StaleLength = "stale_length": "a link is measured to where its tail was on the last frame",
    LimitsIgnored = "limits_ignored": "joint limits are ignored",
    CapsuleFromHead = "capsule_from_head": "a capsule acts as one sphere, at its nearest point to the joint's head",
    LengthUnrestored = "length_unrestored": "a link's length is not restored after a plane or an inside collider",
    ColliderRadiiScaled = "collider_radii_scaled": "the radius of a collider that keeps joints out grows with its scale",
    HitRadiusScaled = "hit_radius_scaled": "a joint's hit radius grows with its scale",
    LengthFixed = "length_fixed": "a link is measured at a reset, with its tail node's scale, and never again",
    SkippedNodesUnmeasured = "skipped_nodes_unmeasured": "a link that skips nodes is as long as its tail's own translation",
    TailsStartScaledTwice = "tails_start_scaled_twice": "a reset places each tail with the scale applied twice",
    ListedOrder = "listed_order": "chains run in listed order, even before the joints that carry them or their colliders",
    PoseCopied = "pose_copied": "a step works on a copy of the pose, and the copied nodes keep their world rotations",
    CollidersPlacedOnce = "colliders_placed_once": "colliders are placed once, before the joints of a spring or bone group run",
    RepeatsDropped = "repeats_dropped": "a node that an earlier chain lists is dropped from a later one",
    UnversionedColliders = "unversioned_colliders": "an extended collider is used whatever its `specVersion`",
    V0GravityMirrored = "v0_gravity_mirrored": "a 0.x `gravityDir` is in Unity's axes",
    V0LeavesSwing = "v0_leaves_swing": "a 0.x leaf swings even if it carries a collider",
    V0LeafTailFromParent = "v0_leaf_tail_from_parent": "a 0.x leaf's tail continues the line from its parent, however the leaf is turned",
    V0BranchesStartRigid = "v0_branches_start_rigid": "the first node of a 0.x branch does not swing",
    StepsWithoutTime = "steps_without_time": "a step of no length still moves the springs by their inertia",
    ForcesInCenterUnits = "forces_in_center_units": "stiffness and gravity are added in the center's space, so they follow its scale",
    GravitySkewedByCenter = "gravity_skewed_by_center": "gravity is turned into the center's space as if that had no scale, which skews it",
    GravityDirectionNormalised = "gravity_direction_normalised": "`gravityDir` is brought to unit length",
    ExtendedCollidersIgnored = "extended_colliders_ignored": "an extended collider acts as its base shape",
    CenterRotationIgnored = "center_rotation_ignored": "a center carries the springs along as it moves, but not as it turns",
}

by_name!(Departure, "departure", Departure::ALL.iter().copied());
