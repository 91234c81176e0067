//! What programs that were written for the first release may spell out. If this file stops compiling, so do they:
//! freeze the type in `src/front/` instead of editing the lists here.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use springlab::check::{self, *};
use springlab::clip::{Clip, Keys};
use springlab::error::Warning;
use springlab::fault::{Fault, Faults, Subject};
use springlab::plan::{RootHistory, *};
use springlab::rig::*;
use springlab::run::*;
use springlab::trajectory::*;
use springlab::vrm::LoadOptions;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

type Targets = BTreeMap<String, Vec<Option<DVec3>>>;

/// Takes each struct apart and builds it again, naming every field and its type.
macro_rules! structs {
    ($($($name:ident)::+ { $($field:ident: $type:ty),* })*) => {
        $(const _: fn($($name)::+) -> $($name)::+ = |$($name)::+ { $($field),* }| {
            $(let $field: $type = $field;)*
            $($name)::+ { $($field),* }
        };)*
    };
}

/// As `structs`, for the options of checks, which all begin with the same four fields.
macro_rules! options {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        structs! {
            check::$name {
                bones: Option<String>, chains: Option<String>, frames: Option<[u32; 2]>, seconds: Option<[f64; 2]>
                $(, $field: $type)*
            }
        }
        const _: fn(check::$name) -> Spec = Spec::$name;
    )*};
}

/// Matches each enum with no wildcard.
macro_rules! enums {
    ($($name:ident { $($variant:ident $({ $($field:ident),* })? $(($value:pat))?),* })*) => {
        $(const _: fn($name) = |value| match value { $($name::$variant $({ $($field: _),* })? $(($value))? => (),)* };)*
    };
}

structs! {
    Warning { place: String, text: String }
    Rig { version: Version, nodes: Vec<Node>, humanoid: BTreeMap<HumanBone, usize>, expressions: Vec<String>,
        chains: Vec<Chain>, colliders: Vec<Collider>, groups: Vec<ColliderGroup>, constraints: Vec<Constraint>,
        warnings: Vec<Warning>, source: Source }
    Node { name: String, parent: Option<usize>, rest: Transform }
    Chain { name: String, entry: String, joints: Vec<Joint>, virtual_tail: Option<DVec3>, center: Option<usize>,
        groups: Vec<usize>, dropped: Vec<usize> }
    Joint { node: usize, params: JointParams }
    JointParams { stiffness: f64, drag: f64, gravity: f64, gravity_direction: DVec3, radius: f64 }
    Collider { name: String, entry: String, node: usize, shape: Shape }
    ColliderGroup { name: String, colliders: Vec<usize> }
    Transform { translation: DVec3, rotation: DQuat, scale: DVec3 }
    Constraint { node: usize, source: usize, kind: ConstraintKind, weight: f64 }
    LoadOptions { strict: bool, default_drag: f64, faults: Faults }
    Clip { duration: f64, rotations: BTreeMap<HumanBone, Keys<DQuat>>, hips: Option<Keys<DVec3>>,
        expressions: BTreeMap<String, Keys<f64>>, warnings: Vec<Warning> }
    Plan { actors: Vec<Actor>, colliders: Vec<SceneCollider>, clock: Clock, events: Vec<Event>, settings: Settings,
        faults: Faults, humanoid: bool }
    NodeId { actor: usize, node: usize }
    ChainId { actor: usize, chain: usize }
    SceneCollider { name: String, shape: Track<Shape>, node: Option<NodeId>, hits: Option<Vec<ChainId>>, enabled: bool }
    Actor { name: String, rig: Arc<Rig>, keep_facing: bool, root: Track<Transform>, clip: Option<ClipPlay>,
        nodes: BTreeMap<usize, NodeMotion>, expressions: BTreeMap<String, Track<f64>>, velocity: Velocity,
        collides_with: Vec<usize> }
    ClipPlay { clip: Arc<Clip>, speed: f64, start: f64, looped: bool }
    NodeMotion { translation: Option<Track<DVec3>>, rotation: Option<Track<DQuat>>, scale: Option<Track<DVec3>> }
    Event { frame: u32, action: Action }
    JointChange { stiffness: Option<f64>, drag: Option<f64>, gravity: Option<f64>, gravity_direction: Option<DVec3>,
        radius: Option<f64> }
    Settings { model: Model, scale_radii: bool, scale_forces: bool, default_drag: f64, particle: ParticleSettings,
        wind: Option<Wind> }
    ParticleSettings { rate: f64, max_substeps: Option<u32>, root_history: RootHistory, interpolate: bool,
        inertia_compensation: bool, dead_zone: bool, settling: u32, gravity: f64, drag_multiplier: f64,
        later_force_law: bool, stiffness_follows_rate: bool, teleport_reset: bool }
    Wind { amplitude: f64, direction: DVec3, frequency: f64, phase: f64 }
    RunOptions { backend: Backend, require_gpu: bool, shader: Option<PathBuf> }
    Run { plan: Arc<Plan>, trajectory: Arc<Trajectory>, digest: Digest, backends: Vec<&'static str>,
        comparisons: Vec<Verdict>, warnings: Vec<Warning> }
    Adapter { name: String, driver: String, tier: String, tolerance_m: Option<f64>, software: bool }
    Trajectory { bones: Vec<Bone>, frames: Vec<u32>, times: Vec<f64>, world: Vec<Vec3>, parent: Vec<Vec3>,
        rigid: Vec<Vec3>, rotations: Option<Vec<Quat>>, particles: Option<Vec<Particle>>,
        contacts: Option<Vec<Contact>>, guards: Option<Vec<u32>>, colliders: Option<Colliders>,
        stepping: Option<Vec<Stepping>>, roots: Vec<Vec<DAffine3>>, expressions: BTreeMap<String, Vec<f64>>,
        marks: Vec<Mark>, engine: Option<Engine> }
    Engine { name: String, title: String }
    Bone { label: String, kind: BoneKind, actor: usize, node: Option<usize>, parent: Option<usize>,
        previous: Option<usize>, chain: Option<String> }
    Particle { position: Vec3, previous: Vec3 }
    Contact { count: u32, collider: u32 }
    Colliders { paths: Vec<ColliderPath>, acting_on: Vec<Vec<usize>>, hit_radii: Vec<f32> }
    ColliderPath { name: String, shapes: Vec<Option<Shape>> }
    Stepping { frame_s: f64, substeps: u32, substep_s: f64, carried_s: f64, dropped_s: f64, paused: bool,
        reset: Option<Reset> }
    Mark { frame: u32, label: String }
    Verdict { name: String, kind: String, status: Status, measured: Option<f64>, limit: Option<f64>,
        limit_is_minimum: bool, unit: String, bone: Option<String>, frame: Option<u32>, detail: String,
        extent: Option<String>, figures: BTreeMap<String, f64>, plot: Option<Plot> }
    Bounds { min: Option<f64>, max: Option<f64> }
    Selection { bones: Option<String>, chains: Option<String>, frames: Option<[u32; 2]>, seconds: Option<[f64; 2]> }
    Plot { title: String, x_label: String, y_label: String, series: Vec<Series>, backdrop: Option<Drawing>,
        annotations: Vec<Annotation> }
    Series { label: String, points: Vec<(f64, f64)>, dots: bool }
    Grid { label: String, x: (f64, f64), y: (f64, f64), columns: usize, values: Vec<f64> }
}

options! {
    Stable { max_coordinate: f64, max_link: f64 }
    Finite {}
    LinkLength { tolerance: f64, on: Option<Points>, in_contact: bool }
    UnitRotations { tolerance: f64 }
    ContinuousRotations { max_degrees: f64 }
    Attached { tolerance: f64 }
    RootsFollowAnimation { tolerance: f64 }
    RootHistory { tolerance: f64 }
    NoGuards { allow_resets: bool }
    SubstepsAddUp { tolerance: f64 }
    Clearance { colliders: Option<String>, min: f64, max_frames: Option<u32>, on: Points }
    LinkClearance { colliders: Option<String>, min: f64, max_frames: Option<u32>, on: Points }
    NoTunnelling { colliders: Option<String>, max_depth: f64, on: Points }
    NoPushWithoutOverlap { colliders: Option<String>, tolerance: f64 }
    GroupFiltering { colliders: Option<String> }
    Recovers { colliders: Option<String>, within: u32, min: f64, on: Points }
    RestsInContact { colliders: Option<String>, max_step: f64, max_degrees: f64 }
    Lag { min_degrees: Option<f64>, max_degrees: Option<f64> }
    NoFlutter { max_rms: f64, max_ratio: f64, floor: f64 }
    Drift { along: Option<DVec3>, min: Option<f64>, max: Option<f64>, on: Points }
    StaysAtRest { max: f64 }
    Settles { within: Option<f64>, tolerance: f64, to: Rest }
    Steady { max: f64 }
    NoKick { max: f64 }
    Sag { stiffness: f64, gravity: f64, gravity_direction: DVec3, tolerance: f64, on: Points, settings: Settings }
    Peak { y: Quantity, min: Option<f64>, max: Option<f64>, on: Points }
    Stays { y: Quantity, min: Option<f64>, max: Option<f64>, on: Points }
    Agrees { tolerance: f64, share: f64, scale: f64, yaw: f64, offset: DVec3, delay: f64, shared: bool, on: Points }
    SameAtRate { fps: Option<f64>, share: f64, tolerance: f64 }
    SameAtScale { factor: f64, tolerance: f64 }
    SameWhenMoved { yaw: f64, offset: DVec3, tolerance: f64 }
    SameWhenDelayed { delay: f64, tolerance: f64 }
    SameWhenReordered { tolerance: f64 }
    SameAcrossVersions { tolerance: f64 }
    Repeatable {}
    Reach { max: f64, targets: Targets }
    Hold { max: f64, targets: Targets }
    Continuity { max_step: f64 }
    SkeletonLengths { max: f64, lengths: BTreeMap<String, f64> }
    InputsAccounted { bad_datagrams: u64, lost: u64, unknown_address: u64, unknown_bone: u64, unmatched_expression: u64,
        malformed: u64, non_finite: u64, received: Vec<_> }
    AtomicCommit { expressions: String, held: Vec<(String, Vec<u32>)> }
    ValidWeights { expressions: String }
    ReturnsToNeutral { expressions: String, after: Option<f64>, within: f64, max: f64 }
    Says { viseme: String, min_share: f64, min_weight: f64 }
    ExpressionsAgree { expressions: String, tolerance: f64 }
}

enums! {
    Version { Vrm0, Vrm1, Bare }
    Shape { Sphere { center, radius, inside }, Capsule { from, to, radius, inside }, Plane { point, normal } }
    ConstraintKind { Rotation, Roll(_), Aim(_) }
    Velocity { Unset, Root, Given(_) }
    ColliderId { Own { actor, collider }, Scene(_) }
    Clock { Steady { fps, steps }, Uneven(_) }
    RootHistory { Frame, Substep }
    Backend { Lockstep, Scalar, Simd, Gpu }
    BoneKind { Spring, Tail, Human }
    Reset { Asked, Detected }
    Status { Pass, Fail, KnownFailure, NotRun, NotExercised }
    Points { Nodes, Particles }
    Rest { Rigid, Final }
    Annotation { Limit { y, label }, Worst { x, y, label }, Window { from, to }, Event { x, label } }
    Drawing { Grid(_), Triangles(_) }
    HumanBone { Hips, Spine, Chest, UpperChest, Neck, Head, LeftEye, RightEye, Jaw, LeftUpperLeg, LeftLowerLeg,
        LeftFoot, LeftToes, LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand, LeftThumbMetacarpal, LeftThumbProximal,
        LeftThumbDistal, LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, LeftMiddleProximal,
        LeftMiddleIntermediate, LeftMiddleDistal, LeftRingProximal, LeftRingIntermediate, LeftRingDistal,
        LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal, RightUpperLeg, RightLowerLeg, RightFoot,
        RightToes, RightShoulder, RightUpperArm, RightLowerArm, RightHand, RightThumbMetacarpal, RightThumbProximal,
        RightThumbDistal, RightIndexProximal, RightIndexIntermediate, RightIndexDistal, RightMiddleProximal,
        RightMiddleIntermediate, RightMiddleDistal, RightRingProximal, RightRingIntermediate, RightRingDistal,
        RightLittleProximal, RightLittleIntermediate, RightLittleDistal }
}

const _: fn(Vec<(f64, f64)>) -> Keys<f64> = Keys;
const _: [Model; 3] = Model::ALL;
const _: [(&str, Backend); 4] = Backend::NAMED;
const _: [(&str, Axes); 2] = Axes::NAMED;

#[test]
fn variants_keep_their_numbers_so_a_new_one_goes_last() {
    let last =
        [Fault::DeltasInTemplateUnits as u8, Subject::Transfer as u8, Quantity::Guards as u8, Model::Particle as u8];
    assert_eq!(last, [73, 9, 20, 2]);
}
