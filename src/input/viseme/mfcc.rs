//! Mel-frequency cepstral coefficients.

use std::f64::consts::PI;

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
