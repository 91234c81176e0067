//! Random plans, for property tests: branches, skipped and scaled nodes, centers, carried colliders, cycles and events.

use super::*;
use crate::avatar::rig::{
    Chain, Collider, ColliderGroup, Joint, JointParams, Limit, LimitRange, Node, Rig, ShapeKind, Transform, Version,
};
use crate::base::num::random;
use glam::{DQuat, DVec3};

/// A stream of numbers from one seed.
pub struct Dice(pub u64, pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.1 += 1;
        low + (high - low) * random::unit(self.0, self.1, "dice")
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn vector(&mut self, size: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.between(-size, size)))
    }

    /// Often exactly nothing, as in real files, where zeros reach the subnormal and signed-zero corners.
    fn sparse(&mut self, size: f64) -> DVec3 {
        if self.one_in(2) { DVec3::ZERO } else { self.vector(size) }
    }

    fn shape(&mut self) -> Shape {
        use ShapeKind::{Capsule, Plane, Sphere};
        self.shape_among(&[Plane, Capsule, Capsule, Sphere, Sphere])
    }

    fn shape_among(&mut self, kinds: &[ShapeKind]) -> Shape {
        let (center, inside) = (self.vector(0.2), self.one_in(6));
        let radius = self.between(0.02, 0.15) + if inside { 0.3 } else { 0.0 };
        match kinds[self.below(kinds.len())] {
            ShapeKind::Sphere => Shape::Sphere { center, radius, inside },
            ShapeKind::Capsule => Shape::Capsule { from: center, to: center + self.vector(0.2), radius, inside },
            ShapeKind::Plane => {
                Shape::Plane { point: center - DVec3::Y * 0.2, normal: (DVec3::Y + self.sparse(0.5)).normalize() }
            }
        }
    }

    fn node(&mut self, rig: &mut Rig, parent: Option<usize>) -> usize {
        let scale = match self.below(12) {
            0 => DVec3::ONE + self.vector(0.3),
            1 => DVec3::splat(self.between(0.5, 1.5)),
            _ => DVec3::ONE,
        };
        let translation = if self.one_in(30) { DVec3::ZERO } else { DVec3::NEG_Y * 0.08 + self.sparse(0.06) };
        let rest = Transform { translation, rotation: DQuat::from_scaled_axis(self.sparse(1.0)), scale };
        rig.nodes.push(Node { name: format!("n{}", rig.nodes.len()), parent, rest });
        rig.nodes.len() - 1
    }

    fn chain(&mut self, rig: &mut Rig, tangled: bool) -> Chain {
        let params = JointParams {
            stiffness: self.between(0.0, 4.0),
            drag: self.between(0.0, 1.0),
            gravity: self.between(-1.0, 1.0).max(0.0),
            gravity_direction: DVec3::NEG_Y + self.sparse(0.5),
            radius: self.between(-0.02, 0.04).max(0.0),
        };
        let mut node = if tangled { self.below(rig.nodes.len()) } else { 0 };
        let mut joints = Vec::new();
        for _ in 0..2 + self.below(4) {
            // Now and then a chain starts on another's node, or skips one.
            if !(joints.is_empty() && tangled && self.one_in(6)) {
                node = self.node(rig, Some(node));
            }
            if joints.len() < 2 || !self.one_in(10) {
                joints.push(Joint::new(node, params));
            }
        }
        Chain {
            name: format!("chain{}", rig.chains.len()),
            virtual_tail: self.one_in(3).then(|| self.vector(0.07)),
            center: self.one_in(4).then(|| if self.one_in(3) { joints[0].node } else { 0 }),
            groups: (0..self.below(3)).map(|_| self.below(2)).collect(),
            dropped: if self.one_in(8) { vec![1] } else { Vec::new() },
            joints,
            entry: String::new(),
        }
    }

    fn actor(&mut self, name: &str, steps: u32, tangled: bool) -> Actor {
        let mut rig = Rig::default();
        self.node(&mut rig, None);
        for _ in 0..1 + self.below(5) {
            let chain = self.chain(&mut rig, tangled);
            rig.chains.push(chain);
        }
        for index in 0..3 {
            let node = if tangled && self.one_in(3) { self.below(rig.nodes.len()) } else { 0 };
            rig.colliders.push(Collider { name: format!("own{index}"), ..Collider::new(node, self.shape()) });
        }
        rig.groups = [vec![0, 1], vec![2, 0]].map(|colliders| ColliderGroup { name: String::new(), colliders }).into();
        let (sway, turn, pace) = (self.sparse(0.3), self.sparse(1.0), self.between(0.05, 0.4));
        let wave = |frame: u32| libm::sin(pace * f64::from(frame));
        let root = |frame| Transform {
            rotation: DQuat::from_scaled_axis(turn * wave(frame)),
            ..Transform::at(sway * wave(frame))
        };
        let mut actor = Actor {
            name: name.into(),
            root: (0..=steps).map(root).collect(),
            velocity: Velocity::Root,
            ..Actor::new(rig)
        };
        if self.one_in(3) {
            let (node, slide) = (self.below(actor.rig.nodes.len()), self.vector(0.03));
            let translation =
                Some((0..=steps).map(|frame| actor.rig.nodes[node].rest.translation + slide * wave(frame)).collect());
            actor.nodes.insert(node, NodeMotion { translation, ..NodeMotion::default() });
        }
        actor
    }

    fn action(&mut self) -> Action {
        match self.below(8) {
            0 => Action::Teleport { actor: 0, by: self.vector(3.0) },
            1 => Action::Reset { actor: self.one_in(2).then_some(0) },
            2 => Action::Pause { frames: self.below(4) as u32 },
            3 => Action::WarmUp { steps: self.below(4) as u32, before_pose: self.one_in(2) },
            4 => Action::SetJoints {
                actor: 0,
                nodes: vec![1],
                change: JointChange { drag: Some(0.9), ..JointChange::default() },
            },
            5 => Action::SetRate { hz: self.between(30.0, 240.0) },
            _ => Action::SetCollider { collider: ColliderId::Scene(0), enabled: self.one_in(2) },
        }
    }

    /// Now and then an angle is 0, or beyond its largest value.
    fn limit(&mut self) -> Limit {
        let [angle, yaw] = [(); 2].map(|()| if self.one_in(8) { 4.0 } else { self.between(-0.1, 0.8).max(0.0) });
        let ranges =
            [LimitRange::Cone { angle }, LimitRange::Hinge { angle }, LimitRange::Spherical { pitch: angle, yaw }];
        Limit { range: ranges[self.below(3)], rotation: DQuat::from_scaled_axis(self.sparse(1.0)) }
    }

    /// A short plan under any model, with any shapes, departures, remedies, limits and forces.
    pub fn plan(&mut self) -> Plan {
        let mut plan = self.basic_plan();
        plan.settings.model = Model::all().nth(self.below(Model::all().len())).unwrap();
        plan.settings.departures =
            (0..self.below(3)).map(|_| (Departure::ALL[self.below(Departure::ALL.len())], !self.one_in(3))).collect();
        for actor in &mut plan.actors {
            actor.force = self.one_in(4).then(|| (0..plan.clock.steps()).map(|_| self.sparse(1.0)).collect());
            let (rig, limited) = (std::sync::Arc::make_mut(&mut actor.rig), self.one_in(2));
            rig.version = if self.one_in(4) { Version::Vrm0 } else { Version::Bare };
            rig.colliders[0].shape = self.shape_among(ShapeKind::ALL);
            rig.colliders[1].unversioned = self.one_in(3).then(|| self.shape());
            for chain in &mut rig.chains {
                chain.entry = format!("groups[{}].bones[{}]", self.below(2), self.below(2));
                chain
                    .joints
                    .iter_mut()
                    .for_each(|joint| joint.limit = (limited && self.one_in(2)).then(|| self.limit()));
            }
        }
        if self.one_in(3) {
            plan.settings.remedies = Remedy::ALL.iter().copied().filter(|_| self.one_in(2)).collect();
            plan.settings.pose_rate =
                (plan.settings.remedies.contains(&Remedy::FixedStep) && self.one_in(4)).then_some(50.0);
        }
        plan.settings.root_inertia = self.one_in(6).then(|| self.between(0.0, 1.0));
        plan.colliders[0].gauge = self.one_in(10);
        plan
    }

    /// The core of [`Self::plan`]. Tests keep seeds for it that once failed, so new draws go in `plan` instead.
    pub fn basic_plan(&mut self) -> Plan {
        let (steps, tangled) = (12 + self.below(12) as u32, self.one_in(2));
        let clock = match self.one_in(4) {
            true => Clock::Uneven((0..steps).map(|_| self.between(-0.005, 0.05).max(0.0)).collect()),
            false => Clock::Steady { fps: [30.0, 60.0, 144.0][self.below(3)], steps },
        };
        let mut plan = Plan::new(self.actor("a", steps, tangled), clock);
        if self.one_in(4) {
            plan.actors.push(Actor { collides_with: vec![0], ..self.actor("b", steps, tangled) });
        }
        let (shape, drift) = (self.shape(), self.vector(0.05));
        let moved = |frame| shape.placed(&glam::DAffine3::from_translation(drift * f64::from(frame)), 1.0);
        let shape = Track::try_from((0..=steps).map(moved).collect::<Vec<_>>()).unwrap();
        plan.colliders.push(SceneCollider { name: "passing".into(), ..SceneCollider::new(shape) });
        plan.events = (0..self.below(3))
            .map(|_| Event { frame: self.below(steps as usize) as u32, action: self.action() })
            .collect();
        plan.settings.model = [Model::Vrm, Model::ThreeVrm, Model::Particle][self.below(3)];
        (plan.settings.scale_radii, plan.settings.scale_forces) = (self.one_in(6), self.one_in(6));
        plan.settings.wind = self.one_in(2).then(|| Wind { amplitude: self.between(0.0, 5.0), ..Wind::default() });
        plan.settings.particle.settling = if self.one_in(4) { 20 } else { 0 };
        plan.settings.particle.dead_zone = self.one_in(2);
        plan.settings.particle.root_history = if self.one_in(3) { RootHistory::Substep } else { RootHistory::Frame };
        plan
    }
}
