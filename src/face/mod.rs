//! Morph targets: meshes, transfer from a template, and the measures of a shape.

pub mod exam;
pub mod mesh;
pub mod transfer;
