//! What tells vowels apart: a linear discriminant, with its file format.

use super::mfcc::{self, Features, dot};
use super::{VISEMES, Weights, baseline};
use crate::base::error::{At, Error, Result, unknown};
use crate::base::files::{self, MIB};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// The largest classifier file.
const MAX_MODEL_BYTES: u64 = MIB;
const FORMAT: u32 = 1;

/// What tells one vowel from another.
#[derive(Clone, Debug, PartialEq)]
pub enum Classifier {
    /// A linear discriminant over cepstral coefficients.
    Mfcc(Arc<FittedClassifier>),
    /// VRMMetalKit's two-band classifier, for comparison.
    Baseline,
}

impl Default for Classifier {
    fn default() -> Self {
        Self::Mfcc(Arc::default())
    }
}

impl Classifier {
    /// `mfcc`, `baseline` (also called `two-band`), or else the fitted classifier in `file`.
    pub fn named(name: &str, file: &Path) -> Result<Self> {
        match name {
            "mfcc" => Ok(Self::default()),
            "baseline" | "two-band" => Ok(Self::Baseline),
            _ if file.exists() || file.extension().is_some() => Ok(Self::Mfcc(FittedClassifier::load(file)?.into())),
            _ => Err(Error::input("classifier", unknown("classifier", name, ["mfcc", "baseline", "two-band"]))),
        }
    }

    /// The length of the window that it was made for, in seconds.
    pub fn window_s(&self) -> f64 {
        if *self == Self::Baseline { baseline::WINDOW_S } else { mfcc::WINDOW_S }
    }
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
