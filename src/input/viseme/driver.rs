//! Audio to weights, frame by frame. A frame's window is chosen by its time alone, and ends there.

use super::smoothing::{Filter, REFERENCE_FPS};
use super::{Analyser, Audio, Classifier, Loudness, Smoothing, Weights};
use crate::base::error::{Error, Result, Warning};
use crate::base::fault::{Fault, Faults};

/// The shortest and longest window, in seconds.
const WINDOWS_S: [f64; 2] = [0.008, 0.5];
/// Weights are rounded to a millionth, as the transform's last bits follow the platform's sine.
const WEIGHT_STEPS: f64 = 1e6;

/// How a [`VisemeDriver`] listens.
#[derive(Clone, Debug, PartialEq)]
pub struct VisemeOptions {
    /// What tells the vowels apart.
    pub classifier: Classifier,
    /// The window's length in seconds, in place of the classifier's own.
    pub window_s: Option<f64>,
    /// The gate and the loudness curve.
    pub loudness: Loudness,
    /// Divides the scores: above 1, a vowel's neighbours show more.
    pub temperature: f64,
    /// Multiplies the weights, which are then kept between 0 and 1.
    pub gain: f64,
    /// How weights follow the analyser.
    pub smoothing: Smoothing,
}

impl Default for VisemeOptions {
    fn default() -> Self {
        Self {
            classifier: Classifier::default(),
            window_s: None,
            loudness: Loudness::default(),
            temperature: 1.0,
            gain: 1.0,
            smoothing: Smoothing::default(),
        }
    }
}

impl VisemeOptions {
    fn validate(&self) -> Result<()> {
        let (Loudness { gate, full_scale, curve }, [shortest, longest]) = (self.loudness, WINDOWS_S);
        let window = self.window_s.is_none_or(|seconds| (shortest..=longest).contains(&seconds));
        let rules = [
            ("window", window, format!("from {shortest} to {longest} seconds")),
            ("gate", (0.0..full_scale).contains(&gate), format!("0 or more, and below the full scale of {full_scale}")),
            ("curve", curve > 0.0, "above 0".into()),
            ("temperature", self.temperature > 0.0, "above 0".into()),
            ("gain", self.gain.is_finite(), "a finite number".into()),
        ];
        let broken = rules.into_iter().find(|(_, holds, _)| !holds);
        broken.map_or(Ok(()), |(key, _, rule)| Err(Error::input(key, format!("it must be {rule}"))))
    }
}

/// Listens to one recording.
pub struct VisemeDriver<'a> {
    audio: &'a Audio,
    faults: &'a Faults,
    analyser: Analyser,
    filter: Filter,
    gain: f64,
    last_time: Option<f64>,
    /// How many frames have been analysed.
    pub updates: u32,
    /// How many of them were under the gate.
    pub silent: u32,
}

impl<'a> VisemeDriver<'a> {
    /// A driver that has heard nothing yet.
    pub fn new(audio: &'a Audio, options: &VisemeOptions, faults: &'a Faults) -> Result<Self> {
        options.validate()?;
        let in_samples = faults.has(Fault::VisemeWindowInSamples).then(|| 1024.0 / f64::from(audio.rate));
        let window_s = in_samples.or(options.window_s).unwrap_or(options.classifier.window_s());
        let mut analyser = Analyser::new(options.classifier.clone(), audio.rate, window_s);
        (analyser.loudness, analyser.temperature) = (options.loudness, options.temperature);
        analyser.mends_samples = !faults.has(Fault::VisemePoisonedFilter);
        let filter = Filter::new(options.smoothing);
        Ok(Self { audio, faults, analyser, filter, gain: options.gain, last_time: None, updates: 0, silent: 0 })
    }

    /// The weights at `time`, which never goes back.
    pub fn update(&mut self, time: f64) -> Weights {
        let now = self.audio.samples_in(time);
        let end = if self.faults.has(Fault::VisemeStaleWindow) { self.audio.last_heard(now) } else { now };
        let reading = self.analyser.read(self.audio, end);
        self.updates += 1;
        self.silent += u32::from(reading.volume == 0.0);
        let least = if self.faults.has(Fault::VisemeGainUnclamped) { f64::NEG_INFINITY } else { 0.0 };
        let step = time - self.last_time.replace(time).unwrap_or(time);
        let step = if self.faults.has(Fault::VisemeSmoothingPerFrame) { 1.0 / REFERENCE_FPS } else { step };
        let smoothed = self.filter.step(reading.weights.map(|weight| (weight * self.gain).clamp(least, 1.0)), step);
        smoothed.map(|weight| (weight * WEIGHT_STEPS).round() / WEIGHT_STEPS + 0.0)
    }

    /// What was wrong with the audio, and with its level so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.audio.warnings.clone();
        let broken = self.audio.samples.iter().filter(|sample| !sample.is_finite()).count();
        if broken > 0 {
            warnings.push(Warning::new("audio", format!("samples that are not finite are heard as zero: {broken}")));
        }
        if self.silent == self.updates && self.audio.samples.iter().any(|&sample| sample != 0.0) {
            let gate = self.analyser.loudness.gate;
            warnings.push(Warning::new(
                "audio",
                format!("no frame is louder than the gate of {gate}, so the mouth stays shut"),
            ));
        }
        warnings
    }
}
