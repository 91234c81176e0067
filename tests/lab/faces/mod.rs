//! Blendshape transfer and the checks on morph targets.

mod contacts;
mod files;
mod heads;
mod real_heads;
mod refusals;
mod small_face;
mod stylised;
