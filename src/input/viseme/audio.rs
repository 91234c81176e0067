//! Mono audio.

use crate::base::error::{Error, Result, Warning};
use std::ops::{Range, RangeInclusive};

/// The most samples of a channel: an hour at 48 kHz.
const MAX_SAMPLES: usize = 172_800_000;
/// The sample rates that are taken, in hertz.
pub(super) const RATES: RangeInclusive<u32> = 8_000..=384_000;

/// What a microphone gave, with sample 0 at time 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Samples a second; from 8,000 to 384,000.
    pub rate: u32,
    /// Full scale is 1.
    pub samples: Vec<f32>,
    /// Rising spans in which no audio arrived at all. Their samples are zero.
    pub gaps: Vec<Range<usize>>,
    /// What reading the file skipped or assumed.
    pub warnings: Vec<Warning>,
}

impl Audio {
    /// `samples` at `rate`, with no gaps.
    pub fn new(rate: u32, samples: Vec<f32>) -> Result<Self> {
        if !RATES.contains(&rate) {
            let (least, most) = RATES.into_inner();
            return Err(Error::input("sample rate", format!("{rate} Hz; it must be from {least} to {most} Hz")));
        }
        Ok(Self { rate, samples, gaps: Vec::new(), warnings: Vec::new() })
    }

    /// Its length.
    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / f64::from(self.rate)
    }

    /// How many samples fit in `seconds`, to the nearest.
    pub fn samples_in(&self, seconds: f64) -> usize {
        (seconds * f64::from(self.rate)).round() as usize
    }

    /// Refuses `more` samples if they would pass the limit.
    pub fn check_room(&self, more: usize) -> Result<()> {
        if self.samples.len().saturating_add(more) <= MAX_SAMPLES {
            return Ok(());
        }
        let minutes = MAX_SAMPLES / self.rate as usize / 60;
        Err(Error::input(
            "length",
            format!("the limit is {MAX_SAMPLES} samples, or {minutes} minutes at {} Hz", self.rate),
        ))
    }

    /// Fills `window` with the samples before `end`. Outside the audio they are zero.
    pub(super) fn window(&self, end: usize, window: &mut [f64]) {
        let (start, early) = (end.saturating_sub(window.len()), window.len().saturating_sub(end));
        let heard = self.samples.get(start..end.min(self.samples.len())).unwrap_or_default();
        window.fill(0.0);
        window[early..].iter_mut().zip(heard).for_each(|(slot, &sample)| *slot = sample.into());
    }

    /// Where the last audio that had arrived by sample `now` ends.
    pub(super) fn last_heard(&self, now: usize) -> usize {
        let step_back =
            |end: usize, gap: &Range<usize>| if (gap.start..=gap.end).contains(&end) { gap.start } else { end };
        self.gaps.iter().rev().fold(now.min(self.samples.len()), step_back)
    }
}
