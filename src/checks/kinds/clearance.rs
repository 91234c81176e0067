use crate::checks::depth::{LEAST_CLEARANCE, clear};
use crate::checks::folding::{Touched, admits_near};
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
        if self.on != Points::Nodes || self.max_frames.is_some() {
            return None;
        }
        let (contact, min, margin) = (kernel.add_contacts(&self.colliders, Fold::Depth)?, self.min, kernel.margin);
        Some(Box::new(move |words, gains| {
            let DepthFold { depth, pushes } = words.into();
            let least = -depth?;
            let verdict =
                WorldVerdict::passing_if(admits_near(Bounds::at_least(min), least, margin)?, [Some(least), None]);
            contact.if_exercised(
                verdict,
                Touched { max_depth: -min, least_gap: least - min.max(0.0), pushes: pushes? },
                gains,
            )
        }))
    }
}
