use crate::checks::prelude::*;
use crate::trajectories::BoneKind;

options! {
    /// A bone whose link `link_length` cannot judge is at its rigid-follow position, or at a steady distance from its parent.
    NearParent {
        /// The most that it may be from both, in metres.
        tolerance: f64 = 1e-3,
        /// The longest steady distance, in metres.
        max_link: f64 = 0.5,
    }
}

impl Invariant for NearParent {
    fn judge(&self, scope: &Scope) -> Judged {
        let bones = &scope.run.bones;
        // Rigid-follow positions that are copies of the bones' own say nothing of how long a link should be.
        let knows_lengths = !scope.run.rigid.is_empty() && scope.run.rigid != scope.run.world;
        let is_unlinked = |&bone: &usize| bones[bone].previous.is_none() || !knows_lengths;
        let spring_rows = scope.bones.iter().copied().filter(|&bone| bones[bone].kind != BoneKind::Human);
        let scope = Scope { bones: spring_rows.filter(is_unlinked).collect(), ..scope.clone() };
        let length = |index, bone| scope.position(index, bone).distance(scope.parent(index, bone));
        let sizes = sizes(&scope);
        // The distance is steady in metres or, if the avatar is being scaled, against its size.
        let mut usual = vec![[f64::NAN; 2]; bones.len()];
        for &bone in &scope.bones {
            let lengths = scope.window.clone().map(|index| length(index, bone));
            let shares = scope.window.clone().map(|index| length(index, bone) / sizes[index]);
            usual[bone] = [median(lengths.collect()), median(shares.collect())];
        }
        let error = |index: usize, bone: usize| {
            let [metres, share] = usual[bone];
            let (is_first, has_rigid) = (bones[bone].previous.is_none(), !scope.run.rigid.is_empty());
            // A first bone may be any distance from its parent, as long as nothing says that it belongs elsewhere.
            let longest = if is_first && !has_rigid { f64::INFINITY } else { self.max_link };
            let off = |steady: f64| (length(index, bone) - steady.min(longest)).abs();
            let lag = if is_first && has_rigid { scope.lag(index, bone).length() } else { f64::INFINITY };
            Some(off(metres).min(off(share * sizes[index])).min(lag))
        };
        scope.gauge("stray from its parent", Unit::Length, error).every(Bounds::at_most(self.tolerance))
    }

    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }
}

/// On each frame, the rigid length of all links together; 1 if there is none.
fn sizes(scope: &Scope) -> Vec<f64> {
    let links = scope.run.bones.iter().enumerate().filter_map(|(bone, row)| Some((bone, row.previous?)));
    let size = |index| {
        let lengths =
            links.clone().map(|(bone, previous)| scope.rigid(index, bone).distance(scope.rigid(index, previous)));
        Some(lengths.sum::<f64>()).filter(|size| size.is_normal()).unwrap_or(1.0)
    };
    (0..scope.run.frames.len()).map(size).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
