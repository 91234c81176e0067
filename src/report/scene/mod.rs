//! A run as things to draw: joints, a skeleton and colliders on some of its frames. The 3D player and the GIF and glTF
//! exports all show a [`PlayerScene`].

mod limits;
mod mesh;
mod packed;

pub(super) use mesh::SceneMesh;

use crate::avatar::rig::{HumanBone, Shape};
use crate::avatar::vrm::above;
use crate::results::outcome::{Ghost, RunRecord};
use crate::sim::plan::Plan;
use crate::sim::replay::Replay;
use crate::trajectories::{BoneKind, ColliderPath, Mark, Trajectory};
use glam::{DVec3, Vec3};
use std::collections::{BTreeSet, HashMap};

/// The fewest frames kept of any run that has as many.
const LEAST_FRAMES: usize = 24;

/// A position on each of the scene's frames. It is not finite where there is none.
pub(super) type Path = Vec<Vec3>;

pub(super) struct PlayerScene {
    pub frames: Vec<u32>,
    pub times: Vec<f64>,
    /// The trajectory's rows, then the humanoid bones that it lacks.
    pub points: Vec<Point>,
    /// What the points' ghosts stand for.
    pub ghost: Option<String>,
    /// The runs that single checks and findings compare it with: each one's label, and its path for each point.
    pub others: Vec<(String, Vec<Option<Path>>)>,
    pub colliders: Vec<ColliderPath>,
    pub limits: Vec<limits::DrawnLimit>,
    pub marks: Vec<Mark>,
    pub meshes: Vec<SceneMesh>,
}

#[derive(Default)]
pub(super) struct Point {
    pub label: String,
    /// The name of its chain, if known.
    pub chain: Option<String>,
    /// Whether it is part of the skeleton, rather than of a chain.
    pub skeleton: bool,
    /// The point that it is joined to.
    pub parent: Option<usize>,
    /// Its hit radius, in metres.
    pub radius: f32,
    pub path: Path,
    pub ghost: Option<Path>,
    /// The positions among the scene's frames of those on which a collider pushed it.
    pub contacts: Vec<usize>,
}

/// The positions of the recorded frames to keep, for about `samples` points in all: every frame if they fit, and
/// otherwise all those near `focus` and an even spread of the rest.
pub(super) fn frames_to_keep(trajectory: &Trajectory, samples: usize, focus: &[u32]) -> Vec<usize> {
    let recorded = trajectory.frames.len();
    let colliders = trajectory.colliders.as_ref().map_or(0, |colliders| colliders.paths.len());
    let room = (samples / (trajectory.bones.len() + colliders).max(1)).max(LEAST_FRAMES);
    if recorded <= room {
        return (0..recorded).collect();
    }
    let focus: BTreeSet<usize> = focus.iter().filter_map(|&frame| trajectory.frame_index(frame)).collect();
    let reach = room / 6 / focus.len().max(1);
    let near = focus.iter().take(room).flat_map(|&at| at.saturating_sub(reach)..(at + reach + 1).min(recorded));
    let mut kept: BTreeSet<usize> = near.collect();
    let stride = recorded.div_ceil(room.saturating_sub(kept.len()).max(2));
    kept.extend((0..recorded).step_by(stride).chain([recorded - 1]));
    kept.into_iter().collect()
}

impl PlayerScene {
    /// As [`Self::new`], with the ghost and the meshes that `record` has.
    pub(super) fn of(record: &RunRecord, kept: &[usize]) -> Option<Self> {
        let (run, plan) = (record.trajectory.as_deref()?, record.plan.as_deref());
        let scene = Self::new(run, plan, record.ghost.as_ref(), kept)?;
        let meshes = record.meshes.iter().filter_map(|worn| SceneMesh::new(worn, plan?, run, kept));
        Some(Self { meshes: meshes.collect(), ..scene })
    }

    /// The recorded frames at the positions `kept`. `None` if there is nothing to see.
    fn new(run: &Trajectory, plan: Option<&Plan>, ghost: Option<&Ghost>, kept: &[usize]) -> Option<Self> {
        let frames: Vec<u32> = kept.iter().map(|&index| run.frames[index]).collect();
        let mut scene = Self {
            times: kept.iter().map(|&index| run.times[index]).collect(),
            points: (0..run.bones.len()).map(|row| Point::of_row(run, row, kept)).collect(),
            ghost: (!run.rigid.is_empty()).then(|| "rigid-follow".into()),
            others: Vec::new(),
            colliders: (run.colliders.iter().flat_map(|colliders| &colliders.paths))
                .map(|path| ColliderPath { name: path.name.clone(), shapes: shapes_on(path, kept) })
                .collect(),
            limits: plan
                .iter()
                .flat_map(|plan| (0..plan.actors.len()).flat_map(|actor| limits::limits_of(run, plan, actor, kept)))
                .collect(),
            marks: run.marks.clone(),
            meshes: Vec::new(),
            frames,
        };
        scene.join_human_rows(run);
        if let Some(ghost) = ghost {
            scene.haunt(ghost);
        }
        if let Some(plan) = plan.filter(|_| !scene.points.iter().any(|point| point.skeleton)) {
            for actor in 0..plan.actors.len() {
                let Ok(replay) = Replay::new(plan, run, actor) else { continue };
                scene.add_skeleton(&replay, kept, |name| plan.qualified(actor, name));
            }
        }
        (!scene.frames.is_empty() && !scene.points.is_empty()).then_some(scene)
    }

    fn join_human_rows(&mut self, run: &Trajectory) {
        let named = |row: usize| {
            let (front, name) = run.bones[row].label.rsplit_once("human:")?;
            let actor = front.rsplit_once('/').map(|(actor, _)| actor);
            Some(((actor, HumanBone::from_name(name)?), row))
        };
        let human = (0..run.bones.len()).filter(|&row| self.points[row].skeleton);
        let rows: HashMap<_, _> = human.filter_map(named).collect();
        for (&(actor, bone), &row) in &rows {
            self.points[row].parent = above(bone, |parent| rows.get(&(actor, parent)).copied());
        }
    }

    /// The path that `other` has for each point.
    fn paths_in(&self, other: &Trajectory) -> Vec<Option<Path>> {
        let rows: HashMap<&str, usize> = other.bones.iter().enumerate().map(|(row, it)| (&*it.label, row)).collect();
        let indices: Vec<Option<usize>> = self.frames.iter().map(|&frame| other.frame_index(frame)).collect();
        let at = |row, index: &Option<usize>| index.map_or(Vec3::NAN, |it| other.world[other.sample(it, row)]);
        let path = |point: &Point| rows.get(&*point.label).map(|&row| indices.iter().map(|it| at(row, it)).collect());
        self.points.iter().map(path).collect()
    }

    /// Replaces the rigid-follow ghost with another trajectory.
    fn haunt(&mut self, Ghost { label, trajectory }: &Ghost) {
        let paths = self.paths_in(trajectory);
        self.points.iter_mut().zip(paths).for_each(|(point, path)| point.ghost = path);
        self.ghost = Some(label.clone());
    }

    /// Adds a ghost that is drawn only when it is asked for by its label.
    pub(super) fn add_other(&mut self, Ghost { label, trajectory }: &Ghost) {
        let paths = self.paths_in(trajectory);
        self.others.push((label.clone(), paths));
    }

    /// Poses the humanoid bones again, as the trajectory has only the springs.
    fn add_skeleton(&mut self, replay: &Replay, kept: &[usize], qualified: impl Fn(&str) -> String) {
        let (bones, first) = (&replay.rig().humanoid, self.points.len());
        let position = |bone: HumanBone| bones.keys().position(|&other| other == bone).map(|at| first + at);
        self.points.extend(bones.keys().map(|&bone| Point {
            label: qualified(&format!("human:{}", bone.name())),
            skeleton: true,
            parent: above(bone, position),
            ..Point::default()
        }));
        for &index in kept.iter().filter(|_| !bones.is_empty()) {
            let world = replay.rigid(index);
            for (point, &node) in self.points[first..].iter_mut().zip(bones.values()) {
                point.path.push(world[node].translation.as_vec3());
            }
        }
    }

    /// The points that no spring moves. A camera follows them, as they stay sane when a chain explodes.
    fn anchors(&self) -> impl Iterator<Item = &Point> + Clone {
        self.points.iter().filter(|point| point.skeleton || point.parent.is_none())
    }

    /// Where a camera looks on each frame, and half the side of a cube about that point that holds the rig.
    pub(super) fn framing(&self) -> (Path, f32) {
        let anchor = |index: usize| {
            let places = self.anchors().map(|point| point.path[index]).filter(|place| place.is_finite());
            places.clone().sum::<Vec3>() / places.count() as f32
        };
        let mut last = Vec3::ZERO;
        let held = |index| {
            last = Some(anchor(index)).filter(|place| place.is_finite()).unwrap_or(last);
            last
        };
        let anchors: Path = (0..self.frames.len()).map(held).collect();
        let around = |index: usize| {
            let anchor = anchors[index];
            self.points.iter().map(move |point| point.path[index] - anchor).filter(|offset| offset.is_finite())
        };
        // A chain that flies off is not followed, or the rig would shrink to a dot.
        let reach = 1.25 * around(0).map(Vec3::length).fold(0.0, f32::max);
        let swept = (0..anchors.len()).flat_map(around).filter(|offset| offset.length() <= reach);
        let skin = self.meshes.iter().flat_map(|mesh| mesh.posed(0)).flatten().map(|corner| corner - anchors[0]);
        let swept = swept.chain(skin.filter(|offset| offset.length() <= 2.0 * reach));
        let (low, high) = swept.fold((Vec3::ZERO, Vec3::ZERO), |(low, high), it| (low.min(it), high.max(it)));
        let (middle, radius) = ((low + high) / 2.0, ((high - low).max_element() * 0.55).clamp(1e-3, 1e6));
        // Motion within the rig's own size is shown against a still camera; beyond that, the camera is towed along.
        let mut camera = anchors[0];
        let towed = |&anchor: &Vec3| {
            camera = anchor + (camera - anchor).clamp_length_max(radius * 0.15);
            camera + middle
        };
        (anchors.iter().map(towed).collect(), radius)
    }
}

impl Point {
    fn of_row(run: &Trajectory, row: usize, kept: &[usize]) -> Self {
        let bone = &run.bones[row];
        let path = |samples: &[Vec3]| kept.iter().map(|&index| samples[run.sample(index, row)]).collect();
        let pushed = |&at: &usize| run.contacts.as_ref().is_some_and(|all| all[run.sample(kept[at], row)].count > 0);
        let radii = run.colliders.as_ref().map(|colliders| &colliders.hit_radii);
        let skeleton = bone.kind == BoneKind::Human;
        Self {
            label: bone.label.clone(),
            chain: bone.chain.clone(),
            skeleton,
            parent: bone.parent.or(bone.previous),
            radius: radii.and_then(|radii| radii.get(row).copied()).filter(|it| it.is_finite()).unwrap_or(0.0),
            path: path(&run.world),
            ghost: (!skeleton && !run.rigid.is_empty()).then(|| path(&run.rigid)),
            contacts: (0..kept.len()).filter(pushed).collect(),
        }
    }
}

fn shapes_on(path: &ColliderPath, kept: &[usize]) -> Vec<Option<Shape>> {
    kept.iter().map(|&index| path.shapes.get(index).copied().flatten()).collect()
}

/// The height of a grid under a rig that is framed so: the ground, if the rig stands near it.
pub(super) fn floor_under(target: Vec3, radius: f32) -> f32 {
    Some(target.y - 1.1 * radius).filter(|lowest| lowest.abs() > radius / 2.0).unwrap_or(0.0)
}

/// A collider as two ends and a radius; the ends are NaN while it is removed. A plane's second end is a metre along its
/// normal.
pub(super) fn axis_of(shape: &Option<Shape>) -> (DVec3, DVec3, f64) {
    let parts = shape.map(|shape| shape.parts()).filter(|(.., radius)| radius.is_finite());
    parts.map_or((DVec3::NAN, DVec3::NAN, 0.0), |(point, span, radius)| (point, point + span, radius))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::testing::strand;
    use crate::trajectories::Bone;

    #[test]
    fn a_long_run_keeps_its_ends_and_every_frame_near_the_failure() {
        let kept = frames_to_keep(&strand(10_000), 900, &[7_777]);
        assert!(kept.len() <= 302, "{}", kept.len());
        assert!([0, 9_999].into_iter().chain(7_757..7_797).all(|frame| kept.contains(&frame)));
    }

    #[test]
    fn human_rows_are_joined_in_our_spelling_and_the_oracles() {
        for labels in [["human:hips", "human:head", "b/human:head"], ["2.human:hips", "6.human:head", "b/human:head"]] {
            let mut run = strand(1);
            run.bones =
                labels.map(|label| Bone { label: label.into(), kind: BoneKind::Human, ..Bone::default() }).into();
            let scene = PlayerScene::new(&run, None, None, &[0]).unwrap();
            assert_eq!(Vec::from_iter(scene.points.iter().map(|point| point.parent)), [None, Some(0), None]);
        }
    }

    #[test]
    fn the_skeleton_follows_a_teleport() {
        use crate::sim::plan::{Action, Actor, Clock, Event};
        let mut plan = Plan::new(Actor::new(crate::avatar::mannequin::rig()), Clock::Steady { fps: 60.0, steps: 1 });
        plan.events.push(Event { frame: 1, action: Action::Teleport { actor: 0, by: 3.0 * DVec3::X } });
        let run = crate::sim::run::Runner::scalar().run(plan).unwrap();
        let scene = PlayerScene::new(&run.trajectory, Some(&run.plan), None, &[0, 1]).unwrap();
        let hips = &scene.points.iter().find(|point| point.skeleton).unwrap().path;
        assert_eq!(hips[1] - hips[0], 3.0 * Vec3::X);
    }

    #[test]
    fn a_ghost_is_matched_by_label_and_frame() {
        let mut other = strand(3);
        other.bones.swap(1, 2);
        let ghost = Ghost { label: "baseline".into(), trajectory: other.into() };
        let scene = PlayerScene::new(&strand(5), None, Some(&ghost), &[2, 4]).unwrap();
        let path = scene.points[1].ghost.as_ref().unwrap();
        assert!(path[0] == scene.points[2].path[0] && path[1].is_nan());
    }
}
