//! Frames, and values that change from one to the next.

use serde::{Deserialize, Serialize};

/// The frames of a run. Frame 0 is the state before the first step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// Equal steps.
    Steady {
        /// Steps a second.
        fps: f64,
        /// How many; the last frame has this number.
        steps: u32,
    },
    /// A length in seconds for each step. A step of no length leaves the springs alone.
    Uneven(Vec<f64>),
}

impl Clock {
    /// How many steps are taken; also the last frame's number.
    pub fn steps(&self) -> u32 {
        match self {
            Self::Steady { steps, .. } => *steps,
            Self::Uneven(lengths) => lengths.len() as u32,
        }
    }

    /// The length in seconds of the step that leads to `frame`; 0 for frame 0.
    pub fn step_length(&self, frame: u32) -> f64 {
        match self {
            _ if frame == 0 => 0.0,
            Self::Steady { fps, .. } => 1.0 / fps,
            Self::Uneven(lengths) => lengths[frame as usize - 1],
        }
    }

    /// Each frame's time in seconds, frame 0 included.
    pub fn times(&self) -> Vec<f64> {
        match self {
            Self::Steady { fps, steps } => (0..=*steps).map(|frame| f64::from(frame) / fps).collect(),
            Self::Uneven(lengths) => {
                let sums = lengths.iter().scan(0.0, |time, length| {
                    *time += length;
                    Some(*time)
                });
                std::iter::once(0.0).chain(sums).collect()
            }
        }
    }
}

/// A value for each frame from 0, the last one held; so a single value is a constant. Never empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub struct Track<T>(Vec<T>);

impl<T> Track<T> {
    /// The same on every frame.
    pub fn constant(value: T) -> Self {
        Self(vec![value])
    }

    /// The value on `frame`.
    pub fn at(&self, frame: u32) -> &T {
        &self.0[(frame as usize).min(self.0.len() - 1)]
    }

    /// The values up to the one that is held.
    pub fn values(&self) -> &[T] {
        &self.0
    }

    /// The track of `change` applied to each value.
    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Track<U> {
        Track(self.0.iter().map(change).collect())
    }
}

impl<T: PartialEq + Default> FromIterator<T> for Track<T> {
    /// Drops the repeats at the end. No values at all give the default.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut values: Vec<T> = values.into_iter().collect();
        while matches!(values.as_slice(), [.., before, last] if before == last) {
            values.pop();
        }
        Self::try_from(values).unwrap_or_default()
    }
}

impl<T> TryFrom<Vec<T>> for Track<T> {
    type Error = &'static str;

    fn try_from(values: Vec<T>) -> Result<Self, Self::Error> {
        if values.is_empty() { Err("a track needs at least one value") } else { Ok(Self(values)) }
    }
}

impl<T: Default> Default for Track<T> {
    fn default() -> Self {
        Self::constant(T::default())
    }
}
