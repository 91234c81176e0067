//! Fitting the linear discriminant to labelled vowels: class means, and one covariance that all of them share.

use super::analyser::softmax;
use super::classifier::Discriminant;
use super::mfcc::{COEFFICIENTS, Features, dot};
use super::{Analyser, Audio, FittedClassifier, VISEMES, dominant};
use crate::base::error::{Error, Result};

/// Added to each variance, so that a few steady recordings still give a classifier. Voices vary by 0.5 or more.
const RIDGE: f64 = 1e-4;
/// A classifier keeps this many steps to the unit, so that its file is the same on every machine.
const STEPS: f64 = 1e6;

type Scatter = [Features; COEFFICIENTS];

/// One window of a labelled vowel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// Index into [`VISEMES`].
    pub viseme: usize,
    features: Features,
}

impl Example {
    /// The window around sample `centre`; `None` if it is silent.
    pub fn around(analyser: &mut Analyser, audio: &Audio, centre: usize, viseme: usize) -> Option<Self> {
        analyser.features(audio, analyser.end_around(centre)).map(|features| Self { viseme, features })
    }

    /// The viseme that `model` takes it for.
    pub fn heard_by(&self, model: &FittedClassifier) -> Option<usize> {
        dominant(&softmax(model.scores(&self.features), 1.0))
    }
}

/// The sums that a fit needs. Examples can be taken out again, so leaving each speaker out costs one pass in all.
#[derive(Clone, Debug, Default)]
pub struct Fitter {
    counts: [f64; 5],
    sums: [Features; 5],
    products: Scatter,
}

impl Fitter {
    /// Takes one more example.
    pub fn add(&mut self, example: &Example) {
        self.weigh(example, 1.0);
    }

    /// Takes out an example that was added.
    pub fn remove(&mut self, example: &Example) {
        self.weigh(example, -1.0);
    }

    fn weigh(&mut self, &Example { viseme, features }: &Example, weight: f64) {
        self.counts[viseme] += weight;
        add_scaled(&mut self.sums[viseme], &features, weight);
        self.products.iter_mut().zip(features).for_each(|(row, feature)| add_scaled(row, &features, weight * feature));
    }

    /// The classifier for the examples so far.
    pub fn model(&self) -> Result<FittedClassifier> {
        if let Some(viseme) = self.counts.iter().position(|&count| count == 0.0) {
            return Err(Error::input("labels", format!("no recording is labelled `{}`", VISEMES[viseme])));
        }
        let (windows, needed) = (self.counts.iter().sum::<f64>(), COEFFICIENTS + VISEMES.len());
        if windows < needed as f64 {
            let cause =
                format!("a fit needs {needed} windows or more, and these give {windows}; label spans, not points");
            return Err(Error::input("labels", cause));
        }
        let means: [Features; 5] = std::array::from_fn(|viseme| self.sums[viseme].map(|sum| sum / self.counts[viseme]));
        let mut scatter = self.products;
        for (mean, sums) in means.iter().zip(&self.sums) {
            scatter.iter_mut().zip(mean).for_each(|(row, mean)| add_scaled(row, sums, -mean));
        }
        let mut covariance = scatter.map(|row| row.map(|sum| sum / (windows - VISEMES.len() as f64)));
        covariance.iter_mut().enumerate().for_each(|(index, row)| row[index] += RIDGE);
        let rounded = |value: f64| (value * STEPS).round() / STEPS;
        Ok(FittedClassifier(means.map(|mean| {
            let weights = solve(covariance, mean);
            Discriminant { weights: weights.map(rounded), bias: rounded(-dot(&weights, &mean) / 2.0) }
        })))
    }
}

fn add_scaled(sum: &mut Features, term: &Features, factor: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// Gauss-Jordan elimination. A positive definite matrix needs no pivoting, so the order of operations is fixed.
fn solve(mut matrix: Scatter, mut vector: Features) -> Features {
    for pivot in 0..COEFFICIENTS {
        let (row, value) = (matrix[pivot], vector[pivot]);
        for other in (0..COEFFICIENTS).filter(|&other| other != pivot) {
            let factor = -matrix[other][pivot] / row[pivot];
            add_scaled(&mut matrix[other], &row, factor);
            vector[other] += factor * value;
        }
    }
    std::array::from_fn(|index| vector[index] / matrix[index][index])
}
