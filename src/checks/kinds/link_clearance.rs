use crate::checks::depth::{LEAST_CLEARANCE, clear, sense_clear};
use crate::checks::prelude::*;
use crate::checks::touch::Touch;

options! {
    /// No part of a link is deep inside a collider that ought to act on the joint at its end.
    released LinkClearance {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The least clearance, in metres; negative is inside.
        min: f64 = LEAST_CLEARANCE,
        /// The most frames on which any link may be inside at all.
        max_frames: Option<u32> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for LinkClearance {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        clear(&Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?, true, self.min, self.max_frames)
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        self.max_frames.is_none().then_some(())?;
        sense_clear(kernel, &self.colliders, Sensing::from(Sensor::LinkGap).on(self.on), self.min)
    }
}
