//! `lab.sphere`, `lab.capsule` and `lab.plane`.

use super::arg::{Arg, FromArg, Options};
use super::names::{chains_matching, find_plan_node};
use super::object::define;
use super::timeline::ScriptClock;
use super::values::{NonNegative, UnitVector};
use crate::avatar::rig::Shape;
use crate::sim::plan::{Plan, SceneCollider, Track};
use glam::DVec3;
use mlua::{Lua, Result, Table, UserData, Value};
use std::rc::Rc;

/// A collider as the script described it. Each of its measures is a constant or a function of time.
#[derive(Clone)]
pub(super) struct ScriptCollider(Rc<Description>);

struct Description {
    geometry: Geometry,
    name: Option<String>,
    node: Arg,
    hits: Arg,
}

enum Geometry {
    Sphere { center: Arg, radius: Arg, inside: bool },
    Capsule { from: Arg, to: Arg, radius: Arg, inside: bool },
    Plane { point: Arg, normal: Arg },
}

impl UserData for ScriptCollider {}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define_shape(lua, lab, "sphere", |keys| {
        let (center, radius) = (measure::<DVec3>(keys, "center")?, measure::<NonNegative>(keys, "radius")?);
        Ok(Geometry::Sphere { center, radius, inside: keys.or("inside", false)? })
    })?;
    define_shape(lua, lab, "capsule", |keys| {
        let (from, to) = (measure::<DVec3>(keys, "from")?, measure::<DVec3>(keys, "to")?);
        let radius = measure::<NonNegative>(keys, "radius")?;
        Ok(Geometry::Capsule { from, to, radius, inside: keys.or("inside", false)? })
    })?;
    define_shape(lua, lab, "plane", |keys| {
        Ok(Geometry::Plane { point: measure::<DVec3>(keys, "point")?, normal: measure::<UnitVector>(keys, "normal")? })
    })
}

fn define_shape(lua: &Lua, lab: &Table, kind: &'static str, read: fn(&Options) -> Result<Geometry>) -> Result<()> {
    define(lua, lab, kind, move |lua, table: Value| {
        Arg::new(lua, kind, table).options(|keys| {
            let (name, node, hits) = (keys.get("name")?, keys.arg("node"), keys.arg("hits").snapshot()?);
            Ok(ScriptCollider(Rc::new(Description { geometry: read(keys)?, name, node, hits })))
        })
    })
}

/// A constant is checked now, so that its error is at the line that made the collider.
fn measure<T: FromArg>(keys: &Options, key: &'static str) -> Result<Arg> {
    let arg: Arg = keys.require(key)?;
    if !arg.value.is_function() {
        arg.read::<T>()?;
    }
    arg.snapshot()
}

impl FromArg for ScriptCollider {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.object().ok_or_else(|| arg.expected("a collider from `lab.sphere`, `lab.capsule` or `lab.plane`"))
    }
}

impl Geometry {
    fn kind(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Capsule { .. } => "capsule",
            Self::Plane { .. } => "plane",
        }
    }

    /// The shape whose measures are what `now` makes of the described ones.
    fn shape(&self, now: impl Fn(&Arg) -> Result<Arg>) -> Result<Shape> {
        let point = |measure| now(measure)?.read::<DVec3>();
        let size = |measure| Result::Ok(now(measure)?.read::<NonNegative>()?.0);
        Ok(match self {
            Self::Sphere { center, radius, inside } => {
                Shape::Sphere { center: point(center)?, radius: size(radius)?, inside: *inside }
            }
            Self::Capsule { from, to, radius, inside } => {
                Shape::Capsule { from: point(from)?, to: point(to)?, radius: size(radius)?, inside: *inside }
            }
            Self::Plane { point: on, normal } => {
                Shape::Plane { point: point(on)?, normal: now(normal)?.read::<UnitVector>()?.0 }
            }
        })
    }

    fn moves(&self) -> bool {
        let measures = match self {
            Self::Sphere { center, radius, .. } => vec![center, radius],
            Self::Capsule { from, to, radius, .. } => vec![from, to, radius],
            Self::Plane { point, normal } => vec![point, normal],
        };
        measures.iter().any(|measure| measure.value.is_function())
    }
}

impl ScriptCollider {
    /// Whether both came from one call.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Its given name, or else its kind and its `number` among its fellows, as in `sphere2`.
    pub fn name(&self, number: usize) -> String {
        self.0.name.clone().unwrap_or_else(|| format!("{}{number}", self.0.geometry.kind()))
    }

    /// Its shape and `node`, as one of a rig's own.
    pub fn fixed(&self) -> Result<(Shape, &Arg)> {
        if !self.0.hits.value.is_nil() {
            return Err(self.0.hits.error("a collider in a rig's group acts on the chains that list the group"));
        }
        let shape = self.0.geometry.shape(|measure| match measure.value {
            Value::Function(_) => Err(measure.error("a collider in a rig's group is fixed; animate its `node`")),
            _ => Ok(measure.clone()),
        })?;
        Ok((shape, &self.0.node))
    }

    /// As the next of `plan`'s scene colliders.
    pub fn in_scene(&self, plan: &Plan, timeline: &ScriptClock) -> Result<SceneCollider> {
        let Description { geometry, node, hits, .. } = &*self.0;
        let frames = if geometry.moves() { timeline.times.len() } else { 1 };
        let on_frame = |frame| geometry.shape(|measure| timeline.on_frame(measure, frame));
        let shapes = (0..frames).map(on_frame).collect::<Result<Vec<_>>>()?;
        Ok(SceneCollider {
            name: self.name(plan.colliders.len() + 1),
            shape: Track::try_from(shapes).map_err(|cause| node.error(cause))?,
            node: node.given().map(|node| find_plan_node(plan, node)).transpose()?,
            hits: hits.given().map(|hits| chains_matching(plan, hits)).transpose()?,
            enabled: true,
        })
    }
}
