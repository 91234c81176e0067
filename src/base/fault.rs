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
    ($($subject:ident { $($variant:ident = $name:literal: $what:literal $([$seen:literal])?,)* })*) => {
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

            /// The real program in which it was seen, with the source; `None` for a synthetic mutant.
            pub(crate) fn seen_in(self) -> Option<&'static str> {
                match self { $($(Fault::$variant => None$(.or(Some($seen)))?,)*)* }
            }

            /// The part of the lab that it breaks.
            pub fn subject(self) -> Subject {
                match self { $($(Fault::$variant => Subject::$subject,)*)* }
            }
        }
    };
}

// Brackets say where a fault was seen. One with none is a synthetic mutant.
// New faults go last, even if that names a subject again, because the order is part of the released library.
catalogue! {
    Particle {
        WriteBackDesync = "write-back-desync": "A joint with no node owns a particle slot that write-back does not count."
            ["VRMMetalKit, bug 1 of its list"],
        CollapseWrongAxis = "collapse-wrong-axis": "A collapsed link recovers along its own bind direction, not its parent's."
            ["VRMMetalKit, bug 2 of its list"],
        CollidersPushRoots = "colliders-push-roots": "The collision passes do not skip root particles."
            ["VRMMetalKit, bug 3 of its list"],
        StaleRootHistory = "stale-root-history": "A root's previous position is its last substep's, not last frame's animated one."
            ["VRMMetalKit, bug 4 of its list"],
        BindDirectionsDropped = "bind-directions-dropped": "A joint with no node leaves all the avatar's bind directions zero."
            ["VRMMetalKit, bug 5 of its list"],
        NoInertiaCompensation = "no-inertia-compensation": "The predict pass leaves out inertia compensation."
            ["VRMMetalKit, bug 6 of its list"],
        VelocityIgnored = "velocity-ignored": "The character's velocity never reaches the solver."
            ["VRMMetalKit, bug 11 of its list"],
        NoDistancePass = "no-distance-pass": "Links are never brought back to their length.",
        SettlingOutlivesWarmUp = "settling-outlives-warm-up": "Warm-up leaves the settling counter, which then falls once a frame."
            ["VRMMetalKit #240"],
    }
    Vrm {
        CenterIgnored = "center-ignored": "Inertia stays in world space although the chain has a center."
            ["UniVRM PR #1546"],
        TailsStartInWorldSpace = "tails-start-in-world-space": "A reset stores world positions where center-space ones belong."
            ["UniVRM #2608"],
        GravityInCenterSpace = "gravity-in-center-space": "Gravity turns with the center node."
            ["three-vrm PR #1002"],
        BranchLeftBehind = "branch-left-behind": "Chains run in listed order, so a branch can hang from last frame's parent."
            ["VRM4U #162"],
        UnguardedNormalize = "unguarded-normalize": "A link of almost no length is divided by that length."
            ["bevy_vrm1 PR #65"],
    }
    Springs {
        ColliderGroupWraps = "collider-group-wraps": "Groups are bits of a 32-bit mask, so group 32 acts as group 0."
            ["VRMMetalKit, bug 7 of its list"],
        ColliderGroupClamped = "collider-group-clamped": "Groups above 31 are folded onto group 31 and cannot be selected."
            ["VRMMetalKit, in the fix for bug 7 of its list"],
        StaleStepLength = "stale-step-length": "Forces use a step of 1/120 s whatever the rate."
            ["VRMMetalKit #316"],
        ForcesIgnoreScale = "forces-ignore-scale": "Stiffness and gravity stay unscaled although `scale_forces` is on."
            ["UniVRM #2403 and #2242"],
        RadiiIgnoreScale = "radii-ignore-scale": "Collider and hit radii stay unscaled although `scale_radii` is on."
            ["UniVRM #922"],
        ResetKeepsHistory = "reset-keeps-history": "A reset moves the joints but leaves their previous positions.",
        PauseLeavesTails = "pause-leaves-tails": "During a pause the solver's state stays behind while the avatar moves on.",
        CapsuleAsSphere = "capsule-as-sphere": "A capsule acts as a sphere at its first end."
            ["UniVRM #2205"],
        ContactFlickers = "contact-flickers": "Colliders act on every other frame only.",
        PlaneIgnoresBehind = "plane-ignores-behind": "A plane acts only on joints that are in front of it."
            ["KawaiiPhysics #29"],
        GravityTimesG = "gravity-times-g": "Gravity power is multiplied by 9.8 once too often."
            ["VRMMetalKit #324"],
        DragIgnored = "drag-ignored": "Drag never reaches the solver.",
        StiffnessClamped = "stiffness-clamped": "Stiffness is clamped to 1.",
        RotationNotNormalized = "rotation-not-normalized": "The rotation written back is halved instead of normalised.",
    }
    Gpu {
        GpuRoughLength = "gpu-rough-length": "The GPU restores a link's length with one Newton step too few.",
        GpuSubstepsSeeLastInput = "gpu-substeps-see-last-input": "Every substep on the GPU sees the last substep's roots and colliders."
            ["VRMMetalKit #283 and #396"],
    }
    Harness {
        PhysicsOff = "physics-off": "The run is recorded with the springs switched off."
            ["VRMMetalKit, in its test harness"],
        RigidFromSimulatedParent = "rigid-from-simulated-parent": "Rigid-follow is taken from the simulated parent, so lag reads zero."
            ["VRMMetalKit, in its test harness"],
        WarmUpBeforePose = "warm-up-before-pose": "Warm-up runs in the bind pose, before the first frame is posed."
            ["VRMMetalKit #351"],
        WallClockStep = "wall-clock-step": "The step length is taken from the wall clock, so no two runs agree."
            ["VRMMetalKit's source"],
    }
    Loader {
        GravityDefaultsUp = "gravity-defaults-up": "A missing `gravityDir` is read as up."
            ["three-vrm PR #1002"],
        V0ColliderNotFlipped = "v0-collider-not-flipped": "A 0.x collider offset keeps Unity's Z."
            ["UniVRM's 0.x conversion: PRs #880, #996 and #1460"],
        V0LeafWithoutTail = "v0-leaf-without-tail": "A 0.x leaf gets no implied tail, so it never turns."
            ["UniVRM's 0.x conversion: PRs #880, #996 and #1460"],
        V0BranchesRigid = "v0-branches-rigid": "Only first children of a 0.x chain become joints."
            ["UniVRM's 0.x conversion: PRs #880, #996 and #1460"],
        SkippedEntryShiftsIndices = "skipped-entry-shifts-indices": "Skipping a broken collider or group renumbers the later ones.",
        WholeNumbersZeroVector = "whole-numbers-zero-vector": "A vector with a whole number in it is read as zero."
            ["VRMMetalKit #236"],
    }
    Ik {
        LayerFreezesOnRelease = "layer-freezes-on-release": "Bones that no layer mentions keep last frame's pose."
            ["VRMMetalKit's source"],
        IkStaleParent = "ik-stale-parent": "The arm is solved under last frame's torso."
            ["VRMMetalKit's source"],
        IkWeightBlendsToRest = "ik-weight-blends-to-rest": "A target's weight blends toward rest and wipes out lower layers."
            ["VRMMetalKit's source"],
        IkHintInWorldSpace = "ik-hint-in-world-space": "The default elbow hint does not turn with the avatar."
            ["VRMMetalKit's source"],
        IkArcShortcut = "ik-arc-shortcut": "Rotations under 0.81 degrees are dropped."
            ["VRMMetalKit's source"],
        IkZeroHintUnguarded = "ik-zero-hint-unguarded": "An elbow hint of zero is used as it is, so the arm has no plane to bend in."
            ["VRMMetalKit's source"],
        IkFixedLengths = "ik-fixed-lengths": "Arm lengths are measured once, so scaling breaks the reach."
            ["VRMMetalKit's source"],
    }
    Vmc {
        VmcWrongFlip = "vmc-wrong-flip": "Unity's axes are converted by flipping Z instead of X.",
        VmcNoThumbShift = "vmc-no-thumb-shift": "Thumb names are not shifted to their VRM 1.0 bones.",
        VmcRootIgnored = "vmc-root-ignored": "`Root/Pos` is stored and never applied."
            ["VRMMetalKit's source"],
        VmcValWithoutApply = "vmc-val-without-apply": "Expression values show at once, before `Apply`."
            ["Godot XR VMC Tracker's source"],
        VmcApplyReplaces = "vmc-apply-replaces": "`Apply` replaces the committed set, so an earlier `Apply` in the tick is lost."
            ["VRMMetalKit's source"],
        VmcOldNamesUnmatched = "vmc-old-names-unmatched": "0.x expression names are not mapped to 1.0 ones.",
        VmcNonFiniteAccepted = "vmc-non-finite-accepted": "NaN, infinity and zero-length rotations reach the avatar."
            ["VRMMetalKit's source"],
        VmcHipsInParentSpace = "vmc-hips-in-parent-space": "The hips' position goes straight into their local translation."
            ["VRMMetalKit's source"],
        VmcEveryPositionApplied = "vmc-every-position-applied": "Every bone takes the sender's position, not only the hips."
            ["EVMC4U's default; SlimeVR-Server #1010"],
        VmcAbsentBoneDropped = "vmc-absent-bone-dropped": "The rotation of a bone that the avatar lacks is lost.",
        VmcTruncatedBundleApplied = "vmc-truncated-bundle-applied": "A damaged bundle is applied up to the damage, and not counted.",
        VmcRefusalsUncounted = "vmc-refusals-uncounted": "Messages that are refused are dropped without a count.",
        VmcEncoderNewNames = "vmc-encoder-new-names": "The encoder sends 1.0 expression names, which older receivers lack."
            ["VRMMetalKit's source"],
        VmcEncoderZeroPositions = "vmc-encoder-zero-positions": "The encoder sends a position of zero for every bone but the hips."
            ["VRMMetalKit's source"],
        VmcEncoderNoRoot = "vmc-encoder-no-root": "The encoder never sends the root."
            ["VRMMetalKit's source"],
        VmcEncoderOneDatagram = "vmc-encoder-one-datagram": "The encoder sends a whole frame as one oversized datagram."
            ["VRMMetalKit's source"],
        VmcEncoderOmitsZeros = "vmc-encoder-omits-zeros": "The encoder leaves out zero weights, so an expression stays on."
            ["VRMMetalKit's source"],
    }
    Viseme {
        VisemeStaleWindow = "viseme-stale-window": "When audio stops arriving, the last window is analysed for ever."
            ["VRMMetalKit's source"],
        VisemeSmoothingPerFrame = "viseme-smoothing-per-frame": "Smoothing steps once a frame, so it depends on the frame rate."
            ["VRMMetalKit's source"],
        VisemeWindowInSamples = "viseme-window-in-samples": "The window has 1,024 samples, so its length depends on the sample rate."
            ["VRMMetalKit's source"],
        VisemeGainUnclamped = "viseme-gain-unclamped": "A negative gain gives negative weights."
            ["VRMMetalKit's source"],
        VisemePoisonedFilter = "viseme-poisoned-filter": "A non-finite sample reaches the filters and stays there."
            ["VRMMetalKit's source"],
    }
    Transfer {
        NearestVertexSeed = "nearest-vertex-seed": "Correspondence starts from the nearest vertex, whichever way it faces."
            ["QtMeshEditor, fixed in 3.40.3"],
        WindingIgnored = "winding-ignored": "The orientation test assumes that both meshes are wound alike."
            ["QtMeshEditor, in review of its fix for torn lips"],
        SearchGivesUp = "search-gives-up": "The search for an agreeing vertex stops after the first few candidates."
            ["QtMeshEditor, in review of its fix for torn lips"],
        SeamCopiesLeftBehind = "seam-copies-left-behind": "Of the vertices that a seam splits, only the first gets the shape.",
        DeltasInTemplateUnits = "deltas-in-template-units": "Deltas stay in the template's unit, whatever the head's.",
    }
    Vrm {
        LimitSkippedAfterCollision = "limit-skipped-after-collision": "A joint's limit is applied before the colliders, and not again after a push.",
        LimitRotationIgnored = "limit-rotation-ignored": "A limit's `rotation` is left out, so its range is centred on the bind direction.",
        LimitAngleHalved = "limit-angle-halved": "A limit's angle is taken for the whole opening, not for each side.",
        HingeNotFlattened = "hinge-not-flattened": "A hinge limits the swing about its pin, and lets the link leave its plane.",
        ForceIgnored = "force-ignored": "The external force never reaches the solver."
            ["VRM4U #579"],
    }
    Harness {
        SpringsSeeLastPose = "springs-see-last-pose": "The springs step before the frame is posed, so they see an older pose than the one shown."
            ["godot-vrm #108"],
        PositionsNotUpdated = "positions-not-updated": "Positions are recorded from world matrices that are never updated.",
    }
    Transfer {
        ContactsIgnored = "contacts-ignored": "Lids and lips travel as far as the template's, whether or not they then meet.",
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
