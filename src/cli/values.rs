//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A rate, a length of time or a factor.
pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("expected a finite number above 0")
}

/// A length that a check can be held to.
pub(super) fn metres(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|metres| (0.0..f64::INFINITY).contains(metres)).ok_or("expected metres, such as 0.001")
}

/// One of `choices`, by its name.
pub(super) fn named<T: Copy + Default + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let chosen = |typed: String| choices.iter().find(|(name, _)| *name == typed).map(|it| it.1).unwrap_or_default();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(chosen)
}
