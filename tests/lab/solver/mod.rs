//! Digests, lockstep and sweeps.

mod bench;
mod digests;
mod limits;
mod lockstep;
mod one_world;
mod sweeps;

use crate::support::has_gpu;
