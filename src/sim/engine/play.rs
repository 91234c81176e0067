//! Taking one actor through a plan's frames in an engine, and writing what comes back into the trajectory.

use super::contacts::ColliderPlaces;
use super::needs::BARE_FILES;
use super::parcel::{Parcel, carrier, facing};
use super::protocol::{Answer, JointSettings, NodePose, Request, StepRequest};
use super::session::Session;
use crate::avatar::rig::{Chain, Hierarchy, JointParams, Pose, Transform};
use crate::base::error::{At, Result, Warning};
use crate::sim::plan::{Action, Event, Plan, Poser, Velocity};
use crate::trajectories::{BoneKind, Contact, Trajectory};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// One actor, loaded in an engine.
pub struct Player<'a> {
    session: &'a mut Session,
    plan: &'a Plan,
    actor: usize,
    poser: Poser<'a>,
    parcel: Parcel<'a>,
    hierarchy: Hierarchy,
    /// The nodes of the chains, ascending.
    reported: Vec<usize>,
    /// The nodes whose rotation is the engine's to write.
    turning: BTreeSet<usize>,
    /// Each 0.x leaf's implied tail.
    tails: BTreeMap<usize, DVec3>,
    params: BTreeMap<usize, JointParams>,
    /// The pose that the engine has been given.
    pose: Pose,
    posed_frame: u32,
    root: Transform,
    teleport: DVec3,
    rate: f64,
    /// Worked out when the first contact is reported.
    collider_places: Option<ColliderPlaces>,
    /// What the engine said as it loaded the file.
    pub warnings: Vec<Warning>,
}

impl<'a> Player<'a> {
    pub fn load(session: &'a mut Session, plan: &'a Plan, actor: usize) -> Result<Self> {
        let parcel = Parcel::new(plan, actor, session.hello.supports.iter().any(|it| it == BARE_FILES))?;
        let chains = || parcel.rig.chains.iter().filter(|chain| chain.links() > 0);
        let params: BTreeMap<_, _> = chains().flat_map(|it| &it.joints).map(|it| (it.node, it.params)).collect();
        let reported: Vec<usize> = params.keys().copied().collect();

        let read = plan.as_read()?;
        let tail = |(listed, read): (&Chain, &Chain)| {
            Some((listed.joints.last()?.node, read.virtual_tail.or(listed.virtual_tail)?))
        };

        let folder = tempfile::tempdir().at("a temporary folder")?;
        let file = std::path::absolute(folder.path().join("avatar.vrm")).at("a temporary folder")?;
        std::fs::write(&file, parcel.gltf.to_glb()?).at(file.display())?;
        let request = Request::Load { file: &file, report: &reported, settings: &plan.settings };
        let said = session.ask(&request, "`load`")?.warnings;
        Ok(Self {
            warnings: said.iter().map(|text| Warning::new(&session.hello.name, text)).collect(),
            poser: Poser::new(&plan.actors[actor])?,
            hierarchy: Hierarchy::new(&parcel.rig)?,
            turning: chains().flat_map(|chain| chain.turning()).map(|joint| joint.node).collect(),
            tails: parcel.rig.chains.iter().zip(&read.actors[actor].rig.chains).filter_map(tail).collect(),
            pose: parcel.rig.rest_pose(),
            root: facing(plan, actor, Transform { scale: plan.actors[actor].root.at(0).scale, ..Transform::IDENTITY }),
            posed_frame: 0,
            teleport: DVec3::ZERO,
            rate: plan.settings.particle.rate,
            collider_places: None,
            session,
            plan,
            actor,
            parcel,
            reported,
            params,
        })
    }

    /// Fills in this actor's rows of `out`, which holds the rigid-follow motion. `carried` lists the colliders that
    /// springs carry, with their nodes. Returns how many frames were recorded: a non-finite one is the last.
    pub fn play(&mut self, out: &mut Trajectory, carried: &[(usize, usize)]) -> Result<usize> {
        let mut events: Vec<&Event> = self.plan.events.iter().collect();
        events.sort_by_key(|event| event.frame);
        let mut events = events.into_iter().peekable();
        for (frame, time) in (0..).zip(self.plan.clock.times()) {
            let actions: Vec<_> =
                std::iter::from_fn(|| events.next_if(|it| it.frame == frame)).map(|it| &it.action).collect();
            let paused = out.stepping.as_ref().is_some_and(|stepping| stepping[frame as usize].paused);
            let answer = self.frame(frame, time, paused, &actions)?;
            self.record_stepping(&answer, frame as usize, out)?;
            if !self.record(&answer, frame as usize, out, carried) {
                return Ok(frame as usize + 1);
            }
        }
        Ok(out.frames.len())
    }

    /// Takes the steps that lead to `frame`, warm-ups included.
    fn frame(&mut self, frame: u32, time: f64, paused: bool, actions: &[&Action]) -> Result<Answer> {
        let mut step =
            StepRequest { dt: self.plan.clock.step_length(frame), reset: frame == 0, paused, ..StepRequest::default() };
        let (mut early, mut late, traits) = (0, 0, self.plan.settings.model.traits());
        for &action in actions {
            match *action {
                Action::Teleport { actor, by } if actor == self.actor => self.teleport += by,
                Action::Reset { actor } => step.reset |= actor.is_none_or(|actor| actor == self.actor),
                Action::WarmUp { steps, before_pose } => *(if before_pose { &mut early } else { &mut late }) += steps,
                Action::SetRate { hz } if traits.substepped => (self.rate, step.rate) = (hz, Some(hz)),
                Action::SetJoints { actor, ref nodes, change } if actor == self.actor => {
                    for &node in nodes {
                        let params = self.params.get_mut(&node).into_iter();
                        params.for_each(|params| *params = change.applied_to(*params));
                        step.joints.extend(self.params.get(&node).map(|&params| JointSettings { node, params }));
                    }
                }
                _ => {}
            }
        }
        if frame == 0 && early > 0 {
            let nodes = self.changes_to(self.with_carriers(self.plan.actors[self.actor].rig.rest_pose(), 0));
            self.send(StepRequest { reset: std::mem::take(&mut step.reset), nodes, ..StepRequest::default() }, frame)?;
        }
        self.warm_up(early, frame)?;

        self.posed_frame = frame;
        let root = self.plan.actors[self.actor].root.at(frame);
        self.root = facing(self.plan, self.actor, Transform { translation: root.translation + self.teleport, ..*root });
        step.nodes = self.changes_to(self.with_carriers(self.poser.pose(frame, time), frame));
        step.velocity = match &self.plan.actors[self.actor].velocity {
            Velocity::Unset => None,
            Velocity::Root if step.dt == 0.0 => None,
            _ => traits.uses_wind.then(|| self.plan.actors[self.actor].velocity_on(&self.plan.clock, frame)),
        };
        let answer = self.send(StepRequest { dt: if step.reset { 0.0 } else { step.dt }, ..step }, frame)?;
        let Answer { substeps, substep_s, carried_s, .. } = answer;
        Ok(self.warm_up(late, frame)?.map_or(answer, |warm| Answer { substeps, substep_s, carried_s, ..warm }))
    }

    fn warm_up(&mut self, steps: u32, frame: u32) -> Result<Option<Answer>> {
        let dt = match &self.plan.clock {
            _ if self.plan.settings.model.traits().substepped => 1.0 / self.rate,
            clock if clock.steps() == 0 => 1.0 / 60.0,
            clock => clock.step_length(frame.max(1)),
        };
        (0..steps).try_fold(None, |_, _| self.send(StepRequest { dt, ..StepRequest::default() }, frame).map(Some))
    }

    fn with_carriers(&self, mut pose: Pose, frame: u32) -> Pose {
        pose.extend(self.parcel.carried.iter().map(|collider| carrier(collider, frame, &self.root)));
        pose
    }

    /// What the engine must be told in order to have `pose`.
    fn changes_to(&mut self, pose: Pose) -> Vec<NodePose> {
        let before = std::mem::replace(&mut self.pose, pose);
        let change = |(node, (old, new)): (usize, (&Transform, &Transform))| NodePose {
            node,
            translation: (old.translation != new.translation).then_some(new.translation),
            rotation: (old.rotation != new.rotation && !self.turning.contains(&node)).then_some(new.rotation),
            scale: (old.scale != new.scale).then_some(new.scale),
        };
        let changes = before.iter().zip(&self.pose).enumerate().map(change);
        changes.filter(|it| it.translation.is_some() || it.rotation.is_some() || it.scale.is_some()).collect()
    }

    fn send(&mut self, step: StepRequest, frame: u32) -> Result<Answer> {
        let what = format!("`step` on frame {frame}");
        let force = self.plan.actors[self.actor].force.as_ref().map(|force| *force.at(self.posed_frame));
        let force = force.filter(|_| self.plan.settings.model.traits().follows_specification);
        let answer = self.session.ask(&Request::Step(&StepRequest { root: self.root, force, ..step }), &what)?;
        let (wanted, positions, rotations) = (self.reported.len(), answer.positions.len(), answer.rotations.len());
        if positions != wanted || rotations != wanted {
            let cause =
                format!("the answer to {what} has {positions} positions and {rotations} rotations for {wanted} nodes");
            return Err(self.session.fail(cause));
        }
        Ok(answer)
    }

    /// Every node's world matrix and local rotation: the engine's where it reports them, and ours below and between.
    fn posed(&self, answer: &Answer) -> Vec<(DAffine3, DQuat)> {
        let number = |number: Option<f64>| number.unwrap_or(f64::NAN);
        let mut posed = vec![(self.root.matrix(), DQuat::IDENTITY); self.pose.len()];
        for &node in self.hierarchy.order() {
            let (mut local, told) = (self.pose[node], self.reported.binary_search(&node).ok());
            let rotation = told.map_or(local.rotation, |at| DQuat::from_array(answer.rotations[at].map(number)));
            local.rotation = rotation / rotation.length();
            let mut matrix = posed[self.parcel.rig.nodes[node].parent.unwrap_or(node)].0 * local.matrix();
            matrix.translation = told.map_or(matrix.translation, |at| answer.positions[at].map(number).into());
            posed[node] = (matrix, rotation);
        }
        posed
    }

    /// Writes down the substeps and the contacts, where the adapter tells of them.
    fn record_stepping(&mut self, answer: &Answer, index: usize, out: &mut Trajectory) -> Result<()> {
        if let Some(stepping) = out.stepping.as_mut().map(|stepping| &mut stepping[index]) {
            stepping.substeps = answer.substeps.unwrap_or_default();
            stepping.substep_s = answer.substep_s.unwrap_or_default();
            stepping.carried_s = answer.carried_s.unwrap_or_default();
        }
        let Some(pushes) = &answer.contacts else { return Ok(()) };
        out.contacts.get_or_insert_with(|| vec![Contact::default(); out.world.len()]);
        for &push in pushes {
            let places = match &mut self.collider_places {
                Some(places) => places,
                unknown => unknown.insert(ColliderPlaces::new(self.plan, self.actor, &self.parcel)?),
            };
            let wrong = |cause: String| self.session.fail(format!("in the `contacts` of frame {index}, {cause}"));
            places.record(push, self.actor, index, out).map_err(wrong)?;
        }
        Ok(())
    }

    /// Whether the frame is finite.
    fn record(&self, answer: &Answer, index: usize, out: &mut Trajectory, carried: &[(usize, usize)]) -> bool {
        let (posed, mut finite) = (self.posed(answer), true);
        for (row, bone) in out.bones.iter().enumerate().filter(|(_, bone)| bone.actor == self.actor) {
            let (Some(node), at) = (bone.node, out.sample(index, row)) else { continue };
            let (matrix, rotation) = posed[node];
            let above = self.parcel.rig.nodes[node].parent.map_or(self.root.translation, |it| posed[it].0.translation);
            let (world, parent, rotation) = match self.tails.get(&node).filter(|_| bone.kind == BoneKind::Tail) {
                Some(&tail) => (matrix.transform_point3(tail), matrix.translation, DQuat::IDENTITY),
                None => (matrix.translation, above, rotation),
            };
            (out.world[at], out.parent[at]) = (world.as_vec3(), parent.as_vec3());
            out.rotations.iter_mut().for_each(|rotations| rotations[at] = rotation.as_quat());
            finite &= world.as_vec3().is_finite() && rotation.as_quat().is_finite();
        }
        if let Some(colliders) = &mut out.colliders {
            for &(collider, node) in carried {
                let shape = &mut colliders.paths[collider].shapes[index];
                *shape = shape.map(|shape| shape.placed(&posed[node].0, 1.0));
            }
        }
        finite
    }
}
