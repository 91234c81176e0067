//! Mel-frequency cepstral coefficients, and the linear discriminant that turns them into visemes.

use super::{VISEMES, Weights};
use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::path::Path;

/// The largest classifier file.
const MAX_MODEL_BYTES: u64 = MIB;
const FORMAT: u32 = 1;

pub(super) const WINDOW_S: f64 = 0.032;
pub(super) const COEFFICIENTS: usize = 12;
const BANDS: usize = 24;
const RANGE_HZ: [f64; 2] = [100.0, 5000.0];
/// The least share of the energy that a band is taken to have.
const FLOOR: f64 = 1e-6;

/// Coefficients 1 to 12, which do not depend on the level.
pub type Features = [f64; COEFFICIENTS];

/// Turns power spectra of one size into [`Features`].
pub(super) struct Cepstrum {
    /// Each triangular filter's first bin, and its heights from there.
    filters: Vec<(usize, Vec<f64>)>,
    cosines: [[f64; BANDS]; COEFFICIENTS],
}

impl Cepstrum {
    pub fn new(bins: usize, bin_hz: f64) -> Self {
        let [low, high] = RANGE_HZ.map(|hz| libm::log1p(hz / 700.0));
        let edge = |index: usize| 700.0 * libm::expm1(low + (high - low) * index as f64 / (BANDS + 1) as f64) / bin_hz;
        let filter = |band: usize| {
            let [left, peak, right] = [band, band + 1, band + 2].map(edge);
            let height = |bin: usize| ((bin as f64 - left) / (peak - left)).min((right - bin as f64) / (right - peak));
            let first = left.ceil() as usize;
            (first, (first..=(right as usize).min(bins - 1)).map(height).collect())
        };
        // Under 10 kHz the top bands are not heard, and repeat the last one that is.
        let heard = (0..BANDS).rfind(|&band| edge(band + 1) < bins as f64).unwrap_or_default();
        let cosine = |order: usize, band: usize| {
            (2.0 / BANDS as f64).sqrt() * libm::cos(PI * order as f64 * (band as f64 + 0.5) / BANDS as f64)
        };
        Self {
            filters: (0..BANDS).map(|band| filter(band.min(heard))).collect(),
            cosines: std::array::from_fn(|index| std::array::from_fn(|band| cosine(index + 1, band))),
        }
    }

    /// `None` if no band has any energy.
    pub fn features(&self, power: &[f64]) -> Option<Features> {
        let energies: [f64; BANDS] = std::array::from_fn(|band| {
            let (first, heights) = &self.filters[band];
            dot(heights, &power[*first..])
        });
        let total: f64 = energies.iter().sum();
        let levels = (total != 0.0).then(|| energies.map(|energy| libm::log(energy / total + FLOOR)))?;
        Some(self.cosines.each_ref().map(|cosines| dot(cosines, &levels)))
    }
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One viseme's score is `weights · features + bias`, a log-probability up to a constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Discriminant {
    pub weights: Features,
    pub bias: f64,
}

/// A fitted classifier.
#[derive(Clone, Debug, PartialEq)]
pub struct FittedClassifier(pub(super) [Discriminant; 5]);

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    visemes: T,
}

impl FittedClassifier {
    /// Reads what [`Self::to_json`] wrote.
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_json(&files::read_text(path, MAX_MODEL_BYTES)?).map_err(|error| error.within(path.display()))
    }

    pub(super) fn from_json(text: &str) -> Result<Self> {
        const PLACE: &str = "not a viseme classifier";
        let Stored::<serde::de::IgnoredAny> { format, .. } = serde_json::from_str(text).at(PLACE)?;
        if format != FORMAT {
            return Err(Error::input("format", format!("format {format}; this springlab reads format {FORMAT}")));
        }
        let Stored::<BTreeMap<String, Discriminant>> { visemes, .. } = serde_json::from_str(text).at(PLACE)?;
        match VISEMES.into_iter().find(|&name| !visemes.contains_key(name)) {
            Some(missing) => Err(Error::input("visemes", format!("`{missing}` is missing"))),
            None => Ok(Self(VISEMES.map(|name| visemes[name]))),
        }
    }

    /// The classifier file's text.
    pub fn to_json(&self) -> String {
        let stored = Stored { format: FORMAT, visemes: VISEMES.into_iter().zip(self.0).collect::<BTreeMap<_, _>>() };
        serde_json::to_string_pretty(&stored).expect("numbers and names always serialise") + "\n"
    }

    pub(super) fn scores(&self, features: &Features) -> Weights {
        self.0.map(|Discriminant { weights, bias }| dot(&weights, features) + bias)
    }
}

impl Default for FittedClassifier {
    /// Fitted to the 62 speakers of Hillenbrand, Getty, Clark and Wheeler (1995), as `docs/visemes.md` describes.
    fn default() -> Self {
        Self::from_json(include_str!("default_classifier.json")).expect("the built-in classifier is valid")
    }
}
