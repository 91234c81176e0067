//! Running a plan in another engine, through an adapter in a process of its own.
//!
//! The lab poses the avatar and the engine moves its springs, so an adapter knows nothing of clips, IK or scripts.

mod builtin;
mod child;
mod contacts;
mod launch;
mod needs;
mod parcel;
mod play;
mod protocol;
mod session;

pub use builtin::{BuiltinEngine, THREE_VRM, installed};
pub use launch::{PYTHON_TEMPLATE, words_of};

use crate::base::error::{Error, Result, Warning, unknown};
use crate::sim::bake::{Baked, bake};
use crate::sim::plan::{NodeId, Plan};
use crate::sim::run::Run;
use crate::trajectories::{Engine, Reset, Stepping};
use play::Player;
use session::Session;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What a script calls the lab's own solvers, to compare with them under `--engine`.
pub const OWN: &str = "springlab";

/// The adapters that one command may start, and those that are running. They end when it is dropped.
pub struct Engines {
    /// The one that the user named on the command line.
    named: Option<String>,
    patience_s: u32,
    idle: Mutex<Vec<Session>>,
}

impl fmt::Debug for Engines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engines").field("named", &self.named).finish_non_exhaustive()
    }
}

impl Default for Engines {
    fn default() -> Self {
        Self { named: None, patience_s: Self::USUAL_PATIENCE_S, idle: Mutex::default() }
    }
}

impl Engines {
    /// How many seconds an adapter may take over one line.
    pub const USUAL_PATIENCE_S: u32 = 20;

    /// Allows `named` besides the built-in engines, and starts it, so that one that cannot start is reported once.
    pub fn new(named: Option<&str>, patience_s: u32) -> Result<Self> {
        let engines = Self { named: named.filter(|name| *name != OWN).map(Into::into), patience_s, ..Self::default() };
        let first = engines.named().map(|name| engines.session(name)).transpose()?;
        engines.idle().extend(first);
        Ok(engines)
    }

    /// The engine that runs what names no other.
    pub fn named(&self) -> Option<&str> {
        self.named.as_deref()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Session>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn session(&self, name: &str) -> Result<Session> {
        // A script or a repro file must not be able to start a program of its choosing.
        if BuiltinEngine::named(name)?.is_none() && Some(name) != self.named() {
            let cause = unknown("engine", name, BuiltinEngine::NAMES.into_iter().chain([OWN]).chain(self.named()));
            return Err(Error::input("engine", format!("{cause}. Any other must be given with --engine")));
        }
        let waiting = self.idle().extract_if(.., |session| session.name == name).next();
        waiting.map_or_else(
            || Session::start(name, launch::command(name)?, Duration::from_secs(self.patience_s.into())),
            Ok,
        )
    }

    /// Runs `plan` in the engine called `name`; [`Error::Unsupported`] if it lacks something that the plan needs.
    pub fn run(&self, name: &str, plan: Arc<Plan>) -> Result<Run> {
        let mut session = self.session(name)?;
        let run = run(&mut session, plan);
        self.idle().extend((!session.broken).then_some(session));
        run
    }
}

fn run(session: &mut Session, plan: Arc<Plan>) -> Result<Run> {
    let Baked { mut recorder, mut warnings, .. } = bake(&plan)?;
    if let Some(what) = needs::lacking(&plan, &session.hello.supports).or_else(|| parcel::uncarried(&plan)) {
        return Err(session.lacks(&what));
    }
    let known = || needs::FEATURES.iter().map(|(name, ..)| *name).chain([needs::BARE_FILES]);
    let strange = session.hello.supports.iter().filter(|name| !known().any(|known| known == *name));
    warnings.extend(strange.map(|name| Warning::new(&session.hello.name, unknown("feature", name, known()))));
    warnings.extend(
        needs::ignored_limits(&plan, &session.hello.supports).map(|text| Warning::new(&session.hello.name, text)),
    );

    let out = &mut recorder.trajectory;
    out.world = out.rigid.clone();
    out.engine = Some(Engine { name: session.name.clone(), title: session.hello.name.clone() });
    for stepping in out.stepping.iter_mut().flatten() {
        // What the engine makes of a frame's time is its own affair.
        let reset = stepping.reset.filter(|reset| *reset == Reset::Asked);
        *stepping = Stepping { frame_s: stepping.frame_s, paused: stepping.paused, reset, ..Stepping::default() };
    }
    let mut frames = out.frames.len();
    for actor in 0..plan.actors.len() {
        let carried =
            collider_nodes(&plan).zip(&recorder.carriers).enumerate().filter_map(|(index, (node, carrier))| {
                node.filter(|node| node.actor == actor && carrier.is_some()).map(|node| (index, node.node))
            });
        let mut player = Player::load(session, &plan, actor)?;
        frames = frames.min(player.play(out, &carried.collect::<Vec<_>>())?);
        warnings.append(&mut player.warnings);
    }
    out.world.truncate(frames * out.bones.len());
    out.contacts.iter_mut().for_each(|contacts| contacts.truncate(out.world.len()));
    let trajectory = Arc::new(recorder.finish(frames));
    Ok(Run {
        plan,
        digest: trajectory.digest(),
        trajectory,
        backends: vec!["engine"],
        comparisons: Vec::new(),
        warnings,
    })
}

/// The node of each of a trajectory's colliders.
fn collider_nodes(plan: &Plan) -> impl Iterator<Item = Option<NodeId>> {
    let own = plan.actors.iter().enumerate().flat_map(|(actor, source)| {
        source.rig.colliders.iter().map(move |collider| Some(NodeId { actor, node: collider.node }))
    });
    own.chain(plan.colliders.iter().map(|collider| collider.node))
}
