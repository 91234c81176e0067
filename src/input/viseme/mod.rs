//! Speech to mouth shapes: audio in, five expression weights out.

mod analyser;
mod audio;
mod baseline;
mod classifier;
#[cfg(feature = "cli")]
mod decode;
mod driver;
mod fit;
#[cfg(feature = "cli")]
mod labels;
mod mfcc;
mod smoothing;
mod spectrum;
pub mod synthetic;
#[cfg(test)]
mod tests;

pub use analyser::{Analyser, Loudness};
pub use audio::Audio;
pub use classifier::{Classifier, FittedClassifier};
pub use driver::{VisemeDriver, VisemeOptions};
pub use fit::{Example, Fitter};
#[cfg(feature = "cli")]
pub use labels::{Accuracy, Labelled, Score};
pub use smoothing::Smoothing;
pub use spectrum::Spectrogram;

/// The visemes, in the order of every `Weights`. They are the Japanese vowels: `ih` as in "heed", `ee` as in "head".
pub const VISEMES: [&str; 5] = ["aa", "ih", "ou", "ee", "oh"];

/// A number for each of [`VISEMES`].
pub type Weights = [f64; 5];

/// The position of the largest of `weights`, the first of equals; `None` if none is above zero.
pub fn dominant(weights: &Weights) -> Option<usize> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    weights.iter().position(|&weight| weight == largest && weight > 0.0)
}
