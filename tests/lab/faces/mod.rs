//! Blendshape transfer and mesh checks.
