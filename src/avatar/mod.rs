//! An avatar as data, its files, and the built-in one.

pub mod mannequin;
pub mod mesh;
pub mod named;
pub mod rig;
pub mod vrm;
