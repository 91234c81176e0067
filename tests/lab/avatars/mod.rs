//! Loading, exporting, inspecting, checking and shrinking.

mod clips;
mod export;
mod inspect;
mod mutations;

use springlab::rig::Rig;
use springlab::vrm::{self, LoadOptions};

/// An avatar or rig of the corpus.
fn corpus_rig(name: &str) -> Option<Rig> {
    Some(vrm::load(&crate::support::shared(&format!("corpus/{name}"))?, &LoadOptions::default()).unwrap())
}
