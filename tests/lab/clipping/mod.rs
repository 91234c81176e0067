//! Skinning, the check `clipping`, saving an avatar, and `springlab fix`.

mod check;
mod fix;
mod reading;
mod reference;
mod solid;

use springlab::internals::plan::{Actor, ClipPlay, Clock, Plan};
use springlab::internals::rig::Rig;
use springlab::internals::run::{Backend, Run, RunOptions, Runner};
use springlab::internals::{named, vrm};
use std::path::Path;

/// An avatar with its mesh.
fn avatar(path: &Path) -> Rig {
    named::avatar(path.to_str().unwrap(), Path::new(""), &vrm::LoadOptions::default()).unwrap()
}

/// Four seconds of a clip at 60 fps.
fn played(rig: &Rig, clip: &Path) -> Run {
    let clip = Some(ClipPlay::new(springlab::mannequin::clip(clip.to_str().unwrap(), Path::new("")).unwrap()));
    let plan = Plan::new(Actor { clip, ..Actor::new(rig.clone()) }, Clock::Steady { fps: 60.0, steps: 240 });
    Runner::new(RunOptions { backend: Backend::Simd, ..RunOptions::default() }).unwrap().run(plan).unwrap()
}
