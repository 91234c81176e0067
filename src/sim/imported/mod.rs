//! Placing an avatar's colliders in a recording that has only positions.
//!
//! Humanoid bones, constrained nodes and spring joints turn; any other node is taken to be fixed to its parent. So the
//! skeleton is a set of rigid bodies, and each `w`, `p` and `r` of the file is a point on one or two of them.

mod fit;

use crate::avatar::rig::{Collider, HumanBone, Rig};
use crate::base::error::{Error, Result};
use crate::base::text::listed;
use crate::base::verdict::{Status, Verdict, amount};
use crate::sim::plan::{Actor, Clock, Plan};
use crate::sim::run::Runner;
use crate::trajectories::{Bone, BoneKind, ColliderPath, Colliders, Trajectory, pair_rows};
use fit::{Fit, TOLERANCE_M};
use glam::{DAffine3, DVec3, Vec3};
use std::collections::{BTreeMap, BTreeSet};

/// The node at the top of a rigid body; `None` for the avatar's root.
type RigidBody = Option<usize>;

/// A point of the recording: which of its sample vectors, which row, and where it is in the bind pose.
type Marker<'a> = (&'a [Vec3], usize, DVec3);

/// Gives `trajectory` those colliders of `rig` that it shows enough to place, and its bones their chains.
///
/// Returns a `not_run` verdict that names the colliders left out, if any are. Radii are not scaled.
pub fn place_colliders(trajectory: &mut Trajectory, rig: &Rig) -> Result<Option<Verdict>> {
    if trajectory.colliders.is_some() {
        return Ok(None);
    }
    // One step of our own says which rows the avatar has, and what acts on each.
    let plan = Plan { humanoid: true, ..Plan::new(Actor::new(rig.clone()), Clock::Steady { fps: 60.0, steps: 1 }) };
    let own = Runner::scalar().run(plan)?.trajectory;
    let peers = peers(trajectory, &own, rig)?;
    let peer_bones: Vec<Option<&Bone>> = peers.iter().map(|peer| peer.map(|row| &own.bones[row])).collect();
    let described = own.colliders.as_ref().expect("a run of our own records its colliders");
    let acting_on: Vec<&[usize]> =
        peers.iter().map(|peer| peer.map_or(&[][..], |row| &described.acting_on[row])).collect();

    let skeleton = RecordedSkeleton::new(rig)?;
    let markers = skeleton.markers(trajectory, &peer_bones);
    let (mut placed, mut paths, mut left_out) = (Vec::new(), Vec::new(), BTreeMap::<String, Vec<&str>>::new());
    for index in acting_on.iter().copied().flatten().copied().collect::<BTreeSet<_>>() {
        let collider = &rig.colliders[index];
        match skeleton.path(collider, &markers, trajectory) {
            Ok(path) => {
                placed.push(index);
                paths.push(path);
            }
            Err(reason) => left_out.entry(reason).or_default().push(&collider.name),
        }
    }
    let mut reasons: Vec<_> = left_out.iter().map(|(reason, names)| format!("{} ({reason})", listed(names))).collect();
    let is_stranger = |(bone, peer): &(&Bone, &Option<usize>)| peer.is_none() && bone.kind != BoneKind::Human;
    let strangers = listed(trajectory.bones.iter().zip(&peers).filter(is_stranger).map(|(bone, _)| &bone.label));
    reasons.extend((!strangers.is_empty()).then(|| format!("any on {strangers} (the avatar has no such spring bone)")));

    let renumbered = |acting: &&[usize]| acting.iter().filter_map(|index| placed.binary_search(index).ok()).collect();
    let radii: Vec<f32> = peers.iter().map(|peer| peer.map_or(0.0, |row| described.hit_radii[row])).collect();
    let (acting_on, hit_radii) = (acting_on.iter().map(renumbered).collect(), radii.repeat(trajectory.frames.len()));
    trajectory.colliders = (!paths.is_empty()).then_some(Colliders { paths, acting_on, hit_radii });
    for (bone, peer) in trajectory.bones.iter_mut().zip(peer_bones) {
        bone.chain = bone.chain.take().or_else(|| peer?.chain.clone());
    }
    let detail = format!("not placed: {}; placed: {}", reasons.join("; "), placed.len());
    Ok((!reasons.is_empty()).then(|| Verdict::new("unplaced_colliders", Status::NotRun, detail)))
}

/// For each row of the file, the avatar's row: by label or, where the file has chains but no node names, by order.
fn peers(file: &Trajectory, own: &Trajectory, rig: &Rig) -> Result<Vec<Option<usize>>> {
    let chains: Vec<&[Bone]> = file.bones.chunk_by(|a, b| a.chain == b.chain).collect();
    let same_lengths = chains.iter().map(|chain| chain.len()).eq(rig.chains.iter().map(|chain| chain.joints.len()));
    let peers = if file.rigid.is_empty() && same_lengths {
        let springs = own.bones.iter().enumerate().filter(|(_, bone)| bone.kind == BoneKind::Spring);
        let row_of: BTreeMap<_, _> = springs.map(|(row, bone)| (bone.node, row)).collect();
        rig.chains.iter().flat_map(|chain| &chain.joints).map(|joint| row_of.get(&Some(joint.node)).copied()).collect()
    } else {
        pair_rows(&file.bones, &own.bones)
    };
    if peers.iter().flatten().all(|&row| own.bones[row].kind == BoneKind::Human) {
        let labels = listed(file.bones.iter().map(|bone| &bone.label));
        return Err(Error::input("avatar", format!("it has none of the file's spring bones ({labels})")));
    }
    Ok(peers)
}

struct RecordedSkeleton<'a> {
    rig: &'a Rig,
    /// Each node's world matrix in the bind pose.
    rest: Vec<DAffine3>,
    joints: BTreeSet<usize>,
    animated: BTreeSet<usize>,
}

impl<'a> RecordedSkeleton<'a> {
    fn new(rig: &'a Rig) -> Result<Self> {
        let joints = rig.chains.iter().flat_map(|chain| chain.turning()).map(|joint| joint.node);
        Ok(Self {
            rig,
            rest: rig.rest_world()?,
            joints: joints.collect(),
            animated: rig.humanoid.values().copied().chain(rig.constraints.iter().map(|it| it.node)).collect(),
        })
    }

    fn nearest(&self, node: usize, turns: impl Fn(&usize) -> bool) -> RigidBody {
        std::iter::once(node).chain(self.rig.ancestors(node)).find(turns)
    }

    fn body(&self, node: usize) -> RigidBody {
        self.nearest(node, |node| self.joints.contains(node) || self.animated.contains(node))
    }

    /// The bodies on which a node's origin is fixed: its own and, but for the hips, which move freely, its parent's.
    fn bodies_at(&self, node: usize) -> BTreeSet<RigidBody> {
        let above = self.rig.nodes[node].parent.and_then(|parent| self.body(parent));
        let is_hips = self.rig.humanoid.get(&HumanBone::Hips) == Some(&node);
        [self.body(node)].into_iter().chain((!is_hips).then_some(above)).collect()
    }

    fn markers<'t>(&self, file: &'t Trajectory, peers: &[Option<&Bone>]) -> BTreeMap<RigidBody, Vec<Marker<'t>>> {
        let mut markers: BTreeMap<RigidBody, Vec<Marker>> = BTreeMap::new();
        let mut mark = |bodies: BTreeSet<RigidBody>, points: &'t [Vec3], row, node: usize| {
            bodies
                .into_iter()
                .for_each(|body| markers.entry(body).or_default().push((points, row, self.rest[node].translation)));
        };
        for (row, peer) in peers.iter().enumerate() {
            let Some(node) = peer.filter(|peer| peer.kind != BoneKind::Tail).and_then(|peer| peer.node) else {
                continue;
            };
            mark(self.bodies_at(node), &file.world, row, node);
            // A file without `r` has no true `p` either.
            if file.rigid.is_empty() {
                continue;
            }
            let carrier = self.nearest(node, |node| self.animated.contains(node) && !self.joints.contains(node));
            // Below a spring joint, an animated node's `r` follows a pose that the avatar is not in.
            if carrier.is_none_or(|carrier| self.nearest(carrier, |node| self.joints.contains(node)).is_none()) {
                mark([carrier].into(), &file.rigid, row, node);
            }
            if let Some(parent) = self.rig.nodes[node].parent {
                mark(self.bodies_at(parent), &file.parent, row, parent);
            }
        }
        markers
    }

    /// A collider on each frame, or why it cannot be placed.
    fn path(
        &self,
        collider: &Collider,
        markers: &BTreeMap<RigidBody, Vec<Marker>>,
        file: &Trajectory,
    ) -> Result<ColliderPath, String> {
        let markers = markers.get(&self.body(collider.node)).map_or(&[][..], Vec::as_slice);
        let fit = Fit::new(markers.iter().map(|&(.., rest)| rest).collect());
        let fit = fit.ok_or("the file has no point on the bone; record the humanoid's rows too")?;
        let shape = collider.shape.placed(&self.rest[collider.node], 1.0);
        let (point, span, _) = shape.parts();
        if !(fit.fixes(point) && fit.fixes(point + span)) {
            return Err("the file does not show how the bone is turned".into());
        }
        let on_frame = |index: usize| {
            let now: Vec<_> =
                markers.iter().map(|&(points, row, _)| points[file.sample(index, row)].as_dvec3()).collect();
            match now.iter().all(|point| point.is_finite()).then(|| fit.motion(&now)) {
                Some((_, misfit)) if misfit > TOLERANCE_M => Err(format!(
                    "the file's points are over {} from the avatar's shape; is it this avatar, in these axes?",
                    amount(TOLERANCE_M, "m")
                )),
                motion => Ok(motion.map(|(motion, _)| shape.placed(&motion, 1.0))),
            }
        };
        let shapes = (0..file.frames.len()).map(on_frame).collect::<Result<_, _>>()?;
        Ok(ColliderPath { name: collider.name.clone(), shapes })
    }
}
