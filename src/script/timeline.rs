//! The frames of a run, and the sampling of a script's functions of time on them.

use super::arg::{Arg, FromArg, Options};
use super::values::{NonNegative, Positive};
use crate::search::sweep::Retime;
use crate::sim::plan::{Clock, MAX_FRAMES, Track};
use mlua::{Result, Value};

/// Two times closer than this, in seconds, fall on the same frame.
const SAME_TIME: f64 = 1e-9;

/// The frames of a run, and the script's time on each.
pub(super) struct ScriptClock {
    /// The run's frames.
    pub clock: Clock,
    /// The script's time on each frame, frame 0 included. Unless the run is retimed, it is the run's time too.
    pub times: Vec<f64>,
    /// How it departs from what the script wrote.
    pub retime: Retime,
    written_times: Vec<f64>,
}

impl ScriptClock {
    /// The frames that a script wrote, played as `retime` says.
    pub fn new(written: Clock, retime: &Retime) -> Self {
        let written_times = written.times();
        let clock = retime.clock.clone().unwrap_or(written);
        let times = clock.times().into_iter().map(|time| retime.speed * time).collect();
        Self { clock, times, retime: retime.clone(), written_times }
    }

    /// The first frame on which the script's time has reached `time`; past the last frame if it never does.
    pub fn frame_at(&self, time: f64) -> u32 {
        self.times.partition_point(|&reached| reached < time - SAME_TIME) as u32
    }

    /// The script's time on a frame of the clock that it wrote.
    pub fn written_time(&self, frame: u32) -> Option<f64> {
        self.written_times.get(frame as usize).copied()
    }

    /// Whether `time` lies within the run that the script wrote.
    pub fn covers(&self, time: f64) -> bool {
        self.written_times.last().is_some_and(|&end| time <= end + SAME_TIME)
    }

    /// What a function of `(t, frame)` gives on one frame; a constant is itself.
    pub fn on_frame(&self, arg: &Arg, frame: usize) -> Result<Arg> {
        let time = self.times[frame];
        if arg.value.is_function() { arg.call(time, (time, frame)) } else { Ok(arg.clone()) }.map(Arg::free)
    }

    /// The track of a constant or a function of time.
    pub fn track<T: FromArg + PartialEq + Default>(&self, arg: &Arg) -> Result<Track<T>> {
        let frames = if arg.value.is_function() { self.times.len() } else { 1 };
        (0..frames).map(|frame| self.on_frame(arg, frame)?.read()).collect()
    }
}

/// Reads `fps`, `seconds`, `frames` and `dt`.
pub(super) fn read_clock(options: &Options) -> Result<Clock> {
    let dt = options.arg("dt");
    let fps = if dt.value.is_nil() { options.arg_or_param("fps")? } else { options.arg("fps") };
    let fps: Option<Positive> = fps.read()?;
    let length = match (options.get("seconds")?, options.get("frames")?) {
        (Some(_), Some(_)) => return Err(options.error("give `seconds` or `frames`, not both")),
        (Some(NonNegative(seconds)), None) => Some(Length::Seconds(seconds)),
        (None, frames) => frames.map(Length::Steps),
    };
    if fps.is_some() && !dt.value.is_nil() {
        return Err(options.error("give `fps` or `dt`, not both"));
    }
    let fps = match &dt.value {
        Value::Nil => fps.map_or(60.0, |Positive(fps)| fps),
        Value::Table(_) => return listed_steps(options, &dt, length),
        Value::Function(_) => {
            let step = |frame: usize| dt.call(frame, frame)?.read();
            return uneven(options, required(options, length)?, step);
        }
        _ => 1.0 / dt.read::<Positive>()?.0,
    };
    let steps = match required(options, length)? {
        Length::Seconds(seconds) => (seconds * fps).round(),
        Length::Steps(steps) => f64::from(steps),
    };
    if steps > f64::from(MAX_FRAMES) {
        return Err(too_long(options));
    }
    Ok(Clock::Steady { fps, steps: steps as u32 })
}

#[derive(Clone, Copy)]
enum Length {
    Seconds(f64),
    Steps(u32),
}

fn required(options: &Options, length: Option<Length>) -> Result<Length> {
    length.map_or_else(|| options.require("seconds").map(Length::Seconds), Ok)
}

fn too_long(options: &Options) -> mlua::Error {
    options.error(format!("the run has more than {MAX_FRAMES} frames, which is the limit"))
}

/// A list of step lengths is taken once or, if the run's length is given, repeated.
fn listed_steps(options: &Options, dt: &Arg, length: Option<Length>) -> Result<Clock> {
    let listed: Vec<NonNegative> = dt.read()?;
    if listed.is_empty() {
        return Err(dt.error("the list is empty"));
    }
    let length = length.unwrap_or(Length::Steps(listed.len() as u32));
    uneven(options, length, |frame| Ok(listed[(frame - 1) % listed.len()]))
}

fn uneven(options: &Options, length: Length, step: impl Fn(usize) -> Result<NonNegative>) -> Result<Clock> {
    let (mut lengths, mut time) = (Vec::new(), 0.0);
    while match length {
        Length::Seconds(seconds) => time < seconds - SAME_TIME,
        Length::Steps(steps) => lengths.len() < steps as usize,
    } {
        if lengths.len() >= MAX_FRAMES as usize {
            return Err(too_long(options));
        }
        let NonNegative(seconds) = step(lengths.len() + 1)?;
        lengths.push(seconds);
        time += seconds;
    }
    Ok(Clock::Uneven(lengths))
}
