//! Triangle meshes with morph targets.
