//! From the table given to `lab.simulate` to a [`Plan`]. Nothing is run here.

use super::actor::read_actor;
use super::arg::{Arg, Options};
use super::events::read_scene;
use super::names::find_actor;
use super::timeline::{ScriptClock, read_clock};
use crate::base::fault::Faults;
use crate::search::sweep::Retime;
use crate::sim::devices::{Devices, Log};
use crate::sim::plan::{Model, Plan, Remedy, Settings, Wind};
use glam::DVec3;
use mlua::Result;

/// The table given to `lab.simulate`, kept so that its functions of time can be sampled again.
#[derive(Clone)]
pub(super) struct Recipe(Arg);

/// A plan, and what the script said about it that is no part of the physics.
pub(super) struct Draft {
    /// What to run.
    pub plan: Plan,
    /// The engine to run it on, if not our own solvers.
    pub engine: Option<String>,
    /// What reports call the run.
    pub label: Option<String>,
    /// What each driven avatar's devices did.
    pub logs: Vec<Log>,
}

impl Recipe {
    /// Keeps `table` as it is now.
    pub fn new(table: &Arg) -> Result<Self> {
        table.snapshot().map(Self)
    }

    /// Samples it.
    pub fn draft(&self, retime: &Retime) -> Result<Draft> {
        self.0.options(|keys| read_draft(keys, retime))
    }
}

/// Reads the keys of `lab.simulate` from a table that may have others too.
pub(super) fn read_draft(keys: &Options, retime: &Retime) -> Result<Draft> {
    let timeline = ScriptClock::new(read_clock(keys)?, retime);
    let mut plan = Plan {
        actors: Vec::new(),
        colliders: Vec::new(),
        clock: timeline.clock.clone(),
        events: Vec::new(),
        settings: read_settings(keys, retime.model)?,
        faults: keys.arg("faults").read::<Faults>()?,
        humanoid: keys.or("humanoid", false)?,
    };
    let devices = read_actors(keys, &timeline, &mut plan)?;
    read_scene(keys, &timeline, &mut plan)?;
    let mut logs = Vec::new();
    for (actor, devices) in devices.iter().enumerate().filter(|(_, devices)| !devices.is_empty()) {
        logs.push(devices.drive(&mut plan, actor, &timeline.times)?);
        plan.humanoid |= !plan.actors[actor].rig.humanoid.is_empty();
    }
    let engine = keys.get("engine")?.or_else(|| keys.whole().context().lab.engine.clone());
    Ok(Draft { plan, engine, label: keys.get("label")?, logs })
}

fn read_settings(keys: &Options, model: Option<Model>) -> Result<Settings> {
    let default = Settings::of(model.or(keys.arg_or_param("model")?.read()?).unwrap_or_default());
    let switch = |(name, on): (String, Arg)| Ok((name.parse().map_err(|cause| on.error(cause))?, on.read()?));
    let departures = keys.arg("departures").given().map(Arg::entries).transpose()?.unwrap_or_default();
    let remedies = keys.arg_or_param("remedies")?.one_or_many()?;
    let wind = |keys: &Options| {
        let calm = Wind::default();
        Ok(Wind {
            amplitude: keys.require("amplitude")?,
            direction: keys.or::<DVec3>("direction", calm.direction)?,
            frequency: keys.or("frequency", calm.frequency)?,
            phase: keys.or("phase", calm.phase)?,
        })
    };
    Ok(Settings {
        model: default.model,
        departures: departures.into_iter().map(switch).collect::<Result<_>>()?,
        remedies: remedies.iter().map(remedies_in).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect(),
        step_rate: keys.get("step_rate")?,
        pose_rate: keys.get("pose_rate")?,
        teleport_distance: keys.get("teleport_distance")?,
        root_inertia: keys.get("root_inertia")?,
        scale_radii: keys.or("scale_radii", default.scale_radii)?,
        scale_forces: keys.or("scale_forces", default.scale_forces)?,
        default_drag: keys.or("default_drag", default.default_drag)?,
        particle: keys.arg("particle").overriding(&default.particle)?,
        wind: keys.arg("wind").given().map(|table| table.options(wind)).transpose()?,
    })
}

/// A name or, as `--set` gives them, several between commas.
fn remedies_in(names: &Arg) -> Result<Vec<Remedy>> {
    names.read::<String>()?.split(',').map(|name| name.trim().parse().map_err(|cause| names.error(cause))).collect()
}

/// One avatar's keys stand in the table itself; several have a table each, under `avatars`. Gives their devices.
fn read_actors(keys: &Options, timeline: &ScriptClock, plan: &mut Plan) -> Result<Vec<Devices>> {
    let Some(tables) = keys.get::<Vec<Arg>>("avatars")? else {
        let (actor, devices) = read_actor(keys, timeline, plan)?;
        plan.actors = vec![actor];
        return Ok(vec![devices]);
    };
    if tables.is_empty() {
        return Err(keys.arg("avatars").error("the list is empty"));
    }
    let (mut partners, mut devices) = (Vec::new(), Vec::new());
    for table in &tables {
        table.options(|keys| {
            let (mut actor, own) = read_actor(keys, timeline, plan)?;
            devices.push(own);
            actor.name = keys.or("name", format!("avatar{}", plan.actors.len() + 1))?;
            if plan.actors.iter().any(|other| other.name == actor.name) {
                return Err(keys.error(format!("the run already has an avatar called `{}`", actor.name)));
            }
            plan.actors.push(actor);
            partners.push(keys.arg("collides_with").one_or_many()?);
            Ok(())
        })?;
    }
    for (actor, names) in partners.iter().enumerate() {
        plan.actors[actor].collides_with = names.iter().map(|name| find_actor(plan, name)).collect::<Result<_>>()?;
    }
    Ok(devices)
}
