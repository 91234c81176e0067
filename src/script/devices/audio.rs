//! `lab.audio`, and the key `speech`.

use crate::input::viseme::synthetic::{PITCHES_HZ, Tones};
use crate::input::viseme::{self, Audio, Classifier, Loudness, Smoothing, VISEMES};
use crate::script::arg::{Arg, FromArg, Options};
use crate::script::budget::charge_for_bytes;
use crate::script::object::{define, field, object};
use crate::script::values::{NonNegative, Positive};
use mlua::{Lua, Result, Table, Value};
use std::path::PathBuf;
use std::sync::Arc;

const DEFAULT_RATE: u32 = 48_000;
/// The keys that say what kind of sound a part is.
const KINDS: [&str; 7] = ["vowel", "tones", "wave", "samples", "audio", "silence", "gap"];

/// Audio as a script holds it.
#[derive(Clone)]
struct ScriptAudio(Arc<Audio>);

object!(ScriptAudio, "Audio");

/// An audio object, or the path of a file.
impl FromArg for ScriptAudio {
    fn from_arg(arg: &Arg) -> Result<Self> {
        if !arg.value.is_string() {
            return arg.object().ok_or_else(|| arg.expected("a `lab.audio`, or the path of a WAV, FLAC or Ogg file"));
        }
        let audio = Audio::load(&arg.read::<PathBuf>()?)?;
        charge_for_bytes(&arg.lua(), size_of_val(audio.samples.as_slice())).map(|()| Self(audio.into()))
    }
}

/// A name, an exponential filter's share, or `{ average = seconds }`.
impl FromArg for Smoothing {
    fn from_arg(arg: &Arg) -> Result<Self> {
        match arg.value {
            Value::Table(_) => arg.options(|keys| keys.require("average").map(|Positive(span)| Self::Average(span))),
            Value::String(_) => arg.choice(&Self::NAMED),
            _ => arg.read::<f64>()?.to_string().parse().map_err(|cause| arg.error(cause)),
        }
    }
}

impl FromArg for Classifier {
    fn from_arg(arg: &Arg) -> Result<Self> {
        Ok(Self::named(&arg.read::<String>()?, &arg.read::<PathBuf>()?)?)
    }
}

/// Reads the key `speech`: audio, or a table with it and the driver's options.
pub(super) fn speech(arg: &Arg) -> Result<(Arc<Audio>, viseme::VisemeOptions)> {
    let default = viseme::VisemeOptions::default();
    if !arg.value.is_table() {
        return Ok((arg.read::<ScriptAudio>()?.0, default));
    }
    arg.options(|keys| {
        let Loudness { gate, full_scale, curve } = default.loudness;
        let loudness = Loudness {
            gate: keys.or("gate", gate)?,
            full_scale: keys.or("full_scale", full_scale)?,
            curve: keys.or("curve", curve)?,
        };
        let options = viseme::VisemeOptions {
            classifier: keys.or("classifier", default.classifier)?,
            window_s: keys.get("window")?,
            loudness,
            temperature: keys.or("temperature", default.temperature)?,
            gain: keys.or("gain", default.gain)?,
            smoothing: keys.or("smoothing", default.smoothing)?,
        };
        Ok((keys.require::<ScriptAudio>("audio")?.0, options))
    })
}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "audio", |lua, (parts, table): (Value, Value)| {
        let arg = Arg::new(lua, "audio", parts);
        let rate = arg.with(table).options(|keys| keys.get("rate"))?;
        match arg.value {
            Value::Table(_) => join(&arg.one_or_many()?, rate),
            _ => join(&[arg.with(Value::Table(lua.create_table_from([("audio", &arg.value)])?))], rate),
        }
    })?;
    field(lua, "seconds", |_, audio: &ScriptAudio| Ok(audio.0.seconds()))?;
    field(lua, "rate", |_, audio: &ScriptAudio| Ok(audio.0.rate))
}

/// The parts one after another. Without a `rate`, that of the first recording among them is taken.
fn join(parts: &[Arg], rate: Option<u32>) -> Result<ScriptAudio> {
    let recording = |part: &Arg| part.entries()?.get("audio").map(Arg::read).transpose();
    let recordings: Vec<Option<ScriptAudio>> = parts.iter().map(recording).collect::<Result<_>>()?;
    let own_rate = recordings.iter().flatten().next().map(|recording| recording.0.rate);
    let mut audio = Audio::new(rate.or(own_rate).unwrap_or(DEFAULT_RATE), Vec::new())?;
    for (part, recording) in parts.iter().zip(recordings) {
        part.options(|keys| {
            let given: Vec<_> = KINDS.into_iter().filter(|&kind| keys.arg(kind).given().is_some()).collect();
            match (given.as_slice(), recording) {
                ([_], Some(ScriptAudio(recording))) => append_recording(&mut audio, &recording, keys),
                (&[kind], _) => append(&mut audio, kind, keys),
                _ => Err(keys.error(format!("give exactly one of `{}`", KINDS.join("`, `")))),
            }
        })?;
    }
    Ok(ScriptAudio(audio.into()))
}

/// `count`, once there is room for so many more samples.
fn room(audio: &Audio, count: usize, keys: &Options) -> Result<usize> {
    audio.check_room(count).map_err(|cause| keys.error(cause))?;
    charge_for_bytes(&keys.whole().lua(), count * size_of::<f32>()).map(|()| count)
}

fn append_recording(audio: &mut Audio, recording: &Audio, keys: &Options) -> Result<()> {
    if recording.rate != audio.rate {
        return Err(keys.error(format!("it is at {} Hz, and the whole at {} Hz", recording.rate, audio.rate)));
    }
    room(audio, recording.samples.len(), keys)?;
    let start = audio.samples.len();
    audio.gaps.extend(recording.gaps.iter().map(|gap| start + gap.start..start + gap.end));
    audio.samples.extend(&recording.samples);
    audio.warnings.extend_from_slice(&recording.warnings);
    Ok(())
}

fn append(audio: &mut Audio, kind: &'static str, keys: &Options) -> Result<()> {
    let (arg, rate, start) = (keys.arg(kind), audio.rate, audio.samples.len());
    let length = |key| room(audio, audio.samples_in(keys.require::<NonNegative>(key)?.0), keys);
    let sample = |value: &Arg| value.any_number().map(|sample| sample as f32);
    let samples: Vec<f32> = match kind {
        "vowel" => vowel(&arg, keys)?.samples(rate).take(length("seconds")?).collect(),
        "tones" => Tones(arg.read::<Vec<[f64; 2]>>()?.into_iter().map(Into::into).collect())
            .samples(rate)
            .take(length("seconds")?)
            .collect(),
        "wave" => {
            let times = (0..length("seconds")?).map(|index| index as f64 / f64::from(rate));
            times.map(|time| sample(&arg.call("t", time)?)).collect::<Result<_>>()?
        }
        "samples" => arg.list()?.iter().map(sample).collect::<Result<_>>()?,
        _ => vec![0.0; length(kind)?],
    };
    audio.gaps.extend((kind == "gap").then_some(start..start + samples.len()));
    audio.samples.extend(samples);
    Ok(())
}

fn vowel(name: &Arg, keys: &Options) -> Result<Tones> {
    let pitch = keys.or("pitch", 120.0)?;
    if !PITCHES_HZ.contains(&pitch) {
        return Err(keys.arg("pitch").expected(&format!("from {} to {} Hz", PITCHES_HZ.start(), PITCHES_HZ.end())));
    }
    Ok(Tones::vowel(name.choice(&VISEMES.into_iter().zip(0..).collect::<Vec<_>>())?, pitch, keys.or("level", 0.2)?))
}
