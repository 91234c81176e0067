use crate::checks::prelude::*;
use crate::trajectories::Bone;

options! {
    /// The first node of a chain that rides on another keeps its distance from both ends of the link that carries it.
    released Attached {
        /// The most that a distance may differ from its rigid value, in metres.
        tolerance: f64 = 1e-4,
    }
}

/// The ends of the link that carries `bone`, if that starts a chain which rides on another.
fn carrying_link(bones: &[Bone], bone: usize) -> impl Iterator<Item = usize> {
    let head = bones[bone].parent.filter(|_| bones[bone].previous.is_none());
    head.into_iter().chain(head.and_then(|_| bones.iter().rposition(|tail| tail.previous == head)))
}

impl Invariant for Attached {
    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_at_the_start()
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let bones = &scope.run.bones;
        let ends: Vec<Vec<usize>> = (0..bones.len()).map(|bone| carrying_link(bones, bone).collect()).collect();
        if scope.bones.iter().all(|&bone| ends[bone].is_empty()) {
            return Err(Halt::not_exercised("no selected bone starts a chain that rides on another"));
        }
        let slip = |index, bone: usize| {
            let error = |&end: &usize| {
                let apart = scope.position(index, bone).distance(scope.position(index, end));
                (apart - scope.rigid(index, bone).distance(scope.rigid(index, end))).abs()
            };
            ends[bone].iter().map(error).reduce(f64::max)
        };
        scope.gauge("slip", Unit::Length, slip).every(Bounds::at_most(self.tolerance))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let run = kernel.rigid;
        for row in kernel.rows()? {
            for end in carrying_link(&run.bones, row) {
                let apart =
                    |frame| Some(SensorInput::of_length(run.rigid_at(frame, row).distance(run.rigid_at(frame, end))));
                kernel.sense(row, Sensing::from(Sensor::Link).seen_from(end), apart)?;
            }
        }
        Some(Dial::plain(kernel.margin).every(Bounds::at_most(self.tolerance)))
    }
}
