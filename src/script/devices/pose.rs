//! The keys `layers` and `ik`. Any value in them, or a whole table, may be a function of time.

use crate::avatar::rig::HumanBone;
use crate::base::error::unknown;
use crate::input::ik::{Curl, Goal};
use crate::input::layers::{Delta, LayerPose, Mode};
use crate::script::arg::{Arg, FromArg, Options};
use crate::script::timeline::ScriptClock;
use crate::script::values::Scale;
use crate::sim::devices::{Hands, Layer};
use crate::sim::plan::Track;
use mlua::{Result, Value};

/// One frame of a run, on which functions of time are called.
#[derive(Clone, Copy)]
struct Now<'a>(&'a ScriptClock, usize);

impl Now<'_> {
    fn value(self, arg: &Arg) -> Result<Arg> {
        self.0.on_frame(arg, self.1)
    }

    fn get<T: FromArg>(self, keys: &Options, key: &'static str) -> Result<Option<T>> {
        self.value(&keys.arg(key))?.read()
    }

    /// The named entries of a table that may be absent.
    fn entries(self, table: &Arg) -> Result<impl Iterator<Item = (String, Arg)> + use<>> {
        Ok(self.value(table)?.entries_or_none()?.into_iter())
    }
}

fn sample<T: PartialEq + Default>(timeline: &ScriptClock, read: impl Fn(Now) -> Result<T>) -> Result<Track<T>> {
    (0..timeline.times.len()).map(|frame| read(Now(timeline, frame))).collect()
}

pub(super) fn layer(table: &Arg, timeline: &ScriptClock) -> Result<Layer> {
    table.options(|keys| {
        let modes = [("replace", Mode::Replace), ("additive", Mode::Additive), ("blend", Mode::Blend)];
        let mode = keys.choice("mode", Mode::Additive, &modes)?;
        let priority = keys.or("priority", Layer::DEFAULT_PRIORITY)?;
        let [weight, bones, expressions] = ["weight", "bones", "expressions"].map(|key| keys.arg(key));
        keys.refuse_unknown_keys()?;
        if bones.value.is_nil() && expressions.value.is_nil() {
            return Err(keys.error("it does nothing; give `bones` or `expressions`"));
        }
        let poses = sample(timeline, |now| {
            let expression = |(name, weight): (String, Arg)| Ok((name, now.value(&weight)?.read()?));
            Ok(LayerPose {
                weight: now.value(&weight)?.read::<Option<f64>>()?.unwrap_or(1.0),
                bones: now.entries(&bones)?.map(|(name, table)| bone(now, &name, &table)).collect::<Result<_>>()?,
                expressions: now.entries(&expressions)?.map(expression).collect::<Result<_>>()?,
            })
        })?;
        Ok(Layer { priority, mode, poses })
    })
}

fn bone(now: Now, name: &str, table: &Arg) -> Result<(HumanBone, Delta)> {
    let unknown = || table.error(unknown("humanoid bone", name, HumanBone::ALL.iter().map(|bone| bone.name())));
    let bone = HumanBone::from_name(name.strip_prefix("human:").unwrap_or(name)).ok_or_else(unknown)?;
    now.value(table)?.options(|keys| {
        let scale = now.get(keys, "scale")?.map(|Scale(scale)| scale);
        Ok((bone, Delta { rotation: now.get(keys, "rotation")?, translation: now.get(keys, "shift")?, scale }))
    })
}

pub(super) fn hands(table: &Arg, timeline: &ScriptClock) -> Result<Hands> {
    table.options(|keys| {
        let [weight, left, right] = ["weight", "left", "right"].map(|key| keys.arg(key));
        keys.refuse_unknown_keys()?;
        if left.value.is_nil() && right.value.is_nil() {
            return Err(keys.error("it does nothing; give `left` or `right`"));
        }
        let goals = [sample(timeline, |now| goal(now, &left))?, sample(timeline, |now| goal(now, &right))?];
        Ok(Hands { weight: weight.given().map_or(Ok(Track::constant(1.0)), |weight| timeline.track(weight))?, goals })
    })
}

fn goal(now: Now, table: &Arg) -> Result<Goal> {
    now.value(table)?.options(|keys| {
        Ok(Goal {
            target: now.get(keys, "target")?,
            hint: now.get(keys, "hint")?,
            rotation: now.get(keys, "rotation")?,
            twist: now.get(keys, "twist")?.unwrap_or(Goal::default().twist),
            weight: now.get(keys, "weight")?.unwrap_or(1.0),
            curl: curl(now, &now.value(&keys.arg("curl"))?)?,
        })
    })
}

/// A preset's name, one amount for every finger, or an amount for each that is named.
fn curl(now: Now, arg: &Arg) -> Result<Curl> {
    match arg.value {
        Value::Nil => Ok(Curl::default()),
        Value::String(_) => arg.choice(&Curl::PRESETS).map(|amounts| Curl(amounts.map(Some))),
        Value::Table(_) => arg.options(|keys| {
            let [thumb, index, middle, ring, little] = Curl::FINGERS.map(|finger| now.get(keys, finger));
            Ok(Curl([thumb?, index?, middle?, ring?, little?]))
        }),
        _ => Ok(Curl([Some(arg.read()?); 5])),
    }
}
