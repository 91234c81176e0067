//! Sounds made from numbers, so that a scenario needs no recording.

use std::f64::consts::TAU;

/// Each viseme's first four formants in hertz, typical of an adult man.
const FORMANTS_HZ: [[f64; 4]; 5] = [
    [760.0, 1310.0, 2530.0, 3690.0],
    [340.0, 2320.0, 3000.0, 3660.0],
    [380.0, 1000.0, 2340.0, 3360.0],
    [590.0, 1800.0, 2600.0, 3650.0],
    [500.0, 910.0, 2460.0, 3380.0],
];
const BANDWIDTHS_HZ: [f64; 4] = [80.0, 100.0, 140.0, 200.0];
/// Harmonics stop below half the lowest sample rate, so that a vowel is the same sound at every rate.
const HIGHEST_HARMONIC_HZ: f64 = 3900.0;
/// The pitches that a vowel may have, in hertz.
pub const PITCHES_HZ: std::ops::RangeInclusive<f64> = 50.0..=1000.0;

/// A sum of sines that all start at time 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tones(
    /// Each one's frequency in hertz, and its amplitude.
    pub Vec<(f64, f64)>,
);

impl Tones {
    /// A voice at `pitch_hz` holding the vowel of a viseme, at a level of `rms`: harmonics through four resonances.
    pub fn vowel(viseme: usize, pitch_hz: f64, rms: f64) -> Self {
        let resonance = |hz: f64, (formant, bandwidth): (&f64, f64)| {
            formant * formant / libm::hypot(formant * formant - hz * hz, bandwidth * hz)
        };
        let strength =
            |hz: f64| FORMANTS_HZ[viseme].iter().zip(BANDWIDTHS_HZ).map(|at| resonance(hz, at)).product::<f64>() / hz;
        let harmonics = (1..=(HIGHEST_HARMONIC_HZ / pitch_hz) as u32).map(|order| f64::from(order) * pitch_hz);
        let level = (harmonics.clone().map(|hz| strength(hz) * strength(hz)).sum::<f64>() / 2.0).sqrt();
        Self(harmonics.map(|hz| (hz, strength(hz) * rms / level)).collect())
    }

    /// Its samples at `rate`, without end.
    pub fn samples(&self, rate: u32) -> impl Iterator<Item = f32> {
        // Each sine follows from its last two values, which is far quicker than asking for it anew.
        let start = |&(hz, amplitude): &(f64, f64)| {
            let (sin, cos) = libm::sincos(TAU * hz / f64::from(rate));
            [2.0 * cos, -amplitude * sin, 0.0]
        };
        let mut sines: Vec<[f64; 3]> = self.0.iter().map(start).collect();
        std::iter::repeat_with(move || {
            let advance = |[factor, before, now]: &mut [f64; 3]| {
                (*before, *now) = (*now, *factor * *now - *before);
                *before
            };
            sines.iter_mut().map(advance).sum::<f64>() as f32
        })
    }
}
