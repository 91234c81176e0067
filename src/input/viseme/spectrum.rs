//! Power spectra of Hann windows.

use super::Audio;
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};
use std::f64::consts::TAU;
use std::sync::Arc;

/// Takes the spectrum of windows of one length.
pub(super) struct Spectrum {
    fft: Arc<dyn RealToComplex<f64>>,
    hann: Vec<f64>,
    input: Vec<f64>,
    output: Vec<Complex<f64>>,
    scratch: Vec<Complex<f64>>,
    power: Vec<f64>,
    /// From one bin to the next.
    pub bin_hz: f64,
}

impl Spectrum {
    /// As [`Self::new`], with zeros that bring an awkward length, such as 32 ms at 44.1 kHz, up to a quick one.
    pub fn padded(rate: u32, length: usize) -> Self {
        let power_of_two = length.next_power_of_two();
        Self::new(rate, length, if power_of_two / 4 * 3 >= length { power_of_two / 4 * 3 } else { power_of_two })
    }

    /// For windows of `length` samples, two or more, at `rate`, in a transform of `size`.
    pub fn new(rate: u32, length: usize, size: usize) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(size);
        Self {
            hann: (0..length).map(|at| 0.5 - 0.5 * libm::cos(TAU * at as f64 / (length - 1) as f64)).collect(),
            input: fft.make_input_vec(),
            output: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            power: vec![0.0; size / 2 + 1],
            bin_hz: f64::from(rate) / size as f64,
            fft,
        }
    }

    /// How many bins there are, from zero to half the sample rate.
    pub fn bins(&self) -> usize {
        self.power.len()
    }

    /// The squared magnitude of each bin, not normalised.
    pub fn power(&mut self, window: &[f64]) -> &[f64] {
        let (tapered, padding) = self.input.split_at_mut(self.hann.len());
        padding.fill(0.0);
        tapered.iter_mut().zip(window.iter().zip(&self.hann)).for_each(|(slot, (sample, hann))| *slot = sample * hann);
        let transformed = self.fft.process_with_scratch(&mut self.input, &mut self.output, &mut self.scratch);
        transformed.expect("the transform made these buffers");
        self.power.iter_mut().zip(&self.output).for_each(|(power, bin)| *power = bin.norm_sqr());
        &self.power
    }
}

/// Levels over time and frequency, to draw behind viseme weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrogram {
    /// How many steps of time there are.
    pub columns: usize,
    /// Decibels below a full-scale sine, row by row from 0 Hz up to [`Self::TOP_HZ`].
    pub levels: Vec<f64>,
}

impl Spectrogram {
    /// The highest frequency, which is the highest that a classifier hears.
    pub const TOP_HZ: f64 = 5000.0;
    const ROWS: usize = 50;
    const COLUMNS: usize = 200;
    const WINDOW_S: f64 = 0.016;
    const FLOOR_DB: f64 = -80.0;

    /// Of `audio` at even steps from time 0 to `seconds`.
    pub fn of(audio: &Audio, seconds: f64) -> Self {
        let mut window = vec![0.0; audio.samples_in(Self::WINDOW_S)];
        let mut spectrum = Spectrum::padded(audio.rate, window.len());
        let (bins_per_row, full_scale) =
            (Self::TOP_HZ / Self::ROWS as f64 / spectrum.bin_hz, window.len() as f64 / 4.0);
        let mut levels = vec![Self::FLOOR_DB; Self::ROWS * Self::COLUMNS];
        for column in 0..Self::COLUMNS {
            let centre = seconds * (column as f64 + 0.5) / Self::COLUMNS as f64;
            audio.window(audio.samples_in(centre + Self::WINDOW_S / 2.0), &mut window);
            for (bin, power) in spectrum.power(&window).iter().enumerate() {
                let row = (bin as f64 / bins_per_row) as usize;
                if let Some(level) = levels.get_mut(row * Self::COLUMNS + column) {
                    *level = level.max(10.0 * libm::log10(power / (full_scale * full_scale))).min(0.0);
                }
            }
        }
        Self { columns: Self::COLUMNS, levels }
    }
}
