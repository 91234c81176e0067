//! What a report keeps of a run.

use super::Attachment;
use crate::base::error::{Result, Warning};
use crate::base::verdict::{Verdict, amount};
use crate::checks::cloth::{ClippedFrame, Outfit};
use crate::sim::plan::{Departure, Kernel, Plan, Settings};
use crate::sim::run::Run;
use crate::trajectories::{Digest, Trajectory};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::sync::Arc;

/// A run, or a trajectory that was read. `plan`, `trajectory`, `ghost` and `meshes` are let go by `report::condense`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunRecord {
    /// The solver model; for a trajectory from elsewhere, what it is known by.
    pub model: String,
    /// The solvers or engine that ran it.
    pub backends: Vec<String>,
    /// That engine, as `--engine` names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// The trajectory's digest.
    pub digest: Digest,
    /// The script line that started it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What tells it from the scenario's other runs, such as `walk`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Recorded frames, frame 0 included.
    #[serde(default)]
    pub frames: usize,
    /// Frames in a second, on average.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
    /// Rows in each frame.
    #[serde(default)]
    pub bones: usize,
    /// The settings that bear on its model, by name.
    #[serde(default)]
    pub settings: Map<String, Value>,
    /// The faults that were on.
    #[serde(default)]
    pub faults: Vec<String>,
    /// What was skipped or assumed.
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// One verdict for each backend that was, or should have been, compared.
    #[serde(default)]
    pub comparisons: Vec<Verdict>,
    /// The motion as the 3D player reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Attachment>,
    /// An earlier state of the same avatar, as an index into the scenario's runs. The player shows the two side by side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<usize>,
    /// Whether its scene holds an avatar's mesh, which may be someone's to license.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_mesh: bool,
    /// The meshes that the player is to show.
    #[serde(skip)]
    pub meshes: Vec<WornMesh>,
    /// What was run.
    #[serde(skip)]
    pub plan: Option<Arc<Plan>>,
    /// What it recorded.
    #[serde(skip)]
    pub trajectory: Option<Arc<Trajectory>>,
    /// What the player shows beside it, in place of the rigid-follow pose.
    #[serde(skip)]
    pub ghost: Option<Ghost>,
}

/// An actor's mesh, for the player.
#[derive(Clone)]
pub struct WornMesh {
    pub actor: usize,
    pub outfit: Arc<Outfit>,
    /// The frames on which its clipping is known already, in order.
    pub measured: Vec<ClippedFrame>,
}

impl std::fmt::Debug for WornMesh {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the mesh of actor {}", self.actor)
    }
}

/// A second trajectory for the player. Bones are matched by label, and frames by number.
/// In `report.json` it is its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ghost {
    /// For the legend, such as `baseline`.
    pub label: String,
    /// Its motion, which is empty once the report has been condensed.
    #[serde(skip)]
    pub trajectory: Arc<Trajectory>,
}

impl RunRecord {
    /// A trajectory that no plan of ours made.
    pub fn of_trajectory(model: &str, trajectory: Arc<Trajectory>) -> Self {
        Self::bare(model, trajectory.digest(), trajectory)
    }

    /// Has the player show the mesh of each of its avatars that has one.
    pub fn show_meshes(&mut self) -> Result<()> {
        let actors =
            self.plan.iter().flat_map(|plan| plan.actors.iter().enumerate()).filter(|_| self.meshes.is_empty());
        let mut meshes = Vec::new();
        for (actor, source) in actors {
            meshes.extend(Outfit::of(&source.rig, None)?.map(|outfit| WornMesh {
                actor,
                outfit,
                measured: Vec::new(),
            }));
        }
        self.meshes.extend(meshes);
        Ok(())
    }

    /// What the player calls it, as its scenario's `index`-th run: `run 2 (walk) at 60 fps`.
    pub fn name(&self, index: usize) -> String {
        let rate = self.fps.map(|fps| amount(fps, "fps"));
        let label = self.label.as_ref().filter(|&label| Some(label) != rate.as_ref());
        let parts = [label.map(|label| format!(" ({label})")), rate.map(|rate| format!(" at {rate}"))];
        format!("run {}{}", index + 1, parts.into_iter().flatten().collect::<String>())
    }

    fn bare(model: &str, digest: Digest, trajectory: Arc<Trajectory>) -> Self {
        let (frames, bones) = (trajectory.frames.len(), trajectory.bones.len());
        let rate = |last: usize| {
            f64::from(trajectory.frames[last] - trajectory.frames[0]) / (trajectory.times[last] - trajectory.times[0])
        };
        let fps = frames.checked_sub(1).map(rate).filter(|fps| fps.is_finite());
        Self { model: model.to_owned(), digest, frames, fps, bones, trajectory: Some(trajectory), ..Self::default() }
    }
}

impl From<&Run> for RunRecord {
    fn from(run: &Run) -> Self {
        let engine = run.trajectory.engine.as_ref();
        Self {
            backends: engine
                .map_or_else(|| run.backends.iter().map(ToString::to_string).collect(), |it| vec![it.title.clone()]),
            engine: engine.map(|it| it.name.clone()),
            settings: named(&run.plan.settings),
            faults: run.plan.faults.iter().map(|fault| fault.to_string()).collect(),
            warnings: run.warnings.clone(),
            comparisons: run.comparisons.iter().cloned().map(super::without_non_finite).collect(),
            plan: Some(run.plan.clone()),
            ..Self::bare(run.plan.settings.model.name(), run.digest.clone(), run.trajectory.clone())
        }
    }
}

/// The settings as one flat list, without those that are unset or that the model ignores.
fn named(settings: &Settings) -> Map<String, Value> {
    let Ok(Value::Object(all)) = serde_json::to_value(settings) else { return Map::new() };
    let mut named = Map::new();
    for (name, value) in all.into_iter().filter(|(name, _)| name != "model" && name != "departures") {
        match value {
            Value::Object(particle) if name == "particle" => {
                named.extend(particle.into_iter().filter(|_| settings.model.traits().kernel == Kernel::Particle));
            }
            value => named.extend([(name, value)]),
        }
    }
    let in_force = Departure::ALL.iter().filter(|&&it| settings.departs(it) || settings.departures.contains_key(&it));
    named.extend(in_force.map(|&departure| (departure.name().into(), settings.departs(departure).into())));
    named.retain(|_, value| !value.is_null());
    named
}
