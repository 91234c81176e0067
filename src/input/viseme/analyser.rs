//! One window of audio to a volume and five weights.

use super::mfcc::{self, Cepstrum, Features};
use super::spectrum::Spectrum;
use super::{Audio, Classifier, Weights, baseline};

/// From a window's RMS to a volume between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loudness {
    /// The RMS up to which a window is silent.
    pub gate: f64,
    /// The RMS from which the volume is 1.
    pub full_scale: f64,
    /// The exponent between the two.
    pub curve: f64,
}

impl Default for Loudness {
    fn default() -> Self {
        Self { gate: 0.01, full_scale: 0.15, curve: 0.6 }
    }
}

impl Loudness {
    fn volume(&self, rms: f64) -> f64 {
        libm::pow(((rms - self.gate) / (self.full_scale - self.gate)).clamp(0.0, 1.0), self.curve)
    }
}

/// What one window says. The default is silence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heard {
    /// From 0 to 1.
    pub volume: f64,
    /// They sum to the volume, unless the window has nothing in the bands of speech.
    pub weights: Weights,
}

/// Analyses windows of one length, at one sample rate.
pub struct Analyser {
    classifier: Classifier,
    spectrum: Spectrum,
    cepstrum: Cepstrum,
    window: Vec<f64>,
    /// The gate and the loudness curve.
    pub loudness: Loudness,
    /// Divides the scores: above 1, a vowel's neighbours show more.
    pub temperature: f64,
    /// Whether a sample that is not finite is heard as zero.
    pub(super) mends_samples: bool,
}

impl Analyser {
    /// For windows of `window_s` seconds at `rate`.
    pub fn new(classifier: Classifier, rate: u32, window_s: f64) -> Self {
        let window = vec![0.0; ((window_s * f64::from(rate)).round() as usize).max(2)];
        let spectrum = match classifier {
            Classifier::Mfcc(_) => Spectrum::padded(rate, window.len()),
            // Its bands have hard edges, so it answers alike at every rate only if its bins stay where they are.
            Classifier::Baseline => Spectrum::new(rate, window.len(), window.len()),
        };
        let cepstrum = Cepstrum::new(spectrum.bins(), spectrum.bin_hz);
        Self {
            classifier,
            spectrum,
            cepstrum,
            window,
            loudness: Loudness::default(),
            temperature: 1.0,
            mends_samples: true,
        }
    }

    /// The end of the window that is centred on sample `centre`.
    pub fn end_around(&self, centre: usize) -> usize {
        centre.saturating_add(self.window.len().div_ceil(2))
    }

    /// Reads the window that ends just before sample `end`.
    pub fn read(&mut self, audio: &Audio, end: usize) -> Heard {
        let volume = self.volume(audio, end);
        if volume == 0.0 {
            return Heard::default();
        }
        let bin_hz = self.spectrum.bin_hz;
        let power = self.spectrum.power(&self.window);
        let scores = match &self.classifier {
            Classifier::Mfcc(model) => self.cepstrum.features(power).map(|features| model.scores(&features)),
            Classifier::Baseline => baseline::centroids(power, bin_hz).map(baseline::scores),
        };
        let shares = scores.map_or([0.0; 5], |scores| softmax(scores, self.temperature));
        Heard { volume, weights: shares.map(|share| volume * share) }
    }

    /// The volume of the window that ends just before sample `end`.
    pub fn volume(&mut self, audio: &Audio, end: usize) -> f64 {
        audio.window(end, &mut self.window);
        let mut energy = mfcc::dot(&self.window, &self.window);
        if self.mends_samples && !energy.is_finite() {
            self.window.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
            energy = mfcc::dot(&self.window, &self.window);
        }
        self.loudness.volume((energy / self.window.len() as f64).sqrt())
    }

    /// The cepstral coefficients of the window that ends just before sample `end`; `None` if it is silent.
    pub fn features(&mut self, audio: &Audio, end: usize) -> Option<Features> {
        (self.volume(audio, end) > 0.0).then(|| self.cepstrum.features(self.spectrum.power(&self.window)))?
    }
}

pub(super) fn softmax(scores: Weights, temperature: f64) -> Weights {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let odds = scores.map(|score| libm::exp((score - top) / temperature));
    let total: f64 = odds.iter().sum();
    odds.map(|odds| odds / total)
}
