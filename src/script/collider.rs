//! `lab.sphere`, `lab.capsule` and `lab.plane`.

use super::arg::{Arg, FromArg, Options};
use super::names::{chains_matching, find_plan_node};
use super::object::define;
use super::timeline::ScriptClock;
use super::values::{NonNegative, UnitVector};
use crate::avatar::rig::{Shape, ShapeKind};
use crate::sim::plan::{Plan, SceneCollider, Track};
use glam::DVec3;
use mlua::{Lua, Result, Table, UserData, Value};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A collider as the script described it. Each of its measures is a constant or a function of time.
#[derive(Clone)]
pub(super) struct ScriptCollider(Rc<Description>);

struct Description {
    kind: ShapeKind,
    measures: BTreeMap<&'static str, Arg>,
    inside: bool,
    gauge: bool,
    name: Option<String>,
    node: Arg,
    hits: Arg,
}

impl UserData for ScriptCollider {}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    ShapeKind::ALL.iter().try_for_each(|&kind| {
        define(lua, lab, kind.name(), move |lua, table: Value| {
            Arg::new(lua, kind.name(), table).options(|keys| Ok(ScriptCollider(Description::read(kind, keys)?.into())))
        })
    })
}

impl Description {
    fn read(kind: ShapeKind, keys: &Options) -> Result<Self> {
        let (name, node, hits) = (keys.get("name")?, keys.arg("node"), keys.arg("hits").snapshot()?);
        let (names, has_inside): (&[&str], _) = match kind {
            ShapeKind::Sphere => (&["center", "radius"], true),
            ShapeKind::Capsule => (&["from", "to", "radius"], true),
            ShapeKind::Plane => (&["point", "normal"], false),
        };
        let measures = names.iter().map(|&key| Ok((key, measure(keys, key)?))).collect::<Result<_>>()?;
        let (inside, gauge) = (has_inside && keys.or("inside", false)?, keys.or("gauge", false)?);
        Ok(Self { kind, measures, inside, gauge, name, node, hits })
    }

    /// The shape whose measures are what `now` makes of the described ones.
    fn shape(&self, now: impl Fn(&Arg) -> Result<Arg>) -> Result<Shape> {
        let (now, inside) = (|key: &str| now(&self.measures[key]), self.inside);
        let point = |key| now(key)?.read::<DVec3>();
        let radius = || now("radius")?.read().map(|NonNegative(radius)| radius);
        Ok(match self.kind {
            ShapeKind::Sphere => Shape::Sphere { center: point("center")?, radius: radius()?, inside },
            ShapeKind::Capsule => Shape::Capsule { from: point("from")?, to: point("to")?, radius: radius()?, inside },
            ShapeKind::Plane => Shape::Plane { point: point("point")?, normal: now("normal")?.read::<UnitVector>()?.0 },
        })
    }
}

/// A constant is checked now, so that its error is at the line that made the collider.
fn measure(keys: &Options, key: &'static str) -> Result<Arg> {
    let arg: Arg = keys.require(key)?;
    match key {
        _ if arg.value.is_function() => {}
        "radius" => _ = arg.read::<NonNegative>()?,
        "normal" => _ = arg.read::<UnitVector>()?,
        _ => _ = arg.read::<DVec3>()?,
    }
    arg.snapshot()
}

impl FromArg for ScriptCollider {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.object().ok_or_else(|| arg.expected("a collider from `lab.sphere`, `lab.capsule` or `lab.plane`"))
    }
}

impl ScriptCollider {
    /// Whether both came from one call.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Its given name, or else its kind and its `number` among its fellows, as in `sphere2`.
    pub fn name(&self, number: usize) -> String {
        self.0.name.clone().unwrap_or_else(|| format!("{}{number}", self.0.kind.name()))
    }

    /// Its shape and `node`, as one of a rig's own.
    pub fn fixed(&self) -> Result<(Shape, &Arg)> {
        if !self.0.hits.value.is_nil() {
            return Err(self.0.hits.error("a collider in a rig's group acts on the chains that list the group"));
        }
        if self.0.gauge {
            return Err(self.0.node.error("a gauge is no part of an avatar; give it to the run, in `colliders`"));
        }
        let shape = self.0.shape(|measure| match measure.value {
            Value::Function(_) => Err(measure.error("a collider in a rig's group is fixed; animate its `node`")),
            _ => Ok(measure.clone()),
        })?;
        Ok((shape, &self.0.node))
    }

    /// As the next of `plan`'s scene colliders.
    pub fn in_scene(&self, plan: &Plan, timeline: &ScriptClock) -> Result<SceneCollider> {
        let Description { measures, node, hits, .. } = &*self.0;
        let moves = measures.values().any(|measure| measure.value.is_function());
        let frames = if moves { timeline.times.len() } else { 1 };
        let on_frame = |frame| self.0.shape(|measure| timeline.on_frame(measure, frame));
        let shapes = (0..frames).map(on_frame).collect::<Result<Vec<_>>>()?;
        Ok(SceneCollider {
            name: self.name(plan.colliders.len() + 1),
            shape: Track::try_from(shapes).map_err(|cause| node.error(cause))?,
            node: node.given().map(|node| find_plan_node(plan, node)).transpose()?,
            hits: hits.given().map(|hits| chains_matching(plan, hits)).transpose()?,
            enabled: true,
            gauge: self.0.gauge,
        })
    }
}
