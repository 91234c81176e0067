//! A run as plain data. Scripts, sweeps, shrinking, repro files and other engines all start from a [`Plan`].

mod actor;
#[cfg(test)]
pub(crate) mod arbitrary;
mod departure;
mod event;
mod model;
mod reading;
mod remedy;
mod settings;
mod track;
#[cfg(feature = "cli")]
mod trim;

pub use actor::{Actor, ClipPlay, NodeMotion, Poser, Velocity};
pub use departure::Departure;
pub use event::{Action, ColliderId, Event, JointChange};
pub use model::{Kernel, Model, ModelTraits};
pub use remedy::Remedy;
pub use settings::{ParticleSettings, RootHistory, Settings, Wind};
pub use track::{Clock, Track};
#[cfg(feature = "cli")]
pub use trim::keep_in_plan;

use crate::avatar::rig::Shape;
use crate::base::fault::Faults;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The most steps in one run: over four hours at 60 fps.
pub const MAX_FRAMES: u32 = 1_000_000;

/// Everything that decides a run's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The avatars and their motion.
    pub actors: Vec<Actor>,
    /// Colliders besides the avatars' own.
    pub colliders: Vec<SceneCollider>,
    /// The frames and their step lengths.
    pub clock: Clock,
    /// Those on one frame act in listed order.
    pub events: Vec<Event>,
    /// The model and its settings.
    pub settings: Settings,
    /// The bugs that are switched on.
    pub faults: Faults,
    /// Whether the trajectory has a `human:` row for each humanoid bone.
    pub humanoid: bool,
}

/// A node of one actor's rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId {
    /// Index into [`Plan::actors`].
    pub actor: usize,
    /// Index into that actor's nodes.
    pub node: usize,
}

/// A chain of one actor's rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChainId {
    /// Index into [`Plan::actors`].
    pub actor: usize,
    /// Index into that actor's chains.
    pub chain: usize,
}

/// A collider that the scenario adds. It acts after the chain's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneCollider {
    /// What scripts and reports call it.
    pub name: String,
    /// In the world, or in the frame of `node`. Its kind, and `inside`, are the same on every frame.
    pub shape: Track<Shape>,
    /// The node that carries it.
    pub node: Option<NodeId>,
    /// The chains that it acts on; all of them if `None`.
    pub hits: Option<Vec<ChainId>>,
    /// Whether it acts until an event says otherwise.
    pub enabled: bool,
    /// Whether it only measures: checks see it as they see any collider, and it pushes nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gauge: bool,
}

impl SceneCollider {
    /// `shape`, fixed in the world and acting on every chain, with no name yet.
    pub fn new(shape: Track<Shape>) -> Self {
        Self { name: String::new(), shape, node: None, hits: None, enabled: true, gauge: false }
    }
}

impl Plan {
    /// One actor, with default settings and nothing else.
    pub fn new(actor: Actor, clock: Clock) -> Self {
        Self {
            actors: vec![actor],
            colliders: Vec::new(),
            clock,
            events: Vec::new(),
            settings: Settings::default(),
            faults: Faults::default(),
            humanoid: false,
        }
    }

    /// Every collider, in the order in which a trajectory lists them.
    pub fn collider_ids(&self) -> impl Iterator<Item = ColliderId> + '_ {
        let own = |(actor, source): (usize, &Actor)| {
            (0..source.rig.colliders.len()).map(move |collider| ColliderId::Own { actor, collider })
        };
        self.actors.iter().enumerate().flat_map(own).chain((0..self.colliders.len()).map(ColliderId::Scene))
    }

    /// What scripts and trajectories call a collider.
    pub fn collider_name(&self, id: ColliderId) -> String {
        match id {
            ColliderId::Own { actor, collider } => {
                self.qualified(actor, &self.actors[actor].rig.colliders[collider].name)
            }
            ColliderId::Scene(index) => self.colliders[index].name.clone(),
        }
    }

    /// Every scale that a node or a root ever has.
    pub fn scales(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.actors.iter().flat_map(|actor| {
            let at_rest = actor.rig.nodes.iter().map(|node| node.rest.scale);
            let animated = actor.nodes.values().flat_map(|motion| &motion.scale).flat_map(|track| track.values());
            at_rest.chain(animated.copied()).chain(actor.root.values().iter().map(|root| root.scale))
        })
    }

    /// The most rows that its trajectory can have on a frame.
    pub fn rows_in_a_frame(&self) -> usize {
        let rigs = self.actors.iter().map(|actor| &actor.rig);
        rigs.map(|rig| rig.joint_count() + rig.chains.len() + if self.humanoid { rig.humanoid.len() } else { 0 }).sum()
    }

    /// Its joints times its steps or substeps: the measure of its work.
    pub fn joint_steps(&self) -> f64 {
        let steps = match self.settings.substep_rate() {
            Some(rate) => (self.clock.times().last().unwrap_or(&0.0) * rate).round(),
            None => self.clock.steps().into(),
        };
        steps * self.actors.iter().map(|actor| actor.rig.joint_count()).sum::<usize>() as f64
    }

    /// What a trajectory calls one of an actor's bones, chains or colliders: `<actor>/<name>` if there are several actors.
    pub fn qualified(&self, actor: usize, name: &str) -> String {
        if self.actors.len() > 1 { format!("{}/{name}", self.actors[actor].name) } else { name.to_owned() }
    }
}
