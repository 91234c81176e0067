//! From the tables given to `lab.sweep`, `lab.boundary` and `lab.tune` to a [`Study`].

use crate::base::error::unknown;
use crate::checks::Spec;
use crate::script::arg::{Arg, Options};
use crate::script::checks::read_spec;
use crate::script::names::{joint_labels, selected};
use crate::script::recipe::read_draft;
use crate::script::run::ScriptRun;
use crate::script::timeline::Retime;
use crate::search::sweep::{Axis, Criterion, JointSetting, MAX_WORLDS, Study, Target, Values};
use crate::sim::plan::{ColliderId, NodeId, Plan};
use mlua::Result;

/// The keys of the three functions that `lab.simulate` does not have.
const OWN_KEYS: [&str; 8] = ["vary", "checks", "worlds", "seed", "batch", "verify", "tolerance", "save"];

const JOINT_SETTINGS: [(&str, JointSetting); 4] = [
    ("stiffness", JointSetting::Stiffness),
    ("drag", JointSetting::Drag),
    ("gravity", JointSetting::Gravity),
    ("radius", JointSetting::Radius),
];
const WHOLE_RUN: [(&str, Target); 4] = [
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
    pub handling: Vec<Handling>,
    pub label: Option<String>,
    table: Arg,
}

/// What becomes of a criterion's verdict.
pub struct Handling {
    pub known_failure: Option<String>,
    pub record: bool,
    pub reference: Option<ScriptRun>,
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
        let criteria = checks.entries()?.into_iter().map(|(name, table)| criterion(&plan, name, &table));
        let (criteria, handling) = criteria.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let study = Study { plan, axes, criteria }.validated()?;
        Ok(Self { study, handling, label: draft.label, table: keys.whole().clone() })
    }

    /// The plan with the script's functions of time sampled again, `speed` times faster.
    pub fn motion(&self, speed: f64) -> crate::base::error::Result<Plan> {
        let plan = self.table.options(|keys| {
            OWN_KEYS.into_iter().for_each(|key| drop(keys.arg(key)));
            Ok(read_draft(keys, &Retime { speed, ..Retime::default() })?.plan)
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
    if let Some(&(_, setting)) = JOINT_SETTINGS.iter().find(|(name, _)| *name == setting) {
        let labels = plan.actors.iter().enumerate().flat_map(|(actor, source)| {
            joint_labels(&source.rig)
                .into_iter()
                .map(move |(node, label)| (NodeId { actor, node }, plan.qualified(actor, &label)))
        });
        return Ok(Target::Joints(
            setting,
            selected(&keys.arg("bones"), "joint", &labels.collect::<Vec<_>>())?.into_iter().collect(),
        ));
    }
    if setting == COLLIDER_RADIUS {
        let names: Vec<(ColliderId, String)> = plan.collider_ids().map(|id| (id, plan.collider_name(id))).collect();
        return Ok(Target::ColliderRadius(selected(&keys.arg("colliders"), "collider", &names)?.into_iter().collect()));
    }
    WHOLE_RUN.into_iter().find(|(name, _)| *name == setting).map(|(_, target)| target).ok_or_else(|| {
        let known = JOINT_SETTINGS.map(|(name, _)| name).into_iter().chain(WHOLE_RUN.map(|(name, _)| name));
        keys.error(
            unknown("setting", setting, known.chain([COLLIDER_RADIUS]))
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

fn criterion(plan: &Plan, name: String, table: &Arg) -> Result<(Criterion, Handling)> {
    let kind = table.entries()?.get("check").map_or(Ok(name.clone()), Arg::read)?;
    let Some(mut spec) = Spec::of_kind(&kind) else {
        let hint = "; under a name of your own, give it as `check`";
        return Err(table.error(unknown("check", &kind, Spec::KINDS.iter().copied()) + hint));
    };
    if let Spec::Sag(sag) = &mut spec {
        sag.settings = plan.settings.clone();
    }
    let reference_key = spec.reference_key();
    let (spec, rest) =
        read_spec(&spec, table, &[&["check", "known_failure", "record"], reference_key.as_slice()].concat())?;
    let handling = rest.options(|keys| {
        keys.arg("check");
        let reference = reference_key.map(|key| keys.require(key)).transpose()?;
        Ok(Handling { known_failure: keys.get("known_failure")?, record: keys.or("record", true)?, reference })
    })?;
    let reference = handling.reference.as_ref().map(|run: &ScriptRun| run.trajectory.clone());
    Ok((Criterion { name, spec, reference }, handling))
}
