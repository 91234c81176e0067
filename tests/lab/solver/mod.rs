//! Digests, lockstep and sweeps.

mod bench;
mod digests;
mod lockstep;
mod sweeps;

use crate::support::has_gpu;
