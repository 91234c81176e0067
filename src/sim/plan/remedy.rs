//! Fixes to the `vrm` step that can be switched on by name: the mirror of faults.

use crate::base::error::by_name;
use serde::{Deserialize, Serialize};

/// A change to the specification's algorithm that mends one of its known limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "String")]
#[non_exhaustive]
pub enum Remedy {
    /// Substeps of one length on an interpolated pose, with settings that look as authored at 60 fps.
    FixedStep,
    /// The whole link collides, not only its tail.
    LinkCollision,
    /// A collider acts all along its path since the last step.
    SweptCollision,
    /// A sudden jump resets the avatar's springs.
    TeleportReset,
}

impl Remedy {
    /// Every remedy.
    pub const ALL: &[Self] = &[Self::FixedStep, Self::LinkCollision, Self::SweptCollision, Self::TeleportReset];

    /// Its name in a script's `remedies`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FixedStep => "fixed-step",
            Self::LinkCollision => "link-collision",
            Self::SweptCollision => "swept-collision",
            Self::TeleportReset => "teleport-reset",
        }
    }
}

by_name!(Remedy, "remedy", Remedy::ALL.iter().copied());
