use crate::checks::depth::{LEAST_CLEARANCE, clear, clear_reader, sense_clear};
use crate::checks::prelude::*;
use crate::checks::touch::Touch;
use crate::sim::solver::folds::DepthFold;

options! {
    /// No joint is deep inside a collider that ought to act on it.
    released Clearance {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The least clearance, in metres; negative is inside.
        min: f64 = LEAST_CLEARANCE,
        /// The most frames on which any joint may be inside at all.
        max_frames: Option<u32> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Clearance {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        clear(&Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?, false, self.min, self.max_frames)
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        match (self.max_frames, self.on) {
            (Some(_), _) => None,
            (None, Points::Particles) => {
                sense_clear(kernel, &self.colliders, Sensing::from(Sensor::Gap).on(self.on), self.min)
            }
            // The usual case has a fold of its own, which skips most square roots.
            (None, Points::Nodes) => Some(clear_reader(
                kernel.add_contacts(&self.colliders, Fold::Depth)?,
                self.min,
                kernel.margin,
                |words| {
                    let DepthFold { depth, pushes } = words.into();
                    Some([-depth?, pushes?])
                },
            )),
        }
    }
}
