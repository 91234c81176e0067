//! A trajectory cut down to some of its bones.

use super::{Bone, Colliders, Trajectory};

impl Trajectory {
    /// The same run with only these rows, in this order. A link to a row that is left out is cut.
    pub fn keep_rows(&self, rows: &[usize]) -> Self {
        let mut moved_to = vec![None; self.bones.len()];
        rows.iter().enumerate().for_each(|(new, &old)| moved_to[old] = Some(new));
        let bone = |&row: &usize| {
            let bone = self.bones[row].clone();
            let moved = |link: Option<usize>| link.and_then(|row| moved_to[row]);
            Bone { parent: moved(bone.parent), previous: moved(bone.previous), ..bone }
        };
        let width = self.bones.len().max(1);
        Self {
            bones: rows.iter().map(bone).collect(),
            frames: self.frames.clone(),
            times: self.times.clone(),
            world: kept(&self.world, width, rows),
            parent: kept(&self.parent, width, rows),
            rigid: kept(&self.rigid, width, rows),
            rotations: self.rotations.as_ref().map(|samples| kept(samples, width, rows)),
            particles: self.particles.as_ref().map(|samples| kept(samples, width, rows)),
            contacts: self.contacts.as_ref().map(|samples| kept(samples, width, rows)),
            guards: self.guards.as_ref().map(|samples| kept(samples, width, rows)),
            colliders: self.colliders.as_ref().map(|colliders| Colliders {
                paths: colliders.paths.clone(),
                acting_on: kept(&colliders.acting_on, width, rows),
                hit_radii: kept(&colliders.hit_radii, width, rows),
            }),
            stepping: self.stepping.clone(),
            engine: self.engine.clone(),
            finite: self.finite,
            roots: self.roots.clone(),
            expressions: self.expressions.clone(),
            marks: self.marks.clone(),
        }
    }
}

fn kept<T: Clone>(samples: &[T], width: usize, rows: &[usize]) -> Vec<T> {
    samples.chunks(width).flat_map(|frame| rows.iter().map(|&row| frame[row].clone())).collect()
}
