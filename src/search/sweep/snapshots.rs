//! The springs' rotations on some frames of many worlds, for a search that measures something outside the kernel.

use super::compile::SharedBake;
use super::{Solver, Study};
use crate::base::error::Result;
use crate::sim::solver::folds::{FoldWords, SwingFold};
use glam::Quat;

/// A study whose parameters are all gains, baked once.
pub struct Snapshots {
    bake: SharedBake,
    /// The nodes that springs turn.
    pub nodes: Vec<usize>,
}

impl Snapshots {
    /// Prepares to keep these `frames`. The study has one actor, and no criteria.
    pub fn new(study: &Study, frames: &[usize]) -> Result<Self> {
        assert!((0..study.axes.len()).all(|axis| study.is_gain(axis)), "worlds that are baked apart share no program");
        let (mut nodes, values) = (Vec::new(), vec![1.0; study.axes.len()]);
        let bake = SharedBake::adding(study, study.plan.clone(), &values, |kernel| nodes = kernel.add_swings(frames))?;
        Ok(Self { bake, nodes })
    }

    /// For each world, by frame and then node, the rotation that the joint adds. `None` for a world that blew up.
    pub fn take(&self, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Option<Vec<Quat>>>> {
        let gains: Vec<Vec<f32>> = worlds.iter().map(|values| self.bake.gains(values)).collect();
        let swing = |&words: &FoldWords| {
            let SwingFold { x, y, z, w } = words.into();
            Some(Quat::from_xyzw(x? as f32, y? as f32, z? as f32, w? as f32))
        };
        let world = |figures: &[FoldWords]| {
            let [_, wild, ..] = figures[0];
            figures[1..].iter().map(swing).collect::<Option<_>>().filter(|_| wild == 0)
        };
        Ok(solver.fold(&self.bake.program, &gains)?.chunks(self.bake.program.figures).map(world).collect())
    }
}
