//! What many numbers can be summed up as.

/// A way to make one number of many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Rms,
    Deviation,
    Median,
    First,
    Last,
}

impl Statistic {
    /// Each with the name that scripts use.
    pub const NAMED: [(&str, Self); 10] = [
        ("count", Self::Count),
        ("sum", Self::Sum),
        ("mean", Self::Mean),
        ("min", Self::Min),
        ("max", Self::Max),
        ("rms", Self::Rms),
        ("std", Self::Deviation),
        ("median", Self::Median),
        ("first", Self::First),
        ("last", Self::Last),
    ];

    /// But for a count, it is NaN if any value is or if there is none, so that neither can pass a bound.
    pub fn of(self, values: &[f64]) -> f64 {
        let count = values.len() as f64;
        let mean_of = |term: &dyn Fn(f64) -> f64| values.iter().map(|&value| term(value)).sum::<f64>() / count;
        match self {
            Self::Count => count,
            _ if values.is_empty() || values.iter().any(|value| value.is_nan()) => f64::NAN,
            Self::Sum => values.iter().sum(),
            Self::Mean => mean_of(&|value| value),
            Self::Min => values.iter().copied().fold(f64::INFINITY, f64::min),
            Self::Max => values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            Self::Rms => mean_of(&|value| value * value).sqrt(),
            Self::Deviation => {
                let mean = Self::Mean.of(values);
                mean_of(&|value| (value - mean) * (value - mean)).sqrt()
            }
            Self::Median => {
                let mut sorted = values.to_vec();
                sorted.sort_by(f64::total_cmp);
                (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
            }
            Self::First => values[0],
            Self::Last => values[values.len() - 1],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_middle_lies_between_the_extremes_and_no_nan_is_skipped(mut values in prop::collection::vec(-9.0..9.0, 1..30)) {
            let range = Statistic::Min.of(&values) - 1e-12..=Statistic::Max.of(&values) + 1e-12;
            prop_assert!(range.contains(&Statistic::Mean.of(&values)) && range.contains(&Statistic::Median.of(&values)));
            values.insert(values.len() / 2, f64::NAN);
            prop_assert!(Statistic::NAMED[1..].iter().all(|(_, it)| it.of(&values).is_nan() && it.of(&[]).is_nan()));
        }
    }
}
