//! From the tables given to `lab.sweep`, `lab.boundary` and `lab.tune` to a [`Study`].

use crate::base::error::unknown;
use crate::checks::Spec;
use crate::script::arg::{Arg, Options};
use crate::script::checks::Asked;
use crate::script::names::{joint_labels, selected};
use crate::script::recipe::read_draft;
use crate::script::timeline::Retime;
use crate::search::sweep::{Axis, Criterion, JointSetting, LimitAngle, MAX_WORLDS, Study, Target, Values};
use crate::sim::devices::Log;
use crate::sim::plan::{Clock, ColliderId, NodeId, Plan};
use mlua::Result;
use std::collections::BTreeSet;

/// The keys of the three functions that `lab.simulate` does not have.
const OWN_KEYS: [&str; 8] = ["vary", "checks", "worlds", "seed", "batch", "verify", "tolerance", "save"];

const JOINT_SETTINGS: [(&str, JointSetting); 4] = [
    ("stiffness", JointSetting::Stiffness),
    ("drag", JointSetting::Drag),
    ("gravity", JointSetting::Gravity),
    ("radius", JointSetting::Radius),
];
const LIMIT_ANGLES: [(&str, LimitAngle); 2] = [("limit", LimitAngle::Swing), ("limit_yaw", LimitAngle::Yaw)];
const WHOLE_RUN: [(&str, Target); 5] = [
    ("force", Target::Force),
    ("velocity", Target::Velocity),
    ("wind", Target::Wind),
    ("speed", Target::Speed),
    ("amplitude", Target::Amplitude),
];
const COLLIDER_RADIUS: &str = "collider_radius";

/// A study as a script wrote it.
pub struct Written {
    pub study: Study,
    /// For each criterion.
    pub asked: Vec<Asked>,
    pub label: Option<String>,
    table: Arg,
}

impl Written {
    /// A range with no `steps` is random, unless `scan` gives it that many. `keys` must be of a snapshot.
    pub fn read(keys: &Options, scan: Option<usize>) -> Result<Self> {
        let draft = read_draft(keys, &Retime::default())?;
        if let Some(engine) = draft.engine.filter(|engine| engine != crate::sim::engine::OWN) {
            let reason = format!("many worlds are run by the lab's own solvers, not by `{engine}`");
            return Err(keys.whole().context().give_up(&keys.whole().lua(), &reason));
        }
        let (plan, vary, checks) = (draft.plan, keys.require::<Arg>("vary")?, keys.require::<Arg>("checks")?);
        let axes =
            vary.entries()?.into_iter().map(|(name, table)| axis(&plan, name, &table, scan)).collect::<Result<_>>()?;
        let criteria = checks.entries()?.into_iter().map(|(name, table)| criterion(name, &table));
        let (criteria, asked) = criteria.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let study = Study { plan, logs: draft.notes.logs, axes, criteria }.validated()?;
        Ok(Self { study, asked, label: draft.label, table: keys.whole().clone() })
    }

    /// The plan with the script's functions of time sampled again, `speed` times faster, on `clock` or else its own.
    pub fn motion(&self, speed: f64, clock: Option<Clock>) -> crate::base::error::Result<(Plan, Vec<Log>)> {
        let plan = self.table.options(|keys| {
            OWN_KEYS.into_iter().for_each(|key| drop(keys.arg(key)));
            read_draft(keys, &Retime { speed, clock }).map(|draft| (draft.plan, draft.notes.logs))
        });
        plan.map_err(|error| {
            crate::base::error::Error::input(
                format!("at speed {speed}"),
                error.to_string().lines().next().unwrap_or_default(),
            )
        })
    }
}

fn axis(plan: &Plan, name: String, table: &Arg, scan: Option<usize>) -> Result<Axis> {
    let listed = table.value.as_table().is_some_and(|table| table.raw_len() > 0);
    let read = |keys: &Options| {
        let target = target(plan, &keys.or("set", name.clone())?, keys)?;
        let scale = keys.or("scale", false)? || matches!(target, Target::Speed | Target::Amplitude);
        let values = if listed { Values::Grid(table.read()?) } else { values(keys, scan)? };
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
    if setting == COLLIDER_RADIUS {
        let names: Vec<(ColliderId, String)> = plan.collider_ids().map(|id| (id, plan.collider_name(id))).collect();
        return Ok(Target::ColliderRadius(selected(&keys.arg("colliders"), "collider", &names)?.into_iter().collect()));
    }
    WHOLE_RUN.into_iter().find(|(name, _)| *name == setting).map(|(_, target)| target).ok_or_else(|| {
        let known = JOINT_SETTINGS.map(|(name, _)| name).into_iter().chain(WHOLE_RUN.map(|(name, _)| name));
        keys.error(
            unknown("setting", setting, known.chain([COLLIDER_RADIUS]).chain(LIMIT_ANGLES.map(|(name, _)| name)))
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

fn criterion(name: String, table: &Arg) -> Result<(Criterion, Asked)> {
    let kind = table.entries()?.get("check").map_or(Ok(name.clone()), Arg::read)?;
    if !Spec::KINDS.contains(&kind.as_str()) {
        let hint = "; under a name of your own, give it as `check`";
        return Err(table.error(unknown("check", &kind, Spec::KINDS.iter().copied()) + hint));
    }
    let asked = Asked::read(&kind, table, &["check"])?;
    let reference = asked.reference.as_ref().map(|run| run.trajectory.clone());
    Ok((Criterion { name, spec: asked.spec.clone(), reference }, asked))
}
