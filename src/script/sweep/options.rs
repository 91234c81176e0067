//! From the tables given to `lab.sweep`, `lab.boundary`, `lab.tune` and `lab.optimise` to a [`Study`].

use crate::base::error::{Error, unknown};
use crate::checks::Spec;
use crate::script::arg::{Arg, Options};
use crate::script::checks::Asked;
use crate::script::names::{joint_labels, selected};
use crate::script::recipe::read_draft;
use crate::search::sweep::{
    Axis, Criterion, JointSetting, LimitAngle, MAX_WORLDS, Retime, Solver, Study, Target, Values,
};
use crate::sim::devices::Log;
use crate::sim::lab::Lab;
use crate::sim::plan::{ColliderId, Model, NodeId, Plan};
use mlua::Result;
use std::collections::BTreeSet;

/// The keys of those functions that `lab.simulate` does not have.
const OWN_KEYS: [&str; 13] = [
    "vary",
    "checks",
    "worlds",
    "seed",
    "batch",
    "verify",
    "tolerance",
    "save",
    "figures",
    "rounds",
    "minimise",
    "maximise",
    "target",
];
/// The most joint-steps that one study asks of another engine: some minutes of three-vrm.
const MAX_ENGINE_WORK: f64 = 2e8;

const JOINT_SETTINGS: [(&str, JointSetting); 4] = [
    ("stiffness", JointSetting::Stiffness),
    ("drag", JointSetting::Drag),
    ("gravity", JointSetting::Gravity),
    ("radius", JointSetting::Radius),
];
const LIMIT_ANGLES: [(&str, LimitAngle); 2] = [("limit", LimitAngle::Swing), ("limit_yaw", LimitAngle::Yaw)];
const WHOLE_RUN: [(&str, Target); 7] = [
    ("fps", Target::FrameRate),
    ("model", Target::Model),
    ("force", Target::Force),
    ("velocity", Target::Velocity),
    ("wind", Target::Wind),
    ("speed", Target::Speed),
    ("amplitude", Target::Amplitude),
];
/// The position along each axis, and then the radius.
const COLLIDER_SETTINGS: [&str; 4] = ["collider_x", "collider_y", "collider_z", "collider_radius"];

/// A study as a script wrote it.
pub struct Written {
    pub study: Study,
    /// For each criterion.
    pub asked: Vec<Asked>,
    pub label: Option<String>,
    /// What runs its worlds, if not the lab's own solvers.
    pub engine: Option<String>,
    table: Arg,
}

impl Written {
    /// A range with no `steps` is random, unless `scan` gives it that many. `keys` must be of a snapshot.
    pub fn read(keys: &Options, scan: Option<usize>) -> Result<Self> {
        Self::led_by(None, &keys.require("checks")?, keys, scan)
    }

    /// The same, with a criterion that comes before the `checks`.
    pub fn led_by(
        first: Option<(Criterion, Asked)>,
        checks: &Arg,
        keys: &Options,
        scan: Option<usize>,
    ) -> Result<Self> {
        let draft = read_draft(keys, &Retime::default())?;
        let (plan, vary) = (draft.plan, keys.require::<Arg>("vary")?);
        let axes =
            vary.entries()?.into_iter().map(|(name, table)| axis(&plan, name, &table, scan)).collect::<Result<_>>()?;
        let criteria =
            checks.entries_or_none()?.into_iter().map(|(name, table)| criterion(name.clone(), &name, &table));
        let (criteria, asked) =
            first.map(Ok).into_iter().chain(criteria).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let study = Study { plan, logs: draft.logs, axes, criteria }.validated()?;
        let engine = draft.engine.filter(|engine| engine != crate::sim::engine::OWN);
        Ok(Self { study, asked, label: draft.label, engine, table: keys.whole().clone() })
    }

    /// What steps its worlds.
    pub fn solver<'a>(&'a self, lab: &'a Lab) -> Solver<'a> {
        let engine = self.engine.as_deref().map(|name| (&lab.engines, name));
        Solver { engine, ..Solver::of(&lab.runner, &self.study.plan) }
    }

    /// Ends the scenario as `not_run` if its engine cannot run the study, or would take too long over so many `worlds`.
    pub fn require_engine_for(&self, worlds: usize) -> Result<()> {
        let Some(engine) = &self.engine else { return Ok(()) };
        let (context, work) = (self.table.context(), worlds as f64 * self.study.plan.joint_steps());
        let reason = if work > MAX_ENGINE_WORK {
            format!("{worlds} worlds are {work:.1e} joint-steps, and `{engine}` is given at most {MAX_ENGINE_WORK:e}")
        } else {
            match self.solver(&context.lab).run(self.study.plan.clone()) {
                Err(Error::Unsupported(reason)) => reason,
                run => return Ok(run.map(drop)?),
            }
        };
        Err(context.give_up(&self.table.lua(), &reason))
    }

    /// The plan with the script's functions of time sampled again.
    pub fn motion(&self, retime: &Retime) -> crate::base::error::Result<(Plan, Vec<Log>)> {
        let plan = self.table.options(|keys| {
            OWN_KEYS.into_iter().for_each(|key| drop(keys.arg(key)));
            read_draft(keys, retime).map(|draft| (draft.plan, draft.logs))
        });
        plan.map_err(|error| {
            Error::input(format!("at speed {}", retime.speed), error.to_string().lines().next().unwrap_or_default())
        })
    }
}

fn axis(plan: &Plan, name: String, table: &Arg, scan: Option<usize>) -> Result<Axis> {
    let listed = table.value.as_table().is_some_and(|table| table.raw_len() > 0);
    let read = |keys: &Options| {
        let target = target(plan, &keys.or("set", name.clone())?, keys)?;
        let scale = keys.or("scale", false)? || matches!(target, Target::Speed | Target::Amplitude);
        let values = match target {
            Target::Model => {
                let models: Vec<Model> = if listed { table.read()? } else { keys.require("values")? };
                Values::Grid(models.into_iter().map(|model| model as u8 as f64).collect())
            }
            _ if listed => Values::Grid(table.read()?),
            _ => values(keys, scan)?,
        };
        Ok(Axis { name: name.clone(), target, scale, values })
    };
    if listed { table.with(mlua::Value::Nil).options(read) } else { table.options(read) }
}

fn target(plan: &Plan, setting: &str, keys: &Options) -> Result<Target> {
    let joints = || -> Result<BTreeSet<NodeId>> {
        let labels = plan.actors.iter().enumerate().flat_map(|(actor, source)| {
            joint_labels(&source.rig)
                .into_iter()
                .map(move |(node, label)| (NodeId { actor, node }, plan.qualified(actor, &label)))
        });
        Ok(selected(&keys.arg("bones"), "joint", &labels.collect::<Vec<_>>())?.into_iter().collect())
    };
    if let Some(&(_, setting)) = JOINT_SETTINGS.iter().find(|(name, _)| *name == setting) {
        return Ok(Target::Joints(setting, joints()?));
    }
    if let Some(&(_, angle)) = LIMIT_ANGLES.iter().find(|(name, _)| *name == setting) {
        return Ok(Target::Limit(angle, joints()?));
    }
    if let Some(axis) = COLLIDER_SETTINGS.iter().position(|name| *name == setting) {
        let names: Vec<(ColliderId, String)> = plan.collider_ids().map(|id| (id, plan.collider_name(id))).collect();
        let ids = selected(&keys.arg("colliders"), "collider", &names)?.into_iter().collect();
        return Ok(if axis < 3 { Target::ColliderShift(axis, ids) } else { Target::ColliderRadius(ids) });
    }
    WHOLE_RUN.into_iter().find(|(name, _)| *name == setting).map(|(_, target)| target).ok_or_else(|| {
        let known = JOINT_SETTINGS.map(|(name, _)| name).into_iter().chain(WHOLE_RUN.map(|(name, _)| name));
        keys.error(
            unknown("setting", setting, known.chain(COLLIDER_SETTINGS).chain(LIMIT_ANGLES.map(|(name, _)| name)))
                + "; under a name of your own, give it as `set`",
        )
    })
}

fn values(keys: &Options, scan: Option<usize>) -> Result<Values> {
    if let Some(values) = keys.get("values")? {
        return Ok(Values::Grid(values));
    }
    let (from, to, log): (f64, f64, bool) = (keys.require("from")?, keys.require("to")?, keys.or("log", false)?);
    if from >= to || log && from <= 0.0 {
        return Err(keys.error("`from` must be below `to` and, with `log`, above 0"));
    }
    match keys.get::<u32>("steps")?.map(|steps| steps as usize).or(scan) {
        None => Ok(Values::Random { from, to, log }),
        Some(steps @ 2..=MAX_WORLDS) => Ok(Values::Grid(
            (0..steps).map(|step| Values::between(from, to, log, step as f64 / (steps - 1) as f64)).collect(),
        )),
        Some(_) => Err(keys.arg("steps").error(format!("it must lie from 2 to {MAX_WORLDS}"))),
    }
}

/// The check that `table` describes. It is of the kind `usual`, unless it says otherwise.
pub fn criterion(name: String, usual: &str, table: &Arg) -> Result<(Criterion, Asked)> {
    let kind = table.entries()?.get("check").map_or(Ok(usual.to_owned()), Arg::read)?;
    if !Spec::KINDS.contains(&kind.as_str()) {
        let hint = "; under a name of your own, give it as `check`";
        return Err(table.error(unknown("check", &kind, Spec::KINDS.iter().copied()) + hint));
    }
    let asked = Asked::read(&kind, table, &["check"])?;
    let reference = asked.reference.as_ref().map(|run| run.trajectory.clone());
    Ok((Criterion { name, spec: asked.spec.clone(), reference }, asked))
}
