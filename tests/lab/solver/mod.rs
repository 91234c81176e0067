//! Digests, lockstep and sweeps.

mod bench;
mod digests;
mod lockstep;
mod sweeps;

use crate::support::{Sandbox, cannot_run};

/// Whether there is an adapter, said aloud if not.
fn has_gpu() -> bool {
    let found = Sandbox::new().run(["doctor", "--require-gpu"]).code == 0;
    if !found {
        cannot_run("a GPU adapter");
    }
    found
}
