//! Stepping springs on the CPU and the GPU.
