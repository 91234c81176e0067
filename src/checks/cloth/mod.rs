//! Clipping: the area of drawn, spring-driven surface that is inside the drawn body.

mod measure;
mod outfit;
mod samples;
mod solid;
mod sway;

pub use measure::{AREA, Clipped, ClippedFrame, ClippedPlace, LEAST_DEPTH_M, usual_frames};
pub use outfit::Outfit;
pub use samples::{ClothSample, ClothSamples};
pub use solid::Solid;
pub use sway::{Displacements, Sway};
