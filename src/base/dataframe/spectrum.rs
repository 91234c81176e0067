//! The spectrum of a signal that is sampled at even times.

use super::Statistic;
use realfft::RealFftPlanner;
use std::f64::consts::TAU;

/// Steps may differ by this share and still count as even: files round their times.
const EVEN: f64 = 0.05;

/// Each frequency in hertz with its amplitude, once the mean is taken away and a Hann window applied. A sine of
/// amplitude 1 at one of the frequencies gives 1.
pub fn amplitudes(times: &[f64], values: &[f64]) -> Result<Vec<(f64, f64)>, &'static str> {
    let count = values.len();
    if count < 4 {
        return Err("a spectrum needs at least four rows");
    }
    let step = (times[count - 1] - times[0]) / (count - 1) as f64;
    if !times.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < EVEN * step) {
        return Err("a spectrum needs times that rise in even steps; for several signals, say what they are `by`");
    }
    let (mean, transform) = (Statistic::Mean.of(values), RealFftPlanner::<f64>::new().plan_fft_forward(count));
    let windowed = |(at, value): (usize, &f64)| (value - mean) * (1.0 - libm::cos(TAU * at as f64 / count as f64));
    let (mut input, mut output): (Vec<f64>, _) =
        (values.iter().enumerate().map(windowed).collect(), transform.make_output_vec());
    transform.process(&mut input, &mut output).map_err(|_| "the transform failed")?;
    let line =
        |cycles: usize| (cycles as f64 / (count as f64 * step), 2.0 * output[cycles].norm_sqr().sqrt() / count as f64);
    Ok((1..output.len()).map(line).collect())
}
