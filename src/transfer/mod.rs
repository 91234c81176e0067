//! Blendshape transfer.
