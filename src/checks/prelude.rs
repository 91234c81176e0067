//! What nearly every check's file needs.

pub(super) use super::contract::{Invariant, NamedFigures, Need, Reference, RunAlignment, options};
pub(super) use super::evidence::Evidence;
pub(super) use super::folding::{FoldBuilder, FoldReader, WorldVerdict};
pub(super) use super::gauge::{Reading, worst_first};
pub(super) use super::scope::{Halt, Judged, Points, SAME_TIME, Scope, channel};
pub(super) use super::sensing::{Dial, Sensing, SensorInput};
pub(super) use crate::base::error::Result;
pub(super) use crate::base::verdict::{Bounds, Plot, Status, Unit, Verdict, amount};
pub(super) use crate::sim::plan::Plan;
pub(super) use crate::sim::solver::folds::{Fold, Sensor};
pub(super) use crate::trajectories::Trajectory;
pub(super) use glam::DVec3;
