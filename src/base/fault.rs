//! The catalogue of faults: named, switchable bugs that prove a check can fail.

use crate::base::error::by_name;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The part of the lab that a fault breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// The `particle` model alone.
    Particle,
    /// The models that follow the specification's algorithm: all but `particle`.
    Vrm,
    /// Every model.
    Springs,
    /// The GPU backend alone, so only lockstep can tell it from the CPU.
    Gpu,
    /// How a run is driven and recorded.
    Harness,
    /// Reading avatars.
    Loader,
    /// Pose layers and arm IK.
    Ik,
    /// The VMC driver and encoder.
    Vmc,
    /// The viseme driver.
    Viseme,
    /// Blendshape transfer.
    Transfer,
}

macro_rules! catalogue {
    ($($subject:ident { $($variant:ident = $name:literal: $what:literal,)* })*) => {
        /// A bug that can be switched on by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        #[non_exhaustive]
        pub enum Fault {
            $($(#[doc = $what] #[serde(rename = $name)] $variant,)*)*
        }

        impl Fault {
            /// Every fault, in catalogue order.
            pub const ALL: &[Fault] = &[$($(Fault::$variant,)*)*];

            /// The name that `--fault` takes.
            pub fn name(self) -> &'static str {
                match self { $($(Fault::$variant => $name,)*)* }
            }

            /// What goes wrong, in a sentence.
            pub fn description(self) -> &'static str {
                match self { $($(Fault::$variant => $what,)*)* }
            }

            /// The part of the lab that it breaks.
            pub fn subject(self) -> Subject {
                match self { $($(Fault::$variant => Subject::$subject,)*)* }
            }
        }
    };
}

catalogue! {
    Particle {
        WriteBackDesync = "write-back-desync": "A joint with no node owns a particle slot that write-back does not count.",
        CollapseWrongAxis = "collapse-wrong-axis": "A collapsed link recovers along its own bind direction, not its parent's.",
        CollidersPushRoots = "colliders-push-roots": "The collision passes do not skip root particles.",
        StaleRootHistory = "stale-root-history": "A root's previous position is its last substep's, not last frame's animated one.",
        BindDirectionsDropped = "bind-directions-dropped": "A joint with no node leaves all the avatar's bind directions zero.",
        NoInertiaCompensation = "no-inertia-compensation": "The predict pass leaves out inertia compensation.",
        VelocityIgnored = "velocity-ignored": "The character's velocity never reaches the solver.",
        NoDistancePass = "no-distance-pass": "Links are never brought back to their length.",
        SettlingOutlivesWarmUp = "settling-outlives-warm-up": "Warm-up leaves the settling counter, which then falls once a frame.",
    }
    Vrm {
        CenterIgnored = "center-ignored": "Inertia stays in world space although the chain has a center.",
        TailsStartInWorldSpace = "tails-start-in-world-space": "A reset stores world positions where center-space ones belong.",
        GravityInCenterSpace = "gravity-in-center-space": "Gravity turns with the center node.",
        BranchLeftBehind = "branch-left-behind": "Chains run in listed order, so a branch can hang from last frame's parent.",
        UnguardedNormalize = "unguarded-normalize": "A link of almost no length is divided by that length.",
    }
    Springs {
        ColliderGroupWraps = "collider-group-wraps": "Groups are bits of a 32-bit mask, so group 32 acts as group 0.",
        ColliderGroupClamped = "collider-group-clamped": "Groups above 31 are folded onto group 31 and cannot be selected.",
        StaleStepLength = "stale-step-length": "Forces use a step of 1/120 s whatever the rate.",
        ForcesIgnoreScale = "forces-ignore-scale": "Stiffness and gravity stay unscaled although `scale_forces` is on.",
        RadiiIgnoreScale = "radii-ignore-scale": "Collider and hit radii stay unscaled although `scale_radii` is on.",
        ResetKeepsHistory = "reset-keeps-history": "A reset moves the joints but leaves their previous positions.",
        PauseLeavesTails = "pause-leaves-tails": "During a pause the solver's state stays behind while the avatar moves on.",
        CapsuleAsSphere = "capsule-as-sphere": "A capsule acts as a sphere at its first end.",
        ContactFlickers = "contact-flickers": "Colliders act on every other frame only.",
        PlaneIgnoresBehind = "plane-ignores-behind": "A plane acts only on joints that are in front of it.",
        GravityTimesG = "gravity-times-g": "Gravity power is multiplied by 9.8 once too often.",
        DragIgnored = "drag-ignored": "Drag never reaches the solver.",
        StiffnessClamped = "stiffness-clamped": "Stiffness is clamped to 1.",
        RotationNotNormalized = "rotation-not-normalized": "The rotation written back is halved instead of normalised.",
    }
    Gpu {
        GpuRoughLength = "gpu-rough-length": "The GPU restores a link's length with one Newton step too few.",
        GpuSubstepsSeeLastInput = "gpu-substeps-see-last-input": "Every substep on the GPU sees the last substep's roots and colliders.",
    }
    Harness {
        PhysicsOff = "physics-off": "The run is recorded with the springs switched off.",
        RigidFromSimulatedParent = "rigid-from-simulated-parent": "Rigid-follow is taken from the simulated parent, so lag reads zero.",
        WarmUpBeforePose = "warm-up-before-pose": "Warm-up runs in the bind pose, before the first frame is posed.",
        WallClockStep = "wall-clock-step": "The step length is taken from the wall clock, so no two runs agree.",
    }
    Loader {
        GravityDefaultsUp = "gravity-defaults-up": "A missing `gravityDir` is read as up.",
        V0ColliderNotFlipped = "v0-collider-not-flipped": "A 0.x collider offset keeps Unity's Z.",
        V0LeafWithoutTail = "v0-leaf-without-tail": "A 0.x leaf gets no implied tail, so it never turns.",
        V0BranchesRigid = "v0-branches-rigid": "Only first children of a 0.x chain become joints.",
        SkippedEntryShiftsIndices = "skipped-entry-shifts-indices": "Skipping a broken collider or group renumbers the later ones.",
        WholeNumbersZeroVector = "whole-numbers-zero-vector": "A vector with a whole number in it is read as zero.",
    }
    Ik {
        LayerFreezesOnRelease = "layer-freezes-on-release": "Bones that no layer mentions keep last frame's pose.",
        IkStaleParent = "ik-stale-parent": "The arm is solved under last frame's torso.",
        IkWeightBlendsToRest = "ik-weight-blends-to-rest": "A target's weight blends toward rest and wipes out lower layers.",
        IkHintInWorldSpace = "ik-hint-in-world-space": "The default elbow hint does not turn with the avatar.",
        IkArcShortcut = "ik-arc-shortcut": "Rotations under 0.81 degrees are dropped.",
        IkZeroHintUnguarded = "ik-zero-hint-unguarded": "An elbow hint of zero is used as it is, so the arm has no plane to bend in.",
        IkFixedLengths = "ik-fixed-lengths": "Arm lengths are measured once, so scaling breaks the reach.",
    }
    Vmc {
        VmcWrongFlip = "vmc-wrong-flip": "Unity's axes are converted by flipping Z instead of X.",
        VmcNoThumbShift = "vmc-no-thumb-shift": "Thumb names are not shifted to their VRM 1.0 bones.",
        VmcRootIgnored = "vmc-root-ignored": "`Root/Pos` is stored and never applied.",
        VmcValWithoutApply = "vmc-val-without-apply": "Expression values show at once, before `Apply`.",
        VmcApplyReplaces = "vmc-apply-replaces": "`Apply` replaces the committed set, so an earlier `Apply` in the tick is lost.",
        VmcOldNamesUnmatched = "vmc-old-names-unmatched": "0.x expression names are not mapped to 1.0 ones.",
        VmcNonFiniteAccepted = "vmc-non-finite-accepted": "NaN, infinity and zero-length rotations reach the avatar.",
        VmcHipsInParentSpace = "vmc-hips-in-parent-space": "The hips' position goes straight into their local translation.",
        VmcEveryPositionApplied = "vmc-every-position-applied": "Every bone takes the sender's position, not only the hips.",
        VmcAbsentBoneDropped = "vmc-absent-bone-dropped": "The rotation of a bone that the avatar lacks is lost.",
        VmcTruncatedBundleApplied = "vmc-truncated-bundle-applied": "A damaged bundle is applied up to the damage, and not counted.",
        VmcRefusalsUncounted = "vmc-refusals-uncounted": "Messages that are refused are dropped without a count.",
        VmcEncoderNewNames = "vmc-encoder-new-names": "The encoder sends 1.0 expression names, which older receivers lack.",
        VmcEncoderZeroPositions = "vmc-encoder-zero-positions": "The encoder sends a position of zero for every bone but the hips.",
        VmcEncoderNoRoot = "vmc-encoder-no-root": "The encoder never sends the root.",
        VmcEncoderOneDatagram = "vmc-encoder-one-datagram": "The encoder sends a whole frame as one oversized datagram.",
        VmcEncoderOmitsZeros = "vmc-encoder-omits-zeros": "The encoder leaves out zero weights, so an expression stays on.",
    }
    Viseme {
        VisemeStaleWindow = "viseme-stale-window": "When audio stops arriving, the last window is analysed for ever.",
        VisemeSmoothingPerFrame = "viseme-smoothing-per-frame": "Smoothing steps once a frame, so it depends on the frame rate.",
        VisemeWindowInSamples = "viseme-window-in-samples": "The window has 1,024 samples, so its length depends on the sample rate.",
        VisemeGainUnclamped = "viseme-gain-unclamped": "A negative gain gives negative weights.",
        VisemePoisonedFilter = "viseme-poisoned-filter": "A non-finite sample reaches the filters and stays there.",
    }
    Transfer {
        NearestVertexSeed = "nearest-vertex-seed": "Correspondence starts from the nearest vertex, whichever way it faces.",
        WindingIgnored = "winding-ignored": "The orientation test assumes that both meshes are wound alike.",
        SearchGivesUp = "search-gives-up": "The search for an agreeing vertex stops after the first few candidates.",
        SeamCopiesLeftBehind = "seam-copies-left-behind": "Of the vertices that a seam splits, only the first gets the shape.",
        DeltasInTemplateUnits = "deltas-in-template-units": "Deltas stay in the template's unit, whatever the head's.",
    }
    Vrm {
        LimitSkippedAfterCollision = "limit-skipped-after-collision": "A joint's limit is applied before the colliders, and not again after a push.",
        LimitRotationIgnored = "limit-rotation-ignored": "A limit's `rotation` is left out, so its range is centred on the bind direction.",
        LimitAngleHalved = "limit-angle-halved": "A limit's angle is taken for the whole opening, not for each side.",
        HingeNotFlattened = "hinge-not-flattened": "A hinge limits the swing about its pin, and lets the link leave its plane.",
        ForceIgnored = "force-ignored": "The external force never reaches the solver.",
    }
    Harness {
        SpringsSeeLastPose = "springs-see-last-pose": "The springs step before the frame is posed, so they see an older pose than the one shown.",
    }
}

by_name!(Fault, "fault", Fault::ALL.iter().copied());

/// The faults that are switched on. Empty in a sound run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Faults(BTreeSet<Fault>);

impl Faults {
    /// Whether `fault` is on.
    pub fn has(&self, fault: Fault) -> bool {
        self.0.contains(&fault)
    }

    /// Whether the run is sound.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The faults that are on, in catalogue order.
    pub fn iter(&self) -> impl Iterator<Item = Fault> + '_ {
        self.0.iter().copied()
    }
}

impl FromIterator<Fault> for Faults {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Self {
        Self(faults.into_iter().collect())
    }
}

impl Extend<Fault> for Faults {
    fn extend<I: IntoIterator<Item = Fault>>(&mut self, faults: I) {
        self.0.extend(faults);
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self([fault].into())
    }
}
