//! How an avatar's expressions act on each other: `isBinary` and the three overrides.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The key of each override, and the presets that it acts on.
pub const OVERRIDDEN: [(&str, &[&str]); 3] = [
    ("overrideMouth", &["aa", "ih", "ou", "ee", "oh"]),
    ("overrideBlink", &["blink", "blinkLeft", "blinkRight"]),
    ("overrideLookAt", &["lookUp", "lookDown", "lookLeft", "lookRight"]),
];

/// What an expression that shows does to a group of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExpressionOverride {
    /// Nothing.
    #[default]
    None,
    /// Any weight of its own hides them.
    Block,
    /// They fade as it rises.
    Blend,
}

/// One expression's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExpressionRule {
    /// Whether it shows at 1 above a weight of 0.5, and otherwise not at all.
    pub binary: bool,
    /// In the order of [`OVERRIDDEN`].
    pub overrides: [ExpressionOverride; 3],
}

/// Turns the weights that were asked for into those that the avatar shows.
pub fn show_expressions(rules: &BTreeMap<String, ExpressionRule>, weights: &mut BTreeMap<&str, f64>) {
    let rule = |name: &str| rules.get(name).copied().unwrap_or_default();
    // A weight that is no number stays one, for the checks to find.
    for (_, weight) in weights.iter_mut().filter(|(name, weight)| rule(name).binary && !weight.is_nan()) {
        *weight = if *weight > 0.5 { 1.0 } else { 0.0 };
    }
    let effects: [f64; 3] = std::array::from_fn(|kind| {
        // The specification has an override of an expression's own group ignored.
        let others = weights.iter().filter(|(name, weight)| **weight > 0.0 && !OVERRIDDEN[kind].1.contains(name));
        let effect = |(name, &weight): (&&str, &f64)| match rule(name).overrides[kind] {
            ExpressionOverride::None => 0.0,
            ExpressionOverride::Block => 1.0,
            ExpressionOverride::Blend => weight,
        };
        others.map(effect).sum()
    });
    for ((_, group), effect) in OVERRIDDEN.into_iter().zip(effects).filter(|&(_, effect)| effect > 0.0) {
        for (name, weight) in weights.iter_mut().filter(|(name, _)| group.contains(name)) {
            *weight *= if rule(name).binary { 0.0 } else { 1.0 - effect.min(1.0) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ExpressionOverride::{Blend, Block, None};
    use super::*;

    fn shown<const N: usize>(asked: [(&str, f64, bool, [ExpressionOverride; 3]); N]) -> [f64; N] {
        let rules =
            asked.map(|(name, _, binary, overrides)| (name.into(), ExpressionRule { binary, overrides })).into();
        let mut weights = asked.map(|(name, weight, ..)| (name, weight)).into();
        show_expressions(&rules, &mut weights);
        asked.map(|(name, ..)| weights[name])
    }

    #[test]
    fn overrides_and_binary_weights_follow_the_specification() {
        let plain = |name, weight| (name, weight, false, [None; 3]);
        let mouth = |name, weight, how| (name, weight, false, [how, None, None]);
        assert_eq!(shown([mouth("happy", 0.1, Block), plain("aa", 0.8), plain("blink", 0.8)]), [0.1, 0.0, 0.8]);
        assert_eq!(shown([mouth("happy", 0.0, Block), plain("aa", 0.8)]), [0.0, 0.8]);
        assert_eq!(
            shown([mouth("happy", 0.25, Blend), mouth("sad", 0.5, Blend), plain("oh", 0.5)]),
            [0.25, 0.5, 0.125]
        );
        assert_eq!(shown([mouth("happy", 0.75, Blend), mouth("sad", 0.5, Blend), plain("oh", 0.5)])[2], 0.0);
        assert_eq!(shown([mouth("aa", 0.5, Block), plain("oh", 0.5)]), [0.5, 0.5]);
        assert_eq!(shown([("happy", 0.5, true, [Block; 3]), plain("lookUp", 0.5)]), [0.0, 0.5]);
        assert_eq!(shown([("happy", 0.6, true, [Blend; 3]), plain("lookUp", 0.5)]), [1.0, 0.0]);
        assert_eq!(shown([("happy", 0.1, false, [Blend; 3]), ("blink", 0.9, true, [None; 3])]), [0.1, 0.0]);
    }
}
