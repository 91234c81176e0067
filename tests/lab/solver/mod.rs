//! Digests, lockstep and sweeps.

mod bench;
mod digests;
mod lockstep;
mod one_world;
mod sweeps;

use crate::support::has_gpu;
