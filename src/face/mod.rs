//! Morph targets: meshes, the features of a face, transfer from a template, and the measures of a shape.

pub mod exam;
pub mod features;
pub mod mesh;
pub mod transfer;
