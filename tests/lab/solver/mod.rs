//! Digests, lockstep and sweeps.

mod bench;
mod digests;
mod limits;
mod lockstep;
mod one_world;
mod remedies;
mod searches;
mod sweeps;

use crate::support::{Sandbox, needs_gpu, repo};

/// Runs a script of this folder, which must pass.
fn passes(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(["run", repo("tests/lab/solver").join(script).to_str().unwrap()]).exits(0);
    sandbox
}
