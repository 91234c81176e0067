//! Blendshape transfer and the checks on morph targets.

mod files;
mod heads;
mod real_heads;
mod refusals;
mod small_face;
