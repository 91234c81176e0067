//! The settings with which a joint, stepped at any rate, moves as its authored ones do at 60 steps a second.
//!
//! For small swings a step is linear, with two modes. A shorter step keeps their frequency and decay if each is raised to the
//! power of the steps' ratio. That fixes drag and the forces. Following the head then restores the lag at a steady speed.

use crate::avatar::rig::JointParams;

/// The rate at which settings are authored.
const AUTHORED_RATE: f64 = 60.0;
/// A weaker pull than this share of the link's length would be lost to rounding.
const LEAST_PULL: f64 = 1e-6;

/// One joint's settings at another rate.
#[derive(Clone, Copy, Debug)]
pub struct Retuned {
    pub drag: f64,
    /// Multiplies stiffness, gravity and the external force.
    pub force_scale: f64,
    /// The share of its head's move that the tail is given.
    pub follow: f64,
}

impl Retuned {
    /// `params` as they are.
    pub fn unchanged(params: &JointParams) -> Self {
        Self { drag: params.drag, force_scale: 1.0, follow: 0.0 }
    }

    /// `params`, of a link that is `metres` long, at `rate` steps a second.
    pub fn new(params: &JointParams, metres: f64, rate: f64) -> Self {
        let (ratio, drag) = (AUTHORED_RATE / rate, params.drag.clamp(0.0, 1.0));
        let force = params.stiffness.abs() + params.gravity.abs() * params.gravity_direction.length();
        let pull = (force / AUTHORED_RATE / metres.max(LEAST_PULL)).max(LEAST_PULL);
        let (sum, product) = modes_raised((2.0 - drag) / (1.0 + pull), (1.0 - drag) / (1.0 + pull), ratio);
        let (kept, new_pull) = (product / (sum - product), 1.0 / (sum - product) - 1.0);
        let force_scale = new_pull / (pull * ratio);
        Self { drag: 1.0 - kept, force_scale, follow: 1.0 - kept - drag * force_scale }
    }
}

/// The sum and product of two numbers, real or conjugate, after each is raised to `power`.
fn modes_raised(sum: f64, product: f64, power: f64) -> (f64, f64) {
    let (mean, size) = (sum / 2.0, product.sqrt());
    let raised_sum = match mean * mean - product {
        spread if spread >= 0.0 => {
            let larger = mean + spread.sqrt();
            libm::pow(larger, power) + libm::pow(product / larger, power)
        }
        _ => 2.0 * libm::pow(size, power) * libm::cos(power * libm::acos((mean / size).min(1.0))),
    };
    (raised_sum, libm::pow(product, power))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_authored_rate_changes_nothing_and_no_rate_adds_energy(
            stiffness in 0.0..8.0, drag in 0.0..=1.0, metres in 0.001..0.5, rate in 60.0..2000.0,
        ) {
            let params = JointParams { stiffness, drag, ..JointParams::default() };
            let same = Retuned::new(&params, metres, 60.0);
            prop_assert!((same.drag - drag).abs() < 1e-9 && (same.force_scale - 1.0).abs() < 1e-6 && same.follow.abs() < 1e-6);
            let faster = Retuned::new(&params, metres, rate);
            prop_assert!((-1e-9..=1.0).contains(&faster.drag) && faster.force_scale > 0.0, "{faster:?}");
            prop_assert!((-1e-6..=1.0).contains(&faster.follow), "{faster:?}");
        }
    }
}
