//! A run as plain data. Scripts, sweeps, shrinking, repro files and other engines all start from a [`Plan`].

mod actor;
mod event;
mod settings;

pub use actor::{Actor, ClipPlay, Poser};
pub use event::{Action, Event, JointChange};
pub use inner::{ChainId, Clock, ColliderId, MAX_FRAMES, NodeId, NodeMotion, RootHistory, Track, Velocity};
pub use settings::{Model, ParticleSettings, Settings, Wind};

use super::mirror::{Mirror, frozen, shared};
use super::rig::Shape;
use crate::base::error::{At, Result};
use crate::base::fault::Faults;
use crate::sim::plan as inner;
use serde::{Deserialize, Serialize};

shared!(ChainId, Clock, ColliderId, Faults, NodeId, RootHistory, Velocity);

impl<Inner, Outer: Mirror<Inner>> Mirror<Track<Inner>> for Track<Outer> {
    fn inward_over(&self, _: Option<&Track<Inner>>) -> Track<Inner> {
        self.map(Outer::inward)
    }

    fn outward(inner: &Track<Inner>) -> Result<Self> {
        inner.values().iter().map(Outer::outward).collect::<Result<Vec<_>>>()?.try_into().at("track")
    }
}

frozen! {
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
    from |it| inner::Plan::new(inner::Actor::new(crate::avatar::rig::Rig::default()), it.clock.clone());
}

frozen! {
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
    }
    from |it| inner::SceneCollider::new(it.shape.inward());
}

impl Plan {
    /// One actor, with default settings and nothing else.
    pub fn new(actor: Actor, clock: Clock) -> Self {
        let (colliders, events, settings, faults) = Default::default();
        Self { actors: vec![actor], colliders, clock, events, settings, faults, humanoid: false }
    }

    /// Every collider, in the order in which a trajectory lists them.
    pub fn collider_ids(&self) -> impl Iterator<Item = ColliderId> + '_ {
        Vec::from_iter(self.inward().collider_ids()).into_iter()
    }

    /// What scripts and trajectories call a collider.
    pub fn collider_name(&self, id: ColliderId) -> String {
        self.inward().collider_name(id)
    }

    /// Its joints times its steps or, under `particle`, its substeps: the measure of its work.
    pub fn joint_steps(&self) -> f64 {
        self.inward().joint_steps()
    }

    /// What a trajectory calls one of an actor's bones, chains or colliders: `<actor>/<name>` if there are several actors.
    pub fn qualified(&self, actor: usize, name: &str) -> String {
        self.inward().qualified(actor, name)
    }
}
